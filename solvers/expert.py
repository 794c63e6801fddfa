"""An expert: a short search, and where that stops a network's estimate of the viewer's share of the win."""

import zlib
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import exp
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ballyhoo.core.errors import InputError, whole_number
from ballyhoo.core.files import File
from ballyhoo.core.options import toml_value
from ballyhoo.core.wording import command_line
from ballyhoo.envs.catalog import game_id, load_game
from ballyhoo.envs.engine.compiling import jit_outline
from ballyhoo.envs.engine.intrinsics import LANES, aligned, sum_rows
from ballyhoo.envs.game import Part
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.variants import check_written_for
from ballyhoo.solvers.weights_file import Stopped, WeightsFile, read_tensor
from ballyhoo.solvers.yardstick import WinYardstick

EXPERT_FILE = WeightsFile("expert", "expert.safetensors", "ballyhoo-expert", 1)
MAX_EXPERT_WIDTH = 512


class Weights(NamedTuple):
    """Two hidden ReLU layers and a logit, for each phase of the game. A layer's last row is its bias."""

    first: np.ndarray  # (phases, inputs + 1, width)
    second: np.ndarray  # (phases, width + 1, width)
    last: np.ndarray  # (phases, width + 1)


@dataclass(frozen=True)
class ValueNetworks:
    """A fitted expert. Its weights are float32 here, and float16 in its file."""

    rules: Rules
    weights: Weights = field(compare=False, repr=False)
    command: str = ""
    #: What results call it: the path that it was loaded from.
    name: str = field(default="fitted", compare=False)
    #: Set if its fit was cut off. It can then play, but not judge.
    stopped: Stopped | None = field(default=None, compare=False)
    checksum: int = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "weights", Weights(*map(aligned, self.weights)))
        object.__setattr__(self, "checksum", zlib.crc32(b"".join(layer.tobytes() for layer in self.weights)))

    def check_fits(self, rules: Rules, name: str = "The expert") -> None:
        """Refuse any rules but those that it was fitted for, since it would be wrong with no sign of it."""
        kind = Expert.of(self.rules)
        if type(rules) is not type(self.rules) or kind.fitted_name(rules) != kind.fitted_name(self.rules):
            raise InputError(
                f"{name} was fitted for {self.rules.summary()}, and cannot judge or play {rules.summary()}."
            )

    def save(self, path: File, steps: int | None = None, finished: bool = True) -> None:
        """Write the expert's file, atomically, with the `steps` of its fit and whether those were all."""
        tensors = {name: layer.astype(np.float16) for name, layer in self.weights._asdict().items()}
        EXPERT_FILE.save(path, tensors, self.rules, command=self.command, steps=steps, finished=finished)

    @classmethod
    def load(cls, path: File, name: str | None = None) -> "ValueNetworks":
        """Read an expert's file, or the one in a run folder."""

        def read(file: Any, rules: Rules, header: dict[str, Any]) -> ValueNetworks:
            phases, inputs = Expert.of(rules).shape(rules)
            shape = file.get_slice("first").get_shape()
            width = whole_number("Its width", shape[-1] if shape else 0, 1, MAX_EXPERT_WIDTH)
            if width % LANES:
                raise InputError(f"Its width must be a multiple of {LANES}, not {width}.")
            shapes = [phases, inputs + 1, width], [phases, width + 1, width], [phases, width + 1]
            layers = (read_tensor(file, *named, "F16") for named in zip(Weights._fields, shapes, strict=True))
            weights = Weights(*(layer.astype(np.float32) for layer in layers))
            return cls(rules, weights, str(header.get("command", "")), name or str(path), EXPERT_FILE.stopped(path))

        return EXPERT_FILE.load(path, read)


class Expert(WinYardstick):
    """A search over fitted values. With no `networks` it values only the decisions that `is_exact` marks."""

    exact = False
    agent_name = "expert"
    tolerance = 2e-6

    def __init__(self, rules: Rules, networks: ValueNetworks | None) -> None:
        super().__init__(rules)
        self.networks, self.arguments = networks, (networks,)
        self.identity = str(networks.checksum) if networks else "exact"

    @property
    def is_ready(self) -> bool:
        return self.networks is not None

    def can_value(self, observations: np.ndarray) -> bool:
        return self.networks is not None or bool(self.is_exact(observations).all())

    @staticmethod
    def of(rules: Rules) -> "type[Expert]":
        """The game's kind of expert, if these rules have a use for one."""
        if not load_game(rules).has(Experts):
            raise InputError(f"{rules.title} has no expert to fit. Where it can be solved, `expert` is `optimal`.")
        if rules.players == 1:
            raise InputError("Solitaire has no win to play for, so there `expert` is `optimal`, and needs no fitting.")
        kind = load_game(rules).part(Experts).kind
        check_written_for(kind, rules)
        return kind

    @staticmethod
    @abstractmethod
    def shape(rules: Any) -> tuple[int, int]:
        """How many networks it has under these rules, and how many inputs each."""

    @staticmethod
    @abstractmethod
    def positions_a_game(rules: Any) -> int:
        """How many steps of a fit one game of self-play counts for."""

    @staticmethod
    @abstractmethod
    def fitted_name(rules: Any) -> str:
        """A name that is the same for just those rules under which the same play wins."""

    @abstractmethod
    def self_play(self, games: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each network: inputs from these games, and better estimates of their values than its own."""


@dataclass(frozen=True)
class Experts(Part):
    """A game's kind of expert.

    Attributes:
        kind: Its class.
        folder: Holds those that ship, each under its `fitted_name`.
        recipe: The keys of `ExpertRecipe` whose defaults this game changes.
    """

    what = "expert"
    kind: type[Expert]
    folder: Path
    recipe: Mapping[str, Any] = field(default_factory=dict)


def not_fitted(rules: Rules) -> InputError:
    """The refusal that gives the command to fit an expert."""
    options = [word for name, value in rules.changed().items() for word in ("--set", f"{name}={toml_value(value)}")]
    command = command_line(["ballyhoo", "train", game_id(rules), "--expert", *options, "--out", "runs/expert"])
    return InputError(
        f"No expert is fitted for {rules.summary()}. Fit one in a few minutes, and then name its folder as an agent "
        f"or with --judge: {command}"
    )


@jit_outline
def estimate(weights: Weights, phase: int, inputs: np.ndarray, hidden: np.ndarray, active: np.ndarray) -> float:
    """One network's value, given its first inputs and in `hidden[0]` the first layer's sum over the others.

    Unlike a matrix product's, its last digit cannot depend on what else is in a batch.
    """
    add_rows(weights.first[phase], inputs, active, hidden[0], hidden[1])
    for unit in range(hidden.shape[1]):
        hidden[1, unit] = max(hidden[1, unit], np.float32(0))
    add_rows(weights.second[phase], hidden[1], active, weights.second[phase, -1], hidden[2])
    last = weights.last[phase]
    logit = last[-1]
    for unit in range(hidden.shape[1]):
        logit += last[unit] * max(hidden[2, unit], np.float32(0))
    return 1 / (1 + exp(-np.float64(logit)))


@jit_outline
def add_rows(weights: np.ndarray, inputs: np.ndarray, active: np.ndarray, start: np.ndarray, out: np.ndarray) -> None:
    """`out = start + inputs @ weights`. Most inputs are zero, so only the others' rows are added."""
    count = np.uintp(0)
    for index in range(len(inputs)):
        active[count] = index
        count += np.uintp(inputs[index] != 0)
    for block in range(0, len(out), LANES):
        sum_rows(weights, inputs, active, count, start, out, block)
