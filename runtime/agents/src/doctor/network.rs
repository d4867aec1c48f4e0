//! What a company's network and policy do to a client that goes through the proxy.

use anyhow::{Result, ensure};

use super::exam::Exam;
use super::finding::{Finding, Status};
use crate::agent::Agent;
use crate::finders::network::{LOOPBACK, NO_PROXY, Variables, hosts};
use crate::finders::{policy, reach};
use crate::setup::saved_network;

impl Exam {
    /// Only what is wrong or unusual is reported. `fix` runs setup again.
    pub(super) fn network(&self, client: Agent, fix: &str) -> Vec<Finding> {
        let Ok(variables) = Variables::of(Some(client), &self.context) else { return Vec::new() };
        let (network, saved) = (variables.network(), saved_network::of(client));
        let mut findings = Vec::new();
        if network.has_proxy() {
            findings.push(Finding::of("NO_PROXY", self.exemption(&variables, fix), fix));
        }
        if network != Default::default() || saved != Default::default() {
            findings.push(match network.check() {
                Err(error) => Finding::of("network", Err(error), &format!("mend that, and {fix}")),
                Ok(detail) if network.agrees_with(&saved) => Finding::new(Status::Ok, "network", detail),
                Ok(_) => {
                    let detail = "its proxy or certificate variables are not those that setup saved \
                                  for squeeze's proxy";
                    Finding::new(Status::Warning, "network", detail).fix(fix)
                }
            });
        }
        let reach = reach(client, &self.context).ok();
        if let Some(sign) = reach.and_then(|reach| policy::at_stake(client, &self.context, &reach))
        {
            let detail = format!(
                "the proxy's base URL switches off its organisation's managed settings ({sign})"
            );
            let fix = format!("run `squeeze setup {} --undo`, and then {fix}", client.name());
            findings.push(Finding::new(Status::Warning, "policy", detail).fix(fix));
        }
        findings
    }

    fn exemption(&self, variables: &Variables<'_>, fix: &str) -> Result<Finding> {
        ensure!(
            !variables.diverts_loopback(),
            "it lacks {LOOPBACK}, so requests for squeeze's proxy may go to your network's"
        );
        for name in NO_PROXY {
            let (own, exported) = (variables.exempt_hosts(name), self.context.variable(name));
            let is_lost = |host: &&str| !hosts(&own).any(|kept| kept == *host || kept == "*");
            if let Some(host) = hosts(&exported.unwrap_or_default()).find(is_lost) {
                let detail = format!("the agent's own {name} hides your shell's, and lacks {host}");
                return Ok(Finding::new(Status::Warning, "NO_PROXY", detail).fix(fix));
            }
        }
        Ok(Finding::new(
            Status::Ok,
            "NO_PROXY",
            "requests for squeeze's proxy stay on this machine",
        ))
    }
}
