//! The baseline for a whole repository: BM25 over windows of its Python files.

use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result};
use squeeze_engine::count_tokens;
use walkdir::WalkDir;

use super::bm25;

const WINDOW: usize = 40;
const TESTS_AND_DOCS: [&str; 5] = ["test", "tests", "testing", "doc", "docs"];

/// The path and lines of each Python file of a tree, outside its tests and docs.
pub struct Windows(Vec<(String, Vec<String>)>);

impl Windows {
    /// Reads the tree at `root`.
    pub fn of(root: &Path) -> Result<Self> {
        let walk = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
        let mut files = Vec::new();
        for entry in
            walk.filter_entry(|it| !TESTS_AND_DOCS.iter().any(|name| it.file_name() == *name))
        {
            let entry = entry?;
            let path = entry.path();
            if entry.file_type().is_file() && path.extension().is_some_and(|it| it == "py") {
                let text =
                    fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
                let lines = String::from_utf8_lossy(&text).lines().map(str::to_owned).collect();
                files.push((path.strip_prefix(root)?.to_string_lossy().replace('\\', "/"), lines));
            }
        }
        Ok(Self(files))
    }

    /// The windows that match `query` best, up to the first that does not fit with its citation.
    pub fn best(&self, query: &str, budget: usize) -> Vec<(&str, RangeInclusive<usize>)> {
        let windows = self.0.iter().flat_map(|(path, lines)| {
            let numbered = lines.chunks(WINDOW).zip((1..).step_by(WINDOW));
            numbered.map(|(lines, first)| (path.as_str(), first, lines))
        });
        let (windows, mut spent) = (windows.collect::<Vec<_>>(), 0);
        let ranked = bm25::rank(windows.iter().map(|it| it.2), query).into_iter();
        let fitting = ranked.map_while(|at| {
            let (path, first, lines) = windows[at];
            let last = first + lines.len() - 1;
            spent +=
                count_tokens(format!("{path}:{first}-{last}\n{}\n", lines.join("\n")).as_bytes());
            (spent <= budget).then_some((path, first..=last))
        });
        fitting.collect()
    }
}
