"""What the tests of both frameworks share. They run the real library, with a mock for the model."""

import re
from collections.abc import Callable
from typing import Any

from support import FAILURE, SECRET, cargo_log

LOG = cargo_log()
LEAK = f"{LOG}error: {SECRET} was refused\n"
GAP = f"[squeeze 2-501: passing tests]\n{FAILURE}"
ROWS = [{"id": number, "name": f"row {number}"} for number in range(3000)]
IMAGE = "data:image/png;base64,iVBORw0KGgo="

Turn = Callable[[Any], tuple[str, dict[str, Any]]]
"""Makes the model's next call from the last result that it was sent."""


def calling(tool: str, **arguments: object) -> Turn:
    return lambda _: (tool, arguments)


def expanding(tool: str = "squeeze_expand", **selection: object) -> Turn:
    return lambda last: (tool, {"id": re.findall(r", id (\w{12})", str(last))[0], **selection})
