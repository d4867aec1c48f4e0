//! The model fallback: a language model picks line numbers. `docs/queries.md` describes it.
//!
//! ```no_run
//! use squeeze_engine::{Engine, Options};
//! use squeeze_model::Model;
//!
//! let (config, rules) = squeeze_settings::load(None)?;
//! let store = config.settings.store();
//! if let Some(model) = Model::new(&config.settings, None)? {
//!     let picker = model.picker(None);
//!     let engine = Engine::new(&rules, &store).with_picker(Some(&picker));
//!     engine.apply(std::io::stdin(), &mut std::io::stdout(), &Options::default())?;
//!     if let Some(failure) = picker.failure() {
//!         eprintln!("{failure}");
//!     }
//! }
//! # Ok::<(), anyhow::Error>(())
//! ```
//!
//! These count as failures, after which the rules alone choose.
//!
//! - Time-out: `model_timeout` covers all the questions together.
//! - An HTTP error: a 400 or 422 is tried once more, without the answer's schema and the
//!   temperature. Nothing else is retried, and redirects are not followed.
//! - Nonsense: the answer has no JSON list of whole numbers, or most of them were not offered.
//!
//! With `model_reuse_key`, the proxy uses the key of the request that it relays. That happens only
//! if `model_api` is the request's protocol and `model_url` has the scheme, host and port of the
//! request's upstream and lies under its path. A login token is never used: the key must be in
//! `x-api-key` or `x-goog-api-key`, or for `openai` be a bearer token that starts with `sk-`, and
//! must not have a login's prefix.

mod api;
mod cache;
mod endpoint;
mod examples;
mod failure;
mod key;
mod model;
mod prompt;
mod sampling;

pub use examples::chat_examples;
pub use failure::Failure;
pub use key::RequestKey;
pub use model::{Model, ModelPicker};
pub use prompt::Windowing;
