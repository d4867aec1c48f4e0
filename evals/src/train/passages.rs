//! Labelled cases as the passages that an encoder is offered.
//!
//! A passage has no line numbers, so it is told to hold a gold line as a result is in `eval`: by
//! the line's letters and digits.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use squeeze_engine::{Kind, mask};
use squeeze_ruleset::RuleSet;

use super::offers;
use crate::corpus::Case;
use crate::metrics::{Shown, key};

/// What an encoder is asked about one case.
pub struct Labelled {
    /// The masked question.
    pub query: String,
    /// The masked passages, the likeliest first, each with whether it answers.
    pub passages: Vec<(String, bool)>,
}

/// Refuses a case that an encoder cannot learn from.
pub fn check(case: &Case) -> Result<()> {
    ensure!(case.query.is_some(), "missing field `query`: an encoder is only asked about a query");
    offers::check(case)
}

/// Per case, its passages; `None` if an encoder would not be asked, or not be offered the answer.
pub fn labelled(rules: &RuleSet, cases: &[Case]) -> Result<Vec<Option<Labelled>>> {
    offers::each(rules, cases, 0, |case, kind, offers| {
        let (query, passages) = offers.passages.into_inner()?;
        let labels = labels(&telling_keys(rules, case, kind), kind, &passages);
        (case.gold.is_empty() || labels.contains(&true))
            .then(|| Labelled { query, passages: passages.into_iter().zip(labels).collect() })
    })
}

/// Source reaches the encoder without the numbers that a viewer put before its lines.
fn key_in(kind: Kind, line: &str) -> String {
    match kind {
        Kind::Code => {
            key(line.trim_start().trim_start_matches(|digit: char| digit.is_ascii_digit()))
        }
        _ => key(line),
    }
}

/// The keys of the masked gold lines. Those that other lines have too, such as `return None`, count
/// only if there is no other.
fn telling_keys(rules: &RuleSet, case: &Case, kind: Kind) -> HashSet<String> {
    let (mut gold, mut others) = (HashSet::new(), HashSet::new());
    for (number, line) in (1..).zip(mask(rules, &case.text).split('\n')) {
        let is_gold = case.gold.iter().any(|range| range.contains(&number));
        if is_gold { &mut gold } else { &mut others }.insert(key_in(kind, line));
    }
    gold.remove("");
    let own = &gold - &others;
    if own.is_empty() { gold } else { own }
}

fn labels(gold: &HashSet<String>, kind: Kind, passages: &[String]) -> Vec<bool> {
    if kind == Kind::Json {
        // A value's passage is minified, so its lines are not those of the text.
        let answers = |passage: &String| {
            let shown = Shown::new(&passage.replace('\n', ""));
            gold.iter().any(|key| shown.holds(key))
        };
        return passages.iter().map(answers).collect();
    }
    let mut opened = HashMap::<Option<&str>, usize>::new();
    passages.iter().for_each(|passage| *opened.entry(passage.lines().next()).or_default() += 1);
    let answers = |passage: &String| {
        // A line that opens several passages is their header. It may be gold, as a table's is, and
        // that says nothing of the rows under it.
        let has_header = opened[&passage.lines().next()] > 1 && passage.lines().nth(1).is_some();
        passage.lines().skip(usize::from(has_header)).any(|line| gold.contains(&key_in(kind, line)))
    };
    passages.iter().map(answers).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An output must be this long for a query to cut it.
    fn forty(line: fn(usize) -> String) -> String {
        (10..50).map(line).collect()
    }

    fn answers(text: &str, command: &str, query: &str, gold: &[usize]) -> Vec<String> {
        let case = Case {
            text: text.to_owned(),
            command: Some(command.to_owned()),
            query: Some(query.to_owned()),
            gold: gold.iter().map(|&line| line..=line).collect(),
            ..Case::default()
        };
        let found = labelled(squeeze_rules::built_in(), &[case]).unwrap().remove(0).unwrap();
        assert!(found.passages.iter().any(|passage| !passage.1));
        found.passages.into_iter().filter(|passage| passage.1).map(|passage| passage.0).collect()
    }

    #[test]
    fn a_gold_header_does_not_make_its_rows_answers() {
        let rows = forty(|number| format!("web-{number}   1/1     Running\n"));
        let table = format!("NAME     READY   STATUS\ncache    0/1     Pending\n{rows}");
        let found = answers(&table, "kubectl get pods", "the cache pod", &[1, 2]);
        assert!(found.iter().any(|passage| passage.contains("cache")), "{found:?}");
        assert!(!found.iter().any(|passage| passage.contains("web")), "{found:?}");
    }

    #[test]
    fn a_record_answers_if_one_of_its_lines_does() {
        let records = forty(|number| format!(",\n {{\n  \"name\": \"web-{number}\"\n }}"));
        let json = format!("[\n {{\n  \"name\": \"cache\"\n }}{records}\n]\n");
        let found = answers(&json, "./job", "the cache", &[3]);
        assert!(matches!(&found[..], [only] if only.contains("cache")), "{found:?}");
    }

    #[test]
    fn a_gold_line_with_a_secret_is_found_masked() {
        let token = "ghp_".to_owned() + &"aB3dE5".repeat(6);
        let rest = forty(|number| format!("gauge {number} reads {} units\n", number * 7));
        let found = answers(&format!("login with {token}\n{rest}"), "./job", "login", &[1]);
        assert_eq!(found, ["login with [REDACTED:github-token]\n"]);
    }
}
