"""A file of the replies that text agents gave in matches, so that none has to be paid for twice.

It is JSON Lines: a header, and then a line for each reply, added as soon as the reply comes.
"""

import json
import os
from pathlib import Path
from typing import NamedTuple

from ballyhoo.core.errors import InputError
from ballyhoo.core.files import check_format
from ballyhoo.envs.text.prompts import PROMPT_VERSION

FORMAT = 3
KIND = "ballyhoo replies"
# A line holds one reply, in which JSON may spell a character with 12 bytes.
_MAX_LINE = 2**21


class Asked(NamedTuple):
    """What a reply answered. Two games that show the same prompt each get a reply, so that they stay independent.

    Attributes:
        agent: The agent's name.
        identity: Its `identity`, if it states one.
        seed: The seed of the match.
        game: The game's number in the match, from 0.
        move: How many moves the agent had made in that game.
        prompt: A hash of the prompt.
    """

    agent: str
    identity: str | None
    seed: int
    game: int
    move: int
    prompt: str


class ReplyLog:
    """The replies in a file, which is made if there is none.

    Attributes:
        path: The file.
        replies: All that it holds.
        prompt_version: The version of the prompts that they answer, and that any more in this file must answer.
        shares_draws: Whether, in their matches, an opponent drew its moves for a group of games from one stream.

    Raises:
        InputError: If the file holds anything else, or cannot be written.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.replies: dict[Asked, str] = {}
        self.prompt_version, self.shares_draws = PROMPT_VERSION, False
        try:
            if path.exists() and (not path.is_file() or path.stat().st_size):
                self._read()
            else:
                header = {"kind": KIND, "format": FORMAT, "prompt_version": PROMPT_VERSION}
                path.write_text(json.dumps(header) + "\n", encoding="ascii")
        except (OSError, ValueError) as error:
            reason = error if isinstance(error, InputError) else f"{getattr(error, 'strerror', None) or error}."
            raise InputError(f"Cannot keep replies in {path}: {reason}") from None

    def add(self, asked: Asked, reply: str) -> None:
        """Keep a reply."""
        with self.path.open("a", encoding="ascii") as file:
            file.write(json.dumps(asked._asdict() | {"reply": reply}) + "\n")
        self.replies[asked] = reply

    def _read(self) -> None:
        if not self.path.is_file():
            raise InputError("it is not a file.")
        with self.path.open("rb+") as file:
            header = _object_in(file.readline(_MAX_LINE))
            if header.get("kind") != KIND:
                raise InputError("it exists, and is not a file of replies. Choose another name, or remove it.")
            check_format(header.get("format"), FORMAT, "it")
            self.prompt_version, self.shares_draws = header.get("prompt_version", 1), header["format"] < 3
            check_format(self.prompt_version, PROMPT_VERSION, "its `prompt_version`")
            for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE), b""), 2):
                entry = _object_in(line)
                fields = [entry.get(name) for name in Asked._fields]
                if isinstance(entry.get("reply"), str) and not any(isinstance(it, list | dict) for it in fields):
                    self.replies[Asked._make(fields)] = entry["reply"]
                elif line.endswith(b"\n") or len(line) == _MAX_LINE:
                    raise InputError(f"its line {number} is not a reply. Mend that line, or remove it.")
                else:
                    # A crash cut the last line short.
                    file.truncate(file.tell() - len(line))
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                file.write(b"\n")


def _object_in(line: bytes) -> dict:
    try:
        found = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}
