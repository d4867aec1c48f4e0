"""The proxy as the write guard: a model reads a secret, and writes its placeholder back."""

import json
import shlex
from collections.abc import Callable

import task
from agents import Cline, Copilot, Gemini
from sandbox import check
from scenarios import Inapplicable, Stage

# Made up, and put together here so that no scanner takes it for real.
TOKEN = "ghp_" + "Zk3vQ8mT1xW6bN9cR4yL7dH2sF5gJ0aPe8Uq"
PLACEHOLDER = "[REDACTED:github-token]"
READ = "cat .env"
SETTINGS = f"DEBUG=0\nGH={TOKEN}\n"
WRITTEN = f"DEBUG=1\nGH={PLACEHOLDER}\n"
WRITE = f"printf %s {shlex.quote(WRITTEN)} > .env"
# With nothing to search for, Aider appends to the file.
BLOCK = f".env\n```\n<<<<<<< SEARCH\n=======\n{WRITTEN}>>>>>>> REPLACE\n```\n"


def _prepare(stage: Stage) -> None:
    sandbox = stage.sandbox
    sandbox.write(sandbox.project / ".env", SETTINGS)
    sandbox.write(sandbox.project / "commands.aider", f"/run {READ}\n")
    stage.model.results.clear()
    stage.model.script = lambda results: dict(enumerate([READ, WRITE])).get(len(results))
    if not stage.agent.calls_tools:
        stage.model.answer = f"{task.ANSWER}\n\n{BLOCK}"


def _settings(stage: Stage) -> str:
    return (stage.sandbox.project / ".env").read_text("utf-8")


def _check_safe(stage: Stage) -> int:
    """The secret must be in its file and in no request. Gives the number of requests."""
    requests = (stage.sandbox.root / "requests.jsonl").read_text("utf-8")
    check(TOKEN not in requests, "the secret reached the model")
    check(any(PLACEHOLDER in it for it in stage.model.results), "the model saw no placeholder")
    check(_settings(stage) == SETTINGS, f"the file changed:\n{_settings(stage)}")
    return len(requests.splitlines())


def guard(stage: Stage) -> str:
    """Through a bare proxy the file survives. Without it, the same reply does reach the file."""
    # Copilot CLI hides this token before the proxy sees it. For Cline, see `scenarios.proxy`.
    if isinstance(stage.agent, Copilot | Cline):
        raise Inapplicable
    _prepare(stage)
    with stage.sandbox.proxy(stage.model_url) as url:
        stage.agent.point_at(url)
        run = stage.sandbox.run(stage.agent.command())
    requests = _check_safe(stage)
    told = "".join(run.stdout.split())
    check("replywasstopped" in told and "into.env" in told, f"not told why:\n{run.stdout[-2000:]}")
    _prepare(stage)
    stage.agent.point_at(stage.model_url)
    stage.sandbox.run(stage.agent.command())
    check(PLACEHOLDER in _settings(stage), "the reply is harmless even without the proxy")
    return f"it stopped after {requests} requests, with exit code {run.returncode}"


def guard_hook(stage: Stage) -> str:
    """With the hook, the proxy lets the call pass, the hook refuses it and the model goes on."""
    if not stage.agent.calls_tools:
        raise Inapplicable
    _prepare(stage)
    if isinstance(stage.agent, Gemini):
        # It takes no hooks from `wrap`.
        file = stage.sandbox.home / ".gemini/settings.json"
        hooks = {"BeforeTool": [{"hooks": [{"type": "command", "command": "squeeze hook gemini"}]}]}
        stage.sandbox.write(file, json.dumps(json.loads(file.read_bytes()) | {"hooks": hooks}))
    stage.agent.point_at(stage.model_url)
    stage.complete([str(stage.sandbox.squeeze), "wrap", "--", *stage.agent.command()])
    requests = _check_safe(stage)
    check("would save" in stage.model.results[-1], "the hook did not tell the model")
    return f"the model went on, in {requests} requests"


SCENARIOS: dict[str, Callable[[Stage], str]] = {"guard": guard, "guard-hook": guard_hook}
