"""The forms in which a tool of the OpenAI Agents SDK may give its result."""

import dataclasses
import json
from typing import Any

from agents import (
    ApplyPatchResult,
    ShellResult,
    ToolOutputFileContent,
    ToolOutputImage,
    ToolOutputText,
)
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from ._middleware import Call

_Part = ToolOutputText | ToolOutputImage | ToolOutputFileContent
_PART: TypeAdapter[_Part] = TypeAdapter(_Part)


def shrunk_output(call: Call, output: Any) -> object:
    """`output` as the model is sent it. An object that loses nothing stays an object."""
    if isinstance(output, ShellResult):
        return _shrunk_commands(call, output)
    if isinstance(output, ApplyPatchResult):
        return dataclasses.replace(output, output=output.output and call.shrink([output.output])[0])
    if parts := _parts(output):
        texts = [part.text for part in parts if isinstance(part, ToolOutputText)]
        sent = call.shrink(texts)
        if sent == texts:
            return output
        shrunk = (ToolOutputText(text=text) for text in sent)
        return [next(shrunk) if isinstance(part, ToolOutputText) else part for part in parts]
    return _unless_same(call, output, _written(output))


def masked_for_program(call: Call, output: Any) -> object:
    """A result that must fit a schema, or that a program reads, cannot hold markers."""
    written = output if isinstance(output, str) else to_json(output, fallback=str).decode()
    return _unless_same(call, output, written, only_mask=True)


def _unless_same(call: Call, output: object, written: str, *, only_mask: bool = False) -> object:
    [sent] = call.shrink([written], only_mask=only_mask)
    return output if sent == written else sent


def _written(output: object) -> str:
    """The SDK sends `str(output)`. Plain data says the same as JSON, which shrinks better."""
    if isinstance(output, dict | list | tuple):
        try:
            return json.dumps(output, ensure_ascii=False, allow_nan=False)
        except (TypeError, ValueError):
            pass
    return str(output)


def _parts(output: object) -> list[_Part]:
    """Its texts, images and files, if the SDK takes it for those."""
    members = output if isinstance(output, list | tuple) else [output]
    if not all(
        isinstance(one, _Part) or isinstance(one, dict) and "type" in one for one in members
    ):
        return []
    try:
        return [_PART.validate_python(member) for member in members]
    except ValidationError:
        return []


def _shrunk_commands(call: Call, result: ShellResult) -> ShellResult:
    assert isinstance(call.input, dict)
    commands = []
    for ran in result.output:
        own = dataclasses.replace(call, input={"command": ran.command or call.input["command"]})
        stdout, stderr = own.shrink([ran.stdout, ran.stderr], exit_code=ran.exit_code)
        commands.append(dataclasses.replace(ran, stdout=stdout, stderr=stderr))
    return dataclasses.replace(result, output=commands)
