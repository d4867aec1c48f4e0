"""A temporary home and project, and running programs in them."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

TIME_LIMIT_SECONDS = 240


class Failure(Exception):
    """A check did not hold."""


def check(holds: object, message: str) -> None:
    if not holds:
        raise Failure(message)


class Sandbox:
    """Programs see `environment` and nothing of the caller's, so no real key or setting."""

    def __init__(self, root: Path, squeeze: Path, programs: Sequence[Path]) -> None:
        self.root = root
        self.squeeze = squeeze
        self.home = root / "home"
        self.project = root / "project"
        for folder in (self.home, self.project, root / "tmp"):
            folder.mkdir(parents=True)
        folders = [squeeze.parent, *programs, *os.get_exec_path()]
        self.environment = {
            "HOME": str(self.home),
            "TMPDIR": str(root / "tmp"),
            "PATH": os.pathsep.join(map(str, folders)),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "DO_NOT_TRACK": "1",
            # Neither AWS's clients nor Google's may look for an instance's credentials.
            "AWS_EC2_METADATA_DISABLED": "true",
            "METADATA_SERVER_DETECTION": "none",
        }
        self.run(["git", "init", "--quiet"])

    def write(self, path: Path, text: str) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def run(self, command: Sequence[str]) -> subprocess.CompletedProcess[str]:
        """Runs a program in the project to its end, and ends whatever it left behind."""
        log = self.root / "last-run.log"
        with log.open("wb") as output, self._started(command, output.fileno()) as process:
            try:
                code = process.wait(TIME_LIMIT_SECONDS)
            except subprocess.TimeoutExpired:
                raise Failure(f"{command[0]} did not finish; see {log}") from None
        return subprocess.CompletedProcess(command, code, log.read_text("utf-8", "replace"))

    @contextlib.contextmanager
    def proxy(self, upstream: str) -> Iterator[str]:
        """Runs `squeeze proxy` in front of `upstream`, and gives its URL."""
        command = [str(self.squeeze), "proxy", "--port", "0", "--upstream", upstream]
        log = self.root / "proxy.log"
        with (
            log.open("ab") as errors,
            self._started(command, subprocess.PIPE, errors.fileno()) as process,
        ):
            url = process.stdout.readline().decode().strip() if process.stdout else ""
            check(url, f"the proxy did not start; see {log}")
            yield url

    @contextlib.contextmanager
    def _started(
        self, command: Sequence[str], stdout: int, stderr: int = subprocess.STDOUT
    ) -> Iterator[subprocess.Popen[bytes]]:
        try:
            process = subprocess.Popen(
                command,
                cwd=self.project,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise Failure(f"{command[0]} is not installed; see e2e/install.sh") from None
        with process:
            try:
                yield process
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
