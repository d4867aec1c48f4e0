//! Writing a Mermaid flowchart in which names stay text.

/// Mermaid refuses a diagram of over 500 edges or 50,000 characters. These many boxes stay below.
pub(super) const MAX_BOXES: usize = 150;
/// A label of more characters is cut.
const MAX_LABEL: usize = 200;

/// A flowchart of boxes, of arrows between their indexes, and of a note if that is not empty.
pub(super) fn flowchart(boxes: &[String], arrows: &[(usize, usize, String)], note: &str) -> String {
    flowchart_with_doubts(boxes, arrows, |_| false, note)
}

/// The same, with a dotted arrow from each box that `is_uncertain`.
pub(super) fn flowchart_with_doubts(
    boxes: &[String],
    arrows: &[(usize, usize, String)],
    is_uncertain: impl Fn(usize) -> bool,
    note: &str,
) -> String {
    let mut text = "flowchart LR\n".to_owned();
    for (at, label) in boxes.iter().enumerate() {
        text += &format!("  n{at}[\"{}\"]\n", escaped(label));
    }
    for (from, to, label) in arrows {
        let label =
            if label.is_empty() { String::new() } else { format!("|\"{}\"|", escaped(label)) };
        let arrow = if is_uncertain(*from) { "-.->" } else { "-->" };
        text += &format!("  n{from} {arrow}{label} n{to}\n");
    }
    if !note.is_empty() {
        text += &format!("  note[\"{}\"]\n", escaped(note));
    }
    text
}

/// `label` with an entity for all that Mermaid, Markdown or HTML could read as syntax.
fn escaped(label: &str) -> String {
    let letters: Vec<char> = label.chars().take(MAX_LABEL).collect();
    let is_word = |at: usize| letters.get(at).is_some_and(|it| it.is_alphanumeric());
    let escape = |(at, &letter): (usize, &char)| {
        let is_plain = match letter {
            '/' | ' ' | ',' | '(' => true,
            ')' => at + 1 == letters.len(),
            '.' | '-' | '_' => at > 0 && is_word(at - 1) && is_word(at + 1),
            _ => letter.is_alphanumeric(),
        };
        if is_plain { letter.to_string() } else { format!("#{};", u32::from(letter)) }
    };
    letters.iter().enumerate().map(escape).collect()
}
