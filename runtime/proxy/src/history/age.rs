//! Ageing: leaving out old results, in batches, since each costs the prompt cache.
//!
//! `need` says which results can go, and `policy` whether that pays now. An aged text has a second
//! entry in the ledger, which holds from then on.

use std::sync::Arc;

use squeeze_engine::{Budget, Kind, Marker, MemoryStore, Recall, Store, count_tokens};
use squeeze_shrinker::{Action, Call, Outcome, Reader};
use squeeze_state::{
    Book, Event, Key, LedgerEntry, Original, Record, Size, Sketch, Source, Standing, What,
};

use super::account::Account;
use super::decision::entry_of;
use super::edits::files_of;
use super::key::text_key;
use super::need::{MARKER_TOKENS, spare_results};
use super::policy::{Candidate, Outlook, first_to_age};
use super::receipt::Receipt;
use super::sent::{Sent, SoFar};
use super::turn::Turn;
use crate::format::Role;

/// The reader of aged entries. They hold whatever becomes of the model's tools.
const ANY_READER: u64 = 0;
/// A message or a system prompt that the user lets age keeps one token in this many.
const MESSAGE_SHARE: usize = 3;
/// One of fewer tokens does not age.
const MIN_MESSAGE: usize = 600;
/// Thinking and images are not seen, and may make up this many times what is.
const MAX_UNSEEN: f64 = 3.0;
/// The longest name of a file that a marker gives.
const MAX_NAME: usize = 40;

/// The ageing of one conversation.
pub(super) struct Ageing<'a> {
    turn: &'a Turn<'a>,
    conversation: Key,
    standing: Option<Standing>,
    /// The originals of a batch, which must be stored before it is recorded.
    pub staged: MemoryStore,
}

/// Texts that age together.
pub(super) struct Batch {
    pub records: Vec<Record>,
    pub events: Vec<Account>,
}

impl<'a> Ageing<'a> {
    /// Aged entries are named by `conversation`.
    pub fn new(turn: &'a Turn<'a>, conversation: Key, book: &mut Book) -> Self {
        let first_format =
            Self::first_format_key(turn).filter(|&key| recorded(book, key).is_some());
        Self {
            turn,
            conversation: first_format.unwrap_or(conversation),
            standing: book.standing(),
            staged: MemoryStore::new(usize::MAX),
        }
    }

    /// The ledger's first format knew a conversation by its first message and its first result.
    fn first_format_key(turn: &Turn<'_>) -> Option<Key> {
        let first = |role| {
            let text = turn.request.texts.iter().find(|text| text.role == role)?;
            Some(text_key(text, turn.body))
        };
        let message = first(Role::Message).map_or(0, |key| key.0);
        Some(first(Role::ToolResult)?.derive("conversation", message))
    }

    /// Whether some of the conversation has aged. That stays so, whatever the settings.
    pub fn has_begun(&self, book: &Book) -> bool {
        book.get(self.conversation, ANY_READER).is_some()
    }

    /// The number of this request. A batch that it makes has the same.
    fn number(&self) -> u32 {
        self.standing.map_or(0, |standing| standing.requests) + 1
    }

    /// Whether no answered request has had this entry.
    pub fn is_untried(&self, entry: &LedgerEntry) -> bool {
        entry.batch >= self.number()
    }

    /// What ageing has made of a text, unless the provider has refused that.
    pub fn entry(&self, book: &mut Book, sent: &Sent<'_>) -> Option<Arc<LedgerEntry>> {
        let refused = self.standing.and_then(|standing| standing.refused);
        let refused = refused.or(self.turn.context.retreats.then(|| self.number()));
        recorded(book, self.key(sent)?)
            .filter(|entry| refused.is_none_or(|first| entry.batch < first))
    }

    /// The batch to record, if ageing some of `all` pays now.
    pub fn due(&self, all: &SoFar<'_>, receipt: &Receipt) -> Option<Batch> {
        if !self.turn.may_age() || self.standing.is_some_and(|standing| standing.refused.is_some())
        {
            return None;
        }
        let (settings, model) = (&self.turn.profile.settings, self.turn.model);
        let spare = spare_results(&all.texts, settings.keep_recent.value, model.token_ratio);
        let spare =
            &spare[first_to_age(&self.candidates(all, &spare), &self.outlook(all, receipt))?..];

        let results = spare.iter().filter_map(|&at| Some((at, self.aged_result(&all.texts[at])?)));
        let messages = self
            .old_messages(all, *spare.last()?)
            .filter_map(|at| Some((at, self.aged_message(&all.texts[at])?)));
        let record = |key, entry| Record { key, reader: ANY_READER, entry };
        let mut batch = Batch {
            records: vec![record(self.conversation, LedgerEntry::default())],
            events: Vec::new(),
        };
        for (at, entry) in results.chain(messages) {
            let sent = &all.texts[at];
            batch.events.push(self.account(sent, &entry));
            batch
                .records
                .push(record(self.key(sent)?, LedgerEntry { batch: self.number(), ..entry }));
        }
        (!batch.events.is_empty()).then_some(batch)
    }

    fn candidates(&self, all: &SoFar<'_>, spare: &[usize]) -> Vec<Candidate> {
        let ratio = self.turn.model.token_ratio;
        let unseen = self.standing.map_or(1.0, |standing| {
            ((standing.size - standing.base) as f64 / standing.seen.max(1) as f64)
                .clamp(1.0, MAX_UNSEEN)
        });
        let first_new = all.texts.iter().position(|sent| sent.text.is_new);
        let cached = first_new.map_or(all.tokens, |at| all.places[at]);
        let candidate = |&at: &usize| Candidate {
            gain: all.texts[at].tokens().saturating_sub(MARKER_TOKENS) as f64 * ratio,
            tail: cached.saturating_sub(all.places[at]) as f64 * ratio * unseen,
        };
        spare.iter().map(candidate).collect()
    }

    fn outlook(&self, all: &SoFar<'_>, receipt: &Receipt) -> Outlook {
        Outlook {
            cache: receipt.cache,
            read: self.turn.model.read,
            write: receipt.write,
            size: self.standing.map_or(receipt.seen, |standing| standing.size as f64),
            requests: all.texts.last().map_or(0.0, |last| f64::from(last.text.turn)),
            bill: self.standing.map(|standing| (standing.paid as f64, standing.without as f64)),
        }
    }

    /// Equal messages share a key, so a new one is told from an old one by where it stands.
    fn key(&self, sent: &Sent<'_>) -> Option<Key> {
        let key = sent.key.or_else(|| {
            // Most messages are too short to age, and need not be hashed.
            (sent.text.role != Role::Attachment && sent.text.span.len() >= MIN_MESSAGE)
                .then_some(())?;
            let place = self
                .turn
                .request
                .texts
                .partition_point(|text| text.span.start < sent.text.span.start);
            Some(text_key(sent.text, self.turn.body).derive("message", place as u128))
        });
        Some(key?.derive("aged", self.conversation.0))
    }

    /// One marker for the whole result, which says what it was. Its original is only staged.
    fn aged_result(&self, sent: &Sent<'_>) -> Option<LedgerEntry> {
        let (shrinker, came) = (self.turn.shrinker(), sent.text.decode(self.turn.body));
        let (call, masked) = (self.turn.call_of(sent.text), shrinker.mask(&came));
        let id = self.staged.keep(masked.as_bytes()).ok()?;
        let options = shrinker.options(&call, &self.turn.reader(0), &[]);
        let recall = Recall::new(id.clone(), &options, None).whole();
        let label = &format!("{}; all: {recall}", shrinker.mask(&what_it_was(&call)));
        let text = Marker::Gap { first: 1, last: masked.lines().count() as u64, label }.to_string();
        let sketch =
            Sketch { sent: count_tokens(text.as_bytes()) as u32, ..sent.sketch()?.clone() };
        let original = Some(Original::new(id, &came, &masked));
        Some(LedgerEntry {
            text: Some(text),
            dropped_fields: sent.dropped_fields().to_vec(),
            original,
            sketch: Some(sketch),
            ..LedgerEntry::default()
        })
    }

    /// The messages before `end` that the user lets age. Those before the first result state the task.
    fn old_messages(&self, all: &SoFar<'_>, end: usize) -> impl Iterator<Item = usize> {
        let settings = &self.turn.profile.settings;
        let first_result = all.texts.iter().position(|sent| sent.text.role == Role::ToolResult);
        (0..end).filter(move |&at| {
            let sent = &all.texts[at];
            let is_wanted = match sent.text.role {
                Role::Message => settings.age_messages.value && Some(at) > first_result,
                Role::System => settings.age_system.value,
                Role::ToolResult | Role::Attachment => false,
            };
            is_wanted && !sent.has_aged && sent.tokens() >= MIN_MESSAGE
        })
    }

    fn aged_message(&self, sent: &Sent<'_>) -> Option<LedgerEntry> {
        let (came, call) =
            (sent.text.decode(self.turn.body), Call { kind: Some(Kind::Prose), ..Call::default() });
        let budget = Some(Budget::Tokens(sent.tokens() / MESSAGE_SHARE));
        let result = self.turn.profile.shrinker().shrink_text(
            &call,
            &Reader { budget, ..self.turn.reader(0) },
            &came,
        );
        // A secret in a message was put there to be used.
        (result.shrunk.outcome == Outcome::Shrunk && !result.has_secret)
            .then(|| entry_of(&came, &result))
    }

    fn account(&self, sent: &Sent<'_>, entry: &LedgerEntry) -> Account {
        let before = Size::of(sent.shown(self.turn.body).as_bytes());
        let after = Size::of(entry.text.as_deref().unwrap_or_default().as_bytes());
        let saving = Event {
            what: What::Aged,
            tool: sent.text.call.as_ref().map(|call| call.tool.clone()).unwrap_or_default(),
            id: entry.original.as_ref().map(|original| original.id.clone()),
            ..Event::result(Source::Proxy, before, after)
        };
        Account { outcome: Outcome::Shrunk, has_secret: false, dry_key: None, saving }
    }
}

/// A few words, since the call stands right above.
fn what_it_was(call: &Call) -> String {
    let is_plain = |name: &&str| {
        name.len() <= MAX_NAME
            && name.chars().all(|char| char.is_alphanumeric() || "._-".contains(char))
    };
    match (call.action, &files_of(call)[..]) {
        (Some(Action::Read), [name]) if is_plain(name) => format!("old read of {name}"),
        (Some(Action::Read), _) => "old file text".to_owned(),
        (Some(Action::Search), _) => "old search hits".to_owned(),
        _ => "old output".to_owned(),
    }
}

fn recorded(book: &mut Book, key: Key) -> Option<Arc<LedgerEntry>> {
    book.get(key, ANY_READER).or_else(|| {
        let entry = book.inherited(key)?;
        book.remember(Record { key, reader: ANY_READER, entry });
        book.get(key, ANY_READER)
    })
}
