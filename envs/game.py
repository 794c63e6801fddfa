"""A game as one object: its rules, its kernel, and whichever optional parts it has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeVar

import numba
import numpy as np
from numba.extending import is_jitted

from ballyhoo.core.errors import InputError, brief, whole_number
from ballyhoo.envs.engine.record import game_record
from ballyhoo.envs.rules import Rules

# Legal actions and winners are bits of signed numbers, and a feature's place is 16 bits.
MAX_ACTIONS, MAX_PLAYERS, MAX_OBSERVATION = 63, 7, 2**16 - 1


@dataclass(frozen=True)
class Kernel:
    """The rules, as compiled functions of one game's record. Their `rules` is the record that `Rules.pack` makes.

    Attributes:
        record: The type of a game's record, from `game_record`.
        start: `(game, rules)` deals a new game.
        legal: `(game, rules)` gives a bit for each legal action.
        act: `(game, rules, tape, action)` takes a legal action, and plays on to the next decision or the end.
        observe: `(game, rules, at, viewer, out)` fills `out`, which is all zeros; `at` says where each feature starts.
    """

    record: np.dtype
    start: Callable[..., None]
    legal: Callable[..., int]
    act: Callable[..., None]
    observe: Callable[..., None]


class Part:
    """Something that a game may add, such as baselines or a solver. The layer that uses a part defines its class."""

    #: What a game without this part lacks. If it is empty, the class's defaults serve.
    what: ClassVar[str] = ""


SomePart = TypeVar("SomePart", bound=Part)


@dataclass(frozen=True, eq=False)
class Game:
    """One version of one game, for `register_game`. Its name and version are those of its `rules` class."""

    rules: type[Rules]
    kernel: Kernel
    parts: Sequence[Part] = ()

    @property
    def name(self) -> str:
        return self.rules.game

    @property
    def version(self) -> int:
        return self.rules.version

    def has(self, kind: type[Part]) -> bool:
        """Whether it has a part of that class."""
        return any(isinstance(part, kind) for part in self.parts)

    def part(self, kind: type[SomePart]) -> SomePart:
        """The game's part of that class, or else the default, or else an `InputError` that names the part."""
        if kind.what and not self.has(kind):
            raise InputError(f"{self.rules.title} has no {kind.what}: its Game has no {kind.__name__} part.")
        return next((part for part in self.parts if isinstance(part, kind)), None) or kind()


def check_game(game: object) -> Game:
    """The game, if it has all that the engine relies on. Compiled code would not notice what it lacks."""
    if not isinstance(game, Game) or not isinstance(game.kernel, Kernel):
        raise InputError(f"Expected a ballyhoo.Game with a Kernel, not {brief(game)}.")
    for name in ("game", "title", "money_name"):
        if not (isinstance(getattr(game.rules, name, None), str) and issubclass(game.rules, Rules)):
            raise InputError(f"A game's rules must be a subclass of ballyhoo.Rules with the class variable {name}.")
    whole_number("A game's version", game.version, 0)
    kernel, kinds = game.kernel, [type(part) for part in game.parts]
    if not all(issubclass(kind, Part) for kind in kinds) or len(set(kinds)) < len(kinds):
        raise InputError(f"A game's parts must be such as Baselines(...), one of each kind, not {brief(game.parts)}.")
    if not set(game_record(1, []).names or ()) <= set(getattr(kernel.record, "names", None) or ()):
        raise InputError("A kernel's record must come from game_record.")
    for name in ("start", "legal", "act", "observe"):
        if not (is_jitted(getattr(kernel, name)) or numba.config.DISABLE_JIT):
            raise InputError(f"A kernel's {name} must be compiled: decorate it with jit_inline.")
    check_rules(game, game.rules.parse({}))
    return game


def check_rules(game: Game, rules: Rules) -> None:
    """Refuse options under which the kernel would write outside its arrays."""
    actions, seats = rules.action_names, min(game.kernel.record["money"].shape[0], MAX_PLAYERS)
    whole_number(f"The number of actions in {rules.title}", len(actions), 1, MAX_ACTIONS)
    whole_number(f"The number of players in {rules.title}", rules.players, 1, seats)
    whole_number(f"The size of an observation in {rules.title}", rules.layout.size, 1, MAX_OBSERVATION)
    if len(set(actions)) < len(actions) or len(rules.layout.features) < len(rules.features()):
        raise InputError(f"Each action and each feature of {rules.title} needs a name of its own.")
    if rules.players == 1 and not rules.pays_money:
        raise InputError(f"{rules.title} for one has nobody to beat, so its pays_money must be true.")
    if np.shape(packed := rules.pack()) != (1,) or not np.asarray(packed).dtype.names:
        raise InputError(f"The pack method of {rules.title} must return an array of one record, not {brief(packed)}.")
