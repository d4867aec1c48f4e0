//! What the caller of a rewrite supplies.

use std::path::PathBuf;
use std::time::SystemTime;

use squeeze_engine::Picker;
use squeeze_state::Tenant;

/// What the caller knows of a request, apart from its body.
#[derive(Clone, Default)]
pub struct Context<'a> {
    /// Whose state it uses. A named tenant's agent runs on another machine.
    pub tenant: Tenant,
    /// A folder of the project whose rules and settings apply. With `None`, the user's do.
    pub project: Option<PathBuf>,
    /// Reports what new results would save, but sends them whole and masked, and records none.
    pub dry_run: bool,
    /// The path of its URL, which may name the model or ask only for a count of tokens.
    pub path: &'a str,
    /// When it is sent, if that is not now.
    pub time: Option<SystemTime>,
    /// Sends it without the ageing that the provider has yet to accept. If that is answered,
    /// nothing more of the conversation ages.
    pub retreats: bool,
    /// Shrinks and replays nothing, so that only a secret changes the body.
    pub masks_only: bool,
    /// The model fallback. It is asked only about new results whose lines can be expanded.
    pub picker: Option<&'a dyn Picker>,
}
