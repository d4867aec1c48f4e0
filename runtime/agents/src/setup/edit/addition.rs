//! The things that setup puts in a file.

use std::fmt;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Syntax;
use super::lines::{append_paragraph, line_end, line_start, remove_paragraph};
use super::tree::Container;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Addition {
    /// A key. A scalar replaces the user's. An object is known by its key, whatever it holds.
    Value { at: Vec<String>, value: Value },
    /// A key that the whole file needs. The user's own value will do, and the key stays for as
    /// long as the file says anything else.
    Required { key: String, value: Value },
    /// An item of a list.
    Item { at: Vec<String>, value: Value },
    /// Lines that are known by the first and the last of them.
    Block { lines: String },
    /// A file that is squeeze's alone.
    File { text: String },
}

/// The value that a path of keys leads to.
pub fn lookup<'a>(settings: &'a Value, at: &[impl AsRef<str>]) -> Option<&'a Value> {
    at.iter().try_fold(settings, |value, key| value.get(key.as_ref()))
}

fn owned(at: &[impl AsRef<str>]) -> Vec<String> {
    at.iter().map(|key| key.as_ref().to_owned()).collect()
}

impl Addition {
    pub fn value(at: &[impl AsRef<str>], value: impl Into<Value>) -> Self {
        Self::Value { at: owned(at), value: value.into() }
    }

    /// `body` between two comments, in a language whose comments start with `#`.
    pub fn block(name: &str, body: &str) -> Self {
        Self::Block {
            lines: format!("# >>> squeeze {name} >>>\n{body}\n# <<< squeeze {name} <<<\n"),
        }
    }

    pub fn item(at: &[impl AsRef<str>], value: impl Into<Value>) -> Self {
        Self::Item { at: owned(at), value: value.into() }
    }

    /// Whether one file cannot hold both.
    pub fn has_place_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Value { at, .. }, Self::Value { at: other, .. }) => at == other,
            (Self::Block { lines }, Self::Block { lines: other }) => {
                lines.lines().next() == other.lines().next()
            }
            (Self::File { .. }, Self::File { .. }) => true,
            _ => self == other,
        }
    }

    pub fn is_in(&self, text: &str, syntax: Syntax) -> Result<bool> {
        Ok(match self {
            Self::Value { .. } | Self::Required { .. } | Self::Item { .. } => {
                self.path_in(&syntax.parse(text)?).is_some()
            }
            Self::Block { lines } => block_in(text, lines)?.is_some(),
            Self::File { text: own } => text.replace("\r\n", "\n") == *own,
        })
    }

    /// Adds an entry that is not there, and gives the text that it replaced.
    pub fn add(
        &self,
        text: &mut String,
        syntax: Syntax,
        made: &mut Vec<Container>,
    ) -> Result<Option<String>> {
        let tree = || syntax.tree().context("it is not a settings file");
        let mut replaced = None;
        match self {
            Self::Value { at, value } => match tree()?.span(text, at) {
                Some(span) => {
                    replaced = Some(text[span.clone()].to_owned());
                    text.replace_range(span, &tree()?.literal(value));
                }
                None => tree()?.insert(text, at, value, made)?,
            },
            Self::Required { key, value } => tree()?.insert(text, &owned(&[key]), value, made)?,
            Self::Item { at, value } => tree()?.push(text, at, value, made)?,
            Self::Block { lines } => append_paragraph(text, lines),
            Self::File { text: own } => {
                replaced = Some(std::mem::replace(text, own.clone())).filter(|old| !old.is_empty());
            }
        }
        let is_added = self.is_in(text, syntax).unwrap_or(false);
        ensure!(is_added, "its layout is one that setup cannot edit; add this yourself: {self}");
        Ok(replaced)
    }

    /// Takes the entry out, and puts back what it replaced. A scalar that was changed since stays.
    pub fn remove(&self, text: &mut String, syntax: Syntax, replaced: Option<&str>) -> Result<()> {
        match (self, syntax.tree()) {
            (Self::Block { lines }, _) => {
                if let Some(span) = block_in(text, lines)? {
                    remove_paragraph(text, span);
                }
            }
            (Self::File { .. }, _) => *text = replaced.unwrap_or_default().to_owned(),
            (Self::Required { .. }, _) if scalars(&syntax.parse(text)?) > 1 => {}
            (_, Some(tree)) => {
                let Some(at) = self.path_in(&syntax.parse(text)?) else { return Ok(()) };
                let done = match replaced {
                    Some(old) => tree.span(text, &at).map(|span| text.replace_range(span, old)),
                    None => tree.remove(text, &at),
                };
                let is_sound = done.is_some() && syntax.parse(text).is_ok();
                ensure!(
                    is_sound,
                    "its layout is one that setup cannot edit; remove this yourself: {self}"
                );
            }
            (_, None) => {}
        }
        Ok(())
    }

    fn path_in(&self, settings: &Value) -> Option<Vec<String>> {
        match self {
            Self::Value { at, value } => {
                let found = lookup(settings, at)?;
                (found == value || value.is_object() && found.is_object()).then(|| at.clone())
            }
            Self::Required { key, .. } => settings.get(key).map(|_| owned(&[key])),
            Self::Item { at, value } => {
                let mut items = lookup(settings, at)?.as_array()?.iter().enumerate();
                let (index, within) =
                    items.find_map(|(index, it)| Some((index, path_in_item(it, value)?)))?;
                Some([at.clone(), vec![index.to_string()], within].concat())
            }
            Self::Block { .. } | Self::File { .. } => None,
        }
    }
}

fn scalars(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(scalars).sum(),
        Value::Object(members) => members.values().map(scalars).sum(),
        _ => 1,
    }
}

/// Where `own` is in a list's item. A hook is known by its command: users change its timeout, and
/// agents add other hooks to its group.
fn path_in_item(item: &Value, own: &Value) -> Option<Vec<String>> {
    let grouped = own.pointer("/hooks/0");
    let own = grouped.unwrap_or(own);
    let is_own = |hook: &Value| match own.get("command") {
        Some(command) => hook["command"] == *command && hook["args"] == own["args"],
        None => hook == own,
    };
    if grouped.is_none() {
        return is_own(item).then(Vec::new);
    }
    let hooks = item["hooks"].as_array()?;
    let index = hooks.iter().position(is_own)?;
    Some(if hooks.len() == 1 { Vec::new() } else { vec!["hooks".to_owned(), index.to_string()] })
}

fn block_in(text: &str, lines: &str) -> Result<Option<Range<usize>>> {
    let (first, last) = lines.lines().next().zip(lines.lines().last()).context("no lines")?;
    let Some(start) = text.find(first) else { return Ok(None) };
    let length = text[start..].find(last).with_context(|| format!("`{first}` has no `{last}`"))?;
    Ok(Some(line_start(text, start)..line_end(text, start + length)))
}

impl fmt::Display for Addition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value { at, value } => write!(f, "{} = {value}", at.join(".")),
            Self::Required { key, value } => write!(f, "{key} = {value}"),
            Self::Item { at, value } => write!(f, "{}[] = {value}", at.join(".")),
            Self::Block { lines } => f.write_str(lines.trim_end()),
            Self::File { text } => write!(f, "the whole file, {} lines", text.lines().count()),
        }
    }
}
