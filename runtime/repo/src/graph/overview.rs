//! The subsystems and the hubs.

use serde_json::json;
use squeeze_engine::Marker;

use super::mermaid::flowchart;
use super::paths::inside;
use super::subsystems::Subsystem;
use super::{Answer, Format, Graph, Place};
use crate::listing::{counted, did_not_fit, files_and_tests, fit, plain};

/// How many hubs are listed.
const HUBS: usize = 15;
/// How many files, links and names describe a subsystem or a hub.
const EXAMPLES: usize = 3;

impl Graph<'_> {
    pub(super) fn overview(&self, format: Format, budget: usize) -> Answer {
        let (subsystems, _) = self.subsystems();
        let files = self.by_rank(subsystems.iter().flat_map(|it| it.files.iter().copied()));
        let ranks = &self.definition_ranks;
        let hub = |&file: &usize| {
            let tests = self.users[file].iter().filter(|&&it| self.is_test(it)).count();
            let names = self.main_names(file, &ranks[file], EXAMPLES);
            (&self.nodes[file].path, self.users[file].len() - tests, tests, names)
        };
        let centrality = |it: &usize| self.rank[*it] * (self.users[*it].len() as f64).sqrt();
        let mut hubs = Vec::from_iter(files.iter().copied().filter(|it| centrality(it) > 0.0));
        hubs.sort_by(|a, b| centrality(b).total_cmp(&centrality(a)));
        let hubs: Vec<_> = hubs.iter().take(HUBS).map(hub).collect();

        let as_text = |count: usize| {
            if files.is_empty() {
                return Marker::Note("no source in a language whose links are known").line();
            }
            let mut text = format!("Subsystems of {}\n", counted(files.len(), "source file"));
            subsystems.iter().take(count).for_each(|it| text += &self.described(it, &subsystems));
            text += if hubs.is_empty() { "" } else { "\nHubs\n" };
            for (path, users, tests, names) in hubs.iter().take(count) {
                let users = files_and_tests(*users, *tests);
                let names = if names.is_empty() {
                    String::new()
                } else {
                    format!("; {}", names.join(", "))
                };
                text += &(plain(&format!("{path}: used by {users}{names}")) + "\n");
            }
            let [parts, hubs] = [subsystems.len(), hubs.len()].map(|it| it.saturating_sub(count));
            if parts + hubs > 0 {
                let rest = [(parts, "subsystem"), (hubs, "hub")].into_iter().filter(|it| it.0 > 0);
                let rest = Vec::from_iter(rest.map(|it| counted(it.0, it.1))).join(" and ");
                text += &Marker::Note(&format!("{rest} did not fit")).line();
            }
            text
        };
        let text = match format {
            Format::Text => fit(subsystems.len().max(hubs.len()), budget, as_text).1,
            Format::Mermaid => fit(subsystems.len(), budget, |it| diagram(&subsystems, it)).1,
        };
        let subsystem = |it: &Subsystem| {
            let files = it.files.iter().map(|&it| &self.nodes[it].path);
            let uses =
                it.uses.iter().map(|it| json!({"name": subsystems[it.0].name, "links": it.1}));
            json!({"name": it.name, "files": Vec::from_iter(files), "uses": Vec::from_iter(uses)})
        };
        let hub = |(path, users, tests, names)| json!({"path": path, "users": users, "tests": tests, "names": names});
        let (subsystems, hubs) = (subsystems.iter().map(subsystem), hubs.into_iter().map(hub));
        let data = json!({"subsystems": Vec::from_iter(subsystems), "hubs": Vec::from_iter(hubs)});
        Answer { text, data }
    }

    /// The names of a file's definitions of most rank.
    pub(super) fn main_names(&self, file: usize, ranks: &[f64], most: usize) -> Vec<String> {
        let mut all =
            Vec::from_iter((0..ranks.len()).filter(|&it| self.nodes[file].is_linkable(it)));
        all.sort_by(|&a, &b| ranks[b].total_cmp(&ranks[a]));
        let mut names =
            Vec::from_iter(all.iter().take(most).map(|&it| self.name(Place::new(file, it))));
        names.dedup();
        names
    }

    fn described(&self, subsystem: &Subsystem, all: &[Subsystem]) -> String {
        let folder = subsystem.name.rsplit_once('/').map_or("", |it| it.0);
        let paths = subsystem.files.iter().take(EXAMPLES).map(|&it| &*self.nodes[it].path);
        let paths = Vec::from_iter(paths.map(|it| inside(it, folder).unwrap_or(it))).join(", ");
        let size = counted(subsystem.files.len(), "file");
        let mut text = plain(&format!("{} ({size}): {paths}", subsystem.name)) + "\n";
        let uses = subsystem.uses.iter().take(EXAMPLES);
        let uses = Vec::from_iter(uses.map(|it| format!("{} ({})", plain(&all[it.0].name), it.1)));
        if !uses.is_empty() {
            text += &format!("  uses {}\n", uses.join(", "));
        }
        text
    }
}

/// The first `count` subsystems, each with its strongest links.
fn diagram(all: &[Subsystem], count: usize) -> String {
    let label = |it: &Subsystem| format!("{} ({})", it.name, counted(it.files.len(), "file"));
    let arrows = all[..count].iter().enumerate().flat_map(|(from, it)| {
        let shown = it.uses.iter().take(EXAMPLES).filter(|it| it.0 < count);
        shown.map(move |it| (from, it.0, it.1.to_string()))
    });
    let note = did_not_fit(all.len() - count, "subsystem");
    flowchart(&Vec::from_iter(all[..count].iter().map(label)), &Vec::from_iter(arrows), &note)
}
