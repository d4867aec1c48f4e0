"""Times a 2 KB `compress` in the process, from Python and from Node.

Run it with a Python that has the wheel. PROJECT is a folder where the npm archive is installed.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import squeeze

HERE = Path(__file__).resolve().parent
CAPTURE = HERE.parents[1] / "corpora/captures/cargo/test-one-panic.txt"
SIZE = 2048
WARM_UP = 50
RULE = """id = "own"
about = "Ours."
[[secret]]
id = "own"
keywords = ["own-"]
regex = "own-[0-9]{12}"
"""
COLUMNS = ("python", "node", "node async")


@dataclass
class Case:
    name: str
    text: str
    """Its `{n}` becomes a number that no earlier call had, so that the store must write."""
    options: dict[str, Any] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    """What squeeze's home holds."""
    is_shrunk: bool = True


def cases() -> list[Case]:
    """From row to row, a call does more, so the differences say where its time goes."""
    lines, excess = [], CAPTURE.stat().st_size - SIZE
    for line in CAPTURE.read_text().splitlines(keepends=True):
        if excess > 0 and line.endswith("... ok\n"):
            excess -= len(line)
        else:
            lines.append(line)
    log = "".join(lines)
    new, command = log + "run {n}\n", {"command": "cargo test"}
    own = {"config.toml": "budget = 2000\n", "rules/own.toml": RULE}
    return [
        Case("empty: the binding and the settings", "", is_shrunk=False),
        Case("2 KB, only masked", log, files={"config.toml": "disabled = true"}, is_shrunk=False),
        Case("2 KB, stored before", log, command),
        Case("2 KB, new", new, command),
        Case("2 KB, new, no command", new),
        Case("2 KB, new, own settings and rule", new, command, own),
    ]


def in_python(case: Case, calls: int) -> float:
    times = []
    for number in range(WARM_UP + calls):
        text = case.text.replace("{n}", f"python {number}")
        start = time.perf_counter()
        handle = squeeze.compress(text, **case.options).handle
        times.append(time.perf_counter() - start)
        assert (handle is not None) == case.is_shrunk, case.name
    return statistics.median(times[WARM_UP:]) * 1000


def in_node(case: Case, calls: int, project: Path) -> list[float]:
    task = json.dumps({**asdict(case), "calls": calls, "warm_up": WARM_UP})
    command = ["node", str(HERE / "time.mjs"), str(project)]
    medians: list[float] = json.loads(subprocess.check_output(command, input=task, text=True))
    return medians


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument("--calls", type=int, default=2000, help="for each figure (default: 2000)")
    arguments = parser.parse_args()
    project = arguments.project.resolve()
    for name in [name for name in os.environ if name.startswith("SQUEEZE_")]:
        del os.environ[name]

    print(f"{'median, ms':38}", *(f"{column:>10}" for column in COLUMNS))
    for case in cases():
        with tempfile.TemporaryDirectory() as home:
            for name, text in case.files.items():
                Path(home, name).parent.mkdir(exist_ok=True)
                Path(home, name).write_text(text)
            os.environ["SQUEEZE_HOME"] = home
            # Files that have only just changed are read for every call.
            time.sleep(0.1)
            medians = [in_python(case, arguments.calls), *in_node(case, arguments.calls, project)]
        print(f"{case.name:38}", *(f"{median:10.3f}" for median in medians))


if __name__ == "__main__":
    main()
