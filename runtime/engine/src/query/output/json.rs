//! The records and members of a document that answer a query.

use squeeze_ruleset::{Class, RuleSet};

use super::absence::Absence;
use super::choice::Evidence;
use super::hits::Finder;
use super::question::Question;
use super::values::Sheet;
use crate::json::{Document, NodeId, Step, Type};
use crate::rerank::passage;

/// An item of an array is one unit up to this many bytes.
const MAX_RECORD: usize = 1200;
/// How many of the first plain members of a larger one name it.
const NAMING: usize = 2;
/// A longer value is no name.
const MAX_NAME: usize = 120;

struct Unit {
    node: NodeId,
    parent: Option<usize>,
    /// The members that are shown with anything inside it.
    names: Vec<NodeId>,
}

struct Reader<'a> {
    rules: &'a RuleSet,
    document: &'a Document,
    finder: Finder<'a>,
    units: Vec<Unit>,
    evidence: Vec<Evidence>,
    sheet: Option<Sheet<'a>>,
}

/// The steps that show the answer, the best unit first, up to `most`; none if nothing is relevant.
/// The error says why nothing is, if that is certain.
pub(crate) fn steps(
    rules: &RuleSet,
    document: &Document,
    question: &Question<'_>,
    most: usize,
) -> Result<Vec<Step>, Absence> {
    let finder = Finder::new(question);
    let mut reader = Reader {
        rules,
        document,
        finder,
        units: Vec::new(),
        evidence: Vec::new(),
        sheet: question.sheet(),
    };
    reader.read_inside(document.root, None);
    let Reader { units, evidence, sheet, .. } = reader;
    let mut steps = Vec::new();
    let has_units = |at: usize| units.get(at + 1).is_some_and(|next| next.parent == Some(at));
    let text = |at: usize| {
        let Unit { node, parent, ref names } = units[at];
        let above = parent.map(|outer| document.key(units[outer].node));
        let value = (!has_units(at)).then(|| document.value(node));
        let names = names.iter().map(|&name| document.value(name));
        passage(above.into_iter().chain([document.key(node)]).chain(value).chain(names))
    };
    let choice = question.choose(evidence, sheet.as_ref(), document.text.as_bytes(), text);
    if let Some(absence) = choice.absence {
        return Err(absence);
    }
    for at in choice.chosen {
        let mut above: Vec<usize> =
            std::iter::successors(units[at].parent, |&inner| units[inner].parent).collect();
        above.reverse();
        steps.push(Step::of(document.root, 1));
        for unit in above.into_iter().map(|outer| &units[outer]) {
            steps.extend([unit.node].iter().chain(&unit.names).map(|&member| Step::of(member, 1)));
        }
        // Every value comes before the rest of any long string.
        let inside = document.with_descendants(units[at].node).take(most);
        steps.extend(inside.clone().map(|node| Step::of(node, 1)));
        steps.extend(inside.flat_map(|node| Step::later_pieces(document, node)).take(most));
        if steps.len() >= most {
            break;
        }
    }
    Ok(steps)
}

impl Reader<'_> {
    fn read_inside(&mut self, container: NodeId, parent: Option<usize>) {
        let document = self.document;
        let has_items = document.type_of(container) != Type::Object;
        for node in document.children(container) {
            let is_small = document.value(node).len() <= MAX_RECORD;
            let is_whole = document.children(node).next().is_none() || (has_items && is_small);
            let is_name = |member: &NodeId| {
                document.children(*member).next().is_none()
                    && document.value(*member).len() <= MAX_NAME
            };
            let is_large_item = has_items && !is_whole;
            let names =
                document.children(node).filter(is_name).take(NAMING * usize::from(is_large_item));
            let names: Vec<NodeId> = names.collect();
            let own = if is_whole { document.with_descendants(node) } else { node..node + 1 };
            let lines = own.chain(names.iter().copied()).map(|member| self.hits(member));
            let lines = lines.filter(|hits| !hits.is_empty()).collect();
            self.evidence.push(Evidence { parent, is_header: !is_whole, is_legend: false, lines });
            if is_whole {
                self.add_values(node, document.key(container));
            }
            self.units.push(Unit { node, parent, names });
            if !is_whole {
                self.read_inside(node, Some(self.units.len() - 1));
            }
        }
    }

    /// Adds the values in `node` to the row of the next unit, each named by its last two keys.
    fn add_values(&mut self, node: NodeId, outer: &str) {
        let (document, row) = (self.document, self.units.len());
        let Some(sheet) = &mut self.sheet else { return };
        let key = Some(document.key(node)).filter(|key| !key.is_empty());
        if document.children(node).next().is_none() {
            let name = format!("{outer} {}", key.unwrap_or_default());
            return sheet.add_member(row, name.trim_matches([' ', ':', '"']), document.value(node));
        }
        document.children(node).for_each(|inner| self.add_values(inner, key.unwrap_or_default()));
    }

    /// The clues in a value's key and, unless it is an array or an object, in the value.
    fn hits(&mut self, node: NodeId) -> Vec<(usize, f32)> {
        let document = self.document;
        let value = match document.type_of(node) {
            Type::Array | Type::Object => "",
            _ => document.value(node),
        };
        let decoded = value.contains('\\').then(|| serde_json::from_str::<String>(value).ok());
        let value = decoded.as_ref().and_then(Option::as_deref).unwrap_or(value);
        let signals = self.rules.signals_of(value.trim_matches('"').as_bytes());
        let mut classes =
            self.rules.signals().iter().enumerate().filter(|signal| signals >> signal.0 & 1 == 1);
        let class = match value.trim_matches('"').to_ascii_lowercase().as_str() {
            // A level, which a log's line has in capitals.
            "error" | "fatal" => Some(Class::Error),
            _ => classes.find_map(|signal| signal.1.class),
        };
        self.finder.hits([document.key(node), value].concat().as_bytes(), class, signals)
    }
}
