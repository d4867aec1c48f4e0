//! Records what squeeze saves, and adds it up. `docs/savings.md` describes the accounting.
//!
//! ```no_run
//! use squeeze_stats::{Event, Journal, Size, Source};
//!
//! let settings = squeeze_settings::Config::read(None)?.settings;
//! let (came, sent) = (Size::of(b"ok\nok\nok\n"), Size::of(b"ok\n"));
//! let event = Event { tool: "Bash".into(), ..Event::result(Source::Hook, came, sent) };
//! Journal::new(&settings).record(&[event.in_project(std::env::current_dir().ok().as_deref())]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agent;
mod event;
mod journal;
mod once;
mod page;
mod size;
mod summary;
mod table;

pub use agent::Agent;
pub use event::{Event, Source, What, expanded_id};
pub use journal::{Contents, Journal};
pub use page::page;
pub use size::{Meter, Metered, Size};
pub use summary::{Gain, Row, Summary, Tally};
pub use table::{Column, Table};
