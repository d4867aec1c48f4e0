//! An organisation's policy, which an agent fetches only while it has its usual base URL.

use serde_json::Value;

use crate::agent::Agent;
use crate::context::{Context, read_json};
use crate::endpoint::{Endpoint, Reach};
use crate::profile::{Policy, PolicySign};

/// The option of `setup` and `wrap` by which the user takes the proxy all the same.
pub const CONSENT: &str = "--despite-policy";

/// How it shows that `agent` has a policy which only the proxy's base URL would switch off.
///
/// Behind a base URL of the user's own, the policy is off with or without squeeze.
pub fn at_stake(agent: Agent, context: &Context, reach: &Reach) -> Option<&'static str> {
    let policy = agent.profile().proxy.as_ref()?.policy.as_ref()?;
    let Reach::Through(endpoints) = reach else { return None };
    endpoints.iter().any(|endpoint| leads_home(policy, endpoint)).then_some(())?;
    let shows = |sign: &&PolicySign| match read_json(&agent.file(Some(&sign.file), context)) {
        Ok(file) => file.pointer(&sign.at).is_some_and(|value| is_sign(sign, value)),
        // A policy that is there and cannot be read is still a policy.
        Err(_) => sign.any_of.is_empty(),
    };
    policy.signs.iter().find(shows).map(|sign| sign.why.as_str())
}

/// Why the proxy is left out, to follow "since".
pub fn objection(sign: &str) -> String {
    format!(
        "a base URL would switch off its organisation's managed settings ({sign}), which only \
         {CONSENT} accepts"
    )
}

/// The settings that an organisation has given `agent`.
pub fn managed_settings(agent: Agent, context: &Context) -> Vec<Value> {
    let policy = agent.profile().proxy.as_ref().and_then(|proxy| proxy.policy.as_ref());
    let files = policy.iter().flat_map(|policy| &policy.settings);
    files.flat_map(|file| read_json(&agent.file(Some(file), context))).collect()
}

fn leads_home(policy: &Policy, endpoint: &Endpoint) -> bool {
    endpoint.key == policy.key
        && match (endpoint.proxied(), &endpoint.current) {
            (Some(proxied), _) if proxied.upstream == endpoint.upstream => true,
            (_, Some(url)) => url.trim_end_matches('/') == policy.usual_url,
            (_, None) => true,
        }
}

fn is_sign(sign: &PolicySign, value: &Value) -> bool {
    match sign.any_of.is_empty() {
        true => value.as_object().is_some_and(|members| !members.is_empty()),
        false => sign.any_of.contains(value),
    }
}
