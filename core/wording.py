"""English that agrees with its numbers and its subjects."""

import shlex
import subprocess
import sys
from collections.abc import Iterable

# The name of a lone person at the keyboard.
YOU = "You"
# The HTML classes that stop a notebook from reading two dollar signs as a formula.
NO_MATHS = "tex2jax_ignore mathjax_ignore"


def does(name: str, verb: str) -> str:
    """`Ann hires`, but `You hire`."""
    if verb == "be":
        return f"{name} {'are' if name == YOU else 'is'}"
    return f"{name} {verb}" if name == YOU else f"{name} {verb}s"


def counted(number: int, thing: str, things: str = "") -> str:
    """`1 coin` or `3 coins`. `things` is an irregular plural."""
    plural = things or f"{thing}s"
    return f"{number} {thing if abs(number) == 1 else plural}"


def listed(items: Iterable[object], last: str = "and") -> str:
    """`a, b and c`."""
    words = [str(item) for item in items]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def dice_text(faces: Iterable[int]) -> str:
    """`[2] [4] [6]`."""
    return " ".join(f"[{face}]" for face in faces)


def command_line(words: Iterable[str]) -> str:
    """A command for this system's shell. cmd.exe would keep single quotes as part of a word."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
