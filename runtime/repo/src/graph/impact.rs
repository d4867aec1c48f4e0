//! What depends on a file or a symbol.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde_json::json;
use squeeze_engine::Marker;

use super::mermaid::{MAX_BOXES, flowchart_with_doubts};
use super::node::Cited;
use super::reach::Step;
use super::subject::Subject;
use super::{Answer, Format, Graph, Place};
use crate::listing::{did_not_fit, files_and_tests, fit, plain};

/// How many names, or further callers, the line of a file has.
const NAMES_SHOWN: usize = 3;
/// Uses that match by name alone are sought for no more definitions of one name.
const MAX_NAMESAKES: usize = 256;

/// A file that depends on the subject.
#[derive(Serialize)]
struct Dependent<'a> {
    path: &'a str,
    /// `None` if it is uncertain.
    distance: Option<usize>,
    /// Whether it matches by name alone.
    uncertain: bool,
    test: bool,
    /// The file that it uses, which is one step nearer.
    through: Option<&'a str>,
    /// What it uses there.
    names: Vec<String>,
    /// For a symbol, the first definition that depends on it, and the line of that.
    within: Option<Cited>,
    /// The other definitions in the file that use the symbol directly.
    also: Vec<Cited>,
}

impl Graph<'_> {
    pub(super) fn impact(&self, subject: &Subject, format: Format, budget: usize) -> Answer {
        let found = self.dependents(subject);
        let text = match format {
            Format::Text => fit(found.len(), budget, |it| listed(subject, &found, it)).1,
            Format::Mermaid => {
                fit(found.len().min(MAX_BOXES), budget, |count| diagram(subject, &found, count)).1
            }
        };
        Answer { text, data: json!({"subject": subject.label, "dependents": found}) }
    }

    /// In the order in which they deserve room: by distance, then by rank with a test for two others.
    fn dependents(&self, subject: &Subject) -> Vec<Dependent<'_>> {
        let steps = match subject.places.is_empty() {
            true => self.reach_files(&subject.files),
            false => self.reach_definitions(subject),
        };
        // Per file, its nearest step and the others that are direct.
        let mut nearest = FxHashMap::<usize, (Step, BTreeSet<usize>)>::default();
        for step in steps.iter().filter(|step| step.distance > 0) {
            let (first, direct) = nearest.entry(step.file).or_insert((*step, BTreeSet::new()));
            if first.definition.is_none()
                && step.distance == first.distance
                && step.definition.is_some()
            {
                *first = *step;
            }
            direct.extend(step.definition.filter(|_| step.distance == 1));
        }
        let mut used = FxHashMap::<(usize, usize), Vec<Place>>::default();
        for step in steps.iter().filter(|_| subject.places.is_empty()) {
            for (user, place) in self.calls().uses_of_file(step.file) {
                if nearest.get(&user).is_some_and(|(own, _)| steps[own.uses].file == step.file) {
                    used.entry((user, step.file)).or_default().push(place);
                }
            }
        }
        let certain = nearest.iter().map(|(&file, (step, direct))| {
            let (node, through) = (&self.nodes[file], steps[step.uses]);
            let places = match through.place() {
                Some(place) if subject.places.binary_search(&place).is_ok() => Vec::new(),
                Some(place) => vec![place],
                None => used.remove(&(file, through.file)).unwrap_or_default(),
            };
            let others = direct.iter().filter(|&&at| Some(at) != step.definition);
            let dependent = Dependent {
                path: &node.path,
                distance: Some(step.distance),
                uncertain: false,
                test: self.is_test(file),
                through: Some(&self.nodes[through.file].path),
                names: self.most_used(places),
                within: step.definition.map(|at| node.cited(at)),
                also: others.map(|&at| node.cited(at)).collect(),
            };
            (file, dependent)
        });
        let mut found = FxHashMap::from_iter(certain);
        for (file, dependent) in self.uncertain(subject) {
            found.entry(file).or_insert(dependent);
        }
        let mut files = self.by_rank(found.keys().copied());
        if let Some(place) = subject.places.first() {
            // A file that uses the symbol's file is the likelier to mean the symbol.
            files.sort_by_key(|file| self.users[place.file()].binary_search(file).is_err());
        }
        let mut found = Vec::from_iter(files.iter().filter_map(|file| found.remove(file)));
        let mut before = FxHashMap::<_, usize>::default();
        found.sort_by_cached_key(|it| {
            let turn = before.entry((it.distance, it.test)).or_default();
            *turn += if it.test { 2 } else { 1 };
            (it.distance.map_or(3, |it| 2 * it), *turn)
        });
        found
    }

    /// The files with a use that could not be resolved, and that has a name of the subject's.
    fn uncertain(&self, subject: &Subject) -> Vec<(usize, Dependent<'_>)> {
        let is_symbol = !subject.places.is_empty();
        let in_file = |&file: &usize| {
            let node = &self.nodes[file];
            let all = (0..node.syntax.definitions.len()).filter(|&at| node.is_linkable(at));
            all.map(move |at| Place::new(file, at))
        };
        let places = match is_symbol {
            true => subject.places.clone(),
            false => subject.files.iter().flat_map(in_file).collect(),
        };
        let mut uses = FxHashMap::<usize, (BTreeSet<usize>, Vec<Place>)>::default();
        let (mut names, mut namesakes) = (FxHashSet::default(), FxHashMap::<_, usize>::default());
        for place in places {
            // Among all the names of a file, some match anything. The links have the likely ones.
            let is_likely = |user: usize| {
                subject.files.binary_search(&user).is_err()
                    && self.edge(user, place.file()).is_some()
            };
            if !is_symbol && self.users[place.file()].is_empty()
                || !names.insert((place.file(), self.name(place)))
            {
                continue;
            }
            let name = &self.nodes[place.file()].symbol(place.definition()).name;
            if *namesakes.entry(name).and_modify(|seen| *seen += 1).or_insert(1) > MAX_NAMESAKES {
                continue;
            }
            for (user, holder) in self.calls().possible_users(&self.nodes, place) {
                let (user, holder) = (user as usize, holder.map(|at| at as usize));
                let is_itself = holder.is_some_and(|at| Place::new(user, at) == place);
                if !is_itself && (is_symbol || is_likely(user)) {
                    let (holders, places) = uses.entry(user).or_default();
                    if is_symbol { holders.extend(holder) } else { places.push(place) }
                }
            }
        }
        let dependent = |(file, (holders, places)): (usize, (BTreeSet<usize>, Vec<Place>))| {
            let mut holders = holders.into_iter().map(|at| self.nodes[file].cited(at));
            let dependent = Dependent {
                path: &self.nodes[file].path,
                distance: None,
                uncertain: true,
                test: self.is_test(file),
                through: None,
                names: self.most_used(places),
                within: holders.next(),
                also: holders.collect(),
            };
            (file, dependent)
        };
        uses.into_iter().map(dependent).collect()
    }

    /// The names of the few that are most often among `places`, in which equal ones are adjacent.
    fn most_used(&self, places: Vec<Place>) -> Vec<String> {
        let mut runs = Vec::from_iter(places.chunk_by(Place::eq));
        runs.sort_by_key(|run| usize::MAX - run.len());
        let mut names = Vec::from_iter(runs.iter().take(NAMES_SHOWN).map(|run| self.name(run[0])));
        names.dedup();
        names
    }
}

fn listed(subject: &Subject, found: &[Dependent], count: usize) -> String {
    let linked = |test| found.iter().filter(|it| it.distance.is_some() && it.test == test).count();
    let users = files_and_tests(linked(false), linked(true));
    let doubts = match found.iter().filter(|dependent| dependent.uncertain).count() {
        0 => String::new(),
        count => format!(", and perhaps by {count} more"),
    };
    let mut text = format!("{} is used by {users}{doubts}\n", subject.label);
    let group = |it: &Dependent| (it.distance.is_none(), it.test, it.distance);
    let mut all = Vec::from_iter(found.iter().enumerate());
    all.sort_by_key(|it| group(it.1));
    let mut beyond = [0, 0];
    for members in all.chunk_by(|a, b| group(a.1) == group(b.1)) {
        let (first, shown) = (members[0].1, members.iter().take_while(|it| it.0 < count));
        if members[0].0 >= count && first.distance.is_some_and(|it| it > 2) {
            beyond[usize::from(first.test)] += members.len();
            continue;
        }
        let who = if first.test { "Tests" } else { "Files" };
        text += &match first.distance {
            Some(1) => format!("\n{who} that use it directly"),
            Some(distance) => format!("\n{who} {distance} steps away"),
            None => format!("\n{who} that match by name alone, and are uncertain"),
        };
        text += &format!(" ({})\n", members.len());
        shown.for_each(|it| text += &(plain(&line(it.1)) + "\n"));
    }
    if count < found.len() {
        let mut note = format!("{count} of {} shown", found.len());
        if beyond != [0, 0] {
            note += &format!("; {} further away", files_and_tests(beyond[0], beyond[1]));
        }
        text += &Marker::Note(&note).line();
    }
    text
}

fn line(it: &Dependent) -> String {
    let within = it.within.as_ref().map(Cited::to_string);
    let through = it.through.filter(|_| it.distance > Some(1) && it.within.is_none());
    let why = match (it.names.join(", "), through) {
        (names, None) if names.is_empty() => names,
        (_, Some(file)) => format!(" through {file}"),
        (names, None) => format!(" uses {names}"),
    };
    let mut also = String::new();
    for (at, cited) in it.also.iter().take(NAMES_SHOWN).enumerate() {
        also += &format!("{} {cited}", if at == 0 { ", also" } else { "," });
    }
    if it.also.len() > NAMES_SHOWN {
        also += &format!(" and {} more", it.also.len() - NAMES_SHOWN);
    }
    format!("  {}{}{why}{also}", it.path, within.unwrap_or_default())
}

fn diagram(subject: &Subject, found: &[Dependent], count: usize) -> String {
    let shown = &found[..count];
    let boxes: FxHashMap<&str, usize> = shown.iter().map(|it| it.path).zip(1..).collect();
    let arrow = |(it, at): (&Dependent, usize)| {
        let through = it.through.filter(|_| it.distance > Some(1)).and_then(|it| boxes.get(it));
        let label =
            if it.uncertain { Some("uncertain") } else { it.names.first().map(String::as_str) };
        (at, through.copied().unwrap_or(0), label.unwrap_or_default().to_owned())
    };
    let labels = [&*subject.label].into_iter().chain(shown.iter().map(|it| it.path));
    let note = did_not_fit(found.len() - count, "file");
    let arrows = Vec::from_iter(shown.iter().zip(1..).map(arrow));
    let labels = Vec::from_iter(labels.map(str::to_owned));
    flowchart_with_doubts(&labels, &arrows, |at| shown[at - 1].uncertain, &note)
}
