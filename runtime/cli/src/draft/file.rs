//! The text of a drafted rule file.

use std::fmt::{self, Display};

use squeeze_ruleset::{Class, SourceFile};

use super::shapes::Shape;

/// A rule in the making.
pub struct Draft {
    pub id: String,
    pub command: Option<String>,
    pub lines: Vec<(Class, Shape)>,
    pub test: Option<Test>,
}

pub struct Test {
    pub input: String,
    pub keeps: Vec<String>,
    pub drops: Vec<String>,
}

impl Draft {
    pub fn source(&self) -> SourceFile {
        SourceFile { path: format!("{}.toml", self.id).into(), text: self.to_string().into() }
    }
}

fn quoted(text: &str) -> toml::Value {
    text.into()
}

/// Whether a shape has enough words of its own to tell its tool from others.
fn is_distinctive(shape: &Shape) -> bool {
    shape.words().count() >= 2 && shape.words().map(str::len).sum::<usize>() >= 10
}

fn label_of(shape: &Shape) -> String {
    let word = shape.words().find(|it| it.is_ascii() && (2..=30).contains(&it.len()));
    format!("{} lines", word.unwrap_or("routine").to_lowercase())
}

impl Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tool = self.command.as_ref().unwrap_or(&self.id);
        writeln!(f, "format = 1\nid = {}", quoted(&self.id))?;
        writeln!(f, "about = {}", quoted(&format!("Drops the routine lines of {tool}.")))?;
        if let Some(command) = &self.command {
            writeln!(f, "commands = [{}]\noutput = \"log\"", quoted(command))?;
        }
        // The first pattern that matches wins, so what stays comes before what goes.
        let (noise, kept): (Vec<_>, Vec<_>) = self.lines.iter().partition(|it| it.0.is_dropped());
        for (class, shape) in kept.into_iter().chain(noise) {
            writeln!(f, "\n# {} lines of the sample.\n[[line]]", shape.count)?;
            writeln!(f, "match = {}\nclass = \"{}\"", quoted(&shape.template()), class.name())?;
            if class.is_dropped() {
                writeln!(f, "label = {}", quoted(&label_of(shape)))?;
                if is_distinctive(shape) {
                    writeln!(f, "detect = true")?;
                }
            }
        }
        let Some(test) = &self.test else { return Ok(()) };
        writeln!(f, "\n[[test]]")?;
        if let Some(command) = &self.command {
            writeln!(f, "command = {}", quoted(command))?;
        }
        for (key, texts) in [("keeps", &test.keeps), ("drops", &test.drops)] {
            if !texts.is_empty() {
                let items: String =
                    texts.iter().map(|it| format!("    {},\n", quoted(it))).collect();
                writeln!(f, "{key} = [\n{items}]")?;
            }
        }
        writeln!(f, "input = {}", quoted(&test.input))
    }
}
