"""Each provider's API, as far as the task needs it: reading results, and streaming a reply."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
SIGNATURE = "c2lnbmVkIGJ5IHRoZSBtb2Nr"


@dataclass(frozen=True)
class Call:
    id: str
    tool: str
    arguments: Json | str


def strings(value: object, key: str | None = None) -> Iterator[str]:
    """The strings at any depth of `value`; with `key`, only those stored under it."""
    if isinstance(value, dict):
        for name, child in value.items():
            yield from strings(child, None if name == key and isinstance(child, str) else key)
    elif isinstance(value, list):
        for child in value:
            yield from strings(child, key)
    elif isinstance(value, str) and key is None:
        yield value


def _text(content: object) -> str:
    return content if isinstance(content, str) else "\n".join(strings(content, "text"))


def shell_call(request: Json, call_id: str, command: str, **more: object) -> Call | None:
    """A call to whichever shell tool the request offers. Claude Code's also gets `more`."""
    offered = set(strings([request.get("tools"), request.get("input")], "name"))
    shells: dict[str, Json | str] = {
        "Bash": {"command": command, **more},
        "bash": {"command": command, "description": "Run it"},
        "run_commands": {"commands": [command]},
        "run_shell_command": {"command": command},
        "exec": f"text(await tools.exec_command({json.dumps({'cmd': command})}))",
        "exec_command": {"cmd": command},
    }
    return next((Call(call_id, it, shells[it]) for it in shells if it in offered), None)


def expand_call(request: Json, call_id: str, arguments: Json) -> Call | None:
    """A call to the tool of `squeeze mcp`, by whichever name the request offers it."""
    offered = set(strings([request.get("tools"), request.get("input")], "name"))
    tools: dict[str, Json | str] = {
        "mcp__squeeze__expand": arguments,
        "squeeze_expand": arguments,
        "exec": f"text(await tools.mcp__squeeze__expand({json.dumps(arguments)}))",
    }
    return next((Call(call_id, it, tools[it]) for it in tools if it in offered), None)


class Dialect(ABC):
    @abstractmethod
    def results(self, request: Json) -> list[str]:
        """The text of each tool result, oldest first."""

    @abstractmethod
    def events(self, model: str, reply: Call | str) -> list[Json]:
        """A call or a final answer, as server-sent events.

        Claude Code keeps signed thinking only if the reply names the `model` that it asked for.
        """

    def objection(self, request: Json) -> str | None:
        """The error for a request whose history has changed; None if it may pass."""
        return "An earlier tool result has changed."


class Anthropic(Dialect):
    def _blocks(self, request: Json, kind: str) -> list[Json]:
        lists = (it["content"] for it in request["messages"] if isinstance(it["content"], list))
        return [block for blocks in lists for block in blocks if block["type"] == kind]

    def results(self, request: Json) -> list[str]:
        return [_text(it["content"]) for it in self._blocks(request, "tool_result")]

    def objection(self, request: Json) -> str | None:
        signed = self._blocks(request, "thinking")
        return "messages.1.content.0: Invalid `signature` in `thinking` block" if signed else None

    def events(self, model: str, reply: Call | str) -> list[Json]:
        thought = [
            {"type": "thinking_delta", "thinking": "Thinking."},
            {"type": "signature_delta", "signature": SIGNATURE},
        ]
        block: Json
        if isinstance(reply, Call):
            block = {"type": "tool_use", "id": f"toolu_{reply.id}", "name": reply.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
        usage = {"input_tokens": 1, "output_tokens": 1}
        name = f"msg_{block.get('id', 'answer')}"
        message = {"id": name, "role": "assistant", "model": model, "content": [], "usage": usage}
        events: list[Json] = [{"type": "message_start", "message": {"type": "message", **message}}]
        parts = [({"type": "thinking", "thinking": ""}, thought), (block, [delta])]
        for index, (start, deltas) in enumerate(parts):
            events += [{"type": "content_block_start", "index": index, "content_block": start}]
            events += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
            events += [{"type": "content_block_stop", "index": index}]
        stop = {"stop_reason": "tool_use" if isinstance(reply, Call) else "end_turn"}
        events += [{"type": "message_delta", "delta": stop, "usage": usage}]
        return [*events, {"type": "message_stop"}]


def whole_message(events: list[Json]) -> Json:
    """What the events of `Anthropic` add up to."""
    blocks = [dict(event["content_block"]) for event in events if "content_block" in event]
    for event in events:
        if event["type"] == "content_block_delta":
            delta = {name: value for name, value in event["delta"].items() if name != "type"}
            if "partial_json" in delta:
                delta = {"input": json.loads(delta["partial_json"])}
            blocks[event["index"]] |= delta
    return {**events[0]["message"], **events[-2]["delta"], "content": blocks}


class Responses(Dialect):
    def results(self, request: Json) -> list[str]:
        outputs = (it for it in request["input"] if it.get("type", "").endswith("call_output"))
        return [_text(it["output"]) for it in outputs]

    def events(self, model: str, reply: Call | str) -> list[Json]:
        item: Json
        if isinstance(reply, str):
            content = [{"type": "output_text", "text": reply}]
            item = {"type": "message", "role": "assistant", "content": content}
        elif isinstance(reply.arguments, str):
            item = {"type": "custom_tool_call", "input": reply.arguments}
        else:
            item = {"type": "function_call", "arguments": json.dumps(reply.arguments)}
        if isinstance(reply, Call):
            item |= {"call_id": reply.id, "name": reply.tool}
        return [
            {"type": "response.created", "response": {"id": "resp_mock"}},
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed", "response": {"id": "resp_mock", "output": [item]}},
        ]


class Chat(Dialect):
    def results(self, request: Json) -> list[str]:
        texts = ((it["role"], _text(it.get("content"))) for it in request["messages"])
        return [it for role, it in texts if role == "tool" or it.startswith("I ran this command")]

    def events(self, model: str, reply: Call | str) -> list[Json]:
        delta: Json
        if isinstance(reply, Call):
            function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
            call = {"index": 0, "id": reply.id, "type": "function", "function": function}
            delta, finish = {"tool_calls": [call]}, "tool_calls"
        else:
            delta, finish = {"content": reply}, "stop"
        choices: list[Json] = [
            {"delta": {"role": "assistant", **delta}},
            {"delta": {}, "finish_reason": finish},
        ]
        head = {"id": "chat_mock", "object": "chat.completion.chunk", "created": 0, "model": model}
        return [{**head, "choices": [{"index": 0, **it}]} for it in choices]


class Gemini(Dialect):
    def results(self, request: Json) -> list[str]:
        parts = (part for content in request["contents"] for part in content["parts"])
        answers = (it["functionResponse"] for it in parts if "functionResponse" in it)
        return ["\n".join(strings(it["response"])) for it in answers]

    def events(self, model: str, reply: Call | str) -> list[Json]:
        part: Json = {"text": reply}
        if isinstance(reply, Call):
            call = {"id": reply.id, "name": reply.tool, "args": reply.arguments}
            part = {"functionCall": call, "thoughtSignature": SIGNATURE}
        content = {"role": "model", "parts": [part]}
        return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


# By the end of the path.
DIALECTS: dict[str, Dialect] = {
    "/messages": Anthropic(),
    "/invoke": Anthropic(),
    "/invoke-with-response-stream": Anthropic(),
    ":rawPredict": Anthropic(),
    ":streamRawPredict": Anthropic(),
    "/responses": Responses(),
    "/chat/completions": Chat(),
    ":streamGenerateContent": Gemini(),
}
