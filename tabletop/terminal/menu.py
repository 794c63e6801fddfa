"""The moves on offer at a decision, and which of them a typed line means."""

import difflib
import unicodedata
from dataclasses import dataclass

from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.wording import listed
from ballyhoo.envs.rendering.scene import Scene

# No move has a longer name, so there is no need to look at more.
_LONGEST = 200


def squeezed(text: str) -> str:
    """One spelling for what differs only in case, spaces and the marks that may stand around or between words."""
    text = unicodedata.normalize("NFKC", text.strip()[:_LONGEST]).casefold()
    return "".join(char for char in text if not char.isspace() and char not in "_`'\"[]\ufeff").removesuffix(".")


@dataclass(frozen=True)
class Menu:
    """The legal moves, numbered from 1."""

    scene: Scene
    legal: list[int]

    def lines(self) -> list[str]:
        labels, lines = self._labels(), []
        width = max(map(len, labels.values()))
        for number, (action, label) in enumerate(labels.items(), 1):
            # A card's word is in its label already.
            details = self.scene.view.describe(self.scene, action).removeprefix(f"{label.partition(' ')[2]} ")
            lines.append(f"  {number:>2}. {label:<{width}}  {details}")
        return lines

    def _labels(self) -> dict[int, str]:
        return {action: self.scene.view.label(self.scene, action) for action in self.legal}

    def choose(self, typed: str) -> int:
        """The move that a number, a name, a nickname or the start of one means. An `InputError` says why none."""
        view, names, word = self.scene.view, self.scene.rules.action_names, squeezed(typed)
        advice = f"Type a number from 1 to {len(self.legal)}, a move's name, or help."
        if not word:
            raise InputError(advice)
        if typed.strip().removesuffix(".").isdecimal() and word.isdecimal():
            if 1 <= int(word) <= len(self.legal):
                return self.legal[int(word) - 1]
            raise InputError(f"There is no move {brief(int(word))}. {advice}")
        spellings = [
            {squeezed(name).replace("-", "") for name in (own, *view.nicknames(self.scene, action))}
            for action, own in enumerate(names)
        ]
        word = word.replace("-", "") or word
        labels = self._labels()
        for action, label in labels.items():
            spellings[action].add(squeezed(label).replace("-", ""))
        meant = [action for action in range(len(names)) if word in spellings[action]]
        # `d1` is more likely a slip than the start of `d10`.
        if not meant and not word[-1].isdigit():
            meant = [action for action in range(len(names)) if any(s.startswith(word) for s in spellings[action])]
        allowed = [action for action in meant if action in self.legal]
        if len(allowed) == 1:
            return allowed[0]
        if allowed:
            raise InputError(f"{brief(typed.strip())} could be {listed((labels[a] for a in allowed), 'or')}. {advice}")
        if meant:
            raise InputError(f"You cannot choose {names[meant[0]]}: {view.why_not(self.scene, meant[0])}.")
        known = {spelling: labels[action] for action in self.legal for spelling in sorted(spellings[action])}
        near = difflib.get_close_matches(word, known | {word: word for word in ("hint", "rules", "quit")}, n=1)
        guess = f" Did you mean {known.get(near[0], near[0])}?" if near else ""
        raise InputError(f"{brief(typed.strip())} is not a move.{guess} {advice}")
