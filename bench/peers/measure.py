"""Timing commands in turns, under caps of time and memory."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

MAX_SECONDS = 180
MAX_BYTES = 4 << 30
# One run says enough of a command that takes longer than this.
SLOW_SECONDS = 4
TIMED_OUT = 124


@dataclass
class Contender:
    name: str
    command: Sequence[str | Path]
    # What to say of its output.
    judge: Callable[[bytes], str] = lambda _: ""
    # What to remove before each run, so that none finds the work of the one before.
    fresh: str = "home/store/v1/*.zst"


@dataclass
class Outcome:
    contender: Contender
    seconds: list[float] = field(default_factory=list)
    peak_kib: int = 0
    output: bytes = b""
    failure: str = ""

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


def clear(contender: Contender) -> None:
    for path in Path().glob(contender.fresh):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def first_run(contender: Contender) -> Outcome:
    """Runs a command under the caps, for its output and its memory."""
    caps = ["timeout", str(MAX_SECONDS), "prlimit", f"--data={MAX_BYTES}"]
    clear(contender)
    with Path("output").open("wb") as output:
        start = time.perf_counter()
        ran = subprocess.run(
            ["time", "--format=%M", "--output=peak", *caps, *contender.command],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
        )
        seconds = time.perf_counter() - start
    peak = int(Path("peak").read_text().split()[-1])
    outcome = Outcome(contender, [seconds], peak, Path("output").read_bytes())
    if ran.returncode == TIMED_OUT:
        outcome.failure = f"stopped at {MAX_SECONDS} s"
    elif ran.returncode != 0:
        outcome.failure = f"exit {ran.returncode}: {ran.stderr.decode(errors='replace')[-80:]!r}"
    return outcome


def timed_run(contender: Contender) -> float:
    """Runs a command that is known to end, with nothing around it."""
    words = [str(word) for word in contender.command]
    program, environment = shutil.which(words[0]) or words[0], dict(os.environ)
    clear(contender)
    with open(os.devnull, "r+b") as null:
        silenced = [(os.POSIX_SPAWN_DUP2, null.fileno(), stream) for stream in range(3)]
        start = time.perf_counter()
        child = os.posix_spawn(program, words, environment, file_actions=silenced)
        status = os.waitpid(child, 0)[1]
        seconds = time.perf_counter() - start
    if status != 0:
        raise RuntimeError(f"{contender.name} failed on a later run")
    return seconds


def race(contenders: Sequence[Contender], seconds: float = 15) -> list[Outcome]:
    """The commands take turns for about `seconds`, since a shared machine's speed drifts."""
    outcomes = [first_run(contender) for contender in contenders]
    quick = [it for it in outcomes if not it.failure and it.median < SLOW_SECONDS]
    per_turn = sum(it.seconds.pop() for it in quick) or 1
    for _ in range(max(5, min(500, int(seconds / per_turn)))):
        for outcome in quick:
            outcome.seconds.append(timed_run(outcome.contender))
    return outcomes


def print_table(title: str, contenders: Sequence[Contender]) -> None:
    """Races the contenders, and compares each with the first."""
    outcomes = race(contenders)
    print(f"\n| {title} | Time | Times {contenders[0].name} | Peak memory | Bytes out | Facts |")
    print("|---|---|---|---|---|---|")
    for it in outcomes:
        cells = [
            it.contender.name,
            f"{it.median * 1000:,.1f} ms",
            f"{it.median / outcomes[0].median:,.1f}",
            f"{it.peak_kib / 1024:,.0f} MB",
            "" if it.failure else f"{len(it.output):,}",
            it.failure or it.contender.judge(it.output),
        ]
        print("|", " | ".join(cells), "|", flush=True)
