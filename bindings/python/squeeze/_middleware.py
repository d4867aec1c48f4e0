"""What the middleware of every framework does, apart from that framework's types."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from . import Fidelity, _native
from ._options import options_json


class Options(TypedDict, total=False):
    """The keywords that every middleware takes."""

    budget: int | Literal["none", "auto"]
    """The most tokens in a log or in JSON. By default, as the settings say."""
    fidelity: Fidelity
    """How much may go without a budget forcing it. By default, as the settings say."""
    expand_tool: str
    """The name of the expand tool, which the markers use. By default, `squeeze_expand`."""
    verbatim: Sequence[str]
    """Tools whose results are only masked, such as a file reader that no rule knows."""


class Middleware:
    """Checks the options and the settings at once, so that no agent starts with broken ones."""

    def __init__(self, options: Options) -> None:
        self._options = options_json(**options)
        tool = json.loads(self.run("describe_tool", None))
        self.name: str = tool["name"]
        self.description: str = tool["description"]
        self.schema: dict[str, Any] = tool["schema"]

    def run(
        self,
        operation: Literal["describe_tool", "call_tool", "check_call", "shrink_result"],
        content: object,
    ) -> str:
        return _native.run(operation, self._options, json.dumps(content, default=str).encode())[0]

    def expand(self, arguments: object) -> tuple[str, bool]:
        """A page and `True`, or what the model should correct and `False`."""
        try:
            return self.run("call_tool", arguments), True
        except _native.SettingsError:
            raise
        except (LookupError, OSError, TypeError, ValueError) as error:
            return f"squeeze: {error}", False


@dataclass(frozen=True)
class Call:
    """One call to one of the agent's tools."""

    middleware: Middleware
    tool: str
    input: object

    def objection(self) -> str:
        """Why it must not run, for the model. It is empty if the call may."""
        return self.middleware.run("check_call", {"tool": self.tool, "input": self.input})

    def shrink(
        self, texts: Sequence[str], *, exit_code: int | None = None, only_mask: bool = False
    ) -> list[str]:
        """The texts of its result as the model is sent them. They share one budget."""
        result = {"texts": list(texts), "exit_code": exit_code, "only_mask": only_mask}
        exchange = {"tool": self.tool, "input": self.input, **result}
        sent: list[str] = json.loads(self.middleware.run("shrink_result", exchange))
        return sent

    def shrink_error(self, error: Exception) -> Exception:
        """What to raise for `error`: itself, unless its message must change and cannot."""
        message = str(error)
        [sent] = self.shrink([message], exit_code=1)
        if sent == message:
            return error
        if len(error.args) == 1 and error.args[0] == message:
            error.args = (sent,)
        if str(error) == sent:
            return error
        replacement = RuntimeError(f"{type(error).__name__}: {sent}")
        replacement.__cause__ = error
        return replacement
