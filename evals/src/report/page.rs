//! Results as one page that loads nothing and runs nothing. Maud escapes all that is spliced in.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::chart::charts;
use super::tables::{Table, tables};
use crate::regression::Comparison;
use crate::results::{Excerpt, Fate, SuiteResult};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

/// The page of these results, and of how they compare with a baseline.
pub fn page(results: &[SuiteResult], comparison: Option<&Comparison>) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "squeeze eval" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { "squeeze eval" }
                nav { @for (at, it) in results.iter().enumerate() { a href={ "#s" (at) } { (it.name) } } }
                @if let Some(comparison) = comparison { pre { (comparison) } }
                @for (at, it) in results.iter().enumerate() { section id={ "s" (at) } { (suite(it)) } }
            }
        }
    };
    page.into_string()
}

fn suite(suite: &SuiteResult) -> Markup {
    html! {
        h2 { (suite.name) }
        .charts { (charts(suite)) }
        @for it in tables(suite) { (table(&it)) }
        @if !suite.worst.is_empty() {
            h3 { "Worst cases" }
            p.legend {
                span.found { "+ gold, kept" } span.lost { "- gold, lost" }
                span.kept { "= kept" } span.omitted { "left out" }
            }
            @for (at, it) in suite.worst.iter().enumerate() {
                details open[at == 0] { summary { (it.title) } (excerpt(it)) }
            }
        }
    }
}

fn table(table: &Table) -> Markup {
    html! {
        table {
            tr { @for cell in &table.header { th { (cell) } } }
            @for row in &table.rows { tr { @for cell in row { td { (cell) } } } }
        }
    }
}

fn excerpt(excerpt: &Excerpt) -> Markup {
    let previous = [0].into_iter().chain(excerpt.lines.iter().map(|line| line.0));
    html! {
        .log {
            @for ((number, fate, text), previous) in excerpt.lines.iter().zip(previous) {
                @if *number > previous + 1 { .omitted { "      ⋮" } }
                @let (class, sign) = match fate {
                    Fate::Found => ("found", '+'),
                    Fate::Lost => ("lost", '-'),
                    Fate::Kept => ("kept", '='),
                    Fate::Omitted => ("omitted", ' '),
                };
                div class=(class) { (format!("{number:7} {sign} {text}")) }
            }
        }
    }
}
