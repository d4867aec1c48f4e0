//! Matching commands, words and paths against patterns with wildcards.

use wildmatch::WildMatch;

const WILDCARDS: [char; 2] = ['*', '?'];

/// Whether all of `text` fits `pattern`, in which `*` stands for any text and `?` for one character.
pub fn glob(pattern: &str, text: &str) -> bool {
    // Few texts have all the plain parts of a pattern, and only for those is it compiled.
    let Some(at) = pattern.find(WILDCARDS) else { return pattern == text };
    let (start, rest) = pattern.split_at(at);
    text.starts_with(start)
        && (rest == "*"
            || (rest.split(WILDCARDS).all(|part| text.contains(part))
                && WildMatch::new(pattern).matches(text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcuts_change_no_answer() {
        let spell = |letters: &'static [&str]| {
            (0..=4).flat_map(move |len| {
                (0..letters.len().pow(len)).map(move |number| {
                    let letter = |place| letters[number / letters.len().pow(place) % letters.len()];
                    (0..len).map(letter).collect::<String>()
                })
            })
        };
        for pattern in spell(&["a", "é", "*", "?"]) {
            let compiled = WildMatch::new(&pattern);
            for text in spell(&["a", "é", "*"]) {
                assert_eq!(glob(&pattern, &text), compiled.matches(&text), "{pattern} {text}");
            }
        }
    }
}
