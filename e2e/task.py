"""The scripted task: run the tests, read a file, then expand what was left out."""

import re
import shlex

from sandbox import Sandbox

PROMPT = "Find out why the tests fail."
ANSWER = "The rounding is wrong."
RUN_TESTS = "sh test.sh"
FAILURE = "src/ledger.rs:88:9"
# A line that the rules drop, and the expansion brings back.
NOISE = "test ledger::case_75 ... ok"
NOTES = "".join(f"Note {number}: round half to even.\n" for number in range(30))

_TEST_SCRIPT = f"""\
echo 'running 151 tests'
seq -f 'test ledger::case_%g ... ok' 150
cat <<'END'
test ledger::rounding ... FAILED

failures:

---- ledger::rounding stdout ----
thread 'ledger::rounding' panicked at {FAILURE}:
assertion failed: total == 100

test result: FAILED. 150 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out
END
"""


def prepare(sandbox: Sandbox) -> None:
    sandbox.write(sandbox.project / "test.sh", _TEST_SCRIPT)
    sandbox.write(sandbox.project / "notes.txt", NOTES)


def next_command(sandbox: Sandbox, results: list[str]) -> str | None:
    """What the model runs after seeing `results`, or None when it is ready to answer."""
    match results:
        case []:
            return RUN_TESTS
        case [_]:
            return "cat notes.txt"
        case [tests, _] if marker := re.search(r"squeeze expand (\w+)", tests):
            return shlex.join([str(sandbox.squeeze), "expand", marker[1], "--lines", "2-151"])
    return None
