"""What the tests share. They test the installed wheel: `check.sh` runs them."""

import os
import subprocess
import sysconfig
import tempfile
import unittest
from pathlib import Path
from unittest import mock

COMMAND = Path(sysconfig.get_path("scripts"), "squeeze" + sysconfig.get_config_var("EXE"))
FAILURE = "test last ... FAILED\n"
SECRET = "ghp_" + "x7Kq9ZpL2mVb8RtY4wNc6HdJ3sFg5AeU1oXi"


def cargo_log(passes: int = 500) -> str:
    """Written after the output of `cargo test`."""
    lines = "".join(f"test case_{number} ... ok\n" for number in range(passes))
    return f"running {passes + 1} tests\n{lines}{FAILURE}"


def run(*arguments: str, given: str = "") -> str:
    """What the installed command prints."""
    return subprocess.check_output([COMMAND, *arguments], input=given.encode()).decode()


class InEmptyHome(unittest.TestCase):
    """Gives each test a home and a working folder of its own, and no settings."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.home = Path(folder.name)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(self.home)
        kept = {
            name: os.environ.get(name, "") for name in ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH")
        }
        moved = dict.fromkeys(("HOME", "TMPDIR", "TMP", "APPDATA", "LOCALAPPDATA"), folder.name)
        environment = mock.patch.dict(os.environ, kept | moved, clear=True)
        environment.start()
        self.addCleanup(environment.stop)
