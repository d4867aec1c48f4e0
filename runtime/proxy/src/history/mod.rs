//! Shrinks each tool result once, and replays it ever after. `docs/proxy.md` describes how.
//!
//! `walk` goes through a request's texts. It holds what is fixed for the request (`turn`) and what
//! has been sent so far (`sent`). `settle` gives each result its entry in the ledger, and asks
//! `decide` and `pointers` about a new one. `age` leaves out old ones, and a `receipt` takes
//! the usage of the reply, by which the next request knows its cache.
//!
//! An entry belongs to one conversation and to one sort of reader. A conversation is known by what
//! was said before its first result, and by that result's call. A reader is known by its way to
//! expand and by what is masked for it. So a model without tools never gets the markers that were
//! made for one with a shell.
//!
//! This is what happens when something changes.
//!
//! - A restart, an upgrade, other rules, `kill -9`: the result replays identically. It was recorded
//!   before it was sent.
//! - Two proxies decide one result at once: the first to record it wins, and both send that.
//! - A result was already old when the proxy first saw it, or the client has changed it: it is only
//!   masked, which misses the cache once if it holds a secret. A provider that signs its model's
//!   thinking may refuse that change; the error then says so, and a new conversation is the way
//!   out.
//! - The model's tools, or the rules for secrets, change: old results go as before, but for secrets
//!   that are masked now.
//! - The store has evicted an original, or `expand` has found it damaged: the replay puts it back
//!   from the request.
//! - The ledger cannot be written or read: results without an entry go whole and masked, and the
//!   proxy says why.
//! - Shared state is down: no marker could be expanded, so every result goes whole and masked. A
//!   request whose signed thinking might break on that must wait.
//! - An entry is damaged, lost or expired, or the conversation's start has changed: if the store
//!   holds the result, it is decided again, which normally gives the same bytes. Otherwise it
//!   counts as already old.

mod account;
mod age;
mod books;
mod context;
mod decide;
mod decision;
mod edits;
mod folder;
mod key;
mod knowledge;
mod layout;
mod lines;
mod need;
mod numbers;
mod oversight;
mod pointers;
mod policy;
mod profiles;
mod receipt;
mod reruns;
mod restoration;
mod runs;
mod sent;
mod settle;
mod sizes;
mod sketch;
mod turn;
mod walk;
mod wrappers;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use squeeze_engine::Marker;
use squeeze_ruleset::RuleSet;
use squeeze_settings::Config;
use squeeze_state::{Backend, Disk, Tenant};

pub use account::Account;
pub use context::Context;
pub use oversight::Oversight;
pub use receipt::{Charge, Receipt};
pub use restoration::Restoration;
pub use squeeze_shrinker::Outcome;

use crate::format::{self, Format};
use crate::{Tariff, Usage};
use books::Books;
use profiles::Profiles;
use turn::Turn;

/// A request as it should go upstream.
#[derive(Debug, Default)]
pub struct Rewritten {
    /// The new body; `None` if it is unchanged.
    pub body: Option<Vec<u8>>,
    /// Whether a secret is masked in history that a signature binds, which a provider may refuse.
    pub has_masked_signed_history: bool,
    /// The write guard for the reply, unless none is needed.
    pub oversight: Option<Oversight>,
    /// What [`Rewriter::settle`] needs once the request is answered.
    pub receipt: Option<Receipt>,
    /// The prices of a request that the model will answer, with or without a receipt.
    pub tariff: Option<Tariff>,
    /// What was decided for this request. A replay makes no event.
    pub events: Vec<Account>,
    /// What went wrong, for the user. The request can be sent all the same.
    pub problems: Vec<String>,
    /// Whether it must not be sent: the shared state is down, and without it the history that its
    /// signed thinking is bound to cannot be made again.
    pub must_wait: bool,
    /// Where the agent says that it works. It is looked for only if there are events.
    pub working_folder: Option<PathBuf>,
}

/// Rewrites requests. Any number of threads and processes may share a state folder.
pub struct Rewriter {
    books: Books,
    profiles: Profiles,
}

impl Rewriter {
    /// Keeps `ledger/`, `store/` and `guard/` in `state`, and reads settings as every command does.
    pub fn new(state: impl Into<PathBuf>) -> Self {
        Self::with_loader(state, squeeze_settings::load)
    }

    /// The same, with the settings and rules that `load` gives for a project or for the user.
    pub fn with_loader(
        state: impl Into<PathBuf>,
        load: impl Fn(Option<&Path>) -> anyhow::Result<(Config, RuleSet)> + Send + Sync + 'static,
    ) -> Self {
        Self::on(Arc::new(Disk(state.into())), load)
    }

    /// The same with any backend.
    pub fn on(
        backend: Arc<dyn Backend>,
        load: impl Fn(Option<&Path>) -> anyhow::Result<(Config, RuleSet)> + Send + Sync + 'static,
    ) -> Self {
        Self {
            books: Books::new(backend.clone()),
            profiles: Profiles::new(backend, Box::new(load)),
        }
    }

    /// Shrinks the new results in `body` and replays the rest. At worst a result goes whole, masked.
    pub fn rewrite(&self, format: Option<Format>, body: &[u8], context: &Context<'_>) -> Rewritten {
        let (mut rewritten, restoration) = self.rewrite_unrestored(format, body, context);
        rewritten.problems.extend(restoration.run(body).err());
        rewritten
    }

    /// The same, but the caller puts back evicted originals, while the request is on its way.
    pub fn rewrite_unrestored(
        &self,
        format: Option<Format>,
        body: &[u8],
        context: &Context<'_>,
    ) -> (Rewritten, Restoration) {
        let request = format::parse(format, body);
        let request = if context.masks_only { request.only_masked() } else { request };
        let (profile, problem) = self.profiles.get(context.tenant, context.project.as_deref());
        let turn = Turn::new(&profile, context, &request, body);
        let (so_far, findings, receipt) = walk::walk(&turn, &self.books);
        let changed = so_far.replacements();
        let dropped = so_far.dropped_fields(body);
        let spliced = (!changed.is_empty() || !dropped.is_empty())
            .then(|| format::splice_and_drop(body, &changed, &dropped));
        let sent = spliced.as_deref().unwrap_or(body);
        let has_events = !findings.events.is_empty();
        let rewritten = Rewritten {
            oversight: Oversight::of(&profile, &turn, sent),
            body: spliced,
            has_masked_signed_history: request.has_signed_thinking
                && changed
                    .iter()
                    .any(|(text, sent)| !text.is_new && sent.contains(Marker::PLACEHOLDER_START)),
            receipt,
            tariff: turn.is_answered().then(|| turn.tariff()),
            events: findings.events,
            problems: findings.problems.into_iter().chain(problem).collect(),
            must_wait: findings.must_wait,
            working_folder: (has_events && context.tenant == Tenant::User)
                .then(|| turn.working_folder())
                .flatten(),
        };
        let entries = so_far.texts.into_iter().map(|sent| sent.entry).collect();
        (rewritten, Restoration { profile, texts: request.texts, entries })
    }

    /// Whether the user's or the project's rules know secrets that the built-in ones do not.
    pub fn has_own_secrets(&self, project: Option<&Path>) -> bool {
        let profile = self.profiles.get(Tenant::User, project).0;
        profile.rules.libraries().filter(|library| !library.tables.secrets.is_empty()).count() > 1
    }

    /// Notes that a request was answered, with the usage that the reply reported, and gives what
    /// it cost. Ageing goes by this for when the cache lapses and what a rewrite may cost.
    pub fn settle(&self, receipt: &Receipt, usage: Option<Usage>) -> Option<Charge> {
        self.books.with_book(receipt.scope, receipt.limits, |book, _| {
            let (standing, charge) = receipt.settle(book.standing(), usage);
            // If the ledger has failed, the request has said so.
            let _ = book.record_standing(standing);
            charge
        })
    }
}
