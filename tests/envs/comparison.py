"""Play a game in a reference model, then replay its dice and moves in the engine and compare every position."""

from typing import NamedTuple

import numpy as np
import pytest


class Position(NamedTuple):
    action: str | None  # the one that led here
    rewards: list
    mover: int | None
    money: list
    legal: list
    viewer: int
    features: dict


class Dice:
    """Dice that keep a list of their rolls. With the given chance, a die shows a favoured face if it has one."""

    def __init__(self, rng, favoured=(), chance=0.0):
        self.rng, self.favoured, self.chance = rng, favoured, chance
        self.rolls = []

    def __call__(self, sides):
        loaded = [face for face in self.favoured if face <= sides]
        use_loaded = loaded and self.rng.random() < self.chance
        self.rolls.append(self.rng.choice(loaded) if use_loaded else self.rng.randint(1, sides))
        return self.rolls[-1]


def play(model, rng, habits):
    """Every position of one game. `habits` weighs actions by name or by first word; the rest weigh 1."""
    positions, action = [], None
    while True:
        rewards = model.step(action)
        # Half of the views are the mover's, which the engine writes on another path than the others'.
        viewer = model.mover if not model.over and rng.random() < 0.5 else rng.randrange(model.rules.players)
        positions.append(
            Position(action, rewards, model.mover, list(model.money), model.legal, viewer, model.features(viewer))
        )
        if model.over:
            return positions
        weights = [habits.get(move, habits.get(move.split()[0], 1)) for move in model.legal]
        [action] = rng.choices(model.legal, weights)


def assert_engine_agrees(engine, model, positions, script):
    """Replay in `engine`, a batch of one, the game that `model` has finished. `script` has its `reset` options."""
    names = model.rules.action_names
    engine.reset(options=script)
    observations = []
    for move, position in enumerate(positions):
        if position.action is not None:
            engine.step([names.index(position.action)])
        mover = None if engine.done[0] else int(engine.players[0])
        legal = [names[action] for action in np.flatnonzero(engine.masks[0])]
        money = engine.money[0].tolist()
        assert (mover, money, legal) == (position.mover, position.money, position.legal), f"after move {move}"
        if (rewards := engine.rewards[0].tolist()) != position.rewards:
            assert rewards == pytest.approx(position.rewards), f"after move {move}"
        observation, mask = engine.view(0, position.viewer)
        assert mask.any() == (position.viewer == position.mover), f"after move {move}"
        observations.append(observation)

    assert (engine.terminated[0], engine.truncated[0]) == (not model.truncated, model.truncated)
    assert engine.final_money[0].tolist() == model.money
    assert engine.records["scripted"][0] == 0, "the engine rolled fewer dice than the model"
    if not model.truncated:
        assert engine.records["winners"][0] == sum(1 << player for player in model.winners)
    _assert_observations_agree(model.rules.layout, np.array(observations), positions)


def _assert_observations_agree(layout, observations, positions):
    assert np.all((layout.low <= observations) & (observations <= layout.high))
    read = {name: layout.read(observations, name).tolist() for name in layout.features}
    for move, position in enumerate(positions):
        assert {name: read[name][move] for name in position.features} == position.features, f"after move {move}"
