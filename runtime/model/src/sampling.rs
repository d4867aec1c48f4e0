//! Which models take a temperature and a short limit on their answer.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Families {
    reasoning: Vec<String>,
    except: Vec<String>,
}

static FAMILIES: LazyLock<Families> = LazyLock::new(|| {
    toml::from_str(include_str!("sampling.toml")).expect("sampling.toml is sound")
});

/// Whether `model` must be left to its own temperature, and needs room to reason.
pub(crate) fn reasons(model: &str) -> bool {
    let name = model.to_lowercase();
    let is_among = |starts: &[String]| {
        name.split(['/', '.']).any(|part| starts.iter().any(|start| part.starts_with(start)))
    };
    is_among(&FAMILIES.reasoning) && !is_among(&FAMILIES.except)
}
