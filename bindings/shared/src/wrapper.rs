//! A result such as `{"stdout": "…", "exitCode": 1}`: a little JSON around a program's output.
//!
//! As JSON it would be one long value, which no rule reads. So the outputs are shrunk as the texts
//! that they are, and all else stays where it is.

use std::ops::Range;

use serde_json::{Map, Value};
use squeeze_shrinker::Shrinker;

/// With more outputs than this, or more bytes around them, it is a document.
const MAX_OUTPUTS: usize = 4;
const MAX_AROUND: usize = 2048;

pub(crate) struct Wrapper {
    /// The JSON, masked as a whole, since a key may be what shows its value to be a secret.
    masked: String,
    /// Its strings of several lines, and where they are written.
    outputs: Vec<(Range<usize>, String)>,
    exit_code: Option<i32>,
}

impl Wrapper {
    pub fn of(shrinker: &Shrinker<'_>, text: &str) -> Option<Self> {
        outputs_in(text)?;
        let masked = shrinker.mask(text);
        let outputs = outputs_in(&masked)?;
        let fields: Map<String, Value> = serde_json::from_str(&masked).ok()?;
        let exit_code = fields.get("exit_code").or(fields.get("exitCode"));
        let exit_code = exit_code.and_then(|code| code.as_i64()?.try_into().ok());
        Some(Self { masked, outputs, exit_code })
    }

    pub fn exit_code(&self) -> Option<i32> {
        self.exit_code
    }

    pub fn outputs(&self) -> impl Iterator<Item = &str> {
        self.outputs.iter().map(|(_, output)| output.as_str())
    }

    /// The JSON, with the next of `shrunk` for each output. One that is the same keeps its escapes.
    pub fn around(&self, shrunk: &mut impl Iterator<Item = String>) -> String {
        let (mut json, mut written) = (String::new(), 0);
        for ((place, output), shrunk) in self.outputs.iter().zip(shrunk) {
            if shrunk != *output {
                json += &self.masked[written..place.start];
                json += &Value::String(shrunk).to_string();
                written = place.end;
            }
        }
        json + &self.masked[written..]
    }
}

/// `None` unless `json` has the shape of a wrapper.
fn outputs_in(json: &str) -> Option<Vec<(Range<usize>, String)>> {
    json.starts_with('{').then_some(())?;
    let (mut outputs, mut within, mut at) = (Vec::new(), 0, 0);
    while let Some(skipped) = json[at..].find('"') {
        let start = at + skipped;
        let mut strings = serde_json::Deserializer::from_str(&json[start..]).into_iter::<String>();
        let string = strings.next()?.ok()?;
        at = start + strings.byte_offset();
        if string.contains('\n') {
            within += at - start;
            outputs.push((start..at, string));
        }
        (outputs.len() <= MAX_OUTPUTS && at - within <= MAX_AROUND).then_some(())?;
    }
    (!outputs.is_empty() && json.len() - within <= MAX_AROUND).then_some(outputs)
}
