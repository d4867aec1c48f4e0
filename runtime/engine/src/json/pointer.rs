//! JSON Pointers (RFC 6901), with ranges of items and members by position.

use super::document::{Document, NodeId, Type};

/// The longest key that a marker's pointer names. Others go by position.
const MAX_NAMED_KEY: usize = 40;

/// Whether a key can stand as it is in a pointer, in a JSON string and in a shell command.
pub(super) fn is_plain(key: &str) -> bool {
    (1..=MAX_NAMED_KEY).contains(&key.len())
        && key.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-.".contains(&it))
}

/// The minified JSON at `pointer` in `text`, or why there is none.
pub(crate) fn select(text: &[u8], pointer: &str) -> Result<String, String> {
    let document = Document::parse(text)
        .map_err(|cause| format!("the original is not JSON ({cause}): use --lines or --bytes"))?;
    if !pointer.is_empty() && !pointer.starts_with('/') {
        return Err(format!("a pointer starts with a slash, as in /{pointer}"));
    }
    let (mut node, mut segments) = (document.root, pointer.split('/').skip(1).peekable());
    while let Some(segment) = segments.next() {
        let (kind, children) =
            (document.type_of(node), document.children(node).collect::<Vec<_>>());
        let missing =
            || format!("nothing is at {pointer}: {}", absence(kind, children.len(), segment));
        let places = if kind == Type::Object { segment.strip_prefix("~p") } else { Some(segment) };
        let at = |place: &str| children.get(place.parse::<usize>().ok()?).copied();
        node = match places.map(|it| (it, it.split_once('-'))) {
            None => member(&document, &children, segment).ok_or_else(missing)?,
            Some((place, None)) => at(place).ok_or_else(missing)?,
            Some(_) if segments.peek().is_some() => {
                return Err(format!("the range {segment} must end the pointer"));
            }
            Some((_, Some((first, last)))) => {
                let is_past_end = last.is_empty() || last.parse::<usize>().is_ok();
                let last = at(last).or(children.last().copied().filter(|_| is_past_end));
                let range = at(first).zip(last).filter(|(first, last)| first <= last);
                let (first, last) = range.ok_or_else(missing)?;
                let [open, _, close] = kind.punctuation();
                return Ok([open, &document.text[document.span(first, last)], close, "\n"].concat());
            }
        };
    }
    Ok([document.value(node), "\n"].concat())
}

/// The member that `segment` names. Of repeated keys, the first with that very spelling wins.
fn member(document: &Document, members: &[NodeId], segment: &str) -> Option<NodeId> {
    let name = segment.replace("~1", "/").replace("~0", "~");
    let quoted = |id: NodeId| document.key(id).trim_end_matches(':');
    let spelt = serde_json::to_string(&name).ok()?;
    let decodes =
        |id: NodeId| serde_json::from_str::<String>(quoted(id)).is_ok_and(|it| it == name);
    let mut ids = members.iter().copied();
    ids.clone().find(|&id| quoted(id) == spelt).or_else(|| ids.find(|&id| decodes(id)))
}

fn absence(kind: Type, len: usize, segment: &str) -> String {
    match kind {
        Type::Object => format!("the object has no key `{segment}`"),
        Type::Array | Type::Lines => {
            format!("`{segment}` is not among {len} items, counted from 0")
        }
        _ => format!("the value before `{segment}` is neither an array nor an object"),
    }
}
