//! What the index answers, and how it is kept.

use std::fs::{self, File};
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, SystemTime};

use squeeze_engine::query::Terms;
use squeeze_repo::{Field, Repository};

use crate::tree::{Tree, rules};

/// The files that have the whole of `word` in a field, each with how often.
pub fn hits(repository: &Repository, field: Field, word: &str) -> Vec<String> {
    let term = *Terms::default().of(word).last().unwrap();
    let shown = |(id, count): (usize, u32)| format!("{} {count}", repository.files()[id].path);
    repository.postings(field, term).into_iter().map(shown).collect()
}

#[test]
fn terms_are_found_by_field_and_definitions_by_name() {
    let tree = Tree::new(&[
        ("net/header.py", "def parse_header(line):\n    return header(line)\n"),
        ("main.py", "parse_header(x)\n"),
    ]);
    for repository in [tree.open(), tree.open()] {
        assert_eq!(hits(&repository, Field::Body, "headers"), ["main.py 1", "net/header.py 2"]);
        assert_eq!(hits(&repository, Field::Names, "header"), ["net/header.py 1"]);
        assert_eq!(hits(&repository, Field::Path, "net"), ["net/header.py 1"]);
        let id = repository.find("net/header.py").unwrap();
        assert_eq!(repository.files()[id].length(Field::Names), 3);
        assert_eq!(repository.defining("parse_header"), [id]);
        assert!(repository.defining("parseHeader").is_empty());
        assert_eq!(repository.syntax(id).definitions[0].name, "parse_header");
        assert!(repository.read(id).unwrap().ends_with("header(line)\n"));
    }
}

/// Enough files that an edit is kept apart from the base.
fn forty_files() -> Tree {
    let tree = Tree::new(&[]);
    (0..40).for_each(|n| tree.write(&format!("m{n}.py"), format!("def old_{n}():\n    pass\n")));
    tree
}

/// The stored segments, in order of name, each with its content.
fn stored(tree: &Tree) -> Vec<(PathBuf, Vec<u8>)> {
    let paths = fs::read_dir(tree.state().join("index/v2")).unwrap().map(|it| it.unwrap().path());
    let mut segments = Vec::from_iter(paths.map(|it| (it.clone(), fs::read(it).unwrap())));
    segments.sort();
    segments
}

#[track_caller]
fn assert_as_if_new(tree: &Tree) {
    let (kept, new) = (tree.open(), Repository::open(&tree.root(), rules(), None).unwrap());
    assert_eq!((kept.files(), kept.skipped()), (new.files(), new.skipped()));
    for id in 0..new.files().len() {
        assert_eq!(kept.syntax(id), new.syntax(id));
        for symbol in new.syntax(id).definitions {
            assert_eq!(kept.defining(&symbol.name), new.defining(&symbol.name));
        }
    }
    for field in [Field::Body, Field::Names, Field::Path] {
        for word in ["old", "new", "pass", "py"] {
            assert_eq!(hits(&kept, field, word), hits(&new, field, word));
        }
    }
}

#[test]
fn any_series_of_changes_gives_what_a_new_index_would() {
    let (tree, mut state) = (forty_files(), 7_u32);
    for step in 0..120 {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let (n, change) = ((state >> 8) % 44, (state >> 24) % 5);
        let name = format!("m{n}.py");
        let path = tree.root().join(&name);
        match change {
            0 => drop(fs::remove_file(path)),
            1 => drop(fs::rename(path, tree.root().join(format!("m{}.py", step % 44)))),
            2 => tree.write(&name, "\0"),
            3 => tree.write(&name, format!("def old_{n}():\n    pass\n")),
            _ => tree.write(&name, format!("def new_{step}():\n    old()\n")),
        }
        assert_as_if_new(&tree);
    }
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen_and_leaves_the_base_alone() {
    let tree = forty_files();
    let edit = |name: &str| {
        let path = tree.root().join("m1.py");
        let modified = path.metadata().unwrap().modified().unwrap();
        tree.write("m1.py", format!("def {name}():\n    pass\n"));
        File::options().append(true).open(path).unwrap().set_modified(modified).unwrap();
        assert_eq!(tree.open().defining(name).len(), 1);
    };
    tree.open();
    edit("new_1");
    tree.write("m2.py", "def old_2():\n    pass\n");
    // Only after this long is a file's metadata believed.
    let settle = || thread::sleep(Duration::from_millis(2100));
    settle();
    tree.open();
    let before = stored(&tree);
    edit("new_2");
    tree.write("m2.py", "def old_2():\n    pass\n");
    settle();
    assert_as_if_new(&tree);
    let after = stored(&tree);
    assert!(after[0] == before[0] && after[1].1.len() * 4 < after[0].1.len());
    assert_as_if_new(&tree);
    assert!(stored(&tree) == after);
    edit("new_3");
    assert!(tree.open().defining("new_2").is_empty());
}

#[test]
fn a_file_that_changes_after_opening_is_not_read() {
    let tree = Tree::new(&[("a.py", "one\n")]);
    let repository = tree.open();
    tree.write("a.py", "two\n");
    assert_eq!(repository.read(0).unwrap_err().to_string(), "a.py has just changed; try again");
}

#[test]
fn a_damaged_index_is_rebuilt() {
    let tree = forty_files();
    tree.open();
    tree.write("m3.py", "def new():\n    pass\n");
    for damage in 0..24 {
        tree.open();
        let (path, mut bytes) = stored(&tree).into_iter().cycle().nth(damage / 2).unwrap();
        let at = bytes.len() * (damage / 2) / 12;
        match damage % 2 {
            0 => bytes.truncate(at),
            _ => bytes[at] ^= 0x10,
        }
        fs::write(&path, &bytes).unwrap();
        assert_as_if_new(&tree);
        assert!(stored(&tree).iter().all(|it| it.1 != bytes));
    }
}

#[test]
fn parallel_callers_each_see_their_own_edit() {
    let tree = &forty_files();
    thread::scope(|scope| {
        for caller in 0..8 {
            scope.spawn(move || {
                for round in 0..5 {
                    let name = format!("new_{caller}_{round}");
                    tree.write(&format!("m{caller}.py"), format!("def {name}():\n    pass\n"));
                    let repository = tree.open();
                    let id = repository.find(&format!("m{caller}.py")).unwrap();
                    assert_eq!(
                        (repository.defining(&name), repository.files().len()),
                        (vec![id], 40)
                    );
                }
            });
        }
    });
    assert_as_if_new(tree);
}

#[test]
fn the_index_goes_to_the_first_folder_outside_the_root_that_takes_it() {
    let tree = Tree::new(&[("a.py", "def a():\n    pass\n"), ("home/config.toml", "")]);
    let blocked = tree.root().with_file_name("blocked");
    fs::write(&blocked, "").unwrap();
    let folders = [tree.root().join("home"), tree.root().join("new/home"), blocked, tree.state()];
    for count in [3, 4] {
        let files = squeeze_repo::Tree::new(&tree.root(), &folders[..count]).unwrap();
        let repository = Repository::of(files, rules()).unwrap();
        assert_eq!((repository.files().len(), repository.defining("a")), (1, vec![0]));
        assert_eq!(tree.state().exists(), count == 4);
    }
    assert!(!tree.root().join("home/index").exists() && !tree.root().join("new").exists());
}

#[cfg(unix)]
#[test]
fn the_index_is_owner_only() {
    use std::os::unix::fs::PermissionsExt;
    let tree = forty_files();
    tree.open();
    for path in stored(&tree)[0].0.ancestors().take(4) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn old_indexes_and_drafts_are_swept() {
    let tree = forty_files();
    let planted = [("v1/a.base", 31), ("v0/a.base", 31), ("v1/.tmpA", 1), ("v1/b.base", 29)];
    let paths = planted.map(|(name, days)| {
        let path = tree.state().join("index").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let time = SystemTime::now() - Duration::from_secs(days * 24 * 3600);
        File::create(&path).unwrap().set_modified(time).unwrap();
        path
    });
    tree.open();
    assert_eq!(paths.map(|it| it.exists()), [false, false, false, true]);
}

#[test]
fn a_new_masking_rule_rebuilds_the_index() {
    let tree = Tree::new(&[("a.py", "def wdg_quokka():\n    pass\n")]);
    assert_eq!(hits(&tree.open(), Field::Body, "quokka"), ["a.py 1"]);
    let rule = "id = 'widget'\nabout = 'Masks.'\n\
        [[secret]]\nid = 'widget'\nkeywords = 'wdg_'\nregex = 'wdg_[a-z]+'\n";
    let mut stack = squeeze_settings::Stack::built_in();
    let source = squeeze_ruleset::SourceFile { path: "widget.toml".into(), text: rule.into() };
    stack.push(vec![source]).unwrap();
    let rules = stack.finish().unwrap();
    let repository = Repository::open(&tree.root(), &rules, Some(&tree.state())).unwrap();
    assert!(hits(&repository, Field::Body, "quokka").is_empty());
    assert!(stored(&tree).iter().all(|it| !String::from_utf8_lossy(&it.1).contains("quokka")));
}
