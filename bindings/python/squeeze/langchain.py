"""Middleware for LangChain's agents. It needs the extra `squeeze-filter[langchain]`.

agent = create_agent(model, tools, middleware=[SqueezeMiddleware()])
"""

from __future__ import annotations

import asyncio
import dataclasses
import json
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

try:
    from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
    from langchain_core.messages import ToolMessage, convert_to_messages
    from langchain_core.tools import StructuredTool, ToolException
    from langgraph.errors import GraphBubbleUp
    from langgraph.types import Command
except ModuleNotFoundError as missing:
    missing.msg = f"{missing}; squeeze.langchain needs `pip install 'langchain>=1.7'`"
    raise

from ._middleware import Call, Middleware, Options

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Options", "SqueezeMiddleware"]

_Result = ToolMessage | Command[Any]


class SqueezeMiddleware(AgentMiddleware[Any, Any, Any]):
    """Masks and shrinks what tools give the model, and adds a tool that gives the rest back.

    A call that would save a placeholder or a marker is refused. Artifacts and images pass as they
    are. Put it first among the middleware, so that it also sees what the others make of a result.
    """

    def __init__(self, **options: Unpack[Options]) -> None:
        super().__init__()
        squeeze = self._squeeze = Middleware(options)

        def expand(**arguments: object) -> str:
            text, is_page = squeeze.expand(arguments)
            if not is_page:
                raise ToolException(text)
            return text

        self.tools = [
            StructuredTool(
                name=squeeze.name,
                description=squeeze.description,
                args_schema=squeeze.schema,
                func=expand,
                handle_tool_error=True,
            )
        ]

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]
    ) -> _Result:
        call = self._call(request)
        if call.tool == self._squeeze.name:
            return handler(request)
        if objection := call.objection():
            return _refusal(request, objection)
        try:
            result = handler(request)
        except GraphBubbleUp:
            raise
        except Exception as error:
            raise call.shrink_error(error)  # noqa: B904
        return _shrunk(call, result)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        call = self._call(request)
        if call.tool == self._squeeze.name:
            return await handler(request)
        if objection := await asyncio.to_thread(call.objection):
            return _refusal(request, objection)
        try:
            result = await handler(request)
        except GraphBubbleUp:
            raise
        except Exception as error:
            raise await asyncio.to_thread(call.shrink_error, error)  # noqa: B904
        return await asyncio.to_thread(_shrunk, call, result)

    def _call(self, request: ToolCallRequest) -> Call:
        return Call(self._squeeze, request.tool_call["name"], request.tool_call["args"])


def _refusal(request: ToolCallRequest, objection: str) -> ToolMessage:
    call = request.tool_call
    return ToolMessage(objection, tool_call_id=call["id"], name=call["name"], status="error")


def _shrunk(call: Call, result: _Result) -> _Result:
    shrunk: _Result = _with_messages(result, lambda message: _shrunk_message(call, message))
    return shrunk


def _with_messages(value: Any, change: Callable[[ToolMessage], ToolMessage]) -> Any:
    """A tool may give a message, a command whose update holds messages, or a list of those."""
    if isinstance(value, ToolMessage):
        return change(value)
    if isinstance(value, list):
        return [_with_messages(member, change) for member in value]
    if isinstance(value, Command):
        return dataclasses.replace(value, update=_with_messages(value.update, change))
    if isinstance(value, dict) and "messages" in value:
        return {**value, "messages": _with_messages(value["messages"], change)}
    if isinstance(value, dict) and "tool_call_id" in value:
        return _with_messages(convert_to_messages([value])[0], change)
    return value


def _shrunk_message(call: Call, message: ToolMessage) -> ToolMessage:
    texts: list[str] = []

    def gather(text: str) -> str:
        texts.append(text)
        return text

    _with_texts(message.content, gather)
    sent = iter(call.shrink(texts, exit_code=1 if message.status == "error" else None))
    content = _with_texts(message.content, lambda _: next(sent))
    return message.model_copy(update={"content": content})


def _with_texts(content: Any, change: Callable[[str], str]) -> Any:
    """A copy of a message's content, with each text that the model reads changed."""
    if isinstance(content, str):
        return change(content)
    if isinstance(content, list):
        return [_with_texts(block, change) for block in content]
    if not isinstance(content, dict):
        return content
    if content.get("type") == "json" and "json" in content:
        written = json.dumps(content["json"], ensure_ascii=False, default=str)
        sent = change(written)
        return content if sent == written else {"type": "text", "text": sent}
    # A document has a source, and a search result has blocks of its own.
    keys = {"text", "content"}
    keys |= {"source"} if isinstance(content.get("source"), dict) else set()
    keys |= {"data"} if content.get("type") == "text" else set()
    return {
        key: _with_texts(part, change) if key in keys else part for key, part in content.items()
    }
