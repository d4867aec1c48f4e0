//! The files that `--junit` names. A shell cannot expand a pattern for reports not yet written.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use globset::GlobBuilder;
use ignore::WalkBuilder;

/// The XML files under the folder `named`, or those that match it as a pattern, in order of path.
/// `None` if it is neither.
pub fn files_in(named: &Path) -> Result<Option<Vec<PathBuf>>> {
    let is_pattern = |path: &Path| path.to_string_lossy().contains(['*', '?', '[', '{']);
    let (folder, pattern) = if named.is_dir() {
        (named, "**/*.xml".to_owned())
    } else if is_pattern(named) && !named.exists() {
        let folder = named.ancestors().find(|folder| !is_pattern(folder)).unwrap_or(Path::new(""));
        let parts = named.strip_prefix(folder)?.iter().map(|part| part.to_string_lossy());
        (folder, Vec::from_iter(parts).join("/"))
    } else {
        return Ok(None);
    };
    let matcher = GlobBuilder::new(&pattern).literal_separator(true).build()?.compile_matcher();
    let depth = (!pattern.contains("**")).then(|| pattern.split('/').count());
    let start = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    // Reports are build output, which version control ignores.
    let walk = WalkBuilder::new(start).standard_filters(false).max_depth(depth).build();
    let mut files = Vec::from_iter(walk.flatten().filter_map(|entry| {
        let path = entry.path().strip_prefix(start).ok()?;
        (matcher.is_match(path) && entry.path().is_file()).then(|| folder.join(path))
    }));
    ensure!(!files.is_empty(), "no file matches {}", folder.join(pattern).display());
    files.sort();
    Ok(Some(files))
}
