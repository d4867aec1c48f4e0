//! A local BERT model that reranks the candidates for a query. `docs/queries.md` describes it.
//!
//! ```no_run
//! use squeeze_encoder::Encoder;
//!
//! let encoder = Encoder::load("models/ms-marco-MiniLM-L6-v2".as_ref())?;
//! let passages = ["Killed: out of memory".to_owned(), "Listening on port 80".to_owned()];
//! let log_odds = encoder.read("why did it crash", &passages)?;
//! # Ok::<(), anyhow::Error>(())
//! ```

mod bert;
mod config;
mod encoder;
mod hub;
mod named;
mod tune;
mod words;

pub use encoder::Encoder;
pub use tune::{Lesson, Progress, Recipe, fine_tune};

/// The files of a model.
const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";

/// The largest of those files, in bytes.
const MAX_FILE: u64 = 2 << 30;
