//! The names that weights may refer to. The compiler holds files to them, and the engine and the
//! repository's index compute their values.

use crate::Class;

/// What the ranker measures of a line.
pub const MEASURES: [&str; 29] = [
    "from-start",
    "from-end",
    "place",
    "lines",
    "length",
    "indent",
    "piece",
    "letters",
    "digits",
    "spaces",
    "alike",
    "alike-earlier",
    "same-earlier",
    "same-later",
    "opening-earlier",
    "opening-later",
    "opening-run",
    "paragraph-lines",
    "paragraph-errors",
    "stanza-lines",
    "stanza-errors",
    "block-lines",
    "block-errors",
    "failing-run",
    "step-lines",
    "step-errors",
    "step-failed",
    "rare-words",
    "error-words",
];

/// What a line has or lacks, apart from its class and its signals.
pub const TRAITS: [&str; 17] = [
    "failing",
    "not-failing",
    "unclassed",
    "failure-start",
    "red",
    "yellow",
    "green",
    "bold",
    "any-error",
    "rare-error",
    "error-of-failed-step",
    "rare",
    "common",
    "after-blank",
    "after-noise",
    "margin",
    "repeat",
];

/// The classes that are traits, as `class:NAME`.
pub const CLASSES: [Class; 8] = [
    Class::Error,
    Class::Failure,
    Class::Frame,
    Class::Warning,
    Class::Summary,
    Class::Step,
    Class::Verdict,
    Class::Info,
];

/// How a line stands to those that have a trait. Each gives a feature, such as `since red`.
pub const RELATIONS: [&str; 5] = ["since", "until", "earlier", "later", "near"];

/// The features by which a line of source is ranked for a query.
pub const OF_LINES: [&str; 81] = [
    "call",
    "called by a match",
    "called through another",
    "calls a match",
    "cited",
    "code around",
    "code in definition",
    "code in line",
    "code near",
    "comment",
    "copies",
    "depth",
    "frame",
    "headline around",
    "headline in definition",
    "headline in line",
    "headline near",
    "holds definitions",
    "length",
    "logic",
    "name covered",
    "name covered by title",
    "name words",
    "named",
    "named in prose",
    "named in title",
    "named with parent",
    "names",
    "names around",
    "names near",
    "namesakes",
    "pairs",
    "pairs around",
    "pairs near",
    "parent name covered",
    "parent name covered by title",
    "parent name words",
    "parent named",
    "parent named in title",
    "pasted around",
    "pasted in definition",
    "pasted in line",
    "pasted near",
    "place by words",
    "private",
    "prose code around",
    "prose code in definition",
    "prose code in line",
    "prose code near",
    "prose words",
    "quoted",
    "quoted near",
    "said around",
    "said in definition",
    "said in line",
    "said near",
    "signature",
    "size",
    "terms",
    "terms around",
    "terms near",
    "text",
    "ticked around",
    "ticked in definition",
    "ticked in line",
    "ticked near",
    "title code around",
    "title code in definition",
    "title code in line",
    "title code near",
    "title terms",
    "title terms around",
    "title terms near",
    "top level",
    "unasked test",
    "wordless",
    "words",
    "written around",
    "written in definition",
    "written in line",
    "written near",
];

/// The features by which a repository's file is ranked for a query.
pub const OF_FILES: [&str; 32] = [
    "best cited",
    "best name covered by title",
    "best named in prose",
    "best named in title",
    "best named with parent",
    "best quoted near",
    "defines",
    "defines prose",
    "defines said",
    "defines title",
    "definition prose words",
    "definition said words",
    "definition title words",
    "definition words",
    "file name",
    "frame",
    "has functions",
    "logic",
    "odds of lines",
    "path named",
    "path prose words",
    "path said words",
    "path title words",
    "path words",
    "place by words",
    "prose words",
    "said words",
    "size",
    "title words",
    "used by a match",
    "users",
    "words",
];

/// The group of weights by which a log's lines are ranked against a passing run.
pub const AGAINST: &str = "against";

/// Its features.
pub const OF_PAIRS: [&str; 13] = [
    "failed step",
    "failing",
    "frame",
    "new",
    "new in block",
    "new near",
    "new template",
    "runner",
    "share",
    "share around",
    "share of block",
    "share of stanza",
    "share of stretch",
];

/// The groups of features that have one weight each, by name.
pub const GROUPS: [(&str, &[&str]); 3] =
    [("lines", &OF_LINES), ("files", &OF_FILES), (AGAINST, &OF_PAIRS)];

/// The features of the group of this name.
pub fn of_group(name: &str) -> Option<&'static [&'static str]> {
    GROUPS.into_iter().find(|&(group, _)| group == name).map(|(_, features)| features)
}

/// Every feature that the ranker has under rules with these signals.
pub fn of_ranker<'a>(signals: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let classes = CLASSES.map(|class| format!("class:{}", class.name()));
    let signals = signals.into_iter().map(|signal| format!("signal:{signal}"));
    let traits = TRAITS.into_iter().map(str::to_owned).chain(classes).chain(signals);
    let related = traits.flat_map(|name| RELATIONS.map(|relation| format!("{relation} {name}")));
    MEASURES.into_iter().map(str::to_owned).chain(related).collect()
}

/// The signal that a feature of the ranker is about, whether or not a rule declares it.
pub fn signal_of(feature: &str) -> Option<&str> {
    let (relation, name) = feature.split_once(' ')?;
    name.strip_prefix("signal:").filter(|_| RELATIONS.contains(&relation))
}
