//! A full disk, and a damaged record.

use super::home::Home;
use crate::faults::with_room_for;
use crate::sandbox::{Run, assert_has};

#[test]
fn a_full_disk_leaves_every_file_as_it_was() {
    let home = Home::new();
    home.write(".cursor/mcp.json", format!("{{\"note\": \"{}\"}}\n", "x".repeat(40_000)));
    let assert_refused = |blocks, arguments: &[&str], file| {
        let before = home.snapshot();
        let run = Run::of(&mut with_room_for(blocks, &home.command(arguments)), b"");
        assert_eq!(run.code, Some(2), "{}", run.stderr);
        assert_has(&run.stderr, &["nothing was changed: cannot write", file]);
        assert!(home.snapshot() == before, "{arguments:?} with {blocks} blocks");
    };
    // The record is written first, and is the smaller.
    assert_refused(0, &["setup", "cursor"], "setup.json");
    assert_refused(16, &["setup", "cursor"], "mcp.json");
    home.setup(&["cursor"]);
    assert_refused(16, &["setup", "--undo"], "mcp.json");
}

#[test]
fn a_damaged_record_is_named_and_nothing_is_changed() {
    let (home, record) = (Home::new(), ".local/state/squeeze/setup.json");
    home.setup(&["cursor"]);
    let whole = home.read(record);
    for (text, cause) in [("", "is damaged"), (&whole[..whole.len() / 2], "not valid JSON")] {
        home.write(record, text);
        let before = home.snapshot();
        let run = home.run(&["setup", "--undo"]);
        assert_has(&run.stderr, &["setup.json"]);
        run.assert_fails(2, cause);
        assert!(home.snapshot() == before);
    }
}
