//! The store as several processes and an unwritable disk meet it.

use std::fs;

use crate::sandbox::{MASKED_TOKEN, Sandbox, assert_has, id_in, passes, token};

#[test]
fn parallel_runs_give_ids_that_all_expand() {
    let sandbox = &Sandbox::new();
    std::thread::scope(|scope| {
        // Each input is stored by two writers at once.
        for log in (0..32).map(|n| passes(100 + n / 2)) {
            scope.spawn(move || {
                let text = sandbox.apply(&[], &log);
                assert_eq!(sandbox.run(&["expand", id_in(&text)], "").text(), log);
            });
        }
    });
}

#[test]
fn a_temporary_folder_serves_when_the_home_cannot_be_written() {
    let sandbox = Sandbox::new();
    sandbox.block("home");
    let text = sandbox.apply(&[], passes(100));
    assert_eq!(sandbox.run(&["expand", id_in(&text)], "").text(), passes(100));
    assert_eq!(fs::read_dir(sandbox.path("tmp")).unwrap().count(), 1);
}

#[test]
fn with_nowhere_to_write_the_output_is_complete_and_masked() {
    let sandbox = Sandbox::new();
    sandbox.block("home");
    sandbox.block("tmp");
    let run = sandbox.run(&["apply", "--budget", "64"], passes(100) + &token());
    assert_eq!((run.code, run.stdout), (Some(0), (passes(100) + MASKED_TOKEN).into_bytes()));
    assert_has(&run.stderr, &["nothing was left out: cannot store the original"]);
}

#[test]
fn no_stored_file_holds_a_secret() {
    let sandbox = Sandbox::new();
    let command = format!("TOKEN={} cargo test", token());
    let text = sandbox.apply(&["--command", &command], passes(100) + &token());
    let stored = fs::read(sandbox.path(&format!("home/store/v1/{}.zst", id_in(&text)))).unwrap();
    assert_eq!(zstd::decode_all(&*stored).unwrap(), (passes(100) + MASKED_TOKEN).as_bytes());
}

#[test]
fn a_truncated_original_gives_a_clear_error() {
    let sandbox = Sandbox::new();
    let text = sandbox.apply(&[], passes(100));
    let file = format!("home/store/v1/{}.zst", id_in(&text));
    sandbox.write(&file, &fs::read(sandbox.path(&file)).unwrap()[..40]);
    sandbox.run(&["expand", id_in(&text)], "").assert_fails(2, "cannot read the stored original");
}
