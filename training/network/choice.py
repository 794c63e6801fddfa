"""A user's own network, for the learners that take one."""

from collections.abc import Sequence

from ballyhoo.agents.learned.own_network import NetworkClass
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import ImitationRecipe, Recipe
from ballyhoo.core.errors import fold
from ballyhoo.envs.rules import Rules


def try_network(network: NetworkClass, rules: Rules, recipe: Recipe | ImitationRecipe) -> None:
    """Building it, and its optimiser, raises whatever is wrong with it."""
    from ballyhoo.agents.learned.modules import seeded
    from ballyhoo.training.network.own import ModulePolicy
    from ballyhoo.training.network.soap import OPTIMIZERS

    with seeded(0):
        OPTIMIZERS[recipe.optimizer](ModulePolicy(network, rules).parameters(), recipe.learning_rate)


def asks_for_layers(sources: Sequence[Source]) -> bool:
    """Whether the user chose the layers. A config file that sets every option is not asking for them."""
    return any("layers" in map(fold, source.train) for source in sources if not source.from_file)
