"""What `train`, `TurnPPO` and `sb3_env` inherit from Stable-Baselines3 works as it documents, or is refused."""

from pathlib import Path

import numpy as np
import pytest
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common import callbacks as stock
from stable_baselines3.common.vec_env import VecNormalize

import ballyhoo
from ballyhoo.agents.baselines.random import RandomAgent
from ballyhoo.configs.recipe import Recipe
from ballyhoo.training.arena import SelfPlay, Versus
from ballyhoo.training.network.stock import Network
from ballyhoo.training.ppo.algorithm import TurnPPO

RULES = ballyhoo.make_rules("circus-divas", target=20)
TINY = {"steps": 4096, "num_games": 16, "rollout_steps": 64, "layers": [8], "eval_games": 0}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def model(**arguments):
    return TurnPPO(SelfPlay(RULES, 16, seed=0), Recipe.parse(TINY), **arguments)


def evaluating(**more):
    envs = ballyhoo.sb3_env(RULES, 2, seed=0, on_illegal="raise")
    return MaskableEvalCallback(envs, eval_freq=50, warn=False, best_model_save_path="best", verbose=0, **more)


@pytest.mark.filterwarnings("ignore:Training and eval env are not of the same type")
@pytest.mark.parametrize(
    "callback",
    [
        lambda: stock.StopTrainingOnMaxEpisodes(3),
        lambda: stock.EveryNTimesteps(1500, stock.ConvertCallback(lambda *_: False)),
        lambda: evaluating(callback_on_new_best=stock.StopTrainingOnRewardThreshold(-2)),
        lambda: evaluating(callback_after_eval=stock.StopTrainingOnNoModelImprovement(0)),
    ],
)
def test_a_stock_callback_stops_a_run_which_keeps_its_policy_and_can_go_on(callback):
    stopped = ballyhoo.train(RULES, "run", recipe=TINY, callbacks=[callback()])
    assert 0 < stopped.to_json()["steps"] < 4096
    assert ballyhoo.Policy.load("run").rules == RULES
    resumed, whole = ballyhoo.train(RULES, "run", resume=True), ballyhoo.train(RULES, "whole", recipe=TINY)
    np.testing.assert_array_equal(resumed.policy.layers[0][0], whole.policy.layers[0][0])


def test_callbacks_log_and_save_and_the_zip_is_an_agent():
    def log(local, _):
        local["self"].logger.record("mine/number", np.float32(0.5))
        local["self"].logger.record("mine/text", "words")
        return True

    callbacks = [log, stock.LogEveryNTimesteps(1000), stock.CheckpointCallback(256, "zips")]
    assert ballyhoo.train(RULES, "run", recipe=TINY, callbacks=callbacks).run.read_metrics()[-1]["mine/number"] == 0.5
    (path,), games = Path("zips").iterdir(), ballyhoo.batch(RULES, 200, seed=0)
    for _ in range(9):
        games.step(ballyhoo.agent("random", games, seed=0).act_batch(games.observations, games.masks))
    expected = TurnPPO.load(path).predict(games.observations.copy(), deterministic=True, action_masks=games.masks)[0]
    assert ballyhoo.agent(path, games).act_batch(games.observations, games.masks).tolist() == expected.tolist()


def test_the_policy_class_is_used_and_can_be_saved_alone():
    class Counting(Network):
        calls = 0

        def forward(self, observations):
            self.calls += 1
            return super().forward(observations)

    assert model(policy=Counting).learn(1).policy.calls > 64
    model().policy.save("policy.pth")
    assert Network.load("policy.pth").export()[0][0].tolist() == model().policy.export()[0][0].tolist()


def test_a_seed_set_later_decides_the_games():
    def played(seed):
        (learner := model()).set_random_seed(seed)
        return learner.learn(1).rollout_buffer.observations.tolist()

    assert played(1) == played(1) != played(2)


def test_another_kind_of_arena_can_be_set():
    (learner := model()).set_env(Versus(RULES, 16, 0, RandomAgent))
    assert learner.learn(1).rollout_buffer.rewards.shape == (64, 16, 1)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: model(policy="MlpPolicy"),
        lambda: TurnPPO(ballyhoo.sb3_env(RULES, 2)),
        lambda: TurnPPO(VecNormalize(SelfPlay(RULES, 2, 0))),
        lambda: (model().save("model"), TurnPPO.load("model", max_grad_norm=0.5)),
        lambda: ballyhoo.sb3_env(RULES, 2).set_attr("render_mode", None, indices=0),
        lambda: ballyhoo.sb3_env(RULES, 2).env_method("reset", indices=0),
        lambda: ballyhoo.sb3_env(RULES, 2).set_attr("np_random", np.random.default_rng(0)),
        lambda: ballyhoo.train(RULES, callbacks=["nothing"]),
    ],
)
def test_what_cannot_be_honoured_is_refused(misuse):
    with pytest.raises(ballyhoo.InputError):
        misuse()
