//! Trying each of a client's routes, and telling what none of them covers.

use super::exam::Exam;
use super::finding::{Finding, Status};
use super::hooks::{Hook, Start};
use crate::agent::Agent;
use crate::endpoint::Reach;
use crate::finders::{policy, reach};
use crate::setup::{Route, routes, why_hooks_are_off};

impl Exam {
    /// A client without a route may be one that is only ever wrapped, unless it `is_named`.
    pub(super) fn client(&self, client: Agent, is_named: bool) -> Vec<Finding> {
        let mut routes = match routes(client, &self.context) {
            Ok(routes) => routes,
            Err(error) => return vec![Finding::of("settings", Err(error), "mend that file")],
        };
        routes.retain(|route| !matches!(route, Route::AllowRule(_) | Route::Instructions(_)));
        if routes.is_empty() {
            let status = if is_named { Status::Broken } else { Status::Warning };
            let detail = "nothing is configured, so nothing is shrunk or masked";
            let program = client.wrap.as_ref().and(client.terminal_program());
            let wrap = program.map(|program| format!(", or `squeeze wrap -- {program}`"));
            let fix = setup(client) + &wrap.unwrap_or_default();
            return vec![Finding::new(status, "routes", detail).fix(fix)];
        }
        let mut findings = Vec::new();
        if routes.iter().any(|route| matches!(route, Route::Hook { .. }))
            && let Ok(Some(why)) = why_hooks_are_off(client, &self.context)
        {
            routes.retain(|route| !matches!(route, Route::Hook { .. }));
            let fix = match client.hooks.as_ref().and_then(|hooks| hooks.trust.as_ref()) {
                Some(trust) => format!("{}, or {}", setup(client), trust.review),
                None => {
                    let file = client.settings_file(&self.context);
                    format!(
                        "change that in {}'s {}, unless your organisation has set it",
                        client.name(),
                        file.file_name().unwrap_or_default().display()
                    )
                }
            };
            let detail = format!("squeeze's hook is skipped, since {why}");
            findings.push(Finding::new(Status::Broken, "hook", detail).fix(fix));
        }
        findings.extend(routes.iter().flat_map(|route| self.route(client, route)));
        if routes.iter().any(|route| matches!(route, Route::Proxy { .. })) {
            findings.extend(self.network(client, &setup(client)));
        }
        let gaps = self.gaps(client, &findings);
        findings.extend(gaps);
        let is_tried = |check| findings.iter().any(|finding| finding.check == check);
        if client.failures().is_some() && is_tried("guard") && !is_tried("failure") {
            let detail = "the middle of a long failing command's output is lost";
            findings.push(Finding::new(Status::Warning, "failure", detail).fix(setup(client)));
        }
        findings
    }

    fn route(&self, client: Agent, route: &Route) -> Vec<Finding> {
        let fix = &setup(client);
        let guard = |hook| Finding::of("guard", self.guard(hook), fix);
        let result = |hook, after| Finding::of("hook", self.result(hook, after), fix);
        match (route, &client.profile().hooks) {
            (Route::Hook { event, command }, Some(hooks)) => {
                let hook = Hook { agent: client, hooks, start: Start::Line(command) };
                match &hooks.after {
                    _ if *event == hooks.before.event => vec![guard(hook)],
                    Some(after) if *event == after.event => vec![result(hook, after)],
                    _ if let Some(failures) = client.failures()
                        && *event == failures.event
                        && !route.starts_proxy() =>
                    {
                        vec![Finding::of("failure", self.failure(hook, failures), fix)]
                    }
                    // To run this one would be to start the proxy, and hide that it was dead.
                    _ => Vec::from_iter(
                        hook.command().err().map(|error| Finding::of("start", Err(error), fix)),
                    ),
                }
            }
            (Route::Plugin(file), Some(hooks)) => {
                let hook = Hook { agent: client, hooks, start: Start::Plugin(file) };
                [guard(hook)]
                    .into_iter()
                    .chain(hooks.after.iter().map(|after| result(hook, after)))
                    .collect()
            }
            (Route::Proxy { key, url }, _) => {
                let fix = format!("{fix}, then `squeeze proxy stop` and `squeeze proxy start`");
                vec![Finding::of("proxy", self.proxy(client, key, url), &fix)]
            }
            (Route::Mcp(words), _) => vec![Finding::of("MCP", self.mcp(words), fix)],
            _ => Vec::new(),
        }
    }

    /// What reaches the model untouched, given the routes that work. See `docs/agents.md`.
    fn gaps(&self, client: Agent, found: &[Finding]) -> Vec<Finding> {
        let is_tried = |check| found.iter().any(|finding| finding.check == check);
        let works = |check| {
            found.iter().any(|finding| finding.check == check && finding.status != Status::Broken)
        };
        let untouched = match client.hooks.as_ref().and_then(|hooks| hooks.after.as_ref()) {
            _ if works("proxy") => None,
            Some(after) if works("hook") => after.misses.as_deref(),
            _ if client.is_editor => Some("the editor's own tools' results"),
            _ => Some("tool results"),
        };
        let warning = |check, detail: &str| Finding::new(Status::Warning, check, detail);
        // While its proxy is dead, an agent sends nothing at all.
        let untouched = untouched.filter(|_| !is_tried("proxy"));
        Vec::from_iter(untouched.map(|what| {
            let detail = format!("{what} are neither shrunk nor masked");
            match reach(client, &self.context) {
                Ok(reach) if let Some(sign) = policy::at_stake(client, &self.context, &reach) => {
                    let why = policy::objection(sign);
                    warning("gap", &format!("{detail}: there is no proxy, since {why}"))
                }
                Ok(Reach::Unserved(why)) => {
                    warning("gap", &format!("{detail}: there is no proxy, since {why}"))
                }
                Ok(Reach::Through(endpoints)) if !endpoints.is_empty() => {
                    warning("gap", &format!("{detail}: no base URL in force names the proxy"))
                        .fix(setup(client))
                }
                _ => warning("gap", &detail),
            }
        }))
    }
}

fn setup(client: Agent) -> String {
    format!("run `squeeze setup {}`", client.name())
}
