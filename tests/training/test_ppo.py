import numpy as np
import pytest
from gymnasium import spaces
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback

import ballyhoo
from ballyhoo.configs.recipe import Recipe
from ballyhoo.training import maskable_example
from ballyhoo.training.arena import MultiSeatVecEnv, SelfPlay
from ballyhoo.training.ppo.algorithm import TurnPPO

STONES = 7


class Nim(MultiSeatVecEnv):
    """Take one or two stones; whoever takes the last one loses. The winner is paid on the other's move."""

    seats = 2

    def __init__(self, games):
        super().__init__(games, spaces.Box(0, 1, (STONES + 1,)), spaces.Discrete(2))
        self.rng = np.random.default_rng(0)
        self.stones, self.mover = self.rng.integers(2, STONES + 1, games), np.zeros(games, np.int8)

    def movers(self):
        return self.mover

    def observations(self):
        return np.eye(STONES + 1, dtype=np.float32)[self.stones]

    def action_masks(self):
        return (self.stones[:, None] >= [1, 2]).astype(np.int8)

    reset = observations

    def step_wait(self):
        self.stones -= self.actions + 1
        assert (self.stones >= 0).all()
        done = self.stones == 0
        rewards = done[:, None] * np.where(self.mover[:, None] == [0, 1], -1, 1)
        self.stones[done] = self.rng.integers(2, STONES + 1, done.sum())
        self.mover = 1 - self.mover
        return self.observations(), rewards, done, []


def test_it_learns_perfect_nim_and_its_values():
    recipe = Recipe(num_games=128, rollout_steps=16, minibatch=256, layers=(32,), learning_rate=0.01)
    model = TurnPPO(Nim(128), recipe).learn(80_000)
    positions = np.eye(STONES + 1, dtype=np.float32)
    # The winning move leaves one more than a multiple of three.
    assert (model.predict(positions[[2, 3, 5, 6]], deterministic=True)[0] + 1).tolist() == [1, 2, 1, 2]
    values = model.policy(model.policy.obs_to_tensor(positions[1:])[0])[:, -1].detach()
    assert values.tolist() == pytest.approx([-1, 1, 1, -1, 1, 1, -1], abs=0.15)


def test_it_is_a_stable_baselines_algorithm(tmp_path):
    class Stopper(BaseCallback):
        def _on_step(self):
            return self.num_timesteps < 40 * 32

    arena = SelfPlay(ballyhoo.make_rules("step-right-up"), 32, seed=0)
    model = TurnPPO(arena, Recipe(num_games=32, rollout_steps=16, layers=(8,))).learn(10**6, Stopper())
    assert isinstance(model, BaseAlgorithm)
    assert model.num_timesteps == 40 * 32
    assert model.logger.name_to_value["train/entropy"] > 0

    observations, masks = arena.observations().copy(), arena.action_masks()
    assert masks[np.arange(32), model.predict(observations, action_masks=masks)[0]].all()
    greedy = model.predict(observations, deterministic=True, action_masks=masks)[0]
    exported = ballyhoo.agent(ballyhoo.Policy(arena.rules, model.policy.export()), arena)
    assert np.array_equal(exported.act_batch(observations, masks), greedy)
    model.save(tmp_path / "model.zip")
    loaded = TurnPPO.load(tmp_path / "model.zip")
    assert loaded.predict(observations[0], deterministic=True, action_masks=masks[0])[0] == greedy[0]


@pytest.mark.parametrize(
    ("game", "arguments"),
    [("circus-divas", {"opponent": "greedy"}), ("step-right-up", {"players": 3}), ("step-right-up", {"players": 1})],
)
def test_a_short_run_beats_random(tmp_path, game, arguments):
    recipe = {"num_games": 256, "rollout_steps": 32, "minibatch": 512, "layers": [32], "eval_games": 600}
    trained = ballyhoo.train(game, tmp_path, steps="100k", recipe=recipe, **arguments)
    assert (trained.evaluation.results[0].opponent, trained.evaluation.results[0].verdict) == ("random", "stronger")


def test_the_stock_example_trains_and_evaluates(capsys):
    maskable_example.main("circus-divas", "60000")
    assert capsys.readouterr().out.splitlines()[0].endswith("stronger")
