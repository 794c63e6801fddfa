"""The speed of training, against stock MaskablePPO."""

import torch
from sb3_contrib import MaskablePPO
from threadpoolctl import threadpool_limits

import ballyhoo
from ballyhoo.configs.settings import resolve
from ballyhoo.training.arena import SelfPlay
from ballyhoo.training.ppo import TurnPPO
from benchmarks.pages import GAMES
from benchmarks.timing import SLOW_REPEATS, Comparison, one_core, race


def one_rollout(model):
    def work():
        steps = model.n_steps * model.n_envs
        model.learn(steps, reset_num_timesteps=False)
        return steps

    return work


def against_maskable_ppo():
    torch.set_num_threads(1)
    for game in GAMES:
        rules, recipe = resolve(game, [])
        # The stock learner cannot play itself, so it gets the cheapest opponent.
        same_shape = MaskablePPO(
            "MlpPolicy",
            ballyhoo.sb3_env(game, recipe.num_games, opponent="random"),
            n_steps=recipe.rollout_steps,
            batch_size=recipe.minibatch,
            n_epochs=recipe.epochs,
            policy_kwargs={"net_arch": list(recipe.layers)},
            seed=0,
        )
        models = {
            "ours": TurnPPO(SelfPlay(rules, recipe.num_games, seed=0), recipe),
            "same shape": same_shape,
            "defaults": MaskablePPO("MlpPolicy", ballyhoo.gym_env(game, opponent="random"), seed=0),
        }
        with one_core(), threadpool_limits(1):
            rates = race({name: one_rollout(model) for name, model in models.items()}, repeats=SLOW_REPEATS)
        what = f"{game}, training by the default recipe"
        yield Comparison(what, "MaskablePPO, defaults, one environment", rates["ours"], rates["defaults"])
        yield Comparison(what, "MaskablePPO, same batch shape and layers", rates["ours"], rates["same shape"])
