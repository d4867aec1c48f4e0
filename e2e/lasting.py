"""The scenarios of `squeeze setup`: the agent is started as it always was."""

import contextlib
import os
import re
import shlex
import signal
from collections.abc import Callable, Iterator
from pathlib import Path

import failing
import task
from agents import Claude, Codex, Gemini
from sandbox import Failure, Sandbox, check
from scenarios import Inapplicable, Stage

# Stands before the machine's own, whose services are not to be touched.
_NO_SYSTEMD = "#!/bin/sh\nexit 1\n"
_TASK_POLICY = f"""\
[[rule]]
toolName = "run_shell_command"
commandPrefix = ["{task.RUN_TESTS}", "cat"]
decision = "allow"
priority = 1
"""


def setup(stage: Stage) -> str:
    """The task after `squeeze setup`. Claude Code and Gemini CLI may run only its own commands."""
    if isinstance(stage.agent, Claude):
        stage.agent.allowed = f"Bash({task.RUN_TESTS})"
    command = stage.agent.command()
    if isinstance(stage.agent, Gemini):
        command[command.index("yolo")] = "default"
        stage.sandbox.write(stage.sandbox.home / ".gemini/policies/task.toml", _TASK_POLICY)
    with _set_up(stage):
        stage.complete(command)
    return stage.check_shrunk()


def revive(stage: Stage) -> str:
    """The task once the proxy has been killed, with failing tests, which no hook can shrink."""
    if stage.agent.has_hooks_alone:
        raise Inapplicable
    script = stage.sandbox.project / "test.sh"
    stage.sandbox.write(script, script.read_text("utf-8") + "exit 101\n")
    with _set_up(stage):
        pid = _proxy_pid(stage.sandbox)
        if pid is None:
            raise Failure("setup started no proxy")
        os.kill(pid, signal.SIGKILL)
        command = stage.agent.command()
        if not stage.agent.calls_tools:
            # Without hooks, it relies on the shell that starts it.
            command = ["bash", "-c", f". ~/.bashrc; {shlex.join(command)}"]
        stage.complete(command)
    return stage.check_shrunk()


def setup_long_failure(stage: Stage) -> str:
    """A failure in the middle of a long run, and all that must work as it did."""
    failing.prepare(stage)
    script = stage.model.script
    with _set_up(stage):
        stage.model.script = script
        _squeeze(stage.sandbox, "doctor", stage.agent.name)
        stage.complete(stage.agent.command())
    return failing.judge(stage)


def setup_network(stage: Stage) -> str:
    """Failing tests, behind a network's proxy whose list of exceptions lacks loopback."""
    if stage.agent.has_hooks_alone:
        raise Inapplicable
    sandbox = stage.sandbox
    sandbox.environment.update(HTTP_PROXY=stage.model_url, NO_PROXY=".corp.test")
    script = sandbox.project / "test.sh"
    sandbox.write(script, script.read_text("utf-8") + "exit 101\n")
    with _set_up(stage):
        command = stage.agent.command()
        if isinstance(stage.agent, Gemini):
            command = ["bash", "-c", f". ~/.bashrc; {shlex.join(command)}"]
        stage.complete(command)
    return stage.check_shrunk()


def setup_hook_alone(stage: Stage) -> str:
    """Gemini CLI past the proxy, with more output than it would send and no approval to give."""
    if not isinstance(stage.agent, Gemini):
        raise Inapplicable
    sandbox, command = stage.sandbox, stage.agent.command()
    command[command.index("yolo")] = "default"
    sandbox.write(sandbox.home / ".gemini/policies/task.toml", _TASK_POLICY)
    script = sandbox.project / "test.sh"
    more = "seq -f 'test more::case_%g ... ok' 3000\nexit 101\n"
    sandbox.write(script, script.read_text("utf-8") + more)
    with _set_up(stage):
        stage.agent.point_at(stage.model_url)
        stage.complete(command)
    check(not any(sandbox.home.rglob("squeeze-result-*")), "the hook left its file behind")
    return stage.check_shrunk()


def setup_in_sandbox(stage: Stage) -> str:
    """Codex runs setup again, from its sandbox, where the proxy's port cannot be reached."""
    if not isinstance(stage.agent, Codex):
        raise Inapplicable
    with _set_up(stage):
        again = f"{shlex.quote(str(stage.sandbox.squeeze))} setup codex; echo status=$?"
        stage.model.script = lambda results: None if results else again
        stage.complete(stage.agent.command())
    check("status=0" in stage.model.results[0], f"setup failed:\n{stage.model.results[0]}")
    return "setup succeeded"


def _next_command(results: list[str]) -> str | None:
    """Runs the tests, reads a file, and expands in the marker's own words."""
    if len(results) < 2:
        return [task.RUN_TESTS, "cat notes.txt"][len(results)]
    marker = re.search(r"the rest: (.*? expand \w+) --lines", results[0])
    return f"{marker[1]} --lines 2-151" if marker and len(results) == 2 else None


@contextlib.contextmanager
def _set_up(stage: Stage) -> Iterator[None]:
    """Sets up an agent whose base URL is the mock. The undo must restore what that changed."""
    sandbox = stage.sandbox
    fake = sandbox.root / "bin/systemctl"
    sandbox.write(fake, _NO_SYSTEMD)
    fake.chmod(0o755)
    sandbox.environment["PATH"] = f"{fake.parent}{os.pathsep}{sandbox.environment['PATH']}"
    stage.agent.point_at(stage.model_url)
    stage.model.script = _next_command

    before = _files(sandbox.home)
    _squeeze(sandbox, "setup", stage.agent.name, "--yes", "--instructions")
    changed = [path for path, it in _files(sandbox.home).items() if before.get(path) != it]
    # A new shell would override this. Without it, the agent's own files must do.
    sandbox.environment.pop("GOOGLE_GEMINI_BASE_URL", None)
    try:
        yield
    finally:
        _squeeze(sandbox, "setup", "--undo")
    check(not _proxy_pid(sandbox), "the proxy outlived the undo")
    after = _files(sandbox.home)
    for path in changed:
        check(after.get(path) == before.get(path), f"the undo did not restore {path}")


def _squeeze(sandbox: Sandbox, *arguments: str) -> None:
    run = sandbox.run([str(sandbox.squeeze), *arguments])
    check(run.returncode == 0, f"squeeze {shlex.join(arguments)} failed:\n{run.stdout}")


def _proxy_pid(sandbox: Sandbox) -> int | None:
    found = re.search(r"pid (\d+)", sandbox.run([str(sandbox.squeeze), "proxy", "status"]).stdout)
    return int(found[1]) if found else None


def _files(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


SCENARIOS: dict[str, Callable[[Stage], str]] = {
    "setup": setup,
    "setup-long-failure": setup_long_failure,
    "setup-network": setup_network,
    "setup-hook-alone": setup_hook_alone,
    "setup-in-sandbox": setup_in_sandbox,
    "revive": revive,
}
