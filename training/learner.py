"""What a run needs of a learner. The run folder, the curve, seeds, sweeps and the benchmark know only this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from ballyhoo.agents.naming.builtin import builtin_names
from ballyhoo.agents.naming.factory import AgentFactory, names_code, without_sample
from ballyhoo.agents.naming.identity import identity_of
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import RunRecipe
from ballyhoo.configs.settings import merged_recipe, merged_rules, refuse_code_from_files
from ballyhoo.core.errors import InputError, require_extra
from ballyhoo.core.files import user_path
from ballyhoo.core.importing import is_importable
from ballyhoo.core.tensors import Tensors
from ballyhoo.core.user_code import all_arguments, source_of, stated_identity, text_identity
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.weights_file import WeightsFile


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
    """What a trainer is told of its run, beyond its rules and recipe."""

    seed: int
    folder: Path
    #: The command that repeats the run, for its file of weights.
    command: str


@dataclass(frozen=True)
class Input:
    """What is known of some code or an agent that a recipe only names. What is not known is None.

    Attributes:
        identity: Text that is the same only if it behaves the same. Without one, it is *unknown*.
        arguments: Every argument that code is called with, defaults included.
        layers: The modules of a network, with the shapes of their weights.
        source: The identity of the text of the file that defines code.
        is_only_in_python: Whether it was given as an object that no name on a command line would give again.
    """

    identity: str | None = None
    arguments: dict[str, Any] | None = None
    layers: list[str] | None = None
    source: str | None = None
    is_only_in_python: bool = False

    @classmethod
    def of_code(cls, code: Callable[..., Any], given: Mapping[str, Any] | None = None) -> "Input":
        """For a function or a class that is called with the `given` keywords."""
        source = next(map(text_identity, source_of(code).values()), None)
        return cls(stated_identity(code), all_arguments(code, given), None, source, not is_importable(code))

    @classmethod
    def of_agent(cls, agent: AgentFactory, rules: Rules) -> "Input":
        """For an opponent or a teacher."""
        name = without_sample(agent.name) or agent.name
        has_a_name = names_code(name) or name in builtin_names(rules) or user_path(name).exists()
        return cls(identity_of(agent, rules), is_only_in_python=not has_a_name)


@dataclass(frozen=True)
class Learner(ABC):
    """A way to learn, with its rules and recipe, and all that the recipe names found and checked. It can be pickled.

    Attributes:
        inputs: By the roles of `recipe.inputs()`. They are looked at once, since a file may be edited during a run.
    """

    #: What `run.json` calls this kind of learner.
    kind: ClassVar[str]
    recipe_class: ClassVar[type[RunRecipe]]
    weights_file: ClassVar[WeightsFile]
    #: A key of a `[train]` table that asks for this learner without naming it.
    implied_by: ClassVar[str] = ""
    #: What a caller may give it beside its recipe, such as `device`.
    extras: ClassVar[tuple[str, ...]] = ()
    #: The keys of its recipe that bring in play which it did not learn by itself, each with words for that help.
    outside_help: ClassVar[Mapping[str, str]] = {}
    #: Whether it can go on from a checkpoint. If not, a run that was stopped starts again.
    resumes: ClassVar[bool] = True
    #: Games for each score on its curve, and whether the curve and the last table have its regret.
    curve_games: ClassVar[int] = 3000
    shows_regret: ClassVar[bool] = True

    rules: Rules
    recipe: Any
    inputs: Mapping[str, Input]

    @classmethod
    def resolve(cls, game: str, sources: Sequence[Source]) -> tuple[Rules, RunRecipe]:
        """The rules and the recipe that these settings give. Every `[train]` table among them is for this learner."""
        recipe, origins = merged_recipe(cls.recipe_class, sources)
        refuse_code_from_files(recipe, origins)
        return merged_rules(game, sources), recipe

    @classmethod
    def earlier_recipe(cls, game: str, sources: Sequence[Source]) -> RunRecipe | None:
        """The recipe that these settings gave up to 0.2.0, if it may differ. A stored sweep goes on with it."""
        return None

    @classmethod
    @abstractmethod
    def checked(cls, rules: Rules, recipe: Any, sources: Sequence[Source], folder: Path) -> Self:
        """Find what the recipe names, or refuse it. The result's recipe may have been filled in from what was found."""

    @abstractmethod
    def start(self, setting: Setting) -> AbstractContextManager[Trainer]:
        """A trainer at step 0. It writes no file before it learns."""

    @classmethod
    def name_in(cls, recipe: Any) -> str:
        """What `--learner` calls the learner of this recipe."""
        return cls.kind

    @classmethod
    def flags_for(cls, name: str) -> list[str]:
        """The words of `ballyhoo train` that ask for the learner of that name, beyond its settings."""
        return []

    @classmethod
    def check_learns_alone(cls, sources: Sequence[Source]) -> None:
        """Refuse settings under which it would not learn from its own play alone, as the benchmark demands."""
        for key, help_given in cls.outside_help.items():
            if any(source.sets(key) for source in sources):
                raise InputError(f"An entry in the benchmark learns from its own play, without {help_given}.")

    @classmethod
    def benchmark_setting(cls, sources: Sequence[Source]) -> Source:
        """The one setting that it has on every task of the benchmark, beneath these, if not its defaults."""
        return Source("")

    @classmethod
    def edits_games(cls, recipe: Any) -> bool:
        """Whether its recipe has it train on games that were changed outside the rules."""
        return False

    @property
    def users_code(self) -> Sequence[Callable[..., Any]]:
        """The user's functions and classes that it runs."""
        return ()

    @property
    def partners(self) -> Sequence[AgentFactory]:
        """Every other agent that is asked for moves in training."""
        return self.opponents

    @property
    def opponents(self) -> Sequence[AgentFactory]:
        """The frozen agents that it trains against."""
        return ()

    @property
    def scored_against(self) -> AgentFactory | None:
        """The opponent for its curve, if that is not the game's usual one."""
        return None

    def check_can_start(self) -> None:  # noqa: B027
        """Refuse what this machine cannot do. It is not asked of a machine that only sends the work to a cluster."""

    def doubts_on_resuming(self) -> list[str]:
        """Sentences on why a resumed run may not end as an unbroken one would."""
        return []

    def keep_inputs(self, folder: Path) -> None:  # noqa: B027
        """Copy into the run's folder whatever it must not lose."""

    def agent_of(self, weights: Any) -> Any:
        """Weights from the run's folder, with whatever else they need to play."""
        return weights


def require_training() -> None:
    """Refuse at once without the `train` extra."""
    require_extra("train", "Training", "torch", "stable_baselines3", "tensorboard", "matplotlib")
