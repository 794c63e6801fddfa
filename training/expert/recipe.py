"""The recipe for fitting an expert."""

from typing import ClassVar

from pydantic import Field

from ballyhoo.configs.recipe import RunRecipe
from ballyhoo.core.options import Count, Real, Whole
from ballyhoo.envs.engine.intrinsics import LANES
from ballyhoo.solvers.expert import MAX_EXPERT_WIDTH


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

    threads: ClassVar[int] = 1
