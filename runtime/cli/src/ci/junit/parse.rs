//! Reading one JUnit report. The format has no standard, so this takes what its writers share.

use anyhow::{Context, Result, bail, ensure};
use quick_xml::Reader;
use quick_xml::escape::{resolve_predefined_entity, unescape};
use quick_xml::events::{BytesRef, BytesStart, Event};

use super::case::Case;

/// How deep elements may nest.
const MAX_DEPTH: usize = 128;
/// The most bytes of a suite's name that each of its tests inherits.
const MAX_INHERITED: usize = 1024;

/// The document is XML of another kind, or no XML.
#[derive(Debug)]
pub struct NotJunit(String);

impl std::fmt::Display for NotJunit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "it is not a JUnit report: {}", self.0)
    }
}

impl std::error::Error for NotJunit {}

/// The tests in `xml` that failed at least once, not yet masked. No entity is ever expanded.
pub fn parse(xml: &str) -> Result<Vec<Case>> {
    let xml = xml.trim_start_matches('\u{feff}');
    match xml.trim_start().chars().next() {
        Some('<') => {}
        Some(_) => bail!(NotJunit("it is not XML".to_owned())),
        None => bail!(NotJunit("it is empty".to_owned())),
    }
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut report = Report::default();
    loop {
        let event = reader.read_event();
        let before = &xml.as_bytes()[..xml.len().min(reader.buffer_position() as usize)];
        let line = || before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        match event.with_context(|| format!("its XML is broken at line {}", line()))? {
            Event::Start(tag) => report.open(&tag)?,
            Event::End(_) => report.close(),
            Event::Text(text) => report.add_text(&text.xml10_content()),
            Event::CData(text) => report.add_text(&text.xml10_content()),
            Event::GeneralRef(reference) => report.add_text(&resolve(&reference)),
            Event::Eof => break,
            _ => {}
        }
    }
    ensure!(report.open.is_empty(), "its XML is cut short");
    ensure!(report.has_root, NotJunit("it has no element".to_owned()));
    Ok(report.cases)
}

enum Element {
    /// With what its tests inherit.
    Suite {
        name: String,
        file: String,
    },
    Case,
    Failure,
    Output,
    Other,
}

#[derive(Default)]
struct Report {
    open: Vec<Element>,
    has_root: bool,
    cases: Vec<Case>,
    /// The test that is being read, what it printed, and whether it failed for good.
    case: Case,
    output: String,
    has_failed: bool,
}

impl Report {
    fn open(&mut self, tag: &BytesStart) -> Result<()> {
        ensure!(self.open.len() < MAX_DEPTH, "its elements nest over {MAX_DEPTH} deep");
        let name = tag.local_name();
        let element = match (self.open.last(), name.as_ref()) {
            (None | Some(Element::Suite { .. }), "testsuites" | "testsuite") => {
                let [name, file] = ["name", "file"].map(|key| {
                    Some(attribute(tag, key)).filter(|value| value.len() <= MAX_INHERITED)
                });
                Element::Suite { name: name.unwrap_or_default(), file: file.unwrap_or_default() }
            }
            (None, root) => bail!(NotJunit(format!(
                "its root is <{root:.80}>, not <testsuites> or <testsuite>"
            ))),
            (Some(Element::Suite { name, file }), "testcase") => {
                self.case = case_of(tag, name, file);
                Element::Case
            }
            // An error in a suite's own set-up belongs to no test.
            (Some(Element::Suite { name, file }), "failure" | "error") => {
                self.case = Case { name: name.clone(), file: file.clone(), ..Case::default() };
                self.fail(tag)
            }
            (Some(Element::Case), "failure" | "error") => self.fail(tag),
            (
                Some(Element::Case),
                "flakyFailure" | "flakyError" | "rerunFailure" | "rerunError",
            ) => {
                self.case.is_flaky = true;
                Element::Other
            }
            (Some(Element::Case), "system-out" | "system-err") => Element::Output,
            _ => Element::Other,
        };
        self.has_root = true;
        self.open.push(element);
        Ok(())
    }

    fn fail(&mut self, tag: &BytesStart) -> Element {
        if std::mem::replace(&mut self.has_failed, true) {
            self.case.details.push('\n');
        } else {
            self.case.message = attribute(tag, "message");
        }
        Element::Failure
    }

    fn add_text(&mut self, text: &str) {
        match &self.open[..] {
            [.., Element::Failure] | [.., Element::Failure, _] => self.case.details += text,
            [.., Element::Output] => self.output += text,
            _ => {}
        }
    }

    fn close(&mut self) {
        let closed = self.open.pop();
        let (Some(Element::Case | Element::Failure), Some(Element::Suite { .. })) =
            (closed, self.open.last())
        else {
            return;
        };
        let (mut case, output) = (std::mem::take(&mut self.case), std::mem::take(&mut self.output));
        if std::mem::take(&mut self.has_failed) {
            case.is_flaky = false;
            if case.details.trim().is_empty() {
                case.details = output;
            }
            self.cases.push(case);
        } else if case.is_flaky {
            self.cases.push(case);
        }
    }
}

fn case_of(tag: &BytesStart, suite: &str, suites_file: &str) -> Case {
    let or = |value: String, other: &str| if value.is_empty() { other.to_owned() } else { value };
    // pytest counts these lines from 0.
    let first_line = u32::from(suite == "pytest");
    Case {
        name: attribute(tag, "name"),
        class: match tag.try_get_attribute("classname") {
            Ok(Some(_)) => attribute(tag, "classname"),
            _ => suite.to_owned(),
        },
        file: or(attribute(tag, "file"), suites_file),
        line: attribute(tag, "line")
            .parse()
            .ok()
            .and_then(|line: u32| line.checked_add(first_line)),
        ..Case::default()
    }
}

/// The value of an attribute: empty if there is none, and as written if it has an unknown entity.
fn attribute(tag: &BytesStart, name: &str) -> String {
    let Ok(Some(attribute)) = tag.try_get_attribute(name) else { return String::new() };
    // Some writers leave a message's line ends unescaped, of which XML's own rule would make spaces.
    unescape(&attribute.value).as_deref().unwrap_or(&attribute.value).to_owned()
}

/// The character that a reference names, or else the reference as written.
fn resolve(reference: &BytesRef) -> String {
    match (reference.resolve_char_ref(), resolve_predefined_entity(reference)) {
        (Ok(Some(letter)), _) => letter.into(),
        (_, Some(text)) => text.to_owned(),
        _ => format!("&{};", &**reference),
    }
}
