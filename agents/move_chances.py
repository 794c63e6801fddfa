"""The chance that an agent without memory takes each move, for a solver that is to respond to it."""

from functools import partial
from typing import Any

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.baselines.random import RandomAgent
from ballyhoo.agents.learned.agent import LearnedAgent
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.threads import usable_threads
from ballyhoo.envs.adapters.opponents.actors import FastPath, Seated
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.responses import Chances, Opponent

# How often an agent is asked about a position, if it draws its moves and does not say with what chances.
DRAWS = 8
# To learn whether it draws its moves, it is asked twice at each step of these games.
_TRIAL_GAMES, _TRIAL_STEPS = 64, 50


def as_opponent(factory: AgentFactory, rules: Rules, seed: int) -> Opponent:
    """The agent's chances: the true ones if it always makes one move or has `probabilities`, and else a sample's.

    A `probabilities` method counts only if the agent is seen to draw its moves, since a policy may take its likeliest.
    """
    agent, name = factory.make(rules, derive_seed(seed, "asked")), f"The agent {factory.name}"
    if type(agent) is RandomAgent and agent.fast_path is FastPath.DRAWS:
        return Opponent(_even_chances)
    if type(agent) is LearnedAgent:
        chances = partial(_stated_chances, agent, name) if agent.sample else partial(_shares_of_moves, agent, name, 1)
        # A user's own network may keep state between calls, as any other code of theirs may.
        return Opponent(chances, usable_threads() if agent.policy.own is None else 1)
    if not _draws_moves(agent, name, rules, seed):
        return Opponent(partial(_shares_of_moves, agent, name, 1))
    if callable(getattr(agent, "probabilities", None)):
        return Opponent(partial(_stated_chances, agent, name))
    return Opponent(partial(_shares_of_moves, agent, name, DRAWS))


def _draws_moves(agent: Agent, name: str, rules: Rules, seed: int) -> bool:
    games, wanderer = Batch(rules, _TRIAL_GAMES, derive_seed(seed, "asked")), RandomAgent(rules, seed)
    seated, rows = Seated(agent, games, name), games.raw.all_rows
    for _ in range(_TRIAL_STEPS):
        if not np.array_equal(seated.moves(rows), seated.moves(rows)):
            return True
        games.step(wanderer.act_batch(games.observations, games.masks))
    return False


def _even_chances(batch: Batch) -> Chances:
    def chances(rows: np.ndarray) -> np.ndarray:
        masks = batch.masks[rows]
        return masks / masks.sum(axis=1, keepdims=True)

    return chances


def _shares_of_moves(agent: Agent, name: str, draws: int, batch: Batch) -> Chances:
    seated = Seated(agent, batch, name)

    def chances(rows: np.ndarray) -> np.ndarray:
        shares = np.zeros((len(rows), batch.masks.shape[1]))
        for _ in range(draws):
            shares[np.arange(len(rows)), seated.moves(rows)] += 1 / draws
        return shares

    return chances


def _stated_chances(agent: Any, name: str, batch: Batch) -> Chances:
    def chances(rows: np.ndarray) -> np.ndarray:
        masks = batch.masks.take(rows, 0)
        stated = np.asarray(agent.probabilities(batch.observations.take(rows, 0), masks.copy()))
        if stated.shape != masks.shape or stated.dtype.kind not in "fiu":
            raise InputError(
                f"{name} must give its probabilities as numbers of shape {masks.shape}, not {brief(stated)}."
            )
        legal = np.multiply(stated, masks, dtype=np.float64, order="C")
        totals = legal.sum(axis=1, keepdims=True)
        if not ((legal >= 0).all() and (abs(totals - 1) < 1e-3).all()):
            raise InputError(
                f"{name} must give probabilities that are not negative, and add up to 1 over the legal moves."
            )
        return legal / totals

    return chances
