//! The catalogue of rules, which `docs/rules.md` holds for the built-in ones.

use anyhow::Result;
use squeeze_ruleset::{FileKind, RuleRef, RuleSet};

use crate::rule_tests::evidence;

const INTRODUCTION: &str = "\
# Rules

`squeeze rules list --markdown` writes this page. [rule-language.md](rule-language.md) says how to \
add a rule.

A rule with no commands applies where its tool's lines are detected, or where another rule uses it.

| Samples | The rule's tests run on |
|---|---|
| real | Output captured from the tool. |
| docs | A sample written from the tool's documentation or source. |
| inline | Text in or beside the rule file. |
| none | Nothing: it has no test of its own. |
";

/// Whether a rule is about some tool's output, and not about all output.
pub fn is_tool_rule(rule: &RuleRef<'_>) -> bool {
    rule.rule.kind == FileKind::Rule
        && (rule.rule.scope.is_some()
            || !rule.rule.commands.is_empty()
            || !rule.rule.structure.records.is_empty())
}

/// A page with a row for each rule.
pub fn markdown(rules: &RuleSet) -> Result<String> {
    let mut sorted: Vec<_> = rules.rules().collect();
    sorted.sort_by_key(|listed| &listed.rule.id);
    let (tools, general): (Vec<_>, Vec<_>) = sorted.into_iter().partition(is_tool_rule);
    let (general, data): (Vec<_>, Vec<_>) =
        general.into_iter().partition(|listed| listed.rule.kind == FileKind::Rule);
    let mut page = INTRODUCTION.to_owned();
    for (title, rules) in
        [("Tools", tools), ("All output", general), ("Word lists and weights", data)]
    {
        page += &format!("\n## {title} ({})\n\n", rules.len());
        page += "| Rule | Commands | About | Samples |\n|---|---|---|---|\n";
        for rule in rules {
            let file = squeeze_compiler::parse(std::slice::from_ref(rule.source))?.remove(0);
            let samples = evidence(&file.tests().map(|test| test.get_ref()).collect::<Vec<_>>());
            let commands: Vec<String> = rule.rule.commands.lines().map(code).collect();
            let (id, about) = (&rule.rule.id, prose(file.about()));
            page += &format!("| {id} | {} | {about} | {samples} |\n", commands.join(", "));
        }
    }
    Ok(page)
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A table cell that reads as `text` does, with no markup.
fn prose(text: &str) -> String {
    let mut cell = String::new();
    for character in one_line(text).chars() {
        cell.extend("\\`*_[]<>&|~".contains(character).then_some('\\'));
        cell.push(character);
    }
    cell
}

fn code(text: &str) -> String {
    match text.contains(['`', '\\', '|']) {
        true => prose(text),
        false => format!("`{}`", one_line(text)),
    }
}
