//! Telling what the author of an issue wrote from what they pasted, and from the issue's form.

/// Whose a word is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Voice {
    Said,
    /// Said, between backticks.
    Ticked,
    /// In a fenced block.
    Pasted,
    /// In a heading, a checklist, a table, a comment or a link.
    Form,
}

/// What is open at the start of a line.
#[derive(Default)]
pub(super) struct Markdown {
    in_fence: bool,
    in_comment: bool,
}

/// The voices of one line: each with the offset at which it starts, the last first.
pub(super) struct Voices(Vec<(usize, Voice)>);

impl Voices {
    /// The voice at `offset`, which must not be less than in an earlier call.
    pub fn at(&mut self, offset: usize) -> Voice {
        while matches!(self.0[..], [.., (next, _), _] if next <= offset) {
            self.0.pop();
        }
        self.0.last().map_or(Voice::Said, |&(_, voice)| voice)
    }
}

impl Markdown {
    /// Reads the next line.
    pub fn voices(&mut self, line: &str, is_title: bool) -> Voices {
        let text = line.trim();
        let is_fence = text.strip_prefix("```").is_some_and(|rest| !rest.contains("```"));
        if is_fence && !self.in_comment {
            self.in_fence = !self.in_fence;
            return Voices(vec![(0, Voice::Form)]);
        }
        if self.in_fence {
            return Voices(vec![(0, Voice::Pasted)]);
        }
        let is_form = !is_title && is_form(text);
        let (mut changes, mut in_ticks, mut in_link) = (Vec::new(), false, false);
        for (at, character) in line.char_indices() {
            let starts = |marks: &[&str]| marks.iter().any(|mark| line[at..].starts_with(mark));
            in_ticks ^= character == '`';
            in_link = in_link && !character.is_whitespace() || starts(&["http://", "https://"]);
            self.in_comment =
                if self.in_comment { !starts(&["-->"]) } else { !in_ticks && starts(&["<!--"]) };
            let voice = match (is_form || in_link || self.in_comment, in_ticks) {
                (true, _) => Voice::Form,
                (false, true) => Voice::Ticked,
                (false, false) => Voice::Said,
            };
            if changes.last().is_none_or(|&(_, last)| last != voice) {
                changes.push((at, voice));
            }
        }
        changes.reverse();
        Voices(changes)
    }
}

fn is_form(text: &str) -> bool {
    let is_heading = text.starts_with('#') && text.trim_start_matches('#').starts_with(' ')
        || text.starts_with("**") && text.trim_end_matches(':').ends_with("**");
    is_heading || matches!(text.as_bytes(), [b'-' | b'*', b' ', b'[', _, b']', ..] | [b'|', ..])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::identifiers;

    #[test]
    fn each_word_of_an_issue_has_its_voice() {
        let issue = "# a `b`\n### c\n<!-- d\n```\ne --> f https://g h\n```i\nj\n```\n- [x] k\nl";
        let (mut markdown, mut found) = (Markdown::default(), Vec::new());
        for (number, line) in issue.lines().enumerate() {
            let mut voices = markdown.voices(line, number == 0);
            found.extend(identifiers(line).map(|(at, word)| (word, voices.at(at))));
        }
        let words = |voice| -> String {
            found.iter().filter(|(_, its)| *its == voice).map(|&(word, _)| word).collect()
        };
        assert_eq!([Voice::Said, Voice::Ticked, Voice::Pasted].map(words), ["afhl", "b", "j"]);
    }
}
