//! What squeeze remembers between calls: the ledger, the write guard's notes, and the journal of
//! savings with its reports. Each is a trait, behind which stands a
//! [`Backend`]: the disk, Valkey or a gateway.
//!
//! ```no_run
//! use squeeze_state::{DiskJournal, Event, Journal, Size, Source, Tenant};
//!
//! let journal = DiskJournal::open(Some("state".as_ref()), Tenant::User);
//! let (came, sent) = (Size::of(b"ok\nok\nok\n"), Size::of(b"ok\n"));
//! journal.record(&[Event { tool: "Bash".into(), ..Event::result(Source::Hook, came, sent) }]);
//! assert!(!journal.read()?.events.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backend;
mod bill;
mod cap;
mod cost;
mod day;
mod event;
pub mod gateway;
mod grid;
pub mod http;
mod journal;
mod key;
mod ledger;
mod notes;
mod once;
mod originals;
mod page;
mod payment;
mod scope;
mod size;
mod summary;
mod table;
mod valkey;

pub use backend::{Backend, Disk};
pub use bill::{Bill, BillRow};
pub use cap::ShellCap;
pub use cost::Cost;
pub use event::{Event, Source, What, expanded_id};
pub use grid::{Grid, GridLine, counted, grouped, in_dollars, in_percent};
pub use journal::disk::DiskJournal;
pub use journal::{Contents, Journal};
pub use key::Key;
pub use ledger::book::Book;
pub use ledger::disk::DiskLedger;
pub use ledger::entry::{LedgerEntry, Original, Pointed, Sketch, Standing};
pub use ledger::{Ledger, News, Record};
pub use notes::disk::DiskNotes;
pub use notes::{Note, Notes, Topic};
pub use originals::{AnyStore, Originals};
pub use page::page;
pub use payment::Payment;
pub use scope::{Scope, Tenant};
pub use size::{Meter, Metered, Size};
pub use summary::{Gain, Row, Summary, Tally};
pub use table::{Column, NO_BILL};
pub use valkey::Valkey;
