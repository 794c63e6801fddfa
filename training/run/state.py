"""The state of a run: whether the weights in its folder follow its training."""

from dataclasses import dataclass
from enum import Enum, auto

from ballyhoo.agents.learned.policy import Policy
from ballyhoo.solvers.expert import ValueNetworks


@dataclass(frozen=True)
class Kept:
    """The weights in a run's folder, the step at which they were saved, and whether that was the run's end."""

    weights: Policy | ValueNetworks
    steps: int
    final: bool


class State(Enum):
    #: The weights are those of the last checkpoint, and each new checkpoint replaces them.
    TRAINING = auto()
    #: Checkpoints were lost, so the weights are ahead of the training. They stay until it passes them.
    CATCHING_UP = auto()
    #: The weights are from an earlier end. They and their evaluation stay until the new end.
    EXTENDING = auto()
    #: The weights are from the end. There is nothing more to learn.
    TRAINED = auto()


def state_of(kept: Kept | None, steps: int, total: int) -> State:
    """The state of a run of `total` steps, whose training has got to `steps`."""
    if kept is None:
        return State.TRAINING
    if kept.final and kept.steps == total:
        return State.TRAINED
    if kept.final and steps < total:
        return State.EXTENDING
    return State.CATCHING_UP if steps < kept.steps else State.TRAINING
