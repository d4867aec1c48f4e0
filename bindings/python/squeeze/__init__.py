"""Shrinks tool output for coding agents, and gives back what it left out.

The settings, rules and store are those of the `squeeze` command.
"""

import json
from dataclasses import dataclass
from typing import Literal, NamedTuple

from . import _native
from ._native import SettingsError, UnknownIdError
from ._options import options_json

__all__ = [
    "Compressed",
    "Fidelity",
    "Handle",
    "Kind",
    "Range",
    "SettingsError",
    "UnknownIdError",
    "compress",
    "expand",
    "expand_bytes",
]

Kind = Literal["log", "json", "code", "diff", "prose", "listing"]
Fidelity = Literal["lossless", "balanced", "aggressive"]
Range = int | tuple[int, int] | str
"""`7`, `(7, 40)`, or as in a marker, `"7-40"` or `"7-"`. It counts from 1 and includes its end."""


@dataclass(frozen=True)
class Handle:
    """Names a stored original, and holds none of it. It outlives the process."""

    id: str
    """The id that the markers name, and that `squeeze expand` takes."""

    def to_json(self) -> str:
        """The versioned form to save, which the Rust library reads too."""
        return _native.run("write_handle", "{}", _encoded(self.id))[0]

    @classmethod
    def from_json(cls, text: str) -> "Handle":
        """Reads what `to_json` gave. Raises `ValueError` for anything else."""
        return cls(_native.run("read_handle", "{}", _encoded(text))[0])


class Compressed(NamedTuple):
    """The result of `compress`."""

    text: str
    """What was kept, and the markers."""
    handle: Handle | None
    """The way back to the masked original; `None` if nothing was left out."""


def compress(
    content: object,
    *,
    kind: Kind | None = None,
    fidelity: Fidelity | None = None,
    budget: int | Literal["none", "auto"] | None = None,
    query: str | None = None,
    command: str | None = None,
    exit_code: int | None = None,
) -> Compressed:
    """Masks secrets in `content` and shrinks it. Other threads run meanwhile.

    If the original cannot be stored, nothing is left out, and a `RuntimeWarning` says why.

    Args:
        content: Text, bytes, or anything that `json.dumps` takes.
        kind: What it is. By default the command decides, and then the content.
        fidelity: How much may go without a budget forcing it. By default, as the settings say.
        budget: The most o200k_base tokens, markers included. By default, as the settings say.
        query: What the reader is looking for.
        command: The shell command that printed it, which selects rules.
        exit_code: How that command exited.

    Raises:
        TypeError: `content` cannot be written as JSON.
        ValueError: An argument is not valid.
        SettingsError: A setting or a rule file is not valid.
    """
    if not isinstance(content, str | bytes | bytearray | memoryview):
        content = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        kind = kind or "json"
    data = _encoded(content) if isinstance(content, str) else bytes(content)
    options = options_json(
        kind=kind,
        fidelity=fidelity,
        budget=None if budget is None else str(budget),
        query=query,
        command=command,
        exit_code=exit_code,
    )
    text, stored = _native.run("compress", options, data)
    return Compressed(text, None if stored is None else Handle(stored))


def expand(
    handle: Handle | str,
    *,
    lines: Range | list[Range] | None = None,
    byte_range: Range | None = None,
    grep: str | None = None,
    context: int = 0,
    pointer: str | None = None,
    query: str | None = None,
) -> str:
    """The masked original, or part of it. Bytes that are not UTF-8 become U+FFFD.

    Args:
        handle: A handle, the id in a marker, or a start of it that no other id has.
        lines: Only these lines. A marker stands between two ranges.
        byte_range: Only these bytes.
        grep: Only the lines that match this regular expression, with their numbers.
        context: So many lines on each side of a match too.
        pointer: Only the JSON at this pointer: `/items/7/name`, or `/items/3-99` for a range.
        query: Only the lines that answer this, of those that the other arguments select.

    Raises:
        UnknownIdError: The original has expired, or was stored elsewhere.
        ValueError: The selection is not valid, or the original has no such part.
        OSError: The original is damaged, or cannot be read.
    """
    options = _selection(lines, byte_range, context, grep=grep, pointer=pointer, query=query)
    return _native.run("expand", options, _id_of(handle))[0]


def expand_bytes(
    handle: Handle | str,
    *,
    lines: Range | list[Range] | None = None,
    byte_range: Range | None = None,
    grep: str | None = None,
    context: int = 0,
    pointer: str | None = None,
) -> bytes:
    """As `expand`, but byte for byte, and so with no query."""
    options = _selection(lines, byte_range, context, grep=grep, pointer=pointer)
    return _native.run("expand_bytes", options, _id_of(handle))[0]


def _encoded(text: str) -> bytes:
    # A lone surrogate has no UTF-8 form, and its escape is also right within JSON.
    return str.encode(text, errors="backslashreplace")


def _id_of(handle: Handle | str) -> bytes:
    if not isinstance(handle, Handle | str):
        hint = ": nothing was left out of that text" if handle is None else ""
        raise TypeError(f"expected a Handle or an id, not {type(handle).__name__}{hint}")
    return _encoded(handle.id if isinstance(handle, Handle) else handle)


def _selection(
    lines: Range | list[Range] | None, byte_range: Range | None, context: int, **more: object
) -> str:
    return options_json(
        lines=_spelled(lines), byte_range=_spelled(byte_range), context=str(context), **more
    )


def _spelled(span: Range | list[Range] | None) -> str | None:
    if isinstance(span, list):
        return ",".join(str(_spelled(member)) for member in span)
    if isinstance(span, tuple):
        return "-".join(map(str, span))
    return None if span is None else str(span)
