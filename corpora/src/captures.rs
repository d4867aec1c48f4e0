//! The captures, with their facts and labels.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use serde::Deserialize;

/// Per capture: its name, the place of its output in [`OUTPUTS`], its facts and its tool's labels.
type Embedded = (&'static str, Range<usize>, &'static str, &'static str);

static CAPTURES: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/captures.rs"));
static OUTPUTS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let packed: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/outputs.zst"));
    zstd::decode_all(packed).expect("the build compressed these")
});

/// Where a capture comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// The tool printed it.
    Real,
    /// It was written after the tool's documented format, since the tool needs a service to run.
    Docs,
}

/// One run of a tool.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Capture {
    /// `tool/case`.
    #[serde(skip)]
    pub name: &'static str,
    /// Standard output and standard error, as read from one pipe.
    #[serde(skip)]
    pub output: &'static [u8],
    /// The lines that say what failed and why, counting from 1. They are model-labelled.
    #[serde(skip)]
    pub failure: Vec<RangeInclusive<usize>>,
    /// The command line.
    pub command: String,
    /// How it exited.
    pub exit_code: i32,
    /// The tool and its version.
    pub version: String,
    /// Whether the tool really ran.
    pub origin: Origin,
}

fn load(&(name, ref place, facts, labels): &Embedded) -> Capture {
    let broken =
        |error: toml::de::Error| format!("the files of the capture {name} are broken: {error}");
    let facts: Capture = toml::from_str(facts).map_err(broken).unwrap();
    let mut labels: BTreeMap<String, Vec<[usize; 2]>> =
        toml::from_str(labels).map_err(broken).unwrap();
    let ranges = name.split_once('/').and_then(|(_, case)| labels.remove(case)).unwrap_or_default();
    let failure = ranges.into_iter().map(|[first, last]| first..=last).collect();
    Capture { name, output: &OUTPUTS[place.clone()], failure, ..facts }
}

/// Every capture, in order of name.
pub fn captures() -> impl Iterator<Item = Capture> {
    CAPTURES.iter().map(load)
}

/// The capture named `tool/case`.
pub fn capture(name: &str) -> Option<Capture> {
    CAPTURES.iter().find(|it| it.0 == name).map(load)
}
