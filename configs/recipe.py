"""Recipes: the `[train]` table of a config. Presets hold PPO's, and each other learner's is in its own folder."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from ballyhoo.agents.learned.policy import MAX_HIDDEN_LAYERS, MAX_WIDTH
from ballyhoo.agents.naming.factory import names_code
from ballyhoo.agents.naming.pools import PAST, SELF_PLAY, entries, pool_text
from ballyhoo.core.errors import fold
from ballyhoo.core.options import AnyCase, Count, Listed, Options, Real, Whole

# The key of a `[train]` table that says which learner the table is for.
LEARNER = "learner"
MAX_ROLLOUT = 2**21
Layers = Annotated[tuple[Annotated[Whole, Field(ge=1, le=MAX_WIDTH)], ...], Listed]
Optimizer = Annotated[Literal["soap", "adam"], AnyCase]


def _pool_as_text(value: Any) -> Any:
    return pool_text(value) if isinstance(value, list | tuple | dict) else value


class RunRecipe(Options):
    """What every learner's recipe has, as an option or as a constant."""

    #: The keys that change how a run is saved or judged, and not what it learns.
    incidental: ClassVar[frozenset[str]] = frozenset({"checkpoint_seconds", "eval_games"})
    #: The keys that name a class or a function, which may be in another module when its run is resumed.
    code_keys: ClassVar[tuple[str, ...]] = ()
    #: The keys that may name one agent, each with its role. A stored agent may move, as code may.
    agent_keys: ClassVar[Mapping[str, str]] = {}

    if TYPE_CHECKING:

        @property
        def steps(self) -> int: ...
        @property
        def rollout_size(self) -> int: ...
        @property
        def threads(self) -> int: ...
        @property
        def checkpoint_seconds(self) -> float: ...
        @property
        def eval_games(self) -> int: ...

    @property
    def total_steps(self) -> int:
        """`steps`, rounded up to a whole number of rollouts."""
        return -(-self.steps // self.rollout_size) * self.rollout_size

    @property
    def frozen_opponent(self) -> str | None:
        """The name of its opponent, if it trains against one agent."""
        return None

    def changed_to(self, **values: Any) -> Self:
        """This recipe with some other values."""
        return self.parse(self.model_dump() | values)

    def inputs(self) -> dict[str, str]:
        """The names of the code and the agents that it trains with, by their roles, such as `network`."""
        return {key: getattr(self, key) for key in self.code_keys if getattr(self, key)}

    def code_to_import(self) -> dict[str, str]:
        """The settings that would import code. Each has a flag of its own name."""
        return {key: getattr(self, key) for key in self.code_keys if getattr(self, key)}


class NetworkRecipe(RunRecipe):
    """The recipe of a learner that trains the stock network, or the user's, on rollouts of many games."""

    code_keys = ("network",)

    if TYPE_CHECKING:

        @property
        def num_games(self) -> int: ...
        @property
        def rollout_steps(self) -> int: ...
        @property
        def minibatch(self) -> int: ...
        @property
        def layers(self) -> tuple[int, ...]: ...
        @property
        def learning_rate(self) -> float: ...
        @property
        def optimizer(self) -> str: ...
        @property
        def slot_units(self) -> float: ...
        @property
        def network(self) -> str: ...

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        if self.rollout_size > MAX_ROLLOUT:
            raise ValueError(
                f"num_games x rollout_steps is {self.rollout_size:,}, above the limit of {MAX_ROLLOUT:,}. Lower one"
            )
        return self

    @property
    def rollout_size(self) -> int:
        """Decisions between updates."""
        return self.num_games * self.rollout_steps


class Recipe(NetworkRecipe):
    """How PPO trains. Over the run the learning rate falls evenly to zero, and the entropy bonus to its final value."""

    agent_keys: ClassVar[Mapping[str, str]] = {"opponent": "opponent"}

    steps: Count = Field(30_000_000, ge=1, le=10**12, description="Decisions to learn from, rounded up to a rollout")
    opponent: Annotated[str, BeforeValidator(_pool_as_text)] = Field(
        SELF_PLAY, description="Who takes the other seats: `self`, an agent, or a pool such as `self=2,past,heuristic`"
    )
    num_games: Count = Field(1024, ge=1, le=65_536, description="Games played at once")
    rollout_steps: Whole = Field(64, ge=8, le=4096, description="Decisions in each game between updates")
    minibatch: Count = Field(4096, ge=2, le=65_536, description="Decisions in each gradient step")
    epochs: Whole = Field(1, ge=1, le=100, description="Passes over each rollout")
    layers: Layers = Field((96, 64, 64), max_length=MAX_HIDDEN_LAYERS, description="Widths of the hidden layers")
    learning_rate: Real = Field(3e-3, ge=0, le=1, description="At the start")
    entropy_bonus: Real = Field(0.1, ge=0, le=10, description="At the start, against advantages of unit spread")
    final_entropy_bonus: Real = Field(0.0, ge=0, le=10, description="At the end")
    gamma: Real = Field(1.0, ge=0, le=1, description="Discount for each of a player's own decisions")
    gae_lambda: Real = Field(0.6, ge=0, le=1, description="Lower trusts the value estimate more, and the dice less")
    clip_range: Real = Field(0.2, ge=0, le=10, description="PPO's limit on the change in a move's probability")
    value_weight: Real = Field(0.5, ge=0, le=1000, description="Weight of the value loss")
    head_start: Real = Field(
        0.0, ge=0, le=1, description="Share of training games that start with a free boost; it falls to zero"
    )
    late_start: bool = Field(False, description="Whether those games also skip their first round")
    threads: Whole = Field(
        1, ge=1, le=256, description="CPU threads. On the CPU, the same seed and threads give the same policy"
    )
    checkpoint_seconds: Real = Field(20.0, ge=0, le=86_400, description="Time between checkpoints")
    eval_games: Count = Field(20_000, ge=0, le=10**9, description="Games against each baseline at the end; 0 for none")
    optimizer: Optimizer = Field("soap", description="The optimiser")
    warmup: Count = Field(0, ge=0, le=10**12, description="First decisions, over which the learning rate rises from 0")
    slot_units: Real = Field(
        0.0, ge=0, le=1, description="Share of hidden units that belong to a card slot. Above 0, slots share weights"
    )
    network: str = Field("", description="`module:Class` of your own network, in place of `layers`")
    init: str = Field("", description="`pretrained`, a run folder, a policy file or an SB3 zip to start from")

    @property
    def frozen_opponent(self) -> str | None:
        (name, _), *others = entries(self.opponent)
        return None if others or fold(name) in (SELF_PLAY, PAST) else name

    @property
    def opponents(self) -> list[str]:
        """The names of the frozen agents in its pool."""
        return [name for name, _ in entries(self.opponent) if fold(name) not in (SELF_PLAY, PAST)]

    def inputs(self) -> dict[str, str]:
        found = {"opponent" if self.frozen_opponent else f"opponent {name}": name for name in self.opponents}
        return found | super().inputs() | ({"init": self.init} if self.init else {})

    def code_to_import(self) -> dict[str, str]:
        found = {"opponent": self.opponent} if any(map(names_code, self.opponents)) else {}
        return found | super().code_to_import() | ({"init": self.init} if names_code(self.init) else {})
