//! The model fallback: a language model picks line numbers. `docs/model.md` describes it.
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

mod api;
mod cache;
mod endpoint;
mod failure;
mod key;
mod model;
mod prompt;

pub use endpoint::client_for;
pub use failure::Failure;
pub use key::RequestKey;
pub use model::{Model, ModelPicker};
