//! What a request cost, and what it would have cost without squeeze.

use squeeze_engine::Limits;
use squeeze_state::{Scope, Standing};

use super::policy::Cache;
use super::sent::SoFar;
use super::sketch::short_hash;
use super::turn::Turn;
use crate::format::Role;
use crate::models::Caching;
use crate::{Tariff, Usage};

/// What is kept of a request until its reply has told its usage.
#[derive(Debug)]
pub struct Receipt {
    pub(super) scope: Scope,
    pub(super) limits: Limits,
    tariff: Tariff,
    time: u64,
    pub(super) cache: Cache,
    /// What a token costs to write to the cache.
    pub(super) write: f64,
    /// The provider's tokens that its messages and results seem to take, and that squeeze removed.
    pub(super) seen: f64,
    removed: f64,
    /// Whether it has aged in a way that no answered request had.
    pub(super) has_untried_ageing: bool,
    /// Whether it only brings what the model asked to have back.
    pub(super) is_for_expansion: bool,
    retreats: bool,
}

/// The cost of one request, in the price of one input token.
#[derive(Clone, Debug, PartialEq)]
pub struct Charge {
    /// The model's name.
    pub model: String,
    /// The price of a million input tokens, if it is known.
    pub dollars: Option<f64>,
    /// What the provider reported.
    pub usage: Usage,
    /// What that cost.
    pub paid: f64,
    /// An estimate of what the request would have cost without squeeze: with all that was removed,
    /// and with the cache that ageing broke. One that only fetched omitted lines would not exist.
    pub without: f64,
}

impl Receipt {
    pub(super) fn new(
        turn: &Turn<'_>,
        scope: Scope,
        all: &SoFar<'_>,
        before: Option<&Standing>,
    ) -> Self {
        let (model, ratio, tariff) = (turn.model, turn.model.token_ratio, turn.tariff());
        let of_role = |role| all.texts.iter().filter(move |sent| sent.text.role == role);
        let system: usize = of_role(Role::System).map(|sent| sent.tokens()).sum();
        let removed = all.texts.iter().map(|sent| sent.tokens_came() as f64 - sent.tokens() as f64);
        let seen = (all.tokens - system) as f64 * ratio;
        let minutes = match model.cache {
            Caching::Breakpoints => turn.request.cache_minutes,
            Caching::Prefix => Some(turn.request.cache_minutes.unwrap_or(model.cache_minutes)),
        };
        let has_lapsed = |before: &Standing, minutes: u64| {
            turn.time.saturating_sub(before.time) > minutes * 60
                || before.model != short_hash(&turn.model_name)
        };
        let cache = match minutes {
            None => Cache::Unused,
            Some(minutes) if before.is_some_and(|before| has_lapsed(before, minutes)) => {
                Cache::Lapsed
            }
            Some(_) if model.cache == Caching::Prefix => Cache::Prefix,
            // Some of what stands before the messages has a breakpoint of its own.
            Some(_) => Cache::Messages(
                before.map_or(seen, |before| (before.size - before.base / 2) as f64),
            ),
        };
        Self {
            scope,
            limits: turn.profile.settings.store_limits(),
            time: turn.time,
            cache,
            write: if tariff.caches_for_hour { model.write_hour } else { model.write },
            tariff,
            seen,
            removed: removed.sum::<f64>() * ratio,
            has_untried_ageing: false,
            is_for_expansion: false,
            retreats: turn.context.retreats,
        }
    }

    /// Whether the provider may refuse the request for how it has aged.
    pub fn has_untried_ageing(&self) -> bool {
        self.has_untried_ageing
    }

    /// How the conversation stands once the request is answered, and its charge if that is known.
    pub(super) fn settle(
        &self,
        before: Option<Standing>,
        reported: Option<Usage>,
    ) -> (Standing, Option<Charge>) {
        let usage = reported.unwrap_or_else(|| self.likely_usage(before.as_ref()));
        let (paid, without) = self.costs(&usage, &before.unwrap_or_default());
        let size = usage.input() as i64;
        let before = before
            .unwrap_or(Standing { base: (size - self.seen as i64).max(0), ..Standing::default() });
        let standing = Standing {
            requests: before.requests + 1,
            time: self.time,
            model: short_hash(&self.tariff.model_name),
            size,
            seen: self.seen as i64,
            base: before.base.min(size),
            removed: self.removed as i64,
            paid: before.paid + paid as i64,
            without: before.without + without as i64,
            refused: before.refused.or(self.retreats.then_some(before.requests + 1)),
        };
        let charge = |usage| Charge {
            model: self.tariff.model_name.clone(),
            dollars: self.tariff.model.dollars,
            usage,
            paid,
            without,
        };
        (standing, reported.map(charge))
    }

    /// For a provider that reports none.
    fn likely_usage(&self, before: Option<&Standing>) -> Usage {
        let size = self.seen as u64 + before.map_or(0, |before| before.base as u64);
        let is_warm =
            matches!(self.cache, Cache::Prefix | Cache::Messages(_)) && !self.has_untried_ageing;
        let read = before.filter(|_| is_warm).map_or(0, |before| size.min(before.size as u64));
        Usage { read, fresh: size - read, ..Usage::default() }
    }

    fn costs(&self, usage: &Usage, before: &Standing) -> (f64, f64) {
        let (costs, read) = (self.tariff.costs(usage), self.tariff.model.read);
        let (size, hit) = (usage.input() as f64, usage.read as f64);
        let (new, paid) = (costs.fresh + costs.written, costs.total());
        if self.is_for_expansion {
            return (paid, 0.0);
        }
        // Without squeeze the request is larger, and so is what the cache has of the one before.
        let cached_before = (before.size + before.removed) as f64;
        let would_hit = match self.cache {
            Cache::Prefix | Cache::Messages(_) if self.has_untried_ageing => cached_before,
            _ if hit * 2.0 >= before.size as f64 => hit + before.removed as f64,
            _ => hit,
        };
        let would_be = size + self.removed;
        let would_hit = would_hit.clamp(0.0, would_be.max(0.0));
        let new_price = if size > hit { new / (size - hit) } else { self.write };
        (paid, read * would_hit + new_price * (would_be - would_hit) + costs.output)
    }
}
