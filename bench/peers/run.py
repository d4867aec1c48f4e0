#!/usr/bin/env python3
"""Runs squeeze beside cat, zstd and its peers, and prints tables of time, memory and facts kept.

Needs Linux, with zstd, GNU time and, for a repository, ripgrep. A peer that is missing is left out.
"""

import argparse
import contextlib
import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import inputs
from inputs import Input
from measure import Contender, first_run, print_table, race
from shapes import SHAPES

ADAPTERS = Path(__file__).resolve().with_name("adapters.py")
SHAPE_BYTES = 1_700_000
VIEWS = ("map", "graph")

Words = list[str | Path]
# By name; `None` for a peer that is missing.
Commands = dict[str, Words | None]


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.squeeze: Path = arguments.squeeze
        self.arguments = arguments

    @functools.cached_property
    def logs(self) -> Input:
        return inputs.joined_logs(self.arguments.corpus)

    def program(self, name: str, *words: str | Path) -> Words | None:
        path = os.pathsep.join([str(self.arguments.peers / "bin"), os.environ["PATH"]])
        found = shutil.which(name, path=path)
        if not found:
            print(f"{name} is not installed", file=sys.stderr)
        return [found, *words] if found else None

    def library(self, name: str, path: Path) -> Words | None:
        python = self.arguments.peers / "bin/python"
        if not python.exists():
            print(f"{name} is not installed", file=sys.stderr)
        return [python, ADAPTERS, name, path] if python.exists() else None

    def tests(self) -> None:
        if show := self.program("tokf", "show", "cargo/test"):
            Path("filter.toml").write_bytes(subprocess.check_output(show))
        for title, size in [("2 KB", 2048), ("100 KB", 100_000)]:
            log = inputs.failed_tests(size)
            tokf = self.program("tokf", "apply", "filter.toml", log.path, "--exit-code", "101")
            commands: Commands = {
                "cat": ["cat", log.path],
                "squeeze": [self.squeeze, "apply", log.path],
                "tokf apply": tokf,
                "cendor-squeeze": self.library("cendor", log.path),
            }
            print_table(f"{title} of `cargo test`", judged(commands, log.kept))

    def hook(self) -> None:
        output = inputs.failed_tests(2048).path.read_text()
        contenders = [Contender("cat", ["cat", "2048.json"])]
        for size in (200, 2048):
            event = {
                "hook_event_name": "PostToolUse",
                "tool_name": "Bash",
                "tool_input": {"command": "cargo test"},
                "tool_response": {"stdout": output[:size], "stderr": ""},
            }
            Path(f"{size}.json").write_text(json.dumps(event))
            command: Words = [self.squeeze, "hook", "claude", f"{size}.json"]
            contenders.append(Contender(f"{size:,} bytes", command))
        print_table("A hook", contenders)

    def run(self) -> None:
        path = inputs.failed_tests(2048).path
        # By itself `cat` reads a file, which squeeze would leave as it is.
        child: Words = ["sh", "-c", 'cat "$0"', path]
        contenders = [
            Contender("The child alone", child),
            Contender("squeeze apply", [self.squeeze, "apply", path]),
            Contender("squeeze run", [self.squeeze, "run", "--", *child]),
        ]
        print_table("A child that prints 2 KB", contenders)

    def pipeline(self) -> None:
        path = self.logs.path
        commands: Commands = {
            "squeeze": [self.squeeze, "apply", path],
            "squeeze, no budget": [self.squeeze, "apply", "--budget", "none", path],
            "tokf err": self.program("tokf", "err", "cat", path),
            "tokf summary": self.program("tokf", "summary", "cat", path),
            "cendor-squeeze": self.library("cendor", path),
        }
        zstd = Contender("zstd -1", ["zstd", "-1", "--single-thread", "-c", path])
        print_table("100 MB of CI logs", [zstd, *judged(commands, self.logs.kept)])

    def redact(self) -> None:
        log = inputs.with_secrets(self.logs)

        def caught(output: bytes, *, lists: bool) -> str:
            count = sum((secret in output) == lists for secret in log.facts)
            return f"{count} of {len(log.facts)} planted tokens"

        options = ["detect", "--no-git", "--exit-code", "0", "--verbose", "--source"]
        masks: Commands = {"squeeze": [self.squeeze, "redact", log.path]}
        lists: Commands = {"gitleaks": self.program("gitleaks", *options, log.path)}
        contenders = judged(masks, functools.partial(caught, lists=False))
        print_table(
            "Secrets in them", contenders + judged(lists, functools.partial(caught, lists=True))
        )

    def templates(self) -> None:
        def templates(output: bytes) -> str:
            counts = sum(line.lstrip()[:1].isdigit() for line in output.split(b"\n"))
            return f"{counts:,} templates"

        commands: Commands = {
            "squeeze": [self.squeeze, "templates", self.logs.path],
            "Drain3": self.library("drain3", self.logs.path),
        }
        print_table("Their templates", judged(commands, templates))

    def memory(self) -> None:
        print("\n| 1 GB piped in | Peak memory |\n|---|---|")
        for budget in ("4000", "none"):
            script = f'cat{" $1" * 10} | "$0" apply --budget {budget} >/dev/null'
            outcome = first_run(Contender("", ["sh", "-c", script, self.squeeze, self.logs.path]))
            print(f"| Budget {budget} | {outcome.failure or f'{outcome.peak_kib >> 10} MB'} |")

    def growth(self) -> None:
        modes = {"apply": [], "With a query": ["--query", "ab cd"], "templates": []}
        print(f"\n| Ten times {SHAPE_BYTES / 1e6} MB | {' | '.join(modes)} |\n|---|---|---|---|")
        for name, shape in SHAPES.items():
            paths = [Path(f"shape-{times}.txt") for times in (1, 10)]
            paths[0].write_text(shape(SHAPE_BYTES))
            paths[1].write_text(shape(10 * SHAPE_BYTES))
            cells = []
            for mode, options in modes.items():
                words: Words = [self.squeeze, mode if mode == "templates" else "apply", *options]
                small, large = race([Contender(name, [*words, path]) for path in paths], seconds=1)
                figures = f"{large.median:.2f} s, {large.peak_kib >> 10} MB"
                failure = small.failure or large.failure
                cells.append(failure or f"{large.median / small.median:.1f} times ({figures})")
            print(f"| {name} | {' | '.join(cells)} |", flush=True)

    def context(self) -> None:
        root, query = self.arguments.repository, self.arguments.query
        if root and query:
            command = [self.squeeze, "context", "--root", root, "--query", query]
            search = Contender("rg", ["rg", "--count", "import", root])
            print_table("A cold `context`", [search, Contender("squeeze", command, fresh="home")])
            print_table("A warm `context`", [search, Contender("squeeze", command)])
            views = [Contender(view, [self.squeeze, view, "--root", root]) for view in VIEWS]
            print_table("A warm `map` and `graph`", [search, *views])


def judged(commands: Commands, judge: Callable[[bytes], str]) -> list[Contender]:
    return [Contender(name, command, judge) for name, command in commands.items() if command]


WORKS = ["tests", "hook", "run", "pipeline", "redact", "templates", "memory", "growth", "context"]


def main() -> None:
    def existing(text: str) -> Path:
        if not Path(text).exists():
            raise argparse.ArgumentTypeError(f"{text} does not exist")
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("squeeze", type=existing, help="a release binary")
    parser.add_argument("corpus", type=existing, help="labelled logs, such as ci-travis.jsonl.zst")
    parser.add_argument("--peers", type=existing, default=".", help="the folder of install.sh")
    parser.add_argument("--only", action="append", choices=WORKS, help="default: all")
    parser.add_argument("--repository", type=existing, help="for `context`, `map` and `graph`")
    parser.add_argument("--query", help="a question about it")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        # Nobody reads the user's settings or logins, or leaves anything behind.
        kept = {name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ}
        os.environ.clear()
        os.environ.update(kept, HOME=f"{folder}/user", SQUEEZE_HOME=f"{folder}/home")
        bench = Bench(arguments)
        for work in arguments.only or WORKS:
            getattr(bench, work)()


if __name__ == "__main__":
    main()
