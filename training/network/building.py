"""A new network for a recipe, with its optimiser and its tied weights."""

from typing import Any

import torch

from ballyhoo.agents.learned.modules import seeded
from ballyhoo.agents.learned.own_network import NetworkClass
from ballyhoo.configs.recipe import NetworkRecipe
from ballyhoo.core.errors import InputError
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.training.network.own import ModulePolicy
from ballyhoo.training.network.soap import OPTIMIZERS
from ballyhoo.training.network.stock import MaskedPolicy, Network
from ballyhoo.training.network.symmetry import Ties


def build_network(
    network: type[Network] | NetworkClass,
    spaces: tuple[Any, Any],
    rules: Rules | None,
    recipe: NetworkRecipe,
    seed: int,
    device: torch.device,
    **stock_options: Any,
) -> MaskedPolicy:
    """A network in evaluation mode, with its `optimizer` set. Its first weights follow from `seed`.

    `Network` or a subclass is built from the observation and action `spaces`, and a user's module from the `rules`.
    """
    policy: MaskedPolicy
    with seeded(derive_seed(seed, "weights")):
        if isinstance(network, type) and issubclass(network, Network):
            policy = network(*spaces, recipe.layers, **stock_options)
        elif rules is None:
            raise InputError("Your own module is built from the rules, and this environment has no `rules`.")
        else:
            policy = ModulePolicy(network, rules)
        policy.to(device).eval()
    policy.optimizer = OPTIMIZERS[recipe.optimizer](policy.parameters(), recipe.learning_rate)
    if recipe.slot_units:
        if rules is None or not isinstance(policy, Network):
            raise InputError("slot_units shares the stock network's weights in one of our games. Set it to 0.")
        Ties(policy.linears, rules, recipe.slot_units).hold_through(policy.optimizer)
    return policy
