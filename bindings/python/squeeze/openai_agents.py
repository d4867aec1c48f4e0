"""Middleware for the OpenAI Agents SDK. It needs the extra `squeeze-filter[openai-agents]`.

agent = Agent(name="Fixer", tools=squeeze_tools([run_tests, read_file]))
"""

from __future__ import annotations

import asyncio
import copy
import dataclasses
import inspect
import json
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

try:
    from agents import (
        ApplyPatchEditor,
        ApplyPatchOperation,
        ApplyPatchResult,
        ApplyPatchTool,
        CustomTool,
        FunctionTool,
        LocalShellCommandRequest,
        LocalShellTool,
        RunContextWrapper,
        ShellCommandRequest,
        ShellTool,
        Tool,
        ToolGuardrailFunctionOutput,
        ToolInputGuardrail,
        ToolInputGuardrailData,
    )
    from agents.tool_context import ToolContext
except ModuleNotFoundError as missing:
    missing.msg = f"{missing}; squeeze.openai_agents needs `pip install 'openai-agents>=0.30'`"
    raise

from ._middleware import Call, Middleware, Options
from ._openai_outputs import masked_for_program, shrunk_output

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Options", "squeeze_tools"]


def squeeze_tools(tools: Iterable[Tool], **options: Unpack[Options]) -> list[Tool]:
    """Copies of `tools` whose results are masked and shrunk, and a tool that gives the rest back.

    A call that would save a placeholder or a marker is refused. Tools that run at OpenAI pass as
    they are. For an MCP server's tools, pass what `agents.mcp.MCPUtil.get_function_tools` gives.
    """
    squeeze = Middleware(options)
    wrapped = [_wrapped(squeeze, tool) for tool in tools]
    if any(tool.name == squeeze.name for tool in wrapped):
        raise ValueError(f"a tool is already named `{squeeze.name}`: pass another `expand_tool`")

    async def expand(_context: ToolContext[Any], arguments: str) -> str:
        return (await asyncio.to_thread(squeeze.expand, _parsed(arguments)))[0]

    # Strict mode would make the model give every argument.
    about = (squeeze.name, squeeze.description, squeeze.schema)
    return [*wrapped, FunctionTool(*about, expand, strict_json_schema=False)]


def _wrapped(squeeze: Middleware, tool: Tool) -> Tool:
    if isinstance(tool, FunctionTool):
        return _function_tool(squeeze, tool)
    if isinstance(tool, CustomTool):
        invoke = tool.on_invoke_tool

        async def custom(context: ToolContext[Any], text: str) -> Any:
            return await _guarded(Call(squeeze, tool.name, text), invoke, context, text)

        return dataclasses.replace(tool, on_invoke_tool=custom)
    if isinstance(tool, ShellTool) and (executor := tool.executor):

        async def shell(request: ShellCommandRequest) -> Any:
            call = Call(squeeze, "shell", {"command": "\n".join(request.data.action.commands)})
            return await _guarded(call, executor, request)

        return dataclasses.replace(tool, executor=shell)
    if isinstance(tool, LocalShellTool):
        local_executor = tool.executor

        async def local_shell(request: LocalShellCommandRequest) -> Any:
            call = Call(squeeze, tool.name, {"command": request.data.action.command})
            # An exception from this tool would end the run.
            objection = await asyncio.to_thread(call.objection)
            return objection or await _shrinking(call, local_executor, request)

        return dataclasses.replace(tool, executor=local_shell)
    if isinstance(tool, ApplyPatchTool):
        return dataclasses.replace(tool, editor=_GuardedEditor(squeeze, tool.editor))
    if not hasattr(tool, "name"):
        raise TypeError(f"expected a tool, not {type(tool).__name__}: use `@function_tool`")
    return tool


def _function_tool(squeeze: Middleware, tool: FunctionTool) -> FunctionTool:
    async def guard(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        call = Call(squeeze, tool.name, _parsed(data.context.tool_arguments))
        if objection := await asyncio.to_thread(call.objection):
            return ToolGuardrailFunctionOutput.reject_content(objection)
        return ToolGuardrailFunctionOutput.allow()

    async def invoke(context: ToolContext[Any], arguments: str) -> Any:
        call = Call(squeeze, tool.name, _parsed(arguments))
        caller = getattr(context.tool_call, "caller", None)
        is_for_program = tool.output_json_schema or getattr(caller, "type", None) == "program"
        change = masked_for_program if is_for_program else shrunk_output
        return await _shrinking(call, tool.on_invoke_tool, context, arguments, change=change)

    async def needs_approval(context: RunContextWrapper[Any], given: Any, call_id: str) -> bool:
        # The SDK asks whenever validation would change the arguments that a policy has judged, but
        # it cannot see that through a wrapper.
        prepare = getattr(tool.on_invoke_tool, "prepare_arguments", None)
        prepared = prepare and prepare(json.dumps(given), tool.name)
        if prepared and not prepared.unchanged:
            return True
        assert callable(tool.needs_approval)
        return bool(await _settled(tool.needs_approval(context, given, call_id)))

    wrapped = copy.copy(tool)
    wrapped.on_invoke_tool = invoke
    wrapped.tool_input_guardrails = [
        *(tool.tool_input_guardrails or []),
        ToolInputGuardrail(guard, name="squeeze"),
    ]
    if callable(tool.needs_approval):
        wrapped.needs_approval = needs_approval
    return wrapped


@dataclasses.dataclass
class _GuardedEditor:
    squeeze: Middleware
    editor: ApplyPatchEditor

    async def create_file(self, operation: ApplyPatchOperation) -> ApplyPatchResult | str | None:
        return await self._apply(self.editor.create_file, operation)

    async def update_file(self, operation: ApplyPatchOperation) -> ApplyPatchResult | str | None:
        return await self._apply(self.editor.update_file, operation)

    async def delete_file(self, operation: ApplyPatchOperation) -> ApplyPatchResult | str | None:
        return await self._apply(self.editor.delete_file, operation)

    async def _apply(
        self, method: Callable[[ApplyPatchOperation], object], operation: ApplyPatchOperation
    ) -> ApplyPatchResult | str | None:
        call = Call(self.squeeze, "apply_patch", {"path": operation.path, "diff": operation.diff})
        result: ApplyPatchResult | str | None = await _guarded(call, method, operation)
        return result


async def _guarded(call: Call, function: Callable[..., object], *arguments: object) -> Any:
    """For the tools whose exceptions the SDK shows to the model."""
    if objection := await asyncio.to_thread(call.objection):
        raise PermissionError(objection)
    return await _shrinking(call, function, *arguments)


async def _shrinking(
    call: Call,
    function: Callable[..., object],
    *arguments: object,
    change: Callable[[Call, Any], object] = shrunk_output,
) -> Any:
    try:
        output = await _settled(function(*arguments))
    except Exception as error:
        raise await asyncio.to_thread(call.shrink_error, error)  # noqa: B904
    return await asyncio.to_thread(change, call, output)


async def _settled(value: object) -> object:
    return await value if inspect.isawaitable(value) else value


def _parsed(arguments: str) -> object:
    try:
        return json.loads(arguments or "{}", parse_constant=str)
    except ValueError:
        return arguments
