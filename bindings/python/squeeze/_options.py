"""Options, as the native half reads them."""

import json
import operator
from typing import Any


def _plain(value: Any) -> object:
    """An integer such as NumPy's counts as one. The native half refuses the rest by its name."""
    return operator.index(value) if hasattr(value, "__index__") else {}


_ENCODER = json.JSONEncoder(default=_plain)


def options_json(**options: object) -> str:
    given = {name: value for name, value in options.items() if value is not None}
    return _ENCODER.encode(given) if given else "{}"
