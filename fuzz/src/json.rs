//! Any output that is said to be JSON.

use bstr::ByteSlice;
use serde_json::{Deserializer, Value};
use squeeze_engine::{Kind, Options, Selection, expand, select};
use squeeze_rules::built_in;

use crate::trial::{Trial, split};

/// Three bytes of options and an output: valid JSON stays valid, and its pointers expand.
pub fn json(data: &[u8]) {
    let Some((options, input)) = split(data) else { return };
    let trial = Trial::checked(built_in(), input, &Options { kind: Some(Kind::Json), ..options });
    if let Some((text, pointer)) = input.rsplit_once_str("\n") {
        let _ = select(text, &at(&pointer.to_str_lossy()), &mut Vec::new());
    }

    let document = serde_json::from_slice::<Value>(&trial.text).ok();
    let Some(document) = document.filter(|it| it.is_array() || it.is_object()) else { return };
    let shown: Vec<Value> = Deserializer::from_slice(&trial.result)
        .into_iter()
        .collect::<Result<_, _>>()
        .expect("the result is JSON");
    let Some(id) = &trial.report.id else {
        return assert_eq!(shown, [document], "something went without a marker");
    };
    if trial.has_only_own_markers() {
        for marker in trial.result.to_str().unwrap().split("[squeeze ").skip(1) {
            let marker = marker.split_once(']').expect("a marker is closed").0;
            if let Some((_, pointer)) = marker.split_once(" --pointer ") {
                expand(&trial.store, id, &at(pointer.trim_matches('\'')), &mut Vec::new()).unwrap();
            }
        }
    }
}

fn at(pointer: &str) -> Selection {
    Selection { pointer: Some(pointer.to_owned()), ..Selection::default() }
}
