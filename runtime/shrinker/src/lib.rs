//! The one way from a tool's result to what a model is sent.
//!
//! An entry point unwraps a result, names its [`Call`] and its [`Reader`], and hands it to
//! [`Shrinker::shrink`]. This crate knows no agent, socket or async runtime.
//!
//! ```
//! use squeeze_engine::MemoryStore;
//! use squeeze_settings::{Settings, Stack};
//! use squeeze_shrinker::{Call, Reader, Shrinker};
//!
//! let (settings, store) = (Settings::default(), MemoryStore::default());
//! let rules = Stack::built_in().finish()?;
//! let call = Call::of_tool(&rules, "Bash", &serde_json::json!({"command": "./poll"}));
//! let shrinker = Shrinker::new(&settings, &rules, &store);
//!
//! let result = shrinker.shrink_text(&call, &Reader::default(), &"waiting\n".repeat(500));
//! assert!(result.text.starts_with("waiting\n[squeeze 2-"));
//! # Ok::<(), anyhow::Error>(())
//! ```

mod blocks;
mod call;
mod earlier;
mod escapes;
pub mod guard;
pub mod notes;
mod options;
pub mod page;
mod reader;
mod refit;
mod script;
mod shrink;
mod shrunk;
mod stream;
mod text;

pub use blocks::join;
pub use call::{Action, Call};
pub use options::log_budget;
pub use reader::{Cap, Reader, Unit, route};
pub use script::strings_named;
pub use shrink::Shrinker;
pub use shrunk::{Outcome, Shrunk};
pub use stream::{Ending, Stream};
pub use text::ShrunkText;
