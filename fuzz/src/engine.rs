//! Any output, under any options.

use bstr::ByteSlice;
use squeeze_engine::templates::{Detail, mine};
use squeeze_engine::{Kind, Selection, expand};
use squeeze_rules::built_in;

use crate::trial::{Trial, split};

/// Three bytes of options and an output: the promises hold, and every line has a template.
pub fn engine(data: &[u8]) {
    let Some((options, input)) = split(data) else { return };
    let trial = Trial::checked(built_in(), input, &options);
    if trial.report.kind != Kind::Json && trial.has_only_own_markers() {
        check_markers(&trial);
    }
    // This starts a thread, which would slow every other case.
    if data[..3] == [0; 3] {
        let mined = mine(built_in(), input, Detail::Lines).unwrap();
        assert_eq!(mined.lines.len(), trial.text.lines().count());
    }
}

/// Gaps come in order, each can be expanded, and with the shown lines they add up to the input.
fn check_markers(trial: &Trial) {
    let markers = trial.result.lines().filter_map(|it| it.strip_prefix(b"[squeeze"));
    let markers: Vec<&str> = markers.map(|it| it.to_str().unwrap()).collect();
    assert_eq!(markers.is_empty(), trial.report.id.is_none(), "markers and an id go together");
    let (Some((closing, gaps)), Some(id)) = (markers.split_last(), &trial.report.id) else {
        return;
    };
    let (mut last_omitted, mut omitted) = (0, 0);
    for gap in gaps {
        let selection = match numbers(gap.split(':').next().unwrap())[..] {
            [first, last] => {
                assert!(last_omitted < first && first <= last, "{gap} is out of order");
                (last_omitted, omitted) = (last, omitted + 1 + last - first);
                Selection::lines(last..=last)
            }
            [line, first, last] => {
                assert!(last_omitted < line && first <= last, "{gap} is out of order");
                Selection { bytes: Some(last..=last), ..Selection::default() }
            }
            _ => panic!("{gap} is no marker"),
        };
        expand(&trial.store, id, &selection, &mut Vec::new()).unwrap();
    }
    let [shown, total, ..] = numbers(closing)[..] else { panic!("{closing} closes nothing") };
    assert_eq!(total, trial.text.lines().count() as u64);
    // Code that loses its comments has the closing marker alone.
    assert!(shown + omitted == total || closing.contains("without comments"), "lines are lost");
}

fn numbers(marker: &str) -> Vec<u64> {
    marker.split([' ', '-']).filter_map(|it| it.parse().ok()).collect()
}
