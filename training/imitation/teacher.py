"""What any agent can tell a pupil: the values of the moves if it has them, and else the move that it would make."""

from typing import NamedTuple

import numpy as np

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.optimal import YardstickAgent
from ballyhoo.envs.adapters.opponents.actors import Seated
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed


class Advice(NamedTuple):
    """A teacher's advice on the decision in each game of a batch.

    Attributes:
        moves: (N,) the teacher's moves, which may be `FORFEIT`.
        regrets: (N, actions) what each legal move gives away. With no values, it is 1 for all but the teacher's move.
        returns: (N,) the reward that the mover can still expect, in units of `reward_unit`, if the teacher knows it.
    """

    moves: np.ndarray
    regrets: np.ndarray
    returns: np.ndarray | None


class Teacher:
    """An adviser for a batch of games. Each seat has an agent of its own, so that none is shown its rivals' cards."""

    def __init__(self, factory: AgentFactory, batch: Batch) -> None:
        self._batch = batch
        agents = [factory.make(batch.rules, 0) for _ in range(batch.rules.players)]
        self._seats = [Seated(agent, batch, f"The teacher {factory.name}") for agent in agents]
        self.yardstick = agents[0].yardstick if type(agents[0]) is YardstickAgent else None

    def reseed(self, seed: int) -> None:
        """Seed all of the teacher's draws from here on."""
        for seat, seated in enumerate(self._seats):
            seated.actor.rng = np.random.default_rng(derive_seed(seed, seat))

    def ended(self, rows: np.ndarray) -> None:
        """Tell each seat's agent that the games in `rows` are over."""
        for seated in self._seats:
            seated.ended(rows)

    def advise(self) -> Advice:
        """The advice for each game as it stands."""
        batch, yardstick = self._batch, self.yardstick
        if yardstick is None:
            moves = np.zeros(batch.num_games, np.int64)
            for seat, seated in enumerate(self._seats):
                if len(rows := np.flatnonzero(batch.players == seat)):
                    moves[rows] = seated.moves(rows)
            is_other_move = np.arange(batch.masks.shape[1]) != moves[:, None]
            return Advice(moves, regrets=is_other_move, returns=None)
        values = yardstick.batch_values(batch.observations, batch.masks)
        best = np.nanmax(values, axis=1)
        regrets = best[:, None] - values
        # An illegal move's value is NaN.
        regrets[np.isnan(regrets) | (regrets <= yardstick.tolerance)] = 0
        return Advice(yardstick.best_actions(batch.observations, values), regrets, self._as_returns(best))

    def _as_returns(self, values: np.ndarray) -> np.ndarray | None:
        """A yardstick's values in terms of the reward, or None if the rules do not reward its objective."""
        batch, rules = self._batch, self._batch.rules
        assert self.yardstick
        values_are_coins = self.yardstick.objective == "coins"
        if values_are_coins != rules.pays_money:
            return None
        if rules.pays_money:
            return (values - batch.money[np.arange(batch.num_games), batch.players]) / rules.reward_unit
        return (rules.players * values - 1) / (rules.players - 1) / rules.reward_unit
