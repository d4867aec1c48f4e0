"""Inputs that are made to be slow, each of about a given number of bytes."""

from collections.abc import Callable


def word(number: int) -> str:
    return "".join(chr(ord("a") + number // 26**place % 26) for place in range(5))


def repeated(text: str) -> Callable[[int], str]:
    return lambda size: text * (size // len(text))


def numbered(line: Callable[[int], str], head: str = "", tail: str = "") -> Callable[[int], str]:
    return lambda size: head + "".join(map(line, range(size // len(line(0))))) + tail


SHAPES: dict[str, Callable[[int], str]] = {
    "One huge line": repeated("ab cd "),
    "One huge word": repeated("a"),
    "Distinct templates": numbered(lambda n: f"{word(n)} {word(n * 7)} done\n"),
    "A block that never closes": numbered(
        lambda n: f'  File "{word(n)}.py", line 3, in f\n', "Traceback (most recent call last):\n"
    ),
    "Deep JSON": lambda size: "[" * (size // 2) + "]" * (size // 2),
    "JSON records": numbered(lambda n: f'{{"ab":"{word(n)}","cd":1}},', "[", "0]"),
    "Colour codes": repeated("\x1b[31m\x1b[0m"),
    "Near-miss secrets": repeated("ghp_abc AKIA12 password= sk-ab -----BEGIN \n"),
    "Empty lines": repeated("\n"),
    "Definitions": numbered(lambda n: f"def ab_{word(n)}(x):\n    return ab(x)\n"),
}
