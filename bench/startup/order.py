#!/usr/bin/env python3
"""Writes `runtime/cli/startup.ld`, which puts the functions of a short call side by side.

Run it from the root of a checkout, on Linux with valgrind. It builds a binary with symbols.
"""

import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

SCRIPT = Path("runtime/cli/startup.ld")
CAPTURE = Path("corpora/captures/cargo/test-several-failures.txt")
# A pattern may bring this many bytes that no call runs, or as many as it brings that one does.
SPARE_BYTES = 3000
HEAD = """\
/* bench/startup/order.py writes this file. A short call spends much of its time mapping pages, so
   the functions that it runs stand together. A pattern that no longer matches does no harm. */
SECTIONS { .text.short_calls : {
"""
TAIL = "} } INSERT BEFORE .text;\n"
# A line of lld's map: an address, a size, a file, and a section of code in it.
MAPPED = re.compile(r"^ *(\w+) +\w+ +(\w+) +\d+ +(\S+):\((\.text\S*)\)$", re.MULTILINE)


class Section(NamedTuple):
    name: str
    addresses: range


def build(link_map: Path) -> Path:
    options = ["-Cstrip=none", f"-Clink-arg=-Wl,--no-demangle,-Map={link_map}"]
    cargo = ["cargo", "rustc", "--release", "--locked", "--package", "squeeze-filter"]
    plain = {**os.environ, "SQUEEZE_PLAIN_LINK": "1"}
    subprocess.run([*cargo, "--bin", "squeeze", "--", *options], check=True, env=plain)
    return Path(os.environ.get("CARGO_TARGET_DIR", "target"), "release/squeeze").absolute()


def sections(link_map: Path) -> dict[str, list[Section]]:
    """The code of each file, by a pattern for that file."""
    found: dict[str, list[Section]] = {}
    for address, size, path, name in MAPPED.findall(link_map.read_text()):
        library = re.search(r"/(lib\w+)-\w+\.rlib\(", path)
        file = f"*/{library[1]}-*.rlib:*" if library else "*/squeeze-*.o"
        start = int(address, 16)
        found.setdefault(file, []).append(Section(name, range(start, start + int(size, 16))))
    return found


def patterns(section: Section) -> list[str]:
    """Ever narrower patterns for a section, none with a hash that another build would change."""
    name, found = section.name, [".text*"]
    if "._R" in name:
        return [*found, re.sub(r"Cs\w+?_|B\w*?_", "*", name)]
    if "._ZN" not in name:
        return [*found, name]
    end = name.index("._ZN") + len("._ZN")
    while part := re.match(r"(?!17h\w{16}E)\d+", name[end:]):
        end += part.end() + int(part[0])
        found.append(f"{name[:end]}*")
    return found


def covering(run: set[Section], whole: list[Section]) -> list[str]:
    """The widest patterns for the sections of one file that are `run`, which bring few others."""
    used, spare = Counter[str](), Counter[str]()
    for section in whole:
        for pattern in patterns(section):
            (used if section in run else spare)[pattern] += len(section.addresses)

    def widest(section: Section) -> str:
        *wider, narrowest = patterns(section)
        fitting = (wide for wide in wider if spare[wide] <= max(used[wide], SPARE_BYTES))
        return next(fitting, narrowest)

    return sorted(set(map(widest, run)))


def functions_run(binary: Path, calls: list[tuple[list[str], str]]) -> set[int]:
    """Their addresses, since a function may have several names. A call is words and an input."""
    names = set()
    with tempfile.TemporaryDirectory() as home:
        profile = Path(home, "profile")
        valgrind = ["valgrind", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]
        for words, text in calls:
            subprocess.run(
                [*valgrind, f"--callgrind-out-file={profile}", binary, *words],
                input=text.encode(),
                env={"PATH": os.environ["PATH"], "SQUEEZE_HOME": home, "HOME": home},
                cwd=home,
                capture_output=True,
                check=True,
            )
            names.update(re.findall(r"^fn=([^'\n]+)", profile.read_text(), re.MULTILINE))
    symbols = re.findall(r"(\w+) [tTW] (\S+)", subprocess.check_output(["nm", binary], text=True))
    return {int(address, 16) for address, name in symbols if name in names}


def hook_call(event: str) -> tuple[list[str], str]:
    fields = {
        "hook_event_name": event,
        "session_id": "session",
        "cwd": ".",
        "tool_name": "Bash",
        "tool_input": {"command": "cargo test"},
        "tool_response": {"stdout": CAPTURE.read_text(), "stderr": ""},
    }
    return ["hook", "claude"], json.dumps(fields)


def main() -> None:
    with tempfile.NamedTemporaryFile() as link_map:
        binary = build(Path(link_map.name))
        files = sections(Path(link_map.name))
    piped = (["apply"], CAPTURE.read_text())
    applying = functions_run(binary, [piped, (["apply", str(CAPTURE.absolute())], "")])
    hooking = functions_run(binary, [hook_call("PreToolUse"), hook_call("PostToolUse")]) - applying
    lines = []
    for starts in (applying, hooking):
        for file, whole in sorted(files.items()):
            if run := {section for section in whole if section.addresses.start in starts}:
                lines += [f"{file}(", *(f"  {pattern}" for pattern in covering(run, whole)), ")"]
    SCRIPT.write_text(HEAD + "".join(f"{line}\n" for line in lines) + TAIL)


if __name__ == "__main__":
    main()
