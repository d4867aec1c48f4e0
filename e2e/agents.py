"""How to keep each agent offline, point it at a base URL and give it the task."""

import json
from abc import ABC, abstractmethod

import task
from sandbox import Sandbox

KEY = "dummy-key"


class Agent(ABC):
    name: str
    calls_tools = True
    # Whether `wrap` and `setup` leave all to its hooks, and start no proxy.
    has_hooks_alone = False

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox

    @abstractmethod
    def prepare(self) -> None:
        """Gives it a dummy key and turns off its other traffic. It sets no base URL."""

    @abstractmethod
    def point_at(self, url: str) -> None:
        """Sets the base URL as docs/proxy.md tells a user to."""

    @abstractmethod
    def command(self, resume: bool = False) -> list[str]:
        """The command that does the task, or continues the last conversation."""


class Claude(Agent):
    name = "claude"
    allowed = "Bash"

    def prepare(self) -> None:
        self.sandbox.environment.update(
            ANTHROPIC_API_KEY=KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1"
        )

    def point_at(self, url: str) -> None:
        self.sandbox.environment.update(ANTHROPIC_BASE_URL=url, ENABLE_TOOL_SEARCH="true")

    def command(self, resume: bool = False) -> list[str]:
        permissions = ["--permission-mode", "default", "--allowedTools", self.allowed]
        return ["claude", "-p", task.PROMPT, *(["--continue"] if resume else []), *permissions]


class Codex(Agent):
    name = "codex"
    confinement = "workspace-write"
    _QUIET = """\
check_for_update_on_startup = false
analytics.enabled = false
features = { apps = false, plugins = false, daemon_auto_start = false }
"""

    def prepare(self) -> None:
        self.sandbox.environment["CODEX_API_KEY"] = KEY
        self._configure("")

    def point_at(self, url: str) -> None:
        self._configure(f'openai_base_url = "{url}/v1"\n')

    def _configure(self, more: str) -> None:
        self.sandbox.write(self.sandbox.home / ".codex/config.toml", self._QUIET + more)

    def command(self, resume: bool = False) -> list[str]:
        resuming = ["resume", "--last"] if resume else []
        return ["codex", "exec", "--sandbox", self.confinement, *resuming, task.PROMPT]


class Gemini(Agent):
    name = "gemini"

    def prepare(self) -> None:
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        self.sandbox.write(self.sandbox.home / ".gemini/settings.json", json.dumps(settings))
        self.sandbox.environment.update(GEMINI_API_KEY=KEY, GEMINI_CLI_TRUST_WORKSPACE="true")

    def point_at(self, url: str) -> None:
        self.sandbox.environment["GOOGLE_GEMINI_BASE_URL"] = url

    def command(self, resume: bool = False) -> list[str]:
        resuming = ["--resume", "latest"] if resume else []
        return ["gemini", "-m", "flash", "--approval-mode", "yolo", *resuming, "-p", task.PROMPT]


class OpenCode(Agent):
    name = "opencode"
    has_hooks_alone = True

    def prepare(self) -> None:
        for feature in ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH"):
            self.sandbox.environment[f"OPENCODE_DISABLE_{feature}"] = "1"
        self.sandbox.environment["npm_config_offline"] = "true"
        self._configure({})

    def point_at(self, url: str) -> None:
        self._configure({"baseURL": f"{url}/v1"})

    def _configure(self, options: dict[str, str]) -> None:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "models": {"scripted": {}},
            "options": {"apiKey": KEY, **options},
        }
        settings = {"enabled_providers": ["mock"], "provider": {"mock": provider}}
        path = self.sandbox.home / ".config/opencode/opencode.json"
        self.sandbox.write(path, json.dumps(settings))

    def command(self, resume: bool = False) -> list[str]:
        resuming = ["--continue"] if resume else []
        return ["opencode", "run", "--model", "mock/scripted", *resuming, task.PROMPT]


class Aider(Agent):
    """Its model calls no tools: its own `/run` puts the tests' output in a user message."""

    name = "aider"
    calls_tools = False

    def prepare(self) -> None:
        self.sandbox.environment.update(OPENAI_API_KEY=KEY, LITELLM_LOCAL_MODEL_COST_MAP="True")
        self.sandbox.write(self.sandbox.project / "commands.aider", f"/run {task.RUN_TESTS}\n")

    def point_at(self, url: str) -> None:
        self.sandbox.environment["OPENAI_API_BASE"] = f"{url}/v1"

    def command(self, resume: bool = False) -> list[str]:
        off = ("analytics", "check-update", "git", "pretty", "show-release-notes")
        start = ["--restore-chat-history"] if resume else ["--load", "commands.aider"]
        options = ["--model", "openai/gpt-4o", "--yes-always", *(f"--no-{it}" for it in off)]
        return ["aider", *options, *start, "--message", task.PROMPT]


class Copilot(Agent):
    """With a provider of the user's, it needs no login."""

    name = "copilot"
    has_hooks_alone = True

    def prepare(self) -> None:
        self.sandbox.environment.update(
            COPILOT_OFFLINE="true", COPILOT_MODEL="gpt-4.1", COPILOT_PROVIDER_API_KEY=KEY
        )

    def point_at(self, url: str) -> None:
        self.sandbox.environment["COPILOT_PROVIDER_BASE_URL"] = f"{url}/v1"

    def command(self, resume: bool = False) -> list[str]:
        return ["copilot", "-p", task.PROMPT, *(["--continue"] if resume else []), "--allow-all"]


class Cline(Agent):
    name = "cline"
    has_hooks_alone = True

    def prepare(self) -> None:
        self.sandbox.environment.update(
            CLINE_NO_AUTO_UPDATE="1", CLINE_SESSION_BACKEND_MODE="local"
        )

    def point_at(self, url: str) -> None:
        provider = ["--provider", "openai-compatible", "--modelid", "scripted", "--apikey", KEY]
        self.sandbox.run(["cline", "auth", *provider, "--baseurl", f"{url}/v1"])

    def command(self, resume: bool = False) -> list[str]:
        # Without `--act`, only a call of its own tool would end the run.
        return ["cline", "--act", "--auto-approve", "true", task.PROMPT]


class Pi(Agent):
    name = "pi"
    has_hooks_alone = True

    def prepare(self) -> None:
        self.sandbox.environment["PI_OFFLINE"] = "1"

    def point_at(self, url: str) -> None:
        models = [{"id": "scripted"}]
        mock = dict(baseUrl=f"{url}/v1", api="openai-completions", apiKey=KEY, models=models)
        path = self.sandbox.home / ".pi/agent/models.json"
        self.sandbox.write(path, json.dumps({"providers": {"mock": mock}}))

    def command(self, resume: bool = False) -> list[str]:
        resuming = ["--continue"] if resume else []
        return ["pi", "--model", "mock/scripted", *resuming, "--print", task.PROMPT]


AGENTS: dict[str, type[Agent]] = {
    agent.name: agent for agent in (Claude, Codex, Gemini, OpenCode, Aider, Copilot, Cline, Pi)
}
