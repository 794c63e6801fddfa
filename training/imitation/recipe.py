"""A pupil's recipe."""

from collections.abc import Mapping
from typing import ClassVar

from pydantic import Field

from ballyhoo.agents.learned.policy import MAX_HIDDEN_LAYERS
from ballyhoo.agents.naming.factory import names_code
from ballyhoo.configs.recipe import Layers, NetworkRecipe, Optimizer
from ballyhoo.core.options import Count, Real, Whole


class ImitationRecipe(NetworkRecipe):
    """How a pupil learns. Its network and its steps follow by default from PPO's recipe for the same rules."""

    agent_keys: ClassVar[Mapping[str, str]] = {"imitate": "teacher"}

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
    threads: Whole = Field(
        1, ge=1, le=256, description="CPU threads. On the CPU, the same seed and threads give the same policy"
    )
    checkpoint_seconds: Real = Field(20.0, ge=0, le=86_400, description="Time between checkpoints")
    eval_games: Count = Field(20_000, ge=0, le=10**9, description="Games against each baseline at the end; 0 for none")
    optimizer: Optimizer = Field("soap", description="The optimiser")
    slot_units: Real = Field(0.0, ge=0, le=1, description="Share of hidden units that belong to a card slot")
    network: str = Field("", description="`module:Class` of your own network, in place of `layers`")

    def inputs(self) -> dict[str, str]:
        return {"teacher": self.imitate} | super().inputs()

    def code_to_import(self) -> dict[str, str]:
        return super().code_to_import() | ({"imitate": self.imitate} if names_code(self.imitate) else {})
