from typing import Literal, TypeAlias, overload

__all__ = ["SettingsError", "UnknownIdError", "run"]

class UnknownIdError(LookupError): ...
class SettingsError(ValueError): ...

_GivesText: TypeAlias = Literal[
    "compress",
    "expand",
    "write_handle",
    "read_handle",
    "describe_tool",
    "call_tool",
    "check_call",
    "shrink_result",
]

@overload
def run(operation: _GivesText, options: str, content: bytes) -> tuple[str, str | None]: ...
@overload
def run(operation: Literal["expand_bytes"], options: str, content: bytes) -> tuple[bytes, None]: ...
