//! The lines that a unified diff changes, numbered as they were before it.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};

/// What a patch does to one file that was there before it.
pub struct Change<'a> {
    pub path: String,
    hunks: Vec<Hunk<'a>>,
}

#[derive(Default)]
struct Hunk<'a> {
    /// How many lines its header says stand before it.
    after: usize,
    /// Its lines as they were.
    old: Vec<&'a str>,
    /// Which of them it removes or inserts after, counting from 1. 0 is the line before them.
    changed: Vec<usize>,
}

/// The changes to files' lines. New files, binary ones and bare renames have none.
pub fn changes(patch: &str) -> Result<Vec<Change<'_>>> {
    let (mut lines, mut changes) = (patch.lines(), Vec::new());
    while let Some(line) = lines.next() {
        if let Some(name) = line.strip_prefix("--- ") {
            changes.push(Change { path: path_of(name)?, hunks: Vec::new() });
        } else if let (Some(header), Some(change)) = (line.strip_prefix("@@ "), changes.last_mut())
        {
            let broken = || format!("the hunk {line:?} is broken");
            change.hunks.push(hunk(header, &mut lines).with_context(broken)?);
        }
    }
    changes.retain(|it| it.path != "/dev/null" && !it.hunks.is_empty());
    Ok(changes)
}

/// A path as git writes it: under `a/`, and quoted as in C if it has unusual characters.
fn path_of(name: &str) -> Result<String> {
    let name = name.split('\t').next().unwrap_or_default();
    let path = match name.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
        Some(quoted) => unquoted(quoted).with_context(|| format!("cannot read the path {name}"))?,
        None => name.to_owned(),
    };
    Ok(path.strip_prefix("a/").unwrap_or(&path).to_owned())
}

fn unquoted(mut rest: &str) -> Option<String> {
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        let (byte, len) = match escape.bytes().next()? {
            b't' => (b'\t', 1),
            b'n' => (b'\n', 1),
            byte @ (b'"' | b'\\') => (byte, 1),
            _ => (u8::from_str_radix(escape.get(..3)?, 8).ok()?, 3),
        };
        bytes.extend(plain.bytes().chain([byte]));
        rest = &escape[len..];
    }
    bytes.extend(rest.bytes());
    String::from_utf8(bytes).ok()
}

/// Reads as many lines as `header` counts, since a removed line may look like a file's header.
fn hunk<'a>(header: &str, lines: &mut impl Iterator<Item = &'a str>) -> Option<Hunk<'a>> {
    let mut ranges = header.split(' ');
    let mut range = |sign: char| {
        let range = ranges.next()?.strip_prefix(sign)?;
        let (start, count) = range.split_once(',').unwrap_or((range, "1"));
        Some((start.parse::<usize>().ok()?, count.parse::<usize>().ok()?))
    };
    let ((start, mut old_left), (_, mut new_left)) = (range('-')?, range('+')?);
    let after = if old_left == 0 { start } else { start.checked_sub(1)? };
    let mut hunk = Hunk { after, ..Hunk::default() };
    while old_left > 0 || new_left > 0 {
        let line = lines.next()?;
        let (sign, text) = if line.is_empty() { (" ", "") } else { line.split_at_checked(1)? };
        match sign {
            " " | "-" | "+" => {}
            "\\" => continue,
            _ => return None,
        }
        if sign != "+" {
            old_left = old_left.checked_sub(1)?;
            hunk.old.push(text);
        }
        if sign != "-" {
            new_left = new_left.checked_sub(1)?;
        }
        if sign != " " {
            hunk.changed.push(hunk.old.len());
        }
    }
    Some(hunk)
}

impl Change<'_> {
    /// How many lines it removes and adds.
    pub fn size(&self) -> usize {
        self.hunks.iter().map(|hunk| hunk.changed.len()).sum()
    }

    /// The ranges of lines of `text` that are removed or replaced, or after which lines are
    /// inserted. As in `git apply`, a hunk may stand elsewhere than its header says.
    pub fn gold(&self, text: &str) -> Result<Vec<[usize; 2]>> {
        let (lines, mut changed) = (text.lines().collect::<Vec<_>>(), BTreeSet::new());
        for hunk in &self.hunks {
            let fits = (0..=lines.len()).filter(|&at| lines[at..].starts_with(&hunk.old));
            let Some(after) = fits.min_by_key(|at| at.abs_diff(hunk.after)) else {
                bail!("the patch does not fit {} at line {}", self.path, hunk.after + 1);
            };
            changed.extend(hunk.changed.iter().map(|line| (after + line).max(1)));
        }
        let changed: Vec<usize> = changed.into_iter().collect();
        Ok(changed.chunk_by(|a, b| a + 1 == *b).map(|run| [run[0], run[run.len() - 1]]).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gold(hunks: &str) -> Result<Vec<[usize; 2]>> {
        changes(&format!("--- a/f\n+++ b/f\n{hunks}"))?[0].gold("a\r\nb\r\n-- c\r\nd\r\ne")
    }

    #[test]
    fn removed_lines_count_and_an_insertion_counts_as_the_line_before() {
        assert_eq!(gold("@@ -1,4 +1,3 @@\n a\n-b\n--- c\n+x\n d\n").unwrap(), [[2, 3]]);
        assert_eq!(
            gold("@@ -1,2 +1,3 @@\n a\n+x\n b\n@@ -4,0 +6 @@\n+y\n").unwrap(),
            [[1, 1], [4, 4]]
        );
        assert_eq!(gold("@@ -1 +1,2 @@\n+x\n a\n").unwrap(), [[1, 1]]);
        assert_eq!(gold("@@ -5 +5 @@\n-e\n\\ No newline at end of file\n+e\n").unwrap(), [[5, 5]]);
    }

    #[test]
    fn a_hunk_may_move_but_must_fit() {
        assert_eq!(gold("@@ -40,2 +40 @@\n d\n-e\n").unwrap(), [[5, 5]]);
        assert!(gold("@@ -1 +1 @@\n-z\n+y\n").unwrap_err().to_string().contains("does not fit"));
        assert!(gold("@@ -1,3 +1,3 @@\n a\n").unwrap_err().to_string().contains("is broken"));
    }

    #[test]
    fn paths_are_unquoted_and_new_files_left_out() {
        let patch = "--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+x\n\
                     --- \"a/caf\\303\\251 x\"\t\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n";
        let paths: Vec<String> = changes(patch).unwrap().into_iter().map(|it| it.path).collect();
        assert_eq!(paths, ["café x"]);
    }
}
