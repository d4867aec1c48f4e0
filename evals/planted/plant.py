"""Plants one-line bugs in a project, and keeps what its tests print as cases for `squeeze eval`.

    plant.py PROJECT --source 'src/**/*.py' --test 'pytest' --out CORPORA

The tests must pass at first. Each bug that fails them adds a record to CORPORA/planted-bugs.jsonl
and a tree beside it. The project's files are changed in place, and put back after each run.
"""

import argparse
import hashlib
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Per kind of bug, patterns and what replaces them.
EDITS = {
    "comparison": [
        (" == ", " != "),
        (" != ", " == "),
        (" === ", " !== "),
        (" !== ", " === "),
        (" < ", " <= "),
        (" <= ", " < "),
        (" > ", " >= "),
        (" >= ", " > "),
        (" is not ", " is "),
    ],
    "off by one": [(r" [+-] 1\b", ""), (r"(?<=[\[(])0\b(?!\.)", "1"), (r"(?<= = )0\b(?!\.)", "1")],
    "operator": [
        (r" \+ ", " - "),
        (" - ", " + "),
        (r" \* ", " / "),
        (r" \+= ", " -= "),
        (" && ", " || "),
        (r" \|\| ", " && "),
        (" and ", " or "),
        (" or ", " and "),
    ],
    "dropped call": [(r"(?<=\s)(?<!\S\s)[a-z_]\w*(\.\w+)+\([^{]*\);?$", "")],
}
COMMENT = re.compile(r"\s*(#|//|/\*|\*|>>>)")
# What follows is tests, in a Rust file.
INLINE_TESTS = "#[cfg(test)]"
# A bug that does not compile is no case.
BROKEN = re.compile(
    r"SyntaxError|IndentationError|could not compile|\[build failed\]|\.java:\d+: error"
    r"|Transform failed"
)
BUILT = shutil.ignore_patterns(
    ".git", "node_modules", "target", "__pycache__", ".pytest_cache", "*.class"
)


@dataclass(frozen=True)
class Bug:
    path: Path
    line: int
    kind: str
    text: str


def bugs_in(path: Path) -> Iterator[Bug]:
    is_in_docstring = False
    for number, line in enumerate(path.read_text().split("\n"), 1):
        if line.startswith(INLINE_TESTS):
            return
        is_in_docstring ^= line.count('"""') % 2 == 1
        if is_in_docstring or COMMENT.match(line) or not line[:1].isspace():
            continue
        for kind, edits in EDITS.items():
            for pattern, replacement in edits:
                text = re.sub(pattern, replacement, line, count=1)
                if text != line:
                    yield Bug(path, number, kind, text)


def run(command: str, project: Path, seconds: float) -> tuple[int, str] | None:
    """The exit code and output of the tests, unless they take too long."""
    with subprocess.Popen(
        command,
        shell=True,
        cwd=project,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    ) as tests:
        try:
            output = tests.communicate(timeout=seconds)[0]
        except subprocess.TimeoutExpired:
            os.killpg(tests.pid, signal.SIGKILL)
            return None
        return tests.returncode, output.decode(errors="replace")


def keep(bug: Bug, output: str, project: Path, out: Path) -> None:
    """Adds the project, as it is with the bug, to the cases."""
    path = bug.path.relative_to(project).as_posix()
    tree = hashlib.sha256(f"{project.name}/{path}\n{bug.path.read_text()}".encode()).hexdigest()
    shutil.copytree(project, out / "trees/v1" / tree, ignore=BUILT, dirs_exist_ok=True)
    record = {
        "id": f"{project.name}/{path}:{bug.line}",
        "repo": project.name,
        "kind": bug.kind,
        "query": output,
        "gold": {path: [[bug.line, bug.line]]},
        "commit": tree,
    }
    with (out / "planted-bugs.jsonl").open("a") as records:
        records.write(json.dumps(record) + "\n")


def plant(project: Path, bugs: list[Bug], command: str, count: int, out: Path) -> int:
    """Tries `bugs` in order until `count` have failed the tests, and says how many did."""
    started = time.monotonic()
    clean = run(command, project, 600)
    if clean is None or clean[0] != 0:
        sys.exit(f"the tests do not pass without a bug:\n{clean[1][-2000:] if clean else ''}")
    patience = 5 + 2 * (time.monotonic() - started)
    planted: set[tuple[Path, int]] = set()
    for bug in bugs:
        if len(planted) == count:
            break
        if (bug.path, bug.line) in planted:
            continue
        original = bug.path.read_bytes()
        lines = bug.path.read_text().split("\n")
        lines[bug.line - 1] = bug.text
        try:
            bug.path.write_text("\n".join(lines))
            result = run(command, project, patience)
            if result and result[0] != 0 and not BROKEN.search(result[1]):
                keep(bug, result[1], project, out)
                planted.add((bug.path, bug.line))
        finally:
            bug.path.write_bytes(original)
    return len(planted)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("project", type=Path)
    parser.add_argument("--source", required=True, help="a glob of the files that get bugs")
    parser.add_argument("--test", required=True, help="the shell command that runs the tests")
    parser.add_argument("--out", required=True, type=Path, help="the folder of cases")
    parser.add_argument("--count", type=int, default=15)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    project = options.project.resolve()
    paths = [path for path in sorted(project.glob(options.source)) if "test" not in path.name]
    bugs = [bug for path in paths for bug in bugs_in(path)]
    random.Random(options.seed).shuffle(bugs)
    count = plant(project, bugs, options.test, options.count, options.out)
    print(f"{project.name}: {count} cases")


if __name__ == "__main__":
    main()
