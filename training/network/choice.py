"""The network that a recipe asks for: the stock one or the user's own, and its device. It loads without torch."""

from collections.abc import Sequence
from dataclasses import replace

from ballyhoo.agents.learned.own_network import NetworkClass, network_class
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import NetworkRecipe
from ballyhoo.configs.settings import given_object
from ballyhoo.core.errors import InputError, brief
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.slots import Slots
from ballyhoo.training.learner import Input


def own_network(recipe: NetworkRecipe, sources: Sequence[Source]) -> NetworkClass | None:
    """The class of the user's own network, if the recipe names one."""
    return network_class(given_object(sources, "network", recipe.network)) if recipe.network else None


def tried_network(network: NetworkClass, rules: Rules, recipe: NetworkRecipe) -> Input:
    """What can be seen of it. Building it, and its optimiser, raises whatever is wrong with it."""
    from ballyhoo.agents.learned.modules import seeded
    from ballyhoo.training.network.own import ModulePolicy
    from ballyhoo.training.network.soap import OPTIMIZERS

    with seeded(0):
        policy = ModulePolicy(network, rules)
        OPTIMIZERS[recipe.optimizer](policy.parameters(), recipe.learning_rate)
    layers = []
    for name, module in policy.module.named_modules():
        shapes = ["x".join(map(str, weight.shape)) for weight in module.parameters(recurse=False)]
        layers.append(" ".join([name, type(module).__name__, *shapes]).strip())
    return replace(Input.of_code(network), layers=layers)


def asks_for_layers(sources: Sequence[Source]) -> bool:
    """Whether the user chose the layers. A config file that sets every option is not asking for them."""
    return any(source.sets("layers") for source in sources if not source.from_file)


def check_slots(rules: Rules, recipe: NetworkRecipe, is_fresh: bool = True) -> None:
    """Refuse `slot_units` where the game or the network has no use for them."""
    if recipe.slot_units:
        load_game(rules).part(Slots).hidden_swaps(rules, recipe.slot_units, min(recipe.layers, default=0))
        if recipe.network or not is_fresh:
            raise InputError("train.slot_units is for the stock network, from a fresh start. Set it to 0.")


def check_device(device: str) -> None:
    """Refuse a torch device that this machine does not have."""
    if device in ("cpu", "auto"):
        return
    import torch

    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, NotImplementedError, ImportError):
        raise InputError(f"The device {brief(device)} is not available to torch here. Use cpu, or auto.") from None
