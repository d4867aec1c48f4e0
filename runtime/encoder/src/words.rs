//! Making output look like the prose that models are trained on.

/// A run of letters and digits this long, with a digit, is a hash, an address or the like.
const MIN_ID: usize = 7;

/// A query and its passages as a model reads them, in use and in training.
pub(crate) fn all_as_words<'a>(
    query: &str,
    passages: impl IntoIterator<Item = &'a String>,
) -> (String, Vec<String>) {
    (as_words(query, query), passages.into_iter().map(|text| as_words(text, query)).collect())
}

/// The words of `text`, with identifiers taken apart. Punctuation goes, and so do the ids that
/// `query` does not have: each would take many tokens, and mean nothing to a model.
fn as_words(text: &str, query: &str) -> String {
    let is_id = |word: &str| {
        word.len() >= MIN_ID && word.bytes().filter(u8::is_ascii_digit).count() * 4 >= word.len()
    };
    let mut words = String::new();
    for word in text.split(|it: char| !it.is_alphanumeric()) {
        if word.is_empty() || (is_id(word) && !query.contains(word)) {
            continue;
        }
        let letters: Vec<char> = word.chars().collect();
        for (at, &letter) in letters.iter().enumerate() {
            let is_lower = |at: usize| letters.get(at).is_some_and(|it| it.is_lowercase());
            if at == 0 || (letter.is_uppercase() && (is_lower(at - 1) || is_lower(at + 1))) {
                words.push(' ');
            }
            words.push(letter);
        }
    }
    words.trim_start().to_owned()
}

#[cfg(test)]
mod tests {
    use super::as_words;

    #[test]
    fn identifiers_come_apart_and_ids_go() {
        let line = "3f2a91c4 parseHTTPHeader(max_size) -> 404, größer";
        assert_eq!(as_words(line, "why"), "parse HTTP Header max size 404 größer");
        assert!(as_words(line, "what is 3f2a91c4").starts_with("3f2a91c4 parse"));
    }
}
