//! Issues, and their trees from a made-up package index on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::{fs, thread};

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use squeeze_evals::issues::{Issue, Tree, Trees, read};
use tar::EntryType::{self, Regular, Symlink};
use tempfile::TempDir;

/// An archive of these entries, each with its text or its link's target.
fn pack(entries: &[(EntryType, &str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for &(kind, path, text) in entries {
        let (mut header, body) = (tar::Header::new_gnu(), if kind == Regular { text } else { "" });
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_entry_type(kind);
        header.set_size(body.len() as u64);
        if kind == Symlink {
            header.set_link_name(text).unwrap();
        }
        header.set_cksum();
        archive.append(&header, body.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

/// An index that lists the archive `listed` and sends `sent` for it, once.
fn index(listed: &[u8], sent: Vec<u8>) -> (TempDir, Trees, Tree) {
    let sha256: String = Sha256::digest(listed).iter().map(|it| format!("{it:02x}")).collect();
    let file =
        json!({"filename": "s.tar.gz", "url": "../../s.tar.gz", "hashes": {"sha256": sha256}});
    let page = json!({"files": [file]}).to_string().into_bytes();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let index = format!("http://{}/simple/", listener.local_addr().unwrap());
    thread::spawn(move || {
        for (path, accept, body) in
            [("/simple/my-shop/", "+json", page), ("/s.tar.gz", "*/*", sent)]
        {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: String = lines.take_while(|it| !it.is_empty()).collect();
            let is_right = head.starts_with(&format!("GET {path} ")) && head.contains(accept);
            let (status, length) = (if is_right { 200 } else { 404 }, body.len());
            let head = format!("HTTP/1.1 {status} -\r\ncontent-length: {length}\r\n\r\n");
            stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        }
    });
    let folder = tempfile::tempdir().unwrap();
    let (beside, cache) = (folder.path().join("sets"), Some(folder.path().join("cache")));
    (folder, Trees { beside, cache, index }, Tree::release("My_Shop==1.0", &sha256).unwrap())
}

#[test]
fn a_release_is_downloaded_once_and_unpacked_without_links() {
    let archive = pack(&[(Symlink, "s-1/src", ".."), (Regular, "s-1/src/cart.py", "total = 1\n")]);
    let (_folder, trees, tree) = index(&archive, archive.clone());
    assert_eq!(trees.find(&tree), None);
    let root = trees.get(&tree).unwrap();
    assert_eq!(fs::read_to_string(root.join("src/cart.py")).unwrap(), "total = 1\n");
    assert!(!root.join("src").is_symlink());
    assert_eq!(trees.get(&tree).unwrap(), root);
}

#[test]
fn a_wrong_or_unsafe_archive_leaves_nothing() {
    let climbing = pack(&[(Regular, "s-1/a.py", ""), (Regular, "s-1/../b.py", "")]);
    for (sent, cause) in [(pack(&[]), "another hash"), (climbing.clone(), "holds the path")] {
        let (_folder, trees, tree) = index(&climbing, sent);
        let error = format!("{:#}", trees.get(&tree).unwrap_err());
        assert!(error.contains(cause), "{error}");
        let place = tree.path_in(trees.cache.as_ref().unwrap());
        assert_eq!(fs::read_dir(place.parent().unwrap()).unwrap().count(), 0);
    }
}

fn issue_with(field: &str, value: Value) -> anyhow::Result<Issue> {
    let mut record = json!({
        "id": "a", "repo": "my/shop", "query": "?", "release": "shop==1", "sha256": "0".repeat(64),
        "gold": {"a.py": [[2, 4]], "b.py": [[9, 9]]},
    });
    record[field] = value;
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, record.to_string()).unwrap();
    read(file.path()).map(|mut issues| issues.remove(0))
}

#[test]
fn a_malformed_issue_is_refused() {
    for (field, value, cause) in [
        ("sha256", json!("../x"), "not a SHA-256 hash"),
        ("release", json!("../x==1"), "not `name==version`"),
        ("release", Value::Null, "or else `commit`"),
        ("gold", json!({}), "it is empty"),
        ("gold", json!({"/a.py": [[1, 1]]}), "not a path in a tree"),
        ("gold", json!({"a.py": [[2, 1]]}), "no valid ranges"),
    ] {
        let error = format!("{:#}", issue_with(field, value).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_gold_line_counts_once_and_only_in_its_own_file() {
    let issue = issue_with("id", json!("b")).unwrap();
    assert_eq!(issue.score(&[("c.py", 1..=9)]), [0.0, 0.0]);
    assert_eq!(issue.score(&[("b.py", 2..=4)]), [1.0, 0.0]);
    assert_eq!(issue.score(&[("a.py", 1..=3), ("a.py", 3..=3), ("b.py", 9..=20)]), [1.0, 0.75]);
}
