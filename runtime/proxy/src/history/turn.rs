//! One pass over a request: each text is replayed from the ledger, or decided and recorded.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::io;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use squeeze_engine::{Route, Store};

use super::decide::Decision;
use super::entry::Entry;
use super::key::Key;
use super::ledger::Ledger;
use super::profiles::Profile;
use super::{Context, Event, Rewritten};
use crate::format::{self, Request, Role, Text};
use crate::tools;

/// A text, and how it is sent in this request.
pub(super) struct Sent<'a> {
    pub text: &'a Text,
    /// Its key in the ledger; `None` for a message that is not looked up.
    pub key: Option<Key>,
    pub entry: Option<Arc<Entry>>,
    /// Whether the entry's pointers hold.
    pub points: bool,
    /// Whether it has been through ageing, whatever that made of it.
    pub has_aged: bool,
}

impl Sent<'_> {
    fn replacement(&self) -> Option<&str> {
        let entry = self.entry.as_ref()?;
        let pointed = entry.pointed.as_ref().filter(|_| self.points);
        pointed.map(|it| it.text.as_str()).or(entry.text.as_deref())
    }

    /// What the model reads.
    pub fn shown(&self, body: &[u8]) -> Cow<'_, str> {
        self.replacement().map_or_else(|| self.text.decode(body).into(), Cow::from)
    }

    /// Roughly its bytes, without decoding it.
    pub fn size(&self) -> usize {
        self.replacement().map_or(self.text.span.len(), str::len)
    }
}

/// A request that is being rewritten.
pub(super) struct Turn<'a> {
    pub ledger: &'a Ledger,
    pub profile: &'a Profile,
    pub context: &'a Context<'a>,
    pub request: &'a Request,
    pub body: &'a [u8],
    /// The texts so far.
    pub sent: Vec<Sent<'a>>,
    /// Their bytes as they are sent, with those of their calls.
    pub size_so_far: usize,
    pub events: Vec<Event>,
    problems: Vec<String>,
    route: OnceCell<Option<Route>>,
}

impl<'a> Turn<'a> {
    pub fn new(
        ledger: &'a Ledger,
        profile: &'a Profile,
        context: &'a Context<'a>,
        request: &'a Request,
        body: &'a [u8],
    ) -> Self {
        let (sent, size_so_far, events, problems, route) = Default::default();
        Self { ledger, profile, context, request, body, sent, size_so_far, events, problems, route }
    }

    pub fn rewrite(mut self) -> Rewritten {
        self.walk();
        if self.age_if_due() {
            self.walk();
        }
        let changed = self.sent.iter().filter_map(|it| Some((it.text, it.replacement()?.into())));
        let changed: Vec<_> = changed.collect();
        let body = (!changed.is_empty()).then(|| format::splice(self.body, &changed));
        Rewritten { body, events: self.events, problems: self.problems, working_folder: None }
    }

    pub fn route(&self) -> Option<&Route> {
        self.route.get_or_init(|| tools::route(&self.profile.rules, &self.request.tools)).as_ref()
    }

    pub fn can_expand(&self) -> bool {
        self.route().is_some()
    }

    pub fn complain(&mut self, problem: String) {
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    fn walk(&mut self) {
        self.sent.clear();
        self.size_so_far = 0;
        let aged_conversation = self.aged_conversation();
        let mut occurrences = FxHashMap::<Key, u128>::default();
        // The results whose lines a pointer may count on.
        let mut targets = FxHashSet::default();
        for text in &self.request.texts {
            let mut sent = Sent { text, key: None, entry: None, points: false, has_aged: false };
            if text.role == Role::ToolResult {
                // Some formats have no call ids, and equal results must still be told apart.
                let key = Key::of(text, self.body);
                let earlier = occurrences.entry(key).and_modify(|it| *it += 1).or_default();
                sent.key = Some(key.derive("result", *earlier));
            }
            let aged = aged_conversation.and_then(|it| self.aged_entry(it, &sent));
            sent.has_aged = aged.is_some();
            sent.entry = aged.filter(|it| it.text.is_some());
            if let (Some(key), None) = (sent.key, &sent.entry) {
                let entry = self.entry_for(key, text);
                let pointed = entry.pointed.as_ref();
                sent.points =
                    pointed.is_some_and(|it| it.targets.iter().all(|it| targets.contains(it)));
                sent.entry = Some(entry);
                targets.insert(key);
            }
            self.restore_original(&sent);
            self.size_so_far +=
                sent.size() + text.call.as_ref().map_or(0, |it| text_size(&it.input));
            self.sent.push(sent);
        }
    }

    fn entry_for(&mut self, key: Key, text: &Text) -> Arc<Entry> {
        let decision = match self.ledger.replay(key) {
            Ok(Some(entry)) => return entry,
            // A damaged entry may have masked a secret, which the provider has then not seen.
            Ok(None) if self.ledger.has_file(key) => Some(self.decide(text, true)),
            Ok(None) if text.is_new => Some(self.decide(text, false)),
            // A dry run neither sends nor reports a decision about an old result.
            Ok(None) if self.context.dry_run => None,
            // The signature shows that the provider has seen it, and would not survive a change.
            Ok(None) if self.request.has_signed_thinking => None,
            Ok(None) => Some(self.decide_old(text)),
            Err(error) => {
                let entry = self.without_ledger(text, &error);
                // An old result's entry may be there still, so nothing takes its place.
                if text.is_new && !self.context.dry_run {
                    self.ledger.remember(key, entry.clone());
                }
                return entry;
            }
        };
        let (entry, event) = decision.map(|Decision { entry, event }| (entry, event)).unzip();
        let event = event.filter(|_| text.is_new);
        if self.context.dry_run {
            self.events.extend(event.map(|it| Event { dry_key: Some(key.0), ..it }));
            return Arc::default();
        }
        let entry = Arc::new(entry.unwrap_or_default());
        match self.ledger.record(key, entry.clone()) {
            Ok(standing) => {
                self.events.extend(event.filter(|_| Arc::ptr_eq(&standing, &entry)));
                standing
            }
            Err(error) => {
                let entry = self.without_ledger(text, &error);
                self.ledger.remember(key, entry.clone());
                entry
            }
        }
    }

    /// The whole text, masked. So is an old one, which may have gone that way on an earlier turn.
    fn without_ledger(&mut self, text: &Text, error: &io::Error) -> Arc<Entry> {
        self.complain(self.ledger.problem(error));
        if self.context.dry_run {
            return Arc::default();
        }
        let Decision { entry, event } = self.only_masked(text);
        self.events.extend(text.is_new.then_some(event));
        Arc::new(entry)
    }

    /// Puts an original back that the store has evicted, so that its markers still expand.
    fn restore_original(&mut self, sent: &Sent<'_>) {
        let store = &self.profile.store;
        if let Some(original) = sent.entry.as_ref().and_then(|it| it.original.as_ref())
            && !store.has(&original.id)
            && let Err(error) = original.restore(&sent.text.decode(self.body), store)
        {
            self.complain(format!("cannot put an original back in the store: {error}"));
        }
    }
}

fn text_size(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(text_size).sum(),
        Value::Object(fields) => fields.values().map(text_size).sum(),
        _ => 0,
    }
}
