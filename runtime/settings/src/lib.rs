//! The settings and rules in force, for every entry point. `docs/settings.md` describes them.
//!
//! ```no_run
//! use squeeze_engine::{Engine, Options};
//!
//! let (config, rules) = squeeze_settings::load(Some("/src/app".as_ref()))?;
//! if let Some(notice) = config.notice() {
//!     eprintln!("{notice}");
//! }
//! let about = Options { command: Some("cargo test".into()), ..Options::default() };
//! let (store, options) = (config.settings.store(), config.settings.options(about));
//! Engine::new(&rules, &store).apply(std::io::stdin(), &mut std::io::stdout(), &options)?;
//! # Ok::<(), anyhow::Error>(())
//! ```

mod backend;
mod config;
mod controls;
mod encoder;
mod file;
mod gateway;
mod history;
pub mod home;
mod keys;
mod model;
mod project;
mod sources;
mod stack;
mod state_url;
pub mod trust;
mod upstreams;
mod value;

pub use config::{Config, Standing, load};
pub use encoder::EncoderName;
pub use gateway::Membership;
pub use history::{ContextWindow, History, ToolNames};
pub use keys::{Key, Origin, Setting, Settings, Shown};
pub use model::{ModelApi, Named, Within};
pub use project::{Contents, Project};
pub use sources::Sources;
pub use stack::Stack;
pub use state_url::StateUrl;
pub use upstreams::{Port, Upstream, Upstreams};
pub use value::{MinSize, Value};
