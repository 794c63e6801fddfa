"""Training recipes: the `[train]` table of a config, for each kind of learner. They need no torch."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from ballyhoo.agents.learned.policy import MAX_HIDDEN_LAYERS, MAX_WIDTH
from ballyhoo.agents.naming.pools import PAST, SELF_PLAY, entries, pool_text
from ballyhoo.core.errors import fold
from ballyhoo.core.options import AnyCase, Count, Listed, Options, Real, Whole
from ballyhoo.envs.engine.intrinsics import LANES
from ballyhoo.solvers.expert import MAX_EXPERT_WIDTH

MAX_ROLLOUT = 2**21
Layers = Annotated[tuple[Annotated[Whole, Field(ge=1, le=MAX_WIDTH)], ...], Listed]
Optimizer = Annotated[Literal["soap", "adam"], AnyCase]


def _pool_as_text(value: Any) -> Any:
    return pool_text(value) if isinstance(value, list | tuple | dict) else value


class RunRecipe(Options):
    """What every learner's recipe has, as an option or as a constant."""

    if TYPE_CHECKING:

        @property
        def steps(self) -> int: ...
        @property
        def rollout_size(self) -> int: ...
        @property
        def opponent(self) -> str: ...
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

    def changed_to(self, **values: Any) -> Self:
        """This recipe with some other values."""
        return self.parse(self.model_dump() | values)

    def _check_rollout(self) -> None:
        if self.rollout_size > MAX_ROLLOUT:
            raise ValueError(
                f"num_games x rollout_steps is {self.rollout_size:,}, above the limit of {MAX_ROLLOUT:,}. Lower one"
            )


class Recipe(RunRecipe):
    """How PPO trains. Over the run the learning rate falls evenly to zero, and the entropy bonus to its final value."""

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
    threads: Whole = Field(1, ge=1, le=256, description="CPU threads. The same seed and threads give the same policy")
    checkpoint_seconds: Real = Field(20.0, ge=0, le=86_400, description="Time between checkpoints")
    eval_games: Count = Field(20_000, ge=0, le=10**9, description="Games against each baseline at the end; 0 for none")
    optimizer: Optimizer = Field("soap", description="The optimiser")
    warmup: Count = Field(0, ge=0, le=10**12, description="First decisions, over which the learning rate rises from 0")
    slot_units: Real = Field(
        0.0, ge=0, le=1, description="Share of hidden units that belong to a card slot. Above 0, slots share weights"
    )
    network: str = Field("", description="`module:Class` of your own network, in place of `layers`")
    init: str = Field("", description="`pretrained`, a run folder, a policy file or an SB3 zip to start from")

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        self._check_rollout()
        return self

    @property
    def rollout_size(self) -> int:
        """Decisions between updates."""
        return self.num_games * self.rollout_steps


class ImitationRecipe(RunRecipe):
    """How a pupil learns. Its network and its steps follow by default from PPO's recipe for the same rules."""

    imitate: str = Field(min_length=1, description="The teacher: any agent")
    steps: Count = Field(2_000_000, ge=1, le=10**12, description="Decisions to learn from, rounded up to a rollout")
    num_games: Count = Field(1024, ge=1, le=65_536, description="Games played at once")
    rollout_steps: Whole = Field(32, ge=8, le=4096, description="Decisions in each game between updates")
    minibatch: Count = Field(2048, ge=2, le=65_536, description="Decisions in each gradient step")
    epochs: Whole = Field(6, ge=1, le=100, description="Passes over each rollout")
    layers: Layers = Field((96, 64, 64), max_length=MAX_HIDDEN_LAYERS, description="Widths of the hidden layers")
    learning_rate: Real = Field(8e-3, ge=0, le=1, description="At the start. It falls evenly to zero")
    pupil_share: Real = Field(0.7, ge=0, le=1, description="The share of the moves that the pupil makes by the end")
    value_weight: Real = Field(1.0, ge=0, le=1000, description="Weight of the value loss")
    threads: Whole = Field(1, ge=1, le=256, description="CPU threads. The same seed and threads give the same policy")
    checkpoint_seconds: Real = Field(20.0, ge=0, le=86_400, description="Time between checkpoints")
    eval_games: Count = Field(20_000, ge=0, le=10**9, description="Games against each baseline at the end; 0 for none")
    optimizer: Optimizer = Field("soap", description="The optimiser")
    slot_units: Real = Field(0.0, ge=0, le=1, description="Share of hidden units that belong to a card slot")
    network: str = Field("", description="`module:Class` of your own network, in place of `layers`")

    opponent: ClassVar[str] = SELF_PLAY

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        self._check_rollout()
        return self

    @property
    def rollout_size(self) -> int:
        """Decisions between updates."""
        return self.num_games * self.rollout_steps


class ExpertRecipe(RunRecipe):
    """How to fit an expert. Over the run the learning rate falls evenly to zero. A game may change the defaults."""

    steps: Count = Field(1_500_000, ge=1, le=10**12, description="Steps of self-play, rounded up to a rollout")
    rollout_size: Count = Field(7200, ge=60, le=100_000, description="Steps between updates")
    width: Whole = Field(
        64, ge=LANES, le=MAX_EXPERT_WIDTH, multiple_of=LANES, description="Of each hidden layer: a multiple of 64"
    )
    minibatch: Count = Field(512, ge=2, le=65_536, description="Positions in each gradient step")
    epochs: Whole = Field(2, ge=1, le=100, description="Passes over each rollout")
    learning_rate: Real = Field(4e-3, ge=0, le=1, description="At the start")
    checkpoint_seconds: Real = Field(20.0, ge=0, le=86_400, description="Time between checkpoints")
    eval_games: Count = Field(5000, ge=0, le=10**9, description="Games against each baseline at the end; 0 for none")

    opponent: ClassVar[str] = SELF_PLAY
    threads: ClassVar[int] = 1


class FunctionRecipe(RunRecipe):
    """How to run a learner that is a function. Any other key is one of the function's own keyword arguments."""

    model_config = ConfigDict(extra="allow")

    learner: str = Field(description="A reference learner's name, or `module:function`")
    steps: Count = Field(4_000_000, ge=1, le=10**12, description="The budget of decisions")
    threads: Whole = Field(1, ge=1, le=256, description="CPU threads")
    eval_games: Count = Field(20_000, ge=0, le=10**9, description="Games against each baseline at the end; 0 for none")

    opponent: ClassVar[str] = SELF_PLAY
    rollout_size: ClassVar[int] = 1
    checkpoint_seconds: ClassVar[float] = 0.0

    @classmethod
    def own_name(cls, key: str) -> str:
        return fold(key) if fold(key) in cls.model_fields else key

    @property
    def arguments(self) -> dict[str, Any]:
        """The keyword arguments for the function."""
        return dict(self.model_extra or {})


def frozen_opponent(opponent: str) -> str | None:
    """The name of a recipe's opponent, if that is one agent."""
    (name, _), *others = entries(opponent)
    return None if others or fold(name) in (SELF_PLAY, PAST) else name
