"""What a game needs in order to solve for the best response to an agent."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.game import Part
from ballyhoo.solvers.yardstick import Yardstick

# Given some rows of a batch, the (rows, actions) float64 chance of each move in those games.
Chances = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Opponent:
    """The agent to respond to, as a solver sees it.

    Attributes:
        seated_at: Gives its `Chances` in the games of a batch.
        threads: How many threads may ask at once, each about a batch of its own.
    """

    seated_at: Callable[[Batch], Chances]
    threads: int = 1


class SolvedResponse(NamedTuple):
    """The best response to an opponent, as the solver's tables describe that opponent.

    Attributes:
        yardstick: The values of the response's moves against that opponent. It values nobody else's.
        by_seat: The response's score in each place of the turn order.
    """

    yardstick: Yardstick
    by_seat: tuple[float, ...]


@dataclass(frozen=True)
class Responses(Part):
    """How a game solves for a best response, under the rules that its exact solver takes.

    Attributes:
        solve: `(rules, opponent, exact)` solves. Unless the result is to be `exact`, it may stop a little early.
        leaves_out: What an agent can see that the solver's tables do not hold, in words.
        exact_against: The classes of agent that use none of that.
    """

    what = "solver of best responses"
    solve: Callable[[Any, Opponent, bool], SolvedResponse]
    leaves_out: str
    exact_against: tuple[type, ...] = ()
