//! The steps of `action.yml`, run as GitHub's runner runs them, with a map for its cache.
//! It reads the repository, so the package leaves it out.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use tempfile::TempDir;

type Values = BTreeMap<String, String>;

#[derive(Deserialize)]
struct Action {
    inputs: BTreeMap<String, Input>,
    outputs: BTreeMap<String, Values>,
    runs: Runs,
}

#[derive(Deserialize)]
struct Input {
    #[serde(default)]
    default: String,
}

#[derive(Deserialize)]
struct Runs {
    steps: Vec<Step>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Step {
    id: String,
    r#if: Option<String>,
    run: String,
    env: Values,
    uses: String,
    with: Values,
}

struct Runner {
    root: TempDir,
    /// Keys and files, the oldest first.
    cache: Vec<(String, Vec<u8>)>,
    runs: usize,
}

struct Job {
    code: i32,
    printed: String,
    summary: String,
    folder: PathBuf,
}

const BINARY: (&str, &str) = ("inputs.binary", env!("CARGO_BIN_EXE_squeeze"));

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The value of `${{ name }}`, which is all that the Action's expressions are.
fn evaluate(expression: &str, context: &Values) -> String {
    let name = expression.strip_prefix("${{ ").and_then(|rest| rest.strip_suffix(" }}")).unwrap();
    context.get(name).unwrap_or_else(|| panic!("{name} has no value")).clone()
}

impl Runner {
    fn new() -> Self {
        let runner = Self { root: TempDir::new().unwrap(), cache: Vec::new(), runs: 0 };
        fs::create_dir_all(runner.path("work space/app")).unwrap();
        runner
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    /// Runs the Action for a push to the default branch, unless `given` has other values.
    fn run(&mut self, given: &[(&str, &str)]) -> Job {
        let text = fs::read_to_string(repository().join("action.yml")).unwrap();
        let action: Action = serde_norway::from_str(&text).unwrap();
        let usual = [
            ("github.action_ref", "main"),
            ("github.action_repository", "owner/squeeze"),
            ("github.event.repository.default_branch", "main"),
            ("toJSON(matrix)", "null"),
            ("GITHUB_EVENT_NAME", "push"),
            ("GITHUB_REF", "refs/heads/main"),
        ];
        let inputs = action.inputs.into_iter();
        let mut context: Values =
            inputs.map(|(name, input)| (format!("inputs.{name}"), input.default)).collect();
        context.extend(usual.iter().chain(given).map(|&(name, value)| (name.into(), value.into())));
        self.runs += 1;
        let _ = fs::remove_dir_all(self.path("temp"));
        fs::create_dir(self.path("temp")).unwrap();

        let (mut code, mut printed) = (0, String::new());
        for step in &action.runs.steps {
            let condition = step.r#if.as_ref().map(|test| test.strip_suffix(" == 'true'").unwrap());
            if code != 0 || condition.is_some_and(|name| context[name] != "true") {
                continue;
            }
            match step.uses.is_empty() {
                true => code = self.run_script(step, &mut context, &mut printed),
                false => self.use_cache(step, &context),
            }
        }
        let folder = context.contains_key("steps.prepare.outputs.folder");
        let folder = folder.then(|| evaluate(&action.outputs["folder"]["value"], &context));
        let summary = fs::read_to_string(self.path("temp/summary")).unwrap_or_default();
        Job { code, printed, summary, folder: folder.unwrap_or_default().into() }
    }

    fn run_script(&self, step: &Step, context: &mut Values, printed: &mut String) -> i32 {
        assert!(!step.run.contains("${{"), "the shell would read an expression's value as code");
        fs::write(self.path("temp/output"), "").unwrap();
        let mut bash = Command::new("bash");
        bash.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", &step.run]).env_clear();
        bash.current_dir(self.path("work space")).env("PATH", std::env::var_os("PATH").unwrap());
        bash.envs([
            ("GITHUB_ACTION_PATH", repository()),
            ("GITHUB_OUTPUT", self.path("temp/output")),
            ("GITHUB_STEP_SUMMARY", self.path("temp/summary")),
            ("GITHUB_WORKSPACE", self.path("work space")),
            ("RUNNER_TEMP", self.path("temp")),
            ("SQUEEZE_HOME", self.path("home")),
        ]);
        bash.envs([
            ("GITHUB_ACTIONS", "true"),
            ("GITHUB_WORKFLOW", "Tests"),
            ("GITHUB_JOB", "test"),
            ("GITHUB_RUN_ID", &self.runs.to_string()),
            ("GITHUB_RUN_ATTEMPT", "1"),
            ("GITHUB_SERVER_URL", &format!("file://{}", self.path("server").display())),
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
        ]);
        bash.envs(context.iter().filter(|(name, _)| name.starts_with("GITHUB_")));
        bash.envs(step.env.iter().map(|(name, value)| (name, evaluate(value, context))));
        let output = bash.output().unwrap();
        *printed += &String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        for line in fs::read_to_string(self.path("temp/output")).unwrap().lines() {
            let (name, value) = line.split_once('=').unwrap();
            context.insert(format!("steps.{}.outputs.{name}", step.id), value.to_owned());
        }
        output.status.code().unwrap()
    }

    fn use_cache(&mut self, step: &Step, context: &Values) {
        let with = |name: &str| evaluate(&step.with[name], context);
        match step.uses.split_once('@').unwrap().0 {
            "actions/cache/save" => self.cache.push((with("key"), fs::read(with("path")).unwrap())),
            "actions/cache/restore" => {
                let newest =
                    self.cache.iter().rfind(|(key, _)| key.starts_with(&with("restore-keys")));
                newest.into_iter().for_each(|(_, file)| fs::write(with("path"), file).unwrap());
            }
            other => panic!("{other} is not simulated"),
        }
    }

    /// Packs a release as the release workflow does, with a script that starts the real binary.
    fn publish(&self, tag: &str) -> PathBuf {
        let release = self.path("server/owner/squeeze/releases/download").join(tag);
        fs::create_dir_all(&release).unwrap();
        let pack = r#"name=squeeze-x86_64-unknown-linux-gnu; mkdir $name
            printf '#!/bin/sh\nexec "%s" "$@"\n' "$0" > $name/squeeze; chmod +x $name/squeeze
            tar -czf $name.tar.gz $name
            { sha256sum -- *.tar.gz || shasum -a 256 -- *.tar.gz; } > SHA256SUMS"#;
        let status =
            Command::new("sh").args(["-ec", pack, BINARY.1]).current_dir(&release).status();
        assert!(status.unwrap().success());
        release
    }
}

#[test]
fn a_failure_is_explained_against_the_last_passing_log_of_the_default_branch() {
    let mut runner = Runner::new();
    let build =
        |runner: &Runner, script| fs::write(runner.path("work space/app/build"), script).unwrap();
    let job = [BINARY, ("inputs.run", "sh build"), ("inputs.working-directory", "app")];
    fs::write(runner.path("work space/app/cart.c"), "").unwrap();
    build(&runner, "echo all is well");
    let passed = runner.run(&job);
    assert_eq!((passed.code, passed.printed.contains("::error")), (0, false), "{}", passed.printed);
    assert_eq!(runner.cache[0].1, b"all is well\n");

    build(
        &runner,
        "echo \"cart.c:3:5: error: 'count' undeclared (first use in this function)\"; exit 3",
    );
    let failed = runner.run(&job);
    assert_eq!((failed.code, runner.cache.len()), (3, 1));
    assert!(failed.printed.contains("\n::error file=app/cart.c,line=3,"), "{}", failed.printed);
    assert!(failed.summary.contains("1 failure, new, at `app/cart.c:3`"), "{}", failed.summary);
    assert!(failed.folder.join("report.json").is_file());

    for other in [("toJSON(matrix)", "{\"os\": 2}"), ("inputs.compare", "false")] {
        let uncompared = runner.run(&[&job[..], &[other]].concat());
        assert!(uncompared.summary.contains("1 failure, at"), "{}", uncompared.summary);
    }
}

#[test]
fn no_log_is_kept_of_other_code_or_against_the_users_wish() {
    let mut runner = Runner::new();
    for other in [
        ("GITHUB_REF", "refs/heads/topic"),
        ("GITHUB_EVENT_NAME", "pull_request_target"),
        ("inputs.compare", "false"),
    ] {
        assert_eq!(runner.run(&[BINARY, ("inputs.run", "echo fine"), other]).code, 0);
    }
    assert_eq!(runner.cache, []);
}

#[test]
fn commands_run_as_in_a_step_and_other_inputs_stay_text() {
    let mut runner = Runner::new();
    let report =
        "<testsuite><testcase name='adds'><failure message='off by one'/></testcase></testsuite>";
    fs::write(runner.path("work space/$(touch made) a.xml"), report).unwrap();
    let job = runner.run(&[
        BINARY,
        ("inputs.run", "echo \"[${STEP_RUN-}]\"\nfalse | cat\necho unreached"),
        ("inputs.junit", "\n  $(touch made) a.xml\r\n"),
        ("inputs.budget", "500"),
    ]);
    assert_eq!(job.code, 1);
    assert_eq!(fs::read_to_string(job.folder.join("full.log")).unwrap(), "[]\n");
    assert!(job.summary.contains("off by one") && !runner.path("work space/made").exists());
}

#[test]
fn a_release_is_downloaded_and_checked() {
    let mut runner = Runner::new();
    let release = runner.publish("v1.2.3");
    let run = ("inputs.run", "echo fine");
    for version in [("github.action_ref", "v1.2.3"), ("inputs.version", "1.2.3")] {
        let job = runner.run(&[run, version]);
        assert_eq!(
            (job.code, &job.summary[..]),
            (0, "## Passed\n\n`echo fine`\n\n"),
            "{}",
            job.printed
        );
    }
    fs::write(release.join("squeeze-x86_64-unknown-linux-gnu.tar.gz"), "other bytes").unwrap();
    for (given, cause) in [
        (("inputs.version", "v1.2.3"), "does not have the checksum"),
        (("inputs.version", "v9.9.9"), "cannot download"),
        (("inputs.version", "../v1"), "is not a tag"),
        (("inputs.binary", "absent"), "names no program"),
    ] {
        let job = runner.run(&[run, given]);
        assert!(job.code == 2 && job.printed.contains(cause), "{}", job.printed);
    }
    assert!(runner.run(&[BINARY]).printed.contains("the input 'run' is empty"));
}
