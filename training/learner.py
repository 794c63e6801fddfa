"""What a run needs of a learner. The run folder, the curve, seeds, sweeps and the benchmark know only this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import RunRecipe
from ballyhoo.core.errors import require_extra
from ballyhoo.core.tensors import Tensors
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.weights_file import WeightsFile
from ballyhoo.training.given import Given


class Trainer(ABC):
    """A learner at work. It is asked nothing in the middle of a rollout."""

    #: How far it has got, from 0 to its recipe's `total_steps`.
    steps = 0

    @abstractmethod
    def learn(self, go_on: Callable[[], bool]) -> int:
        """Train to the recipe's end, asking `go_on` between rollouts. Returns the steps played."""

    @abstractmethod
    def agent(self) -> AgentFactory:
        """What it has learned so far. The factory's `stored` is its weights, if they can be stored."""

    @abstractmethod
    def log(self, scores: dict[str, float]) -> dict[str, float]:
        """Hear the scores at a point of the curve, and give its own figures for that point, such as its losses."""

    def state(self) -> Tensors:
        """All that it needs to go on from here."""
        return {}

    def restore(self, state: Tensors, steps: int) -> None:
        """Go on from what `state` gave after that many steps."""
        self.steps = steps


@dataclass(frozen=True)
class Setting:
    """Where and how a trainer works, beyond its rules and recipe."""

    seed: int
    folder: Path
    #: The command that repeats the run, for its file of weights.
    command: str
    device: str = "cpu"
    callbacks: Any = ()


@dataclass(frozen=True)
class Learner(ABC):
    """A way to learn, with its rules and recipe, and all that the recipe names found and checked. It can be pickled."""

    #: What `run.json` calls this kind of learner.
    kind: ClassVar[str]
    recipe_class: ClassVar[type[RunRecipe]]
    weights_file: ClassVar[WeightsFile]
    #: Whether it can go on from a checkpoint. If not, a run that was stopped starts again.
    resumes: ClassVar[bool] = True
    #: Whether it takes a torch device and Stable-Baselines3's callbacks.
    takes_device: ClassVar[bool] = False
    takes_callbacks: ClassVar[bool] = False
    #: Games for each score on its curve, and whether the curve and the last table have its regret.
    curve_games: ClassVar[int] = 3000
    shows_regret: ClassVar[bool] = True

    rules: Rules
    recipe: Any

    @classmethod
    @abstractmethod
    def resolve(cls, game: str, sources: Sequence[Source]) -> tuple[Rules, RunRecipe]:
        """The rules and the recipe that these settings give."""

    @classmethod
    @abstractmethod
    def checked(cls, rules: Rules, recipe: Any, given: Given, sources: Sequence[Source], folder: Path) -> Self:
        """Find what the recipe names, or refuse it. The result's recipe may have been filled in from what was found."""

    @abstractmethod
    def start(self, setting: Setting) -> AbstractContextManager[Trainer]:
        """A trainer at step 0. It writes no file before it learns."""

    @classmethod
    def name_in(cls, recipe: Any) -> str:
        """What `--learner` calls the learner of this recipe."""
        return cls.kind

    @property
    def name(self) -> str:
        return self.name_in(self.recipe)

    @property
    def opponents(self) -> Sequence[AgentFactory]:
        """The frozen agents that it trains against."""
        return ()

    @property
    def scored_against(self) -> AgentFactory | None:
        """The opponent for its curve, if that is not the game's usual one."""
        return None

    def fingerprints(self) -> dict[str, str | None]:
        """Text that changes with each thing that the recipe only names, or None where a change cannot be told."""
        return {}

    def keep_inputs(self, folder: Path) -> None:  # noqa: B027
        """Copy into the run's folder whatever it must not lose."""

    def agent_of(self, weights: Any) -> Any:
        """Weights from the run's folder, with whatever else they need to play."""
        return weights


def require_training() -> None:
    """Refuse at once without the `train` extra."""
    require_extra("train", "Training", "torch", "stable_baselines3", "tensorboard", "matplotlib")
