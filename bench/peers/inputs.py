"""Real inputs, each with the facts that a filter should keep."""

import itertools
import json
import random
import re
import string
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

CORPORA = Path(__file__).resolve().parents[2] / "corpora"
LOG_BYTES = 100_000_000
COLOUR = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]")
NOT_LETTERS = bytes(set(range(256)) - set(string.ascii_letters.encode()))


@dataclass
class Input:
    path: Path
    facts: set[bytes]

    def kept(self, output: bytes) -> str:
        shown = set(map(key, output.split(b"\n")))
        # A filter may put words of its own around a line. Looking for that is too slow for many.
        around = b"\n".join(shown) if len(shown) < 10_000 else b""
        found = sum(fact in shown or fact in around for fact in self.facts)
        return f"{found:,} of {len(self.facts):,} failure lines"


def key(line: bytes) -> bytes:
    """A line's letters, so that a peer loses nothing by replacing numbers with a sign."""
    drawn = COLOUR.sub(b"", line).rstrip().rsplit(b"\r", 1)[-1]
    return re.sub(rb"<\w+>", b"", drawn).translate(None, NOT_LETTERS)


def facts_of(text: bytes, ranges: list[list[int]]) -> set[bytes]:
    lines = text.split(b"\n")
    return {key(line) for first, last in ranges for line in lines[first - 1 : last]} - {b""}


def failed_tests(size: int) -> Input:
    """A captured `cargo test` with one panic, less as many passing tests as are over `size`."""
    text = (CORPORA / "captures/cargo/test-one-panic.txt").read_bytes()
    labels = tomllib.loads((CORPORA / "labels/cargo.toml").read_text())["test-one-panic"]
    lines, excess = [], len(text) - size
    for line in text.splitlines(keepends=True):
        if excess > 0 and line.endswith(b"... ok\n"):
            excess -= len(line)
        else:
            lines.append(line)
    path = Path(f"tests-{size}.txt")
    path.write_bytes(b"".join(lines))
    return Input(path, facts_of(text, labels))


def joined_logs(corpus: Path) -> Input:
    """The logs of a corpus, joined, and repeated if they are too few."""
    records = subprocess.run(["zstd", "-dcf", corpus], capture_output=True, check=True).stdout
    logs, facts = bytearray(), set()
    for record in map(json.loads, itertools.cycle(records.splitlines())):
        text = record["text"].encode(errors="replace")
        if len(logs) + len(text) <= LOG_BYTES:
            facts |= facts_of(text, record["gold"])
        logs += text + b"\n"
        if len(logs) >= LOG_BYTES:
            break
    Path("logs.txt").write_bytes(logs[:LOG_BYTES])
    return Input(Path("logs.txt"), facts)


def with_secrets(logs: Input) -> Input:
    """The logs, with a made-up token after every 10,000 lines. Those are its facts."""
    formats = [("ghp_", 36), ("glpat-", 20), ("npm_", 36), ("AIza", 35)]
    chance, secrets = random.Random(1), set()
    lines = logs.path.read_bytes().split(b"\n")
    for at, (prefix, length) in zip(range(0, len(lines), 10_000), itertools.cycle(formats)):
        letters = chance.choices(string.ascii_letters + string.digits, k=length)
        secret = (prefix + "".join(letters)).encode()
        secrets.add(secret)
        lines[at] += b"\nusing " + secret + b" for the upload"
    Path("secrets.txt").write_bytes(b"\n".join(lines))
    return Input(Path("secrets.txt"), secrets)
