//! The engine for programs that hold a text in memory. `docs/library.md` describes it.

use serde::{Deserialize, Serialize};
use squeeze_ruleset::RuleSet;

use crate::{Engine, Error, Id, Options, Report, Selection, Store, expand};

/// Compresses texts, and expands them again. Threads may share one.
///
/// ```
/// use squeeze_engine::{Budget, Compressor, MemoryStore, Options, Selection, count_tokens};
///
/// let store = MemoryStore::new(16 << 20);
/// let compressor = Compressor::new(squeeze_rules::built_in(), &store);
/// let log: String = (1..=900).map(|n| format!("order {n} went to depot {}\n", n % 7)).collect();
///
/// let options = Options {
///     budget: Budget::Tokens(200),
///     query: Some("order 417".into()),
///     ..Options::default()
/// };
/// let compressed = compressor.compress(&log, &options)?;
/// assert!(compressed.text.contains("order 417 went to depot 4\n"));
/// assert!(count_tokens(compressed.text.as_bytes()) <= 200);
///
/// let handle = compressed.handle.expect("lines were left out");
/// assert_eq!(compressor.expand(&handle, &Selection::lines(8..=8))?, b"order 8 went to depot 1\n");
/// assert_eq!(compressor.expand(&handle, &Selection::default())?, log.as_bytes());
/// # Ok::<(), squeeze_engine::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Compressor<'a> {
    rules: &'a RuleSet,
    store: &'a dyn Store,
    observer: Option<&'a (dyn Fn(Event<'_>) + Sync)>,
}

/// The result of [`Compressor::compress`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Compressed {
    /// What was kept, and the markers. Bytes that are not UTF-8 become U+FFFD.
    pub text: String,
    /// The way back to the masked original; `None` if nothing was left out.
    pub handle: Option<Handle>,
    /// What the engine did.
    pub report: Report,
}

/// What a [`Compressor`] did. It holds no part of the text, the query or the command.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A text was compressed.
    Compressed {
        /// What the engine did.
        report: &'a Report,
        /// The size of the input.
        bytes_in: usize,
        /// The size of [`Compressed::text`].
        bytes_out: usize,
    },
    /// An original, or part of one, was given back.
    Expanded {
        /// Which original.
        id: &'a Id,
        /// The size of what was given back.
        bytes_out: usize,
    },
}

impl<'a> Compressor<'a> {
    /// A compressor that applies `rules` and keeps originals in `store`.
    pub fn new(rules: &'a RuleSet, store: &'a dyn Store) -> Self {
        Self { rules, store, observer: None }
    }

    /// A compressor that tells `observer` of each call that succeeds, on the caller's thread.
    ///
    /// ```
    /// use std::sync::Mutex;
    /// use squeeze_engine::{Compressor, Event, MemoryStore, Options};
    ///
    /// let sizes = Mutex::new(Vec::new());
    /// let observer = |event: Event<'_>| {
    ///     if let Event::Compressed { bytes_in, bytes_out, .. } = event {
    ///         sizes.lock().unwrap().push((bytes_in, bytes_out));
    ///     }
    /// };
    /// let store = MemoryStore::default();
    /// let compressor = Compressor::new(squeeze_rules::built_in(), &store).with_observer(&observer);
    ///
    /// let compressed = compressor.compress("retrying\n".repeat(1000), &Options::default())?;
    /// assert_eq!(*sizes.lock().unwrap(), [(9000, compressed.text.len())]);
    /// # Ok::<(), squeeze_engine::Error>(())
    /// ```
    pub fn with_observer(self, observer: &'a (dyn Fn(Event<'_>) + Sync)) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// Masks and shrinks `input`. For a stream, there is [`Engine::apply`].
    ///
    /// If the store cannot take the original, nothing is left out, whatever the budget, and
    /// [`Report::store_error`] says why.
    ///
    /// # Errors
    ///
    /// [`Error::BudgetTooSmall`], or [`Error::Stored`] if the store cannot read what it was given.
    pub fn compress(
        &self,
        input: impl AsRef<[u8]>,
        options: &Options,
    ) -> Result<Compressed, Error> {
        let (input, mut text) = (input.as_ref(), Vec::new());
        let report = Engine::new(self.rules, self.store).apply(input, &mut text, options)?;
        let text = String::from_utf8_lossy(&text).into_owned();
        let (bytes_in, bytes_out) = (input.len(), text.len());
        self.tell(Event::Compressed { report: &report, bytes_in, bytes_out });
        Ok(Compressed { text, handle: report.id.clone().map(Handle::from), report })
    }

    /// Part of the masked original, byte for byte.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownId`] once the store has dropped it, [`Error::Stored`] if it is damaged, and
    /// [`Error::BadSelection`].
    pub fn expand(&self, handle: &Handle, selection: &Selection) -> Result<Vec<u8>, Error> {
        let mut part = Vec::new();
        expand(self.store, &handle.id, selection, &mut part)?;
        self.tell(Event::Expanded { id: &handle.id, bytes_out: part.len() });
        Ok(part)
    }

    fn tell(&self, event: Event<'_>) {
        if let Some(observer) = self.observer {
            observer(event);
        }
    }
}

/// Names a stored original, and holds none of it. It serialises as `{"version": 1, "id": "…"}`.
///
/// With a [`DiskStore`](crate::DiskStore) it outlives the process:
///
/// ```
/// use squeeze_engine::{Compressor, DiskStore, Handle, Limits, Options, Selection};
///
/// # let folder = tempfile::tempdir()?;
/// let open = || DiskStore::in_folders(vec![folder.path().join("store")], Limits::default());
/// let (rules, log) = (squeeze_rules::built_in(), "retrying\n".repeat(1000));
///
/// let compressed = Compressor::new(rules, &open()).compress(&log, &Options::default())?;
/// let saved = serde_json::to_string(&compressed.handle)?;
///
/// let handle: Handle = serde_json::from_str(&saved)?;
/// let original = Compressor::new(rules, &open()).expand(&handle, &Selection::default())?;
/// assert_eq!(original, log.as_bytes());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A handle of another version is refused:
///
/// ```
/// let later = r#"{"version": 2, "id": "3f2a91c4d07e"}"#;
/// let error = serde_json::from_str::<squeeze_engine::Handle>(later).unwrap_err();
/// assert!(error.to_string().contains("the handle has version 2"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Handle {
    version: Version,
    id: Id,
}

impl Handle {
    /// The id that the markers name.
    pub fn id(&self) -> &Id {
        &self.id
    }
}

impl From<Id> for Handle {
    fn from(id: Id) -> Self {
        Self { version: VERSION, id }
    }
}

const VERSION: Version = Version(1);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "u32")]
struct Version(u32);

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        match Self(number) {
            VERSION => Ok(VERSION),
            _ => Err(format!("the handle has version {number}; this squeeze reads {}", VERSION.0)),
        }
    }
}
