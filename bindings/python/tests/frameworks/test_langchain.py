"""`squeeze.langchain`."""

import asyncio
import json
from pathlib import Path
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware
from langchain.tools import ToolRuntime
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatResult
from langchain_core.tools import BaseTool, ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt
from scenes import GAP, IMAGE, LEAK, LOG, ROWS, Turn, calling, expanding
from support import SECRET, InEmptyHome, cargo_log

from squeeze.langchain import SqueezeMiddleware


class Scripted(GenericFakeChatModel):
    """Makes one call for each turn, and keeps the results that it was last sent."""

    turns: list[Turn]
    seen: list[ToolMessage] = []

    def bind_tools(self, *_: Any, **__: Any) -> "Scripted":
        return self

    def _generate(self, messages: list[BaseMessage], *more: Any, **named: Any) -> ChatResult:
        seen = self.seen = [message for message in messages if isinstance(message, ToolMessage)]
        reply = AIMessage("Done.")
        if len(seen) < len(self.turns):
            name, arguments = self.turns[len(seen)](seen and seen[-1].content)
            call = {"name": name, "args": arguments, "id": f"call-{len(seen)}"}
            reply = AIMessage("", tool_calls=[call])
        self.messages = iter([reply])
        return super()._generate(messages, *more, **named)


def giving(name: str, result: object, **options: Any) -> BaseTool:
    def give(command: str = "", path: str = "") -> object:
        if isinstance(result, Exception):
            raise result
        return result

    made: BaseTool = tool(name, description="Gives a result.", **options)(give)
    return made


class Agent(InEmptyHome):
    def converse(
        self, tools: list[BaseTool], *turns: Turn, way: str = "invoke", **options: Any
    ) -> list[Any]:
        """The content of each result, as the model was sent it."""
        model = self.model = Scripted(messages=iter([]), turns=list(turns))
        inner = options.pop("inner", [])
        agent = create_agent(model, tools, middleware=[SqueezeMiddleware(**options), *inner])
        run = getattr(agent, way)({"messages": ["Go."]})
        _ = asyncio.run(run) if way == "ainvoke" else list(run)
        self.assertEqual(len(model.seen), len(turns))
        self.assertNotIn(SECRET, str([message.content for message in model.seen]))
        return [message.content for message in model.seen]

    def test_a_result_is_shrunk_and_the_named_tool_gives_the_rest(self) -> None:
        turns = calling("bash", command="cargo test"), expanding("more", grep="", query=None)
        for way in ("invoke", "ainvoke", "stream"):
            shrunk, whole = self.converse(
                [giving("bash", LEAK)], *turns, way=way, expand_tool="more"
            )
            self.assertIn(GAP, shrunk)
            self.assertIn("tool more, id ", shrunk)
            self.assertRegex(whole.removeprefix(LOG), r"^error: \[REDACTED:.*\] was refused\n$")

    def test_a_long_original_is_paged_and_a_bad_request_gets_advice(self) -> None:
        turns = calling("tests"), expanding(), calling("squeeze_expand", id="0123456789ab")
        _, page, advice = self.converse([giving("tests", cargo_log(5000))], *turns)
        self.assertRegex(page, r"case_900 ... ok\n(.|\n)*the page ends here; next: lines \d+-\]\n$")
        self.assertIn("no original has the id", advice)
        self.assertEqual(self.model.seen[-1].status, "error")

    def test_objects_stay_json(self) -> None:
        tools = [giving("bash", {"stdout": LEAK, "exit_code": 101}), giving("rows", {"rows": ROWS})]
        turns = calling("bash", command="cargo test"), calling("rows"), expanding(pointer="/rows/9")
        ran, rows, row = self.converse(tools, *turns)
        self.assertIn(GAP, json.loads(ran)["stdout"])
        self.assertLess(len(rows), len(json.dumps(ROWS)) / 4)
        self.assertEqual(json.loads(row), ROWS[9])

    def test_text_blocks_are_shrunk_and_images_and_artifacts_pass(self) -> None:
        image = {"type": "image_url", "image_url": {"url": IMAGE}}
        blocks = [{"type": "text", "text": LEAK}, image, {"type": "json", "json": {"key": SECRET}}]
        shot = giving("shot", (blocks, LOG), response_format="content_and_artifact")
        [content] = self.converse([shot], calling("shot"))
        self.assertIn(GAP, content[0]["text"])
        self.assertEqual((content[1], self.model.seen[0].artifact), (image, LOG))
        self.assertEqual(blocks[0], {"type": "text", "text": LEAK})

    def test_an_async_tool_that_streams_and_gives_a_command(self) -> None:
        @tool
        async def tests(runtime: ToolRuntime) -> Command[Any]:
            """Runs the tests."""
            runtime.stream_writer("compiling")
            message = ToolMessage(LEAK, tool_call_id=runtime.tool_call_id)
            return Command(update={"messages": [message]})

        self.assertIn(GAP, self.converse([tests], calling("tests"), way="ainvoke")[0])

    def test_a_command_whose_message_is_a_dict(self) -> None:
        @tool
        def tests(runtime: ToolRuntime) -> Command[Any]:
            """Runs the tests."""
            message = {"role": "tool", "content": LEAK, "tool_call_id": runtime.tool_call_id}
            return Command(update={"messages": [message]})

        self.assertIn(GAP, self.converse([tests], calling("tests"))[0])

    def test_errors_are_shrunk_and_masked_wherever_they_go(self) -> None:
        handled = giving("tests", ToolException(LEAK))
        handled.handle_tool_error = True
        self.assertIn(GAP, self.converse([handled], calling("tests"))[0])

        retry = [ToolRetryMiddleware[Any, Any](max_retries=0)]
        [told] = self.converse([giving("tests", OSError(LEAK))], calling("tests"), inner=retry)
        self.assertIn("passing tests", told)

        for way in ("invoke", "ainvoke"):
            for error, raised in (
                (ValueError(SECRET), ValueError),
                (OSError(2, SECRET), RuntimeError),
            ):
                with self.assertRaisesRegex(raised, "REDACTED"):
                    self.converse([giving("tests", error)], calling("tests"), way=way)

    def test_an_interrupt_passes(self) -> None:
        @tool
        def ask() -> object:
            """Asks a person."""
            return interrupt(LOG)

        model = Scripted(messages=iter([]), turns=[calling("ask")])
        middleware = [SqueezeMiddleware()]
        agent: Any = create_agent(model, [ask], middleware=middleware, checkpointer=InMemorySaver())
        result = agent.invoke({"messages": ["Go."]}, {"configurable": {"thread_id": "1"}})
        self.assertEqual(result["__interrupt__"][0].value, LOG)

    def test_reads_stay_verbatim(self) -> None:
        tools = [giving(name, LOG) for name in ("read_file", "bash", "load")]
        turns = (
            calling("read_file", path="a"),
            calling("bash", command="cat a.txt"),
            calling("load"),
        )
        self.assertEqual(self.converse(tools, *turns, verbatim=["load"], budget=100), [LOG] * 3)

    def test_a_placeholder_is_not_written_over_its_secret(self) -> None:
        @tool
        def write_file(path: str, text: str) -> int:
            """Writes a file."""
            return Path(path).write_text(text)

        Path("app.env").write_text(text := f"TOKEN={SECRET}\n")
        for way in ("invoke", "ainvoke"):
            _, refusal, written = self.converse(
                [giving("read_file", text), write_file],
                calling("read_file", path="app.env"),
                lambda last: ("write_file", {"path": "app.env", "text": f"{last}DEBUG=1\n"}),
                calling("write_file", path="other.env", text="DEBUG=1\n"),
                way=way,
            )
            self.assertRegex(refusal, r"this would save \[REDACTED:.*\] into app.env")
            self.assertEqual((Path("app.env").read_text(), written), (text, "8"))

    def test_an_unknown_option_is_refused(self) -> None:
        with self.assertRaisesRegex(TypeError, "unknown option `expandTool`.*`expand_tool`"):
            SqueezeMiddleware(expandTool="more")  # type: ignore[call-arg]
