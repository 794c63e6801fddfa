"""The terminal, or whatever stands in for one. All that Ballyhoo itself writes here is ASCII."""

import os
import sys
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from rich import box
from rich.console import Console
from rich.panel import Panel
from rich.text import Text

from ballyhoo.core.errors import InputError, brief, printable
from ballyhoo.envs.rendering.narrator import Line, Tone
from ballyhoo.tabletop.coach import Remark

MAX_PACE = 60
_WIDTH, _WIDEST = 80, 100
_PREFIXES = {Tone.RESULT: "\n", Tone.FLAVOUR: "    "}
_STYLES = {Tone.FACT: "", Tone.GOOD: "green", Tone.BAD: "red", Tone.FLAVOUR: "italic magenta", Tone.RESULT: "bold"}
_DIE = r"\[\d+\]"


class LeftError(Exception):
    """The person at the keyboard typed `quit`, or the input ended."""


class Screen:
    """Writes to `out` and reads through `ask`, by default stdout and `input`.

    Args:
        pace: Seconds to wait after each narrated line. None waits `usual_pace` on a terminal, and else not at all.
    """

    def __init__(
        self,
        out: IO[str] | None = None,
        ask: Callable[[str], str] | None = None,
        pace: float | None = None,
        usual_pace: float = 0,
    ) -> None:
        if pace is not None and (
            isinstance(pace, bool) or not isinstance(pace, int | float) or not 0 <= pace <= MAX_PACE
        ):
            raise InputError(f"pace must be from 0 to {MAX_PACE} seconds, not {brief(pace)}.")
        self._console = console = Console(
            file=out,
            markup=False,
            emoji=False,
            highlight=False,
            force_jupyter=False,
            color_system=None if os.environ.get("NO_COLOR") else "auto",
        )
        self._terminal = console.file.isatty()
        console.width = max(min(console.width, _WIDEST), 20) if self._terminal else _WIDTH
        self._ask = ask
        self._pace = usual_pace * self._terminal if pace is None else pace

    def write(self, text: str = "", style: str = "", hang: int = 2) -> None:
        """A paragraph. Its later lines start `hang` columns further in than its first."""
        for line in self._wrapped(text, style, hang, self._console.width):
            self._console.print(line, soft_wrap=True)

    def tell(self, remarks: Iterable[Remark]) -> None:
        """Write each of a coach's remarks as soon as it comes."""
        for remark in remarks:
            self.write(*remark)

    def heading(self, text: str) -> None:
        self.write()
        self._console.rule(Text(f"== {self._shown(text)}", "bold yellow"), characters="=", style="yellow", align="left")

    def narrate(self, line: Line) -> None:
        if line.tone == Tone.HEADING:
            self.heading(line.text)
        else:
            self.write(_PREFIXES.get(line.tone, "") + line.text, _STYLES[line.tone])
        self.pause()

    def pause(self) -> None:
        time.sleep(self._pace)

    def panel(self, title: str, lines: Sequence[str]) -> None:
        """Lines in a frame."""
        body = [part for line in lines for part in self._wrapped(line, "", 4, self._console.width - 4)]
        framed = Panel(
            Text("\n").join(body), box.ASCII2, title=Text(self._shown(title)), title_align="left", border_style="cyan"
        )
        self._console.print(framed)

    def read(self, prompt: str) -> str:
        """A line of input. Where no terminal echoes it, it is copied to the output."""
        prompt = self._shown(prompt)
        if self._ask is None and sys.stdin is None:
            raise LeftError
        live = self._ask is None and self._terminal and sys.stdin.isatty()
        try:
            if self._ask is None and not live:
                self._console.print(prompt, end="", soft_wrap=True)
            answer = self._ask(prompt) if self._ask else input(prompt * live)
        except EOFError:
            self.write()
            raise LeftError from None
        if not live:
            echo = self._shown(answer.strip())[: max(self._console.width - len(prompt), 0)]
            self._console.print(prompt + echo if self._ask else echo, soft_wrap=True)
        return answer

    def forget_keys(self) -> None:
        """Drop whatever has been typed ahead at a terminal."""
        if self._ask is None and sys.platform != "win32" and sys.stdin is not None and sys.stdin.isatty():
            import termios

            termios.tcflush(sys.stdin, termios.TCIFLUSH)

    @contextmanager
    def private(self) -> Iterator[None]:
        """What is written within this is wiped afterwards, and never reaches a terminal's scrollback."""
        console = self._console
        wipes = self._terminal and not console.is_dumb_terminal and console.set_alt_screen(True)
        try:
            if wipes:
                console.clear()
            yield
        finally:
            if wipes:
                # A terminal with no second screen ignores the switch, but not this.
                console.clear()
                console.set_alt_screen(False)
            else:
                console.line(console.height if self._terminal else 1)

    def _shown(self, text: str) -> str:
        """The text without control characters, and with the nearest thing to any that the output cannot encode."""
        text, encoding = printable(text), self._console.encoding
        if text.encode(encoding, "replace").decode(encoding) == text:
            return text
        bare = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
        return bare.encode(encoding, "replace").decode(encoding)

    def _wrapped(self, text: str, style: str, hang: int, width: int) -> Iterator[Text]:
        for paragraph in self._shown(text).split("\n"):
            indent, whole = len(paragraph) - len(paragraph.lstrip()), Text(paragraph.lstrip(), style)
            whole.highlight_regex(_DIE, "bold")
            room = width - indent
            if whole.cell_len > room:
                room -= hang
            for place, line in enumerate(whole.wrap(self._console, max(room, 1), overflow="fold")):
                line.rstrip()
                yield Text(" " * (indent + hang if place else indent)) + line
