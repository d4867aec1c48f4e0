//! What both hooks work with.

use std::path::PathBuf;

use squeeze_ruleset::RuleSet;
use squeeze_settings::Settings;
use squeeze_state::AnyStore;
use squeeze_state::Notes;

use super::event::HookEvent;
use crate::agent::Agent;
use crate::profile::Hooks;

/// A tool call, with the settings and rules of its folder.
pub struct HookedCall {
    pub agent: Agent,
    pub hooks: &'static Hooks,
    pub event: HookEvent,
    pub tool: squeeze_shrinker::Call,
    pub folder: Option<PathBuf>,
    pub settings: Settings,
    pub rules: RuleSet,
    pub store: AnyStore,
    /// `None` if there is no state folder.
    pub notes: Option<Box<dyn Notes>>,
}
