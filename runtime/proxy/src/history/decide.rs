//! Deciding how a result is sent, the first time that a conversation's reader meets it.

use squeeze_engine::{Id, MemoryStore, Store, Treatment};
use squeeze_shrinker::{Call, Outcome, Reader, Shrinker, ShrunkText, join};
use squeeze_state::{LedgerEntry, Pointed, Source, expanded_id};

use super::account::{Account, Findings};
use super::decision::{Block, Decision, entry_of};
use super::layout::Layout;
use super::pointers::{Pointing, may_point};
use super::sent::SoFar;
use super::sizes::Sizes;
use super::turn::Turn;

/// Decides about the next result of a request.
pub(super) struct Decider<'a> {
    pub turn: &'a Turn<'a>,
    pub so_far: &'a SoFar<'a>,
    pub findings: &'a mut Findings,
}

impl Decider<'_> {
    /// Shrinks the blocks of one result, lays them out, and gives them pointers.
    pub fn decide(&mut self, blocks: &[Block<'_>]) -> Vec<Decision> {
        let scratch = MemoryStore::new(usize::MAX);
        let shrinker = match self.turn.context.dry_run {
            true => Shrinker::new(&self.turn.profile.settings, &self.turn.profile.rules, &scratch),
            false => self.turn.shrinker(),
        };
        let texts: Vec<_> = blocks.iter().map(|block| (&block.call, block.came.as_str())).collect();
        let wants_spans = may_point(self.turn, &self.so_far.texts, self.findings);
        let reader = &Reader { wants_spans, wants_failures: wants_spans, ..self.reader() };
        let mut results = shrinker.shrink_blocks(reader, &texts);
        let pointing = Pointing { turn: self.turn, earlier: &self.so_far.texts, shrinker, reader };
        let is_joined = results.last().is_some_and(|last| last.shrunk.outcome == Outcome::Joined);

        let mut decisions = Vec::new();
        for (block, result) in blocks.iter().zip(&mut results) {
            let entry = match result.shrunk.outcome {
                Outcome::Joined => LedgerEntry {
                    text: result.has_secret.then(|| result.masked.clone()),
                    pointed: Some(Pointed {
                        text: result.text.clone(),
                        targets: vec![blocks[0].key],
                    }),
                    ..LedgerEntry::default()
                },
                _ if is_joined => {
                    let mut entry = entry_of(&join(texts.iter().map(|(_, came)| *came)), result);
                    entry.original.iter_mut().for_each(|all| all.joined = blocks.len() - 1);
                    entry
                }
                _ => entry_of(&block.came, result),
            };
            let event = self.account(block, result);
            let mut decision = Decision::new(entry, event, &mut result.shrunk);
            let layout = Layout::of(self.turn, block, result);
            layout.apply(result, &mut decision);
            if !is_joined {
                pointing.point_backward(block, result, &layout, &mut decision, self.findings);
            }
            decisions.push(decision);
        }
        decisions
    }

    /// The decision to leave nothing out.
    pub fn only_masked(&mut self, block: &Block<'_>) -> Decision {
        let call = Call { treatment: Treatment::OnlyMask, ..block.call.clone() };
        let mut result = self.turn.shrinker().shrink_text(&call, &self.reader(), &block.came);
        let event = self.account(block, &result);
        Decision::new(entry_of(&block.came, &result), event, &mut result.shrunk)
    }

    /// Whether an old result without an entry seems to have been shrunk before, so that the
    /// provider has seen it so. Deciding it again then normally gives the same bytes.
    pub fn was_shrunk(&self, blocks: &[Block<'_>]) -> bool {
        let texts = || blocks.iter().map(|block| block.came.as_str());
        let is_stored = |text: &str| {
            self.turn
                .profile
                .store
                .has(&Id::of_original(self.turn.shrinker().mask(text).as_bytes()))
        };
        texts().any(is_stored) || (blocks.len() > 1 && is_stored(&join(texts())))
    }

    /// An entry that was made for another reader or under other rules. History stays as it was
    /// sent, but for the secrets that are masked now.
    pub fn adopt(&mut self, block: &Block<'_>, mut entry: LedgerEntry) -> Decision {
        let shrinker = self.turn.shrinker();
        let sent = entry.text.as_deref().unwrap_or(&block.came);
        let masked = shrinker.mask(sent);
        if masked != sent {
            self.findings.problems.extend(shrinker.tell_guard(&block.call, sent, &masked).err());
            // Putting its original back would store the secret.
            (entry.text, entry.original) = (Some(masked), None);
        }
        entry.pointed.iter_mut().for_each(|pointed| pointed.text = shrinker.mask(&pointed.text));
        Decision { entry, event: None, sizes: Sizes::default() }
    }

    fn reader(&self) -> Reader {
        self.turn.reader(self.so_far.tokens)
    }

    fn account(&mut self, block: &Block<'_>, result: &ShrunkText) -> Option<Account> {
        let ShrunkText { shrunk, has_secret, .. } = result;
        self.findings.problems.extend(shrunk.problems.iter().cloned());
        block.text.is_new.then(|| {
            let mut saving = shrunk.event(Source::Proxy, &block.call, &self.turn.profile.rules);
            if shrunk.outcome == Outcome::Expanded {
                let call = block.text.call.as_ref();
                saving.id =
                    call.and_then(|call| expanded_id(&call.input, self.turn.shrinker().store));
            }
            let dry_key = self.turn.context.dry_run.then_some(block.key.0);
            Account { outcome: shrunk.outcome, has_secret: *has_secret, dry_key, saving }
        })
    }
}
