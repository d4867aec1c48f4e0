"""`squeeze.openai_agents`."""

import asyncio
import json
import logging
from pathlib import Path
from typing import Any
from unittest import mock

import agents
from agents import FunctionTool, Runner, Tool, ToolOutputImage, function_tool
from agents.testing import ModelCall, ModelStep, ScriptedModel, assistant_message, function_call
from pydantic import BaseModel
from scenes import GAP, IMAGE, LEAK, LOG, ROWS, Turn, calling, expanding
from support import SECRET, InEmptyHome, cargo_log

from squeeze.openai_agents import squeeze_tools

agents.set_tracing_disabled(True)
# Some tools here fail on purpose.
logging.getLogger("openai.agents").setLevel(logging.CRITICAL)


def giving(name: str, result: object, **options: Any) -> FunctionTool:
    def give(command: str = "", path: str = "") -> Any:
        if isinstance(result, Exception):
            raise result
        return result

    made: FunctionTool = function_tool(give, name_override=name, **options)
    return made


def results_in(call: ModelCall | None) -> list[Any]:
    assert call is not None
    return [item["output"] for item in call.input if item.get("type", "").endswith("_output")]


def step(number: int, turn: Turn) -> ModelStep:
    """A name that ends in `_call` is the type of a call to a tool that is no function."""

    def respond(call: ModelCall) -> Any:
        name, arguments = turn([None, *results_in(call)][-1])
        ids = {"id": f"item-{number}", "call_id": f"call-{number}"}
        if name.endswith("_call"):
            return [{"type": name, "status": "completed", **ids, **arguments}]
        return [function_call(name, arguments, call_id=ids["call_id"])]

    return ModelStep.respond(respond)


class Agent(InEmptyHome):
    def converse(
        self, tools: list[Tool], *turns: Turn, streams: bool = False, **options: Any
    ) -> list[Any]:
        """Each result, as the model was sent it."""
        steps = [step(number, turn) for number, turn in enumerate(turns)]
        model = ScriptedModel([*steps, [assistant_message("Done.")]])
        agent = agents.Agent(name="Tester", model=model, tools=squeeze_tools(tools, **options))

        async def stream() -> None:
            async for _ in Runner.run_streamed(agent, "Go.").stream_events():
                pass

        self.result = asyncio.run(stream() if streams else Runner.run(agent, "Go."))
        self.assertNotIn(SECRET, str(results_in(model.last_call)))
        return results_in(model.last_call)

    def test_a_result_is_shrunk_and_the_named_tool_gives_the_rest(self) -> None:
        @function_tool
        async def bash(command: str) -> str:
            return LEAK

        turns = calling("bash", command="cargo test"), expanding("more", grep="", query=None)
        for tool, streams in ((bash, True), (giving("bash", LEAK), False)):
            shrunk, whole = self.converse([tool], *turns, streams=streams, expand_tool="more")
            self.assertIn(GAP, shrunk)
            self.assertIn("tool more, id ", shrunk)
            self.assertRegex(whole.removeprefix(LOG), r"^error: \[REDACTED:.*\] was refused\n$")

    def test_a_long_original_is_paged_and_a_bad_request_gets_advice(self) -> None:
        turns = calling("tests"), expanding(), calling("squeeze_expand", lines="1")
        _, page, advice = self.converse([giving("tests", cargo_log(5000))], *turns)
        self.assertRegex(page, r"the page ends here; next: lines \d+-\]\n$")
        self.assertEqual(advice, "squeeze: give the `id` in the marker")

    def test_objects(self) -> None:
        class Login(BaseModel):
            token: str

        results = {"rows": ROWS, "small": {"count": 2}, "login": Login(token=SECRET)}
        tools: list[Tool] = [giving(name, result) for name, result in results.items()]
        turns = calling("rows"), expanding(pointer="/9"), calling("small"), calling("login")
        rows, row, small, login = self.converse(tools, *turns)
        self.assertLess(len(rows), len(json.dumps(ROWS)) / 4)
        self.assertEqual((json.loads(row), small), (ROWS[9], "{'count': 2}"))
        self.assertIn("REDACTED", login)

    def test_a_result_with_a_schema_is_only_masked(self) -> None:
        class Report(BaseModel):
            log: str

        tool = giving("report", Report(log=LEAK), output_type=Report)
        [report] = self.converse([tool], calling("report"))
        self.assertIn(LOG, json.loads(report)["log"])

    def test_text_parts_are_shrunk_and_images_pass(self) -> None:
        parts = [{"type": "text", "text": LEAK}, ToolOutputImage(image_url=IMAGE)]
        [(text, image)] = self.converse([giving("shot", parts)], calling("shot"))
        self.assertIn(GAP, text["text"])
        self.assertEqual(image["image_url"], IMAGE)

    def test_errors_are_shrunk_and_masked_wherever_they_go(self) -> None:
        told = giving("tests", OSError(LEAK), failure_error_function=lambda _, error: str(error))
        self.assertIn(GAP, self.converse([told], calling("tests"))[0])
        raising = giving("tests", OSError(SECRET), failure_error_function=None)
        with self.assertRaisesRegex(Exception, "REDACTED"):
            self.converse([raising], calling("tests"))
        nested = agents.CustomTool("ask", "Asks.", mock.Mock(side_effect=agents.UserError(LEAK)))
        turn = calling("custom_tool_call", name="ask", input="why")
        self.assertIn(GAP, self.converse([nested], turn)[0])

    def test_reads_stay_verbatim(self) -> None:
        tools: list[Tool] = [giving(name, LOG) for name in ("read_file", "bash", "load")]
        turns = (
            calling("read_file", path="a"),
            calling("bash", command="cat a.txt"),
            calling("load"),
        )
        self.assertEqual(self.converse(tools, *turns, verbatim=["load"], budget=100), [LOG] * 3)

    def test_shells_and_custom_tools(self) -> None:
        ran = agents.ShellResult([agents.ShellCommandOutput(stdout=LEAK, stderr=SECRET)])
        local = {"type": "exec", "command": ["cargo", "test"], "env": {}}
        shell, local_shell, custom = self.converse(
            [
                agents.ShellTool(lambda _: ran),
                agents.LocalShellTool(lambda _: LEAK),
                agents.CustomTool("tests", "Runs tests.", mock.Mock(side_effect=OSError(LEAK))),
            ],
            calling("shell_call", action={"commands": ["cargo test"]}),
            calling("local_shell_call", action=local),
            calling("custom_tool_call", name="tests", input="all"),
        )
        for text in (shell[0]["stdout"], local_shell, custom):
            self.assertIn(GAP, text)

    def test_a_placeholder_is_not_written_over_its_secret(self) -> None:
        Path("app.env").write_text(text := f"TOKEN={SECRET}\n")
        writer = mock.Mock(**{"return_value": "ok", "update_file.return_value": "ok"})

        @function_tool
        def write_file(path: str, text: str) -> str:
            return str(writer(text))

        tools = [write_file, agents.ApplyPatchTool(writer), agents.ShellTool(writer)]
        patch = {"type": "update_file", "path": "app.env"}
        attempts: list[Turn] = [
            lambda last: ("write_file", {"path": "app.env", "text": last}),
            lambda last: ("apply_patch_call", {"operation": {**patch, "diff": f"+{last}"}}),
            lambda last: ("shell_call", {"action": {"commands": [f"echo '{last}' > app.env"]}}),
        ]
        all_tools: list[Any] = [giving("read_file", text), *tools]
        for attempt in attempts:
            _, refusal = self.converse(all_tools, calling("read_file", path="app.env"), attempt)
            self.assertRegex(str(refusal), r"this would save \[REDACTED:.*\] into app.env")
        self.assertEqual(writer.mock_calls, [])
        harmless = calling("apply_patch_call", operation={**patch, "diff": "+DEBUG=1\n"})
        self.assertEqual(self.converse(all_tools, harmless), ["ok"])

    def test_a_policy_of_approval_is_no_weaker(self) -> None:
        async def is_forced(_context: object, arguments: dict[str, Any], _id: str) -> bool:
            return arguments["force"] is True

        @function_tool(needs_approval=is_forced)
        def push(force: bool) -> str:
            return "pushed"

        for force, results in ((False, ["pushed"]), (True, []), ("true", [])):
            self.assertEqual(self.converse([push], calling("push", force=force)), results)

    def test_mistakes_are_refused_before_any_agent_runs(self) -> None:
        with self.assertRaisesRegex(ValueError, "already named `squeeze_expand`"):
            squeeze_tools(squeeze_tools([]))
        with self.assertRaisesRegex(TypeError, "`verbatim` must be a list of strings"):
            squeeze_tools([], verbatim="load")
