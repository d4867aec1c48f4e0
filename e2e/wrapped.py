"""Scenarios for `squeeze wrap` and `squeeze run`. squeeze is not on the PATH in any of them."""

import base64
import json
import os
import re
from collections.abc import Callable
from pathlib import Path

import failing
import task
from agents import Claude, Cline, Codex, Copilot, Gemini, Pi
from dialects import Json
from sandbox import check
from scenarios import Inapplicable, Stage

_MARKER = re.compile(r"the rest: (.*? expand (\w+)) --lines A-B")
_LONG_RUN = "squeeze run -- sh long.sh"


def _wrap(stage: Stage, command: list[str] | None = None, configured: bool = False) -> None:
    """Does the task under `wrap`. Unless `configured`, the mock stands for the usual provider."""
    sandbox, environment = stage.sandbox, stage.sandbox.environment
    folders = environment["PATH"].split(os.pathsep)
    environment["PATH"] = os.pathsep.join(it for it in folders if not Path(it, "squeeze").exists())
    if configured or stage.agent.has_hooks_alone:
        stage.agent.point_at(stage.model_url)
    else:
        names = ("anthropic", "openai", "gemini")
        upstreams = ",".join(f"{it}={stage.model_url}" for it in names)
        environment.setdefault("SQUEEZE_UPSTREAMS", upstreams)
    stage.complete([str(sandbox.squeeze), "wrap", "--", *(command or stage.agent.command())])
    left = [*sandbox.root.glob("tmp/squeeze-wrap-*"), *sandbox.home.rglob("squeeze-wrap-*")]
    check(not left, f"files are left: {left}")
    endings = (".json", ".toml", ".yml")
    files = (it for it in sandbox.home.rglob("*") if it.suffix in endings and it.is_file())
    for file in (it for it in files if it.stem in ("settings", "config", "opencode", ".claude")):
        text = file.read_text("utf-8").replace(str(sandbox.root), "")
        check("/u/" not in text and "squeeze hook" not in text, f"a setting is left in {file}")


def _has_saved_shrunk(stage: Stage) -> bool:
    """Whether the agent's own transcript has the gap, which the proxy cannot have put there."""
    homes = (stage.sandbox.home / it for it in (".claude", ".codex"))
    return any(b"passing tests]" in it.read_bytes() for at in homes for it in at.rglob("*.jsonl"))


def _as_marker_says(result: str, lines: str = "2-151") -> str | None:
    marker = _MARKER.search(result)
    return f"{marker[1]} --lines {lines}" if marker else None


def _by_tool(result: str) -> Json | None:
    marker = _MARKER.search(result)
    return {"id": marker[2], "lines": "2-151"} if marker else None


def _script(stage: Stage, first: list[str], expand: Callable[[str], str | Json | None]) -> None:
    """The model runs the `first` commands, then expands the first one's result."""

    def step(results: list[str]) -> str | Json | None:
        if len(results) < len(first):
            return first[len(results)]
        return expand(results[0]) if len(results) == len(first) else None

    stage.model.script = step


def wrap(stage: Stage) -> str:
    """The task with nothing configured. Claude Code may run only the task's own command."""
    if isinstance(stage.agent, Claude):
        stage.agent.allowed = f"Bash({task.RUN_TESTS})"
    _script(stage, [task.RUN_TESTS, "cat notes.txt"], _as_marker_says)
    _wrap(stage)
    if isinstance(stage.agent, Claude):
        check(_has_saved_shrunk(stage), "the hook did not shrink what it saves")
    return stage.check_shrunk()


def wrap_login(stage: Stage) -> str:
    """The task with a made-up subscription login, whose upstream alone is the mock's."""
    sandbox, environment = stage.sandbox, stage.sandbox.environment
    if isinstance(stage.agent, Claude):
        del environment["ANTHROPIC_API_KEY"]
        environment["CLAUDE_CODE_OAUTH_TOKEN"] = "sk-ant-oat01-dummy"
        upstream, command = "anthropic", stage.agent.command()
    elif isinstance(stage.agent, Codex):
        del environment["CODEX_API_KEY"]
        claims = {"exp": 2**33, "https://api.openai.com/auth": {"chatgpt_plan_type": "plus"}}
        token = f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().strip('=')}.x"
        tokens = dict(id_token=token, access_token=token, refresh_token="dummy", account_id="1")
        saved = {"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": "2200-01-01T00:00:00Z"}
        sandbox.write(sandbox.home / ".codex/auth.json", json.dumps(saved))
        upstream = "chatgpt"
        command = [*stage.agent.command(), "-c", f"chatgpt_base_url={stage.model_url}"]
    else:
        raise Inapplicable
    # Port 0 refuses, should a request take another upstream.
    urls = dict.fromkeys(("anthropic", "openai"), "http://127.0.0.1:0")
    urls[upstream] = stage.model_url
    environment["SQUEEZE_UPSTREAMS"] = ",".join(f"{name}={url}" for name, url in urls.items())
    _script(stage, [f"{task.RUN_TESTS}; exit 1", "cat notes.txt"], _as_marker_says)
    _wrap(stage, command)
    return stage.check_shrunk()


def wrap_chained(stage: Stage) -> str:
    """The task with a base URL of the user's, failing tests, and the expand tool."""
    script = stage.sandbox.project / "test.sh"
    stage.sandbox.write(script, script.read_text("utf-8") + "exit 101\n")
    if isinstance(stage.agent, Claude):
        stage.agent.allowed = "Bash,mcp__squeeze__expand"
    has_no_tool = isinstance(stage.agent, Gemini | Copilot | Cline | Pi)
    expand = _as_marker_says if has_no_tool else _by_tool
    _script(stage, [task.RUN_TESTS, "cat notes.txt"], expand)
    _wrap(stage, configured=True)
    return stage.check_shrunk()


def wrap_own_hooks(stage: Stage) -> str:
    """Claude Code runs the hooks of the user's file and of `--settings` beside squeeze's."""
    if not isinstance(stage.agent, Claude):
        raise Inapplicable
    sandbox = stage.sandbox

    def hook(name: str) -> Json:
        handler = {"type": "command", "command": f"touch {name}"}
        return {"hooks": {"PostToolUse": [{"hooks": [handler]}]}}

    saved = hook("by-file") | {"env": {"ANTHROPIC_BASE_URL": stage.model_url}}
    sandbox.write(sandbox.home / ".claude/settings.json", json.dumps(saved))
    _script(stage, [f"{task.RUN_TESTS}; exit 1", "cat notes.txt"], _as_marker_says)
    _wrap(stage, [*stage.agent.command(), "--settings", json.dumps(hook("by-flag"))])
    ran = sorted(it.name for it in sandbox.project.glob("by-*"))
    check(ran == ["by-file", "by-flag"], f"of the user's hooks, only {ran} ran")
    return stage.check_shrunk()


def wrap_own_policy(stage: Stage) -> str:
    """Gemini CLI, with no login selected, may run only what the user's policy allows."""
    if not isinstance(stage.agent, Gemini):
        raise Inapplicable
    folder = stage.sandbox.home / ".gemini"
    settings = json.loads((folder / "settings.json").read_text("utf-8"))
    del settings["security"]
    stage.sandbox.write(folder / "settings.json", json.dumps(settings))
    prefixes = json.dumps([task.RUN_TESTS, "cat notes.txt"])
    rule = f'toolName = "run_shell_command"\ncommandPrefix = {prefixes}\ndecision = "allow"'
    stage.sandbox.write(folder / "policies/own.toml", f"[[rule]]\n{rule}\npriority = 100\n")
    _script(stage, [task.RUN_TESTS, "cat notes.txt"], _as_marker_says)
    _wrap(stage, ["default" if it == "yolo" else it for it in stage.agent.command()])
    return stage.check_shrunk()


def _run_confined(stage: Stage, confinement: str) -> str:
    if not isinstance(stage.agent, Codex):
        raise Inapplicable
    stage.agent.confinement = confinement
    _script(stage, [f"squeeze run -- {task.RUN_TESTS}", "cat notes.txt"], _as_marker_says)
    _wrap(stage)
    note, shown = stage.check_shrunk(), stage.model.results[0]
    marker = _MARKER.search(shown)
    later = stage.sandbox.run([str(stage.sandbox.squeeze), "expand", marker[2] if marker else ""])
    check(task.NOISE in later.stdout, f"the id does not expand afterwards:\n{later.stdout}")
    is_by_run = _has_saved_shrunk(stage)
    check(is_by_run or confinement == "read-only", "`squeeze run` did not shrink")
    return f"{note}, shrunk by {'`squeeze run`' if is_by_run else 'the proxy'}"


def run_writable(stage: Stage) -> str:
    """`squeeze run` in Codex's usual sandbox, where the store is read-only."""
    return _run_confined(stage, "workspace-write")


def run_read_only(stage: Stage) -> str:
    """`squeeze run` in Codex's read-only sandbox, where nothing can be stored."""
    return _run_confined(stage, "read-only")


def run_long_failure(stage: Stage) -> str:
    """A failure in the middle of 200 KB, of which Claude Code would keep 10,000 characters."""
    if not isinstance(stage.agent, Claude):
        raise Inapplicable
    stage.agent.allowed = f"Bash({_LONG_RUN})"
    stage.sandbox.write(stage.sandbox.project / "long.sh", failing.SCRIPT)
    _script(stage, [_LONG_RUN], lambda result: _as_marker_says(result, "700-700"))
    _wrap(stage)
    shown, *expansion = stage.model.results
    check(failing.FAILURE in shown, f"the failure is lost:\n{shown}")
    check("truncated" not in shown and len(shown) <= 10_000, f"Claude Code cut it:\n{shown}")
    check("[700] reconciling" in "".join(expansion), f"the marker did not expand: {expansion}")
    return f"the failure and the closing marker arrived in {len(shown)} characters"


def wrap_long_failure(stage: Stage) -> str:
    """The same failure with no `squeeze run`, and all that must work as it did."""
    failing.prepare(stage)
    _wrap(stage)
    return failing.judge(stage)


def wrap_saved_output(stage: Stage) -> str:
    """The same failure in an agent that would show only one end of it, and saves the whole."""
    if not isinstance(stage.agent, Copilot | Pi):
        raise Inapplicable
    stage.sandbox.write(stage.sandbox.project / "long.sh", failing.SCRIPT)
    _script(stage, ["sh long.sh"], lambda result: _as_marker_says(result, "700-700"))
    _wrap(stage)
    shown, *expansion = stage.model.results
    check(failing.FAILURE in shown and "code 3" in shown, f"the failure is lost:\n{shown}")
    check("[700] reconciling" in "".join(expansion), f"the marker did not expand: {expansion}")
    return f"the failure and the closing marker arrived in {len(shown)} characters"


SCENARIOS: dict[str, Callable[[Stage], str]] = {
    "wrap": wrap,
    "wrap-chained": wrap_chained,
    "wrap-login": wrap_login,
    "wrap-own-hooks": wrap_own_hooks,
    "wrap-own-policy": wrap_own_policy,
    "wrap-long-failure": wrap_long_failure,
    "wrap-saved-output": wrap_saved_output,
    "run-writable": run_writable,
    "run-read-only": run_read_only,
    "run-long-failure": run_long_failure,
}
