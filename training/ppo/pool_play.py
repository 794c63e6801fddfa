"""Training among a pool. The learner holds the first seat of every game, and any other that draws `self`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.baselines.random import RandomAgent
from ballyhoo.agents.learned.policy import Policy
from ballyhoo.agents.naming.factory import AgentFactory, AgentMaker
from ballyhoo.agents.naming.pools import PAST, SELF_PLAY, AgentPool
from ballyhoo.core.tensors import Tensors, under
from ballyhoo.envs.adapters.opponents.rivals import Pool, Rivals
from ballyhoo.envs.adapters.spaces import best_legal
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.training.arena import SelfPlay

# How many earlier copies share the weight of `past`.
COPIES = 4


class _Copy(Agent):
    """An earlier learner, which draws its moves as it did then."""

    def __init__(self, copies: list[Policy], place: int, rules: Rules, seed: int) -> None:
        super().__init__(rules, seed)
        self._copies, self._place = copies, place

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        # Gumbel noise makes the best legal action a draw from the policy.
        return best_legal(self._copies[self._place].logits(observations) + self.rng.gumbel(size=masks.shape), masks)


class PoolPlay(SelfPlay):
    """A step is one decision of the learner's in each game, and whatever the others do before its next.

    Nobody else moves until the first `begin_rollout`, by when `learner` must give the policy as it stands.
    """

    def __init__(self, rules: Rules, num_games: int, seed: int, pool: AgentPool, deals: int | None) -> None:
        self.learner: Callable[[], Policy] | None = None
        super().__init__(rules, num_games, seed, deals)
        self._copies: list[Policy] = []
        self._has_past = PAST in pool.members
        makers: list[AgentMaker] = []
        weights: list[float] = []
        is_learner: list[bool] = []
        for member, weight in zip(pool.members, pool.weights, strict=True):
            # `past` is several agents, which share its weight.
            own_makers = self._makers(member)
            makers += own_makers
            weights += [weight / len(own_makers)] * len(own_makers)
            is_learner += [member == SELF_PLAY] * len(own_makers)
        self._is_learner, self._all = np.array(is_learner), np.arange(num_games)
        drawn = Pool(makers, weights)
        self._rivals = Rivals(self.batch, drawn, drawn.actors(rules, seed))

    def _makers(self, member: AgentFactory | str) -> list[AgentMaker]:
        if member == PAST:
            return [partial(_Copy, self._copies, place) for place in range(COPIES)]
        # The learner's own place in the draw is never asked for a move.
        return [member.make if isinstance(member, AgentFactory) else RandomAgent]

    def begin_rollout(self, number: int, head_start: float, late_start: bool = False) -> None:
        super().begin_rollout(number, head_start, late_start)
        if self.learner is None:
            return
        if self._has_past:
            # With this chance of being replaced, a copy is as likely to come from any rollout so far as from any other.
            is_replaced = self._rng.random(COPIES) * (number + 1) < 1
            newest = self.learner()
            self._copies[:] = [newest if is_replaced[place] else self._copies[place] for place in range(COPIES)]
        self._rivals.reseed(derive_seed(self._seed, "rollout", number))
        self._let_others_move(np.zeros_like(self.batch.rewards), np.zeros(self.num_envs, bool))

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, done, infos = super().step_wait()
        self._rivals.ended(np.flatnonzero(done))
        rewards = rewards.copy()
        self._let_others_move(rewards, done)
        return observations, rewards, done, infos

    def _let_others_move(self, rewards: np.ndarray, done: np.ndarray) -> None:
        """Play on to the learner's next decision in every game, adding to `rewards` and `done`.

        What a new game pays before the learner's first decision in it belongs to no decision, and is dropped.
        """
        batch, rows = self.batch, self._waiting_for_others(self._all)
        while len(rows):
            batch.raw.step(rows, self._rivals.moves(rows))
            going = rows[~done[rows]]
            rewards[going] += batch.rewards[going]
            if len(ended := rows[batch.done[rows]]):
                done[ended] = True
                self._rivals.ended(ended)
                self._boost(np.isin(self._all, ended))
            rows = self._waiting_for_others(rows)

    def _waiting_for_others(self, rows: np.ndarray) -> np.ndarray:
        """The games among `rows` whose mover is not the learner."""
        is_first_seat = self.batch.players[rows] == 0
        drew_self = self._is_learner[self._rivals.holders(rows)]
        return rows[~(is_first_seat | drew_self)]

    def state(self) -> Tensors:
        state = super().state()
        for place, copy in enumerate(self._copies):
            state |= {f"past{place}/{name}": array for name, array in _weights(copy).items()}
        return state

    def restore(self, state: Tensors) -> None:
        super().restore(state)
        if any(name.startswith("past") for name in state):
            assert self.learner
            self._copies[:] = [_restored(self.learner(), state, f"past{place}/") for place in range(COPIES)]


def _weights(policy: Policy) -> Tensors:
    if policy.own:
        return policy.own.state | {f"loose/{name}": it for name, it in policy.own.loose.items()}
    parts = [part for layer in policy.layers for part in layer]
    return {str(place): part for place, part in enumerate(parts)}


def _restored(like: Policy, state: Tensors, prefix: str) -> Policy:
    """The copy whose `_weights` are in `state` under `prefix`, with the rules and the network of `like`."""
    if like.own:
        weights = {name: state[prefix + name] for name in like.own.state}
        loose = under(f"{prefix}loose/", state)
        return replace(like, own=replace(like.own, state=weights, loose=loose, probe=None))
    parts = [state[prefix + name] for name in _weights(like)]
    matrices, biases = parts[::2], parts[1::2]
    return Policy(like.rules, list(zip(matrices, biases, strict=True)), activation=like.activation)
