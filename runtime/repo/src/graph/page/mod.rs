//! The graph as one page that loads nothing.

mod layout;

use maud::{DOCTYPE, PreEscaped, html};
use serde_json::{Value, json};

use super::Graph;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
/// How many of a file's definitions the page lists and searches.
const MAX_NAMES: usize = 50;

impl Graph<'_> {
    /// An interactive page of the subsystems, the files and their links. It holds no source.
    pub fn page(&self) -> String {
        let title = self.repository.root().file_name().unwrap_or_default().to_string_lossy();
        // With no `<`, nothing in the data can end its element.
        let data = self.page_data().to_string().replace('<', "\\u003c");
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (title) ": squeeze graph" }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    aside {
                        header {
                            h1 { a #home href="#" title="Show everything" { (title) } }
                            p { "A dot is a file. Click to select, drag to move, scroll to zoom. "
                                "Links go by imports and names, not types." }
                            input #search type="search" placeholder="Find a file or a definition"
                                aria-label="Find a file or a definition";
                        }
                        #panel { noscript { "This page needs JavaScript." } }
                    }
                    canvas #graph {}
                    script #data type="application/json" { (PreEscaped(data)) }
                    script type="module" { (PreEscaped(include_str!("page.js"))) }
                }
            }
        };
        page.into_string()
    }

    /// What the type definitions of `page.js` describe.
    fn page_data(&self) -> Value {
        let (subsystems, of_file) = self.subsystems();
        let (discs, ranks) = (layout::discs(&subsystems), &self.definition_ranks);
        let files =
            self.by_rank((0..self.nodes.len()).filter(|&it| self.nodes[it].family.is_some()));
        let (mut numbers, mut dots) = (vec![0; self.nodes.len()], vec![None; self.nodes.len()]);
        files.iter().enumerate().for_each(|(number, &file)| numbers[file] = number);
        for (subsystem, disc) in subsystems.iter().zip(&discs) {
            for (step, &file) in subsystem.files.iter().enumerate() {
                dots[file] = Some(disc.dot(step, self.rank[file] / self.rank[files[0]]));
            }
        }
        let file = |&file: &usize| {
            let uses = self.by_rank(self.edges[file].iter().map(|it| it.to)).into_iter();
            json!({
                "path": self.nodes[file].path,
                "test": self.is_test(file),
                "subsystem": of_file[file],
                "at": dots[file],
                "defines": self.main_names(file, &ranks[file], MAX_NAMES),
                "uses": Vec::from_iter(uses.map(|to| (numbers[to], self.names(file, to).join(", ")))),
            })
        };
        let parts = subsystems.iter().zip(&discs);
        let parts = parts.map(|(it, at)| json!({"name": it.name, "at": at, "uses": it.uses}));
        json!({"subsystems": Vec::from_iter(parts), "files": Vec::from_iter(files.iter().map(file))})
    }
}
