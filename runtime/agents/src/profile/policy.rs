//! The `[proxy.policy]` of a profile.

use serde::Deserialize;
use serde_json::Value;

use super::place::Place;

/// The settings that an agent fetches from its organisation, unless it has a custom base URL.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    /// The variable or key of that base URL.
    pub key: String,
    /// The one value of it with which the settings are still fetched.
    pub usual_url: String,
    /// The files of an organisation's settings, which may turn hooks off.
    pub settings: Vec<Place>,
    /// What shows that the user has such an organisation.
    pub signs: Vec<PolicySign>,
}

/// A value in a JSON file that shows an organisation.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PolicySign {
    /// The file.
    pub file: Place,
    /// The JSON pointer of the value.
    pub at: String,
    /// The values that count. If there are none, any object with a member does.
    #[serde(default)]
    pub any_of: Vec<Value>,
    /// How the user is told of it.
    pub why: String,
}
