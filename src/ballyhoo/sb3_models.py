"""Bring in a model that Stable-Baselines3 trained."""

from contextlib import suppress
from typing import Any

from ballyhoo.agents.policy import Policy
from ballyhoo.envs.errors import InputError
from ballyhoo.factories import rules_of
from ballyhoo.naming import sb3_policy
from ballyhoo.settings import make_rules


def from_sb3(model: Any, game: Any = None, **options: Any) -> Policy:
    """A copy of a stock SB3 model's network, as a policy to enter in a match or to save. Needs the `train` extra.

    `model` is a live model or the path of its zip, from which no code is run. `game` and `options` give the rules that
    it was trained under, as a name, rules or an environment; by default they are those of the model's own environment.
    """
    if game is None:
        with suppress(AttributeError):
            game = model.get_env().get_attr("rules", [0])[0]
    if game is None:
        raise InputError('The model has no Ballyhoo environment, so name its game: from_sb3(model, "circus-divas").')
    return sb3_policy(model, make_rules(rules_of(game), **options))
