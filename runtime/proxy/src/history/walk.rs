//! The walk over a request: each text is replayed from the ledger, or decided and recorded.

use std::io;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use squeeze_engine::SMALL;
use squeeze_shrinker::{Call, Outcome};
use squeeze_state::{Book, Key, LedgerEntry, Record, Scope, What};

use super::account::Findings;
use super::age::Ageing;
use super::books::Books;
use super::decide::Decider;
use super::key::{conversation_key, result_keys};
use super::receipt::Receipt;
use super::sent::{Sent, SoFar};
use super::settle::settle;
use super::turn::Turn;
use crate::format::{Role, Text};

/// How every text of the request is sent, and what there is to tell of that.
pub(super) fn walk<'a>(
    turn: &'a Turn<'a>,
    books: &Books,
) -> (SoFar<'a>, Findings, Option<Receipt>) {
    let mut walk = Walk { turn, so_far: SoFar::default(), findings: Findings::default() };
    let receipt = match conversation_key(&turn.request.texts, turn.body) {
        Some(conversation) => {
            let scope = Scope { tenant: turn.context.tenant, conversation };
            books.with_book(scope, turn.profile.settings.store_limits(), |book, read| match read {
                Err(error) if books.backend.is_remote() => walk.without_state(book.problem(&error)),
                read => walk.conversation(scope, book, read),
            })
        }
        None => {
            for text in &turn.request.texts {
                let sent = walk.unrecorded(text);
                walk.so_far.push(sent);
            }
            None
        }
    };
    (walk.so_far, walk.findings, receipt)
}

struct Walk<'a> {
    turn: &'a Turn<'a>,
    so_far: SoFar<'a>,
    findings: Findings,
}

impl<'a> Walk<'a> {
    /// Masks every result, and leaves nothing out.
    fn without_state(&mut self, problem: String) -> Option<Receipt> {
        let turn = self.turn;
        for text in &turn.request.texts {
            let sent = self.unrecorded(text);
            let sent = if text.role == Role::ToolResult { self.masked(text) } else { sent };
            self.so_far.push(sent);
        }
        let may_have_shrunk =
            |text: &Text| text.role == Role::ToolResult && !text.is_new && text.span.len() > SMALL;
        self.findings.must_wait = turn.request.has_signed_thinking
            && !turn.model.accepts_edits
            && turn.request.texts.iter().any(may_have_shrunk);
        self.findings.problems = [problem].into();
        None
    }

    /// `read` says whether the book is up to date.
    fn conversation(
        &mut self,
        scope: Scope,
        book: &mut Book,
        read: io::Result<()>,
    ) -> Option<Receipt> {
        let renewed =
            read.and_then(|()| if self.turn.context.dry_run { Ok(()) } else { book.renew() });
        // What has been sent is replayed all the same, and the next request tries again.
        self.findings.problems.extend(renewed.err().map(|error| book.problem(&error)));
        let (ageing, before) = (Ageing::new(self.turn, scope.conversation, book), book.standing());
        let keys = result_keys(&self.turn.request.texts, self.turn.body);
        self.pass(book, &ageing, &keys);
        let mut receipt = Receipt::new(self.turn, scope, &self.so_far, before.as_ref());
        if let Some(batch) = ageing.due(&self.so_far, &receipt) {
            match self.keep_for(&batch.records, &ageing).and_then(|()| book.record(&batch.records))
            {
                Ok(()) => self.findings.events.extend(batch.events),
                Err(error) => self.findings.problems.extend([book.problem(&error)]),
            }
            self.pass(book, &ageing, &keys);
            receipt = Receipt::new(self.turn, scope, &self.so_far, before.as_ref());
        }
        let mut entries = self.so_far.texts.iter().filter_map(|sent| sent.entry.as_deref());
        receipt.has_untried_ageing = entries.any(|entry| ageing.is_untried(entry));
        let mut news =
            self.findings.events.iter().filter(|event| event.saving.what != What::Aged).peekable();
        receipt.is_for_expansion =
            news.peek().is_some() && news.all(|event| event.outcome == Outcome::Expanded);
        (self.turn.is_answered() && !self.turn.context.dry_run).then_some(receipt)
    }

    /// Stores the originals of a batch that ages, and tells the guard of its markers, each at once.
    fn keep_for(&self, records: &[Record], ageing: &Ageing<'_>) -> io::Result<()> {
        self.turn.profile.store.take_over(&ageing.staged)?;
        let markers = records.iter().filter(|record| record.entry.original.is_some());
        let markers: Vec<&str> =
            markers.filter_map(|record| record.entry.text.as_deref()).collect();
        self.turn
            .shrinker()
            .tell_guard(&Call::default(), "", &markers.join("\n"))
            .map_err(io::Error::other)
    }

    /// `keys` has one for each text.
    fn pass(&mut self, book: &mut Book, ageing: &Ageing<'_>, keys: &[Option<Key>]) {
        self.so_far = SoFar::default();
        let ageing = ageing.has_begun(book).then_some(ageing);
        let mut keys = keys.iter().copied();
        // The results whose lines a pointer may count on.
        let mut targets = FxHashSet::default();
        let is_same_result = |a: &Text, b: &Text| {
            (a.role, b.role, a.result) == (Role::ToolResult, Role::ToolResult, b.result)
        };
        let (mut group, mut unaged) = (Vec::new(), Vec::new());
        for texts in self.turn.request.texts.chunk_by(is_same_result) {
            group.extend(texts.iter().map(|text| self.unrecorded(text)));
            for sent in &mut group {
                sent.key = keys.next().flatten();
                let aged = ageing.and_then(|ageing| ageing.entry(book, sent));
                sent.has_aged = aged.is_some();
                sent.entry = aged.filter(|entry| entry.text.is_some()).or(sent.entry.take());
            }
            unaged.extend(group.iter().map(|sent| sent.key.filter(|_| sent.entry.is_none())));
            let Self { turn, so_far, findings } = self;
            settle(&mut Decider { turn, so_far, findings }, book, &mut group);
            for (mut sent, unaged) in group.drain(..).zip(unaged.drain(..)) {
                let pointed = sent.entry.as_ref().and_then(|entry| entry.pointed.as_ref());
                sent.points =
                    pointed.is_some_and(|to| to.targets.iter().all(|key| targets.contains(key)));
                targets.extend(unaged);
                self.so_far.push(sent);
            }
        }
    }

    /// A text as it goes without an entry. Masking always gives the same bytes, so an attachment
    /// needs none.
    fn unrecorded(&mut self, text: &'a Text) -> Sent<'a> {
        match text.role {
            Role::Attachment => self.masked(text),
            _ => Sent { text, key: None, entry: None, points: false, has_aged: false },
        }
    }

    fn masked(&mut self, text: &'a Text) -> Sent<'a> {
        let (shrinker, came) = (self.turn.shrinker(), text.decode(self.turn.body));
        let masked = Some(shrinker.mask(&came)).filter(|masked| *masked != came);
        let told = masked.iter().map(|masked| shrinker.tell_guard(&Call::default(), &came, masked));
        self.findings.problems.extend(told.filter_map(Result::err));
        let entry =
            masked.map(|text| Arc::new(LedgerEntry { text: Some(text), ..LedgerEntry::default() }));
        Sent { text, key: None, entry, points: false, has_aged: false }
    }
}
