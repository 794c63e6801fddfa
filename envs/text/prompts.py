"""A decision as a prompt: the rules, the position and the legal moves, from the player's observation alone."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.game import Part
from ballyhoo.envs.rendering.render import Rulebook
from ballyhoo.envs.rules import Rules

#: It rises whenever the wording of any built-in game's prompts changes, its rulebook included.
PROMPT_VERSION = 2

# One observation's features by name: whole numbers in the game's own units, nested in lists as the feature's axes are.
Seen = Mapping[str, Any]


def feature_lines(rules: Rules, seen: Seen) -> list[str]:
    """Any game's position: a line for each feature, with its meaning."""
    lines = []
    for name, feature in rules.layout.features.items():
        entries = zip(product(*feature.axes), np.ravel(seen[name]), strict=True)
        if values := ", ".join(" ".join([*labels, str(value)]) for labels, value in entries):
            lines.append(f"{name} ({feature.meaning}): {values}")
    return lines


@dataclass(frozen=True)
class Prompts(Part):
    """How a game words a position. `position(rules, seen)` gives its lines, which have no square brackets."""

    position: Callable[[Any, Seen], list[str]] = feature_lines


class Prompter:
    """Writes the prompts of one set of rules. A file of replies goes on with the `version` that it was made with.

    Attributes:
        introduction: The rules in words, with which every prompt starts.
        no_move: The fault of a reply whose final answer is no move at all.
    """

    def __init__(self, rules: Rules, version: int = PROMPT_VERSION) -> None:
        game, self._shuffles = load_game(rules), version > 1
        self.no_move = f"it {'ended with' if version > 1 else 'had'} no legal move in square brackets"
        self.rules, self._position = rules, game.part(Prompts).position
        sections = game.part(Rulebook).sections(rules)
        blocks = ["\n".join([heading.upper(), *paragraphs]) for heading, paragraphs in sections.items()]
        self.introduction = "\n\n".join([f"You are playing {rules.title}.", *blocks])

    def legal_moves(self, mask: np.ndarray) -> list[str]:
        """The names of the moves in a mask."""
        return [self.rules.action_names[action] for action in np.flatnonzero(mask)]

    def prompt(self, observation: np.ndarray, mask: np.ndarray, fault: str = "") -> str:
        """The whole prompt. `fault` says why the last reply was refused, if this is the retry."""
        return f"{self.introduction}\n\n{self.situation(observation, mask, fault)}"

    def situation(self, observation: np.ndarray, mask: np.ndarray, fault: str = "") -> str:
        """The part of the prompt that follows the introduction."""
        layout = self.rules.layout
        seen = {name: layout.read(observation[None], name)[0].tolist() for name in layout.features}
        blocks = ["\n".join(["THE POSITION", *self._position(self.rules, seen)])]
        legal = self.legal_moves(mask)
        if self._shuffles:
            # In the order of the actions the first is often the best, so a model that repeats it would seem skilled.
            legal.sort(key=lambda move: hashlib.sha256(f"{blocks[0]}\n{move}".encode()).digest())
        if fault:
            blocks.append(f"Your last reply was refused: {fault}. If this one is refused too, you forfeit the game.")
        if moves := " ".join(f"[{move}]" for move in legal):
            blocks.append(f"End your reply with one legal move, in its square brackets.\nLegal moves: {moves}")
        else:
            blocks.append("You have no move to make.")
        return "\n\n".join(blocks)
