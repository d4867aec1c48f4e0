//! A rule file means the same however an editor saved it.

use std::{fs, io};

use squeeze_compiler::{MAX_FILE_SIZE, check, read_sources};

const SAMPLE: &str = include_str!("common/sample.toml");

fn encodings(text: &str) -> [Vec<u8>; 5] {
    let crlf = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{crlf}");
    [
        crlf.into_bytes(),
        format!("\u{feff}{text}").into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
    ]
}

#[test]
fn line_ends_marks_and_utf16_change_neither_rules_nor_errors() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let compile = |bytes: &[u8]| {
        fs::write(folder.path().join("a.toml"), bytes).unwrap();
        let library =
            check(read_sources(folder.path()).unwrap(), &[]).and_then(|it| it.interpret());
        library.map(|it| format!("{:?} {:?}", it.tables, it.sources)).map_err(|it| it.to_string())
    };
    let good = SAMPLE.replace("\r\n", "\n");
    for (text, compiles) in [(good.replace(":word", ":wrod"), false), (good, true)] {
        let plain = compile(text.as_bytes());
        assert_eq!(plain.is_ok(), compiles);
        for bytes in encodings(&text) {
            assert_eq!(compile(&bytes), plain);
        }
    }
    Ok(())
}

#[test]
fn a_file_that_is_not_text_or_is_too_long_is_named() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    for bytes in [b"id = '\xff'".to_vec(), vec![b'#'; MAX_FILE_SIZE as usize + 1]] {
        fs::write(folder.path().join("bad.toml"), bytes)?;
        assert!(read_sources(folder.path()).unwrap_err().to_string().ends_with("bad.toml"));
    }
    Ok(())
}

#[test]
fn a_folder_gives_its_rule_files_in_order_of_name() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("b"))?;
    for name in ["c.toml", "b/z.toml", "a.toml", ".hidden.toml", "Cargo.toml", "notes.md"] {
        fs::write(folder.path().join(name), name)?;
    }
    let texts: Vec<_> =
        read_sources(folder.path()).unwrap().into_iter().map(|it| it.text).collect();
    assert_eq!(texts, ["a.toml", "b/z.toml", "c.toml"]);
    Ok(())
}
