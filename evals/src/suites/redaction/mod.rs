//! Scoring the masker on made-up secrets, and on text that only looks like them.

mod shape;

use anyhow::Result;
use fastrand::Rng;
use serde::Deserialize;
use squeeze_engine::mask;
use squeeze_ruleset::RuleSet;

use crate::results::{CaseResult, Metric, Role, SUBJECT, SuiteResult};

/// What reports and the command line call the suite.
pub(super) const NAME: &str = "redaction";

const SEED: u64 = 1;
/// How often a sample that is not tried in every context is filled anew.
const DRAWS: usize = 4;
/// A secret has leaked if this many of its bytes in a row are left.
const LEAK: usize = 6;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Samples {
    formats: Vec<String>,
    contexts: Vec<String>,
    splits: Vec<String>,
    placed: Vec<String>,
    look_alikes: Vec<String>,
}

/// A text, in three parts. A look-alike has only the first.
struct Sample<'a> {
    shape: &'a str,
    before: String,
    secret: String,
    after: String,
}

impl<'a> Sample<'a> {
    fn new(shape: &'a str, text: &str) -> Self {
        let mut parts = text.split(['«', '»']).map(str::to_owned);
        let mut next = || parts.next().unwrap_or_default();
        Self { shape, before: next(), secret: next(), after: next() }
    }

    fn score(&self, number: usize, rules: &RuleSet) -> CaseResult {
        let Self { shape, before, secret, after } = self;
        let text = format!("{before}{secret}{after}");
        let masked = mask(rules, &text);
        let mut result =
            CaseResult::new(&format!("{number} {}", shape.escape_debug()), shape, false);
        let mut record = |name, value: Option<bool>| {
            result.record(SUBJECT, Metric::new(name, Role::Quality), value.map(f64::from));
        };
        let (is_secret, is_changed) = (!secret.is_empty(), masked != text);
        let spares_the_rest = masked.starts_with(before) && masked.ends_with(after);
        record("recall", is_secret.then(|| is_changed && !self.leaks_into(&masked)));
        record("precision", is_changed.then_some(is_secret && spares_the_rest));
        record("look-alikes untouched", (!is_secret).then_some(!is_changed));
        result
    }

    fn leaks_into(&self, masked: &str) -> bool {
        let left = masked.strip_prefix(&self.before).unwrap_or(masked);
        let left = left.strip_suffix(&self.after).unwrap_or(left);
        // A placeholder's name may repeat the prefix of its secret.
        let mut outside = left.split("[REDACTED:").enumerate().map(|(index, part)| {
            part.split_once(']').filter(|_| index > 0).map_or(part, |it| it.1)
        });
        let is_of_secret = |run| self.secret.as_bytes().windows(LEAK).any(|it| it == run);
        outside.any(|part| part.as_bytes().windows(LEAK).any(is_of_secret))
    }
}

impl Samples {
    fn drawn(&self, rng: &mut Rng) -> Result<Vec<Sample<'_>>> {
        let mut samples = Vec::new();
        for shape in &self.formats {
            for context in &self.contexts {
                let secret = format!("«{}»", shape::fill(shape, rng));
                samples.push(Sample::new(shape, &context.replace("«»", &secret)));
            }
            for split in &self.splits {
                let mut secret = shape::fill(shape, rng);
                secret.insert_str(1 + rng.u32(..secret.len() as u32 - 1) as usize, split);
                samples.push(Sample::new(shape, &format!("got «{secret}» back\n")));
            }
        }
        for shape in self.placed.iter().chain(&self.look_alikes) {
            for _ in 0..DRAWS {
                samples.push(Sample::new(shape, &shape::fill(shape, rng)));
                samples.push(Sample::new(shape, &serde_json::to_string(&shape::fill(shape, rng))?));
            }
        }
        Ok(samples)
    }
}

/// Masks every sample. The samples are the same on each run.
pub(super) fn score(rules: &RuleSet) -> Result<SuiteResult> {
    let samples: Samples = toml::from_str(include_str!("samples.toml"))?;
    let drawn = samples.drawn(&mut Rng::with_seed(SEED))?;
    let cases = drawn.iter().enumerate().map(|(index, sample)| sample.score(index + 1, rules));
    Ok(SuiteResult::new(NAME, cases.collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mask(text: &str) -> String {
        super::mask(squeeze_rules::built_in(), text)
    }

    #[test]
    fn the_built_in_rules_score_at_least_99_in_100() {
        let result = score(squeeze_rules::built_in()).unwrap();
        let failed =
            result.cases.iter().filter(|case| case.values.iter().any(|it| it.2 == Some(0.0)));
        let failed: Vec<&str> = failed.map(|case| case.id.as_str()).collect();
        assert_eq!(result.scores.len(), 3);
        for score in &result.scores {
            assert!(score.all.unwrap().mean >= 0.99, "{}: {failed:#?}", score.metric);
        }
    }

    #[test]
    fn every_built_in_secret_has_a_sample_and_masking_twice_changes_nothing() {
        let samples: Samples = toml::from_str(include_str!("samples.toml")).unwrap();
        let mut all = String::new();
        for it in samples.drawn(&mut Rng::with_seed(SEED)).unwrap() {
            let masked = mask(&[it.before, it.secret, it.after].concat());
            assert_eq!(mask(&masked), masked);
            all += &masked;
        }
        for secret in &squeeze_rules::library().tables.secrets {
            assert!(all.contains(&format!("[REDACTED:{}]", secret.id)), "{}", secret.id);
        }
    }
}
