//! `squeeze corpora import`, on a repository that the test makes.

use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};
use squeeze_evals::corpus::read_records;
use squeeze_evals::issues::Tree;

use crate::sandbox::{Run, Sandbox, assert_has};

const CART: &str = "def total(prices):\n    subtotal = sum(prices)\n    return round(subtotal)\n";
const FIX: &str = "--- a/shop/cart.py\n+++ b/shop/cart.py\n@@ -2,2 +2,2 @@\n     subtotal = sum(prices)\n\
                   -    return round(subtotal)\n+    return round(subtotal, 2)\n";
const MESSAGE: &str = "Double the rate of tax, since the old one is no longer right";

/// The repository `repos/my/shop`, and its two commits.
struct Shop {
    sandbox: Sandbox,
    commits: [String; 2],
}

impl Shop {
    /// `None` on a machine without git.
    fn new() -> Option<Self> {
        if Command::new("git").arg("--version").output().is_err() {
            eprintln!("skipped: there is no git");
            return None;
        }
        let sandbox = Sandbox::new();
        let git = |arguments: &str| {
            let mut git = Command::new("git");
            git.env_clear().envs(env::var_os("PATH").map(|it| ("PATH", it)));
            git.args(["-c", "user.name=test", "-c", "user.email=test@example.org"]);
            git.args(arguments.split(' ')).current_dir(sandbox.path("repos/my/shop"));
            let output = git.output().unwrap();
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap().trim().to_owned()
        };
        fs::create_dir(sandbox.path("tmp")).unwrap();
        sandbox.write("repos/my/shop/shop/cart.py", CART);
        // A checkout would change the line ends, and an archive would leave the files out.
        sandbox.write("repos/my/shop/.gitattributes", "*.py eol=crlf export-ignore\n");
        sandbox.write("repos/my/message", format!("{MESSAGE}\n\nSigned-off-by: test\n"));
        git("init --quiet");
        let commits = ["RATE = 1\n", "RATE = 2\n"].map(|text| {
            sandbox.write("repos/my/shop/shop/tax.py", text);
            git("add .");
            git("commit --quiet --file=../message");
            git("rev-parse HEAD")
        });
        Some(Self { sandbox, commits })
    }

    /// A sound instance called `id`, but for `changes`.
    fn instance(&self, id: &str, changes: &[(&str, &str)]) -> String {
        let mut instance = json!({
            "instance_id": id, "repo": "my/shop", "base_commit": self.commits[0], "patch": FIX,
            "problem_statement": "total() drops the cents of the subtotal",
        });
        changes.iter().for_each(|&(field, value)| instance[field] = value.into());
        instance.to_string()
    }

    fn import(&self, instances: &[String], options: &[&str]) -> Run {
        self.sandbox.write("in.jsonl", format!("\u{feff}{}", instances.join("\r\n")));
        self.import_as(&[&["swe-bench", "in.jsonl"], options].concat())
    }

    fn import_as(&self, arguments: &[&str]) -> Run {
        let arguments = [&["corpora", "import"], arguments].concat();
        let path = env::var_os("PATH").map(|it| ("PATH", it));
        Run::of(self.sandbox.command(&arguments).envs(path), b"")
    }

    fn records(&self, path: &str) -> Vec<Value> {
        read_records(&self.sandbox.path(path), |record, _| Ok(record)).unwrap()
    }
}

#[test]
fn history_becomes_issues_that_can_be_scored() {
    let Some(shop) = Shop::new() else { return };
    let said = shop.import_as(&["history", "repos/my/shop", "--out", "cases"]).text();
    assert_has(&said, &["issues-shop: 1 in"]);
    let expected = json!({
        "id": shop.commits[1], "repo": "shop", "commit": shop.commits[0], "query": MESSAGE,
        "gold": {"shop/tax.py": [[1, 1]]},
    });
    assert_eq!(shop.records("cases/issues-shop.jsonl.zst"), [expected]);
    let mut eval = shop.sandbox.command(&["eval", "issues-shop", "--corpora", "cases"]);
    assert_has(&Run::of(&mut eval, b"").text(), &["changed lines shown"]);
}

#[test]
fn labelled_issues_get_their_trees() {
    let Some(shop) = Shop::new() else { return };
    let issue = json!({
        "id": "one", "repo": "my/shop", "base_commit": shop.commits[0], "query": "cents are lost",
        "gold": {"shop/cart.py": [[3, 3]]},
    });
    shop.sandbox.write("issues-mine.jsonl", issue.to_string());
    let arguments = ["issues", "issues-mine.jsonl", "--repos", "repos", "--out", "cases"];
    assert_has(&shop.import_as(&arguments).text(), &["issues-mine: 1 in"]);
    let tree = Tree::commit(&shop.commits[0]).unwrap().path_in(&shop.sandbox.path("cases"));
    assert_eq!(fs::read_to_string(tree.join("shop/cart.py")).unwrap(), CART);
}

#[test]
fn instances_become_cases_of_both_kinds() {
    let Some(shop) = Shop::new() else { return };
    let wider =
        format!("{FIX}--- a/shop/tax.py\n+++ b/shop/tax.py\n@@ -1 +1,2 @@\n RATE = 2\n+X = 0\n");
    let later = [("base_commit", &*shop.commits[1]), ("patch", &*wider)];
    let instances = [shop.instance("one", &[]), shop.instance("two", &later)];
    let address = format!("file://{}", shop.sandbox.path("repos").display());
    for (repos, out) in [("repos", "read"), (&*address, "cloned")] {
        let said = shop.import(&instances, &["--repos", repos, "--out", out]).text();
        assert_has(&said, &["swe-files: 3 in", "swe-issues: 2 in"]);
        let files = shop.records(&format!("{out}/swe-files.jsonl.zst"));
        let expected = json!({
            "id": "one", "group": "my/shop", "command": "cat shop/cart.py", "text": CART,
            "query": "total() drops the cents of the subtotal", "gold": [[3, 3]],
        });
        assert_eq!((&files[0], &files[2]["id"]), (&expected, &json!("two:shop/tax.py")));
        let issues = shop.records(&format!("{out}/swe-issues.jsonl.zst"));
        assert_eq!(issues[1]["gold"], json!({"shop/cart.py": [[3, 3]], "shop/tax.py": [[1, 1]]}));
        for (commit, tax) in shop.commits.iter().zip(["RATE = 1\n", "RATE = 2\n"]) {
            let tree = Tree::commit(commit).unwrap().path_in(&shop.sandbox.path(out));
            let read = |path| fs::read_to_string(tree.join(path)).unwrap();
            assert_eq!([read("shop/cart.py"), read("shop/tax.py")], [CART, tax]);
        }
        assert_eq!(fs::read_dir(shop.sandbox.path(out)).unwrap().count(), 3, "no clone is left");
    }
}

#[test]
fn eval_scores_what_was_imported() {
    let Some(shop) = Shop::new() else { return };
    let elsewhere = [(
        "patch",
        "--- a/.gitattributes\n+++ /dev/null\n@@ -1 +0,0 @@\n-*.py eol=crlf export-ignore\n",
    )];
    let instances = [shop.instance("hit", &[]), shop.instance("miss", &elsewhere)];
    shop.import(&instances, &["--repos", "repos"]).text();
    let report = shop.sandbox.run(&["eval", "swe-files", "swe-issues", "--json"], "").text();
    let suites = &serde_json::from_str::<Value>(&report).unwrap()["suites"];
    assert_eq!([&suites[0]["name"], &suites[1]["name"]], ["swe-files", "swe-issues"]);
    let scores = suites[1]["scores"].as_array().unwrap();
    let means: Vec<_> = scores.iter().map(|it| it["all"]["mean"].as_f64()).collect();
    assert_eq!(means, [Some(0.5); 4], "{report}");
}

#[test]
fn a_bad_instance_is_reported_and_the_rest_go_on() {
    let Some(shop) = Shop::new() else { return };
    let (absent, outside) =
        ("1".repeat(40), FIX.replace("a/shop/", "a/../../../../repos/my/shop/shop/"));
    let faults = [
        (shop.instance("a", &[("repo", "my/../my/shop")]), "is not a repository's"),
        (shop.instance("b", &[("base_commit", "--help")]), "is not a commit's whole hash"),
        (shop.instance("c", &[("base_commit", &absent)]), "my/shop has no commit"),
        (shop.instance("d", &[("patch", &outside)]), "the commit has no file"),
        (shop.instance("e", &[("patch", &FIX.replace("sum", "max"))]), "does not fit"),
        (shop.instance("f", &[("patch", "")]), "changes no line"),
        ("{}".to_owned(), "missing field `instance_id`"),
        ("{".to_owned(), "not JSON"),
    ];
    let mut instances: Vec<String> = faults.iter().map(|it| it.0.clone()).collect();
    shop.import(&instances, &["--repos", "repos"]).assert_fails(2, "no instance of in.jsonl");
    instances.extend([shop.instance("good", &[]), shop.instance("good", &[])]);
    let run = shop.import(&instances, &["--repos", "repos"]);
    let causes = faults.iter().map(|it| it.1).chain(["in.jsonl:10: `good` is used twice"]);
    assert_eq!((run.code, run.stderr.lines().count()), (Some(1), 9), "{}", run.stderr);
    run.stderr.lines().zip(causes).for_each(|(line, cause)| assert_has(line, &[cause]));
    assert_eq!(shop.records("home/corpora/swe-issues.jsonl.zst").len(), 1);
}

#[test]
fn an_earlier_import_is_replaced_only_when_forced() {
    let Some(shop) = Shop::new() else { return };
    let id = || shop.records("home/corpora/swe-files.jsonl.zst")[0]["id"].clone();
    shop.import(&[shop.instance("old", &[])], &["--repos", "repos"]).text();
    shop.import(&[shop.instance("new", &[])], &["--repos", "repos"]).assert_fails(2, "--force");
    assert_eq!(id(), "old");
    shop.import(&[shop.instance("new", &[])], &["--repos", "repos", "--force"]).text();
    assert_eq!(id(), "new");
}
