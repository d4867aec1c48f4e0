//! The line in which an agent tells the model how a command exited. It is no part of the output.

use crate::profile::{AfterCall, Exit};

/// That line, taken off a text. The default stands for none.
#[derive(Default)]
pub struct StatusLine {
    before: String,
    after: String,
    pub exit_code: Option<i32>,
}

impl StatusLine {
    pub fn take(shapes: &AfterCall, text: &mut String) -> Self {
        let Some(Exit::Line(pattern)) = &shapes.exit else { return Self::default() };
        let Some((span, code)) = pattern.find(text) else { return Self::default() };
        let (exit_code, is_last) = (code.parse().ok(), span.end == text.len());
        let line = text.drain(span).collect();
        match is_last {
            true => Self { after: line, exit_code, ..Self::default() },
            false => Self { before: line, exit_code, ..Self::default() },
        }
    }

    pub fn len(&self) -> usize {
        self.before.len() + self.after.len()
    }

    /// `output`, with the line where it was.
    pub fn around(&self, mut output: String) -> String {
        output.insert_str(0, &self.before);
        output + &self.after
    }
}
