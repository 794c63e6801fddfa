"""Find and check what a run's recipe names."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ballyhoo.agents.factory import AgentLoader, AgentSpec
from ballyhoo.agents.own_network import NetworkClass, network_class, network_name
from ballyhoo.agents.policy import Policy
from ballyhoo.agents.pools import AgentPool, PoolSpec, name_of, pool_text
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import Recipe
from ballyhoo.core.errors import InputError, brief, fold, require_extra
from ballyhoo.envs.rules import Rules
from ballyhoo.training.inputs import Inputs
from ballyhoo.training.run_folder import INIT, Run


def require_training() -> None:
    """Refuse at once without the `train` extra."""
    require_extra("train", "Training", "torch", "stable_baselines3", "tensorboard", "matplotlib")


@dataclass(frozen=True)
class Given:
    """What a caller gave beside the recipe, as names or as objects, and the public face's ways to load an agent."""

    load: AgentLoader
    load_policy: Callable[[AgentSpec, Rules], Policy]
    opponent: PoolSpec | None = None
    network: NetworkClass | str | None = None
    init: AgentSpec | None = None

    def sources(self) -> list[Source]:
        """Their names, for the recipe."""
        namers: dict[str, Callable[[Any], str]] = {"opponent": pool_text, "network": _name_of_network, "init": name_of}
        given = {key: it for key in namers if (it := getattr(self, key)) is not None}
        if empty := [key for key, it in given.items() if it == ""]:
            raise InputError(f"--{empty[0]} needs a name.")
        return [Source(f"--{key}", train={key: namers[key](it)}) for key, it in given.items()]

    def inputs(self, run: Run, sources: Sequence[Source]) -> tuple[Run, Inputs]:
        """The run's inputs, and the run, which takes the `layers` of any policy that it starts from."""
        rules, recipe = run.rules, run.recipe
        opponents = AgentPool.of(recipe.opponent if self.opponent is None else self.opponent, rules)
        if rules.players == 1 and not opponents.is_self_play:
            raise InputError("Solitaire has no opponent. Leave out --opponent.")
        require_training()
        if not isinstance(recipe, Recipe):
            return run, Inputs(opponents)
        network = network_class(self.network or recipe.network) if recipe.network else None
        if network:
            _try(network, rules, recipe)
        init = self._start(run, recipe, network) if recipe.init else None
        widths = tuple(len(bias) for _, bias in init.layers[:-1]) if init and not network else recipe.layers
        # A config that sets every option is not asking for its layers.
        if any("layers" in map(fold, it.train) for it in sources if not it.from_file) and (
            network or widths != recipe.layers
        ):
            cause = "your own network" if network else f"{recipe.init}, whose layers are {list(widths)}"
            raise InputError(f"train.layers cannot change {cause}. Leave it out.")
        return replace(run, recipe=Recipe.parse(recipe.model_dump() | {"layers": widths})), Inputs(
            opponents, network, init
        )

    def _start(self, run: Run, recipe: Recipe, network: NetworkClass | None) -> Policy:
        policy = None
        if Run.exists(run.folder):
            # The run's own copy, since what it was copied from may have changed.
            with suppress(InputError):
                policy = Policy.load(run.folder / INIT)
        policy = policy or self.load_policy(self.init or recipe.init, run.rules)
        if network:
            return policy.with_network(network, recipe.init)
        if policy.own:
            raise InputError(f"{recipe.init} has the network {brief(policy.own.name)}. Name it again, with --network.")
        if policy.activation != "relu" or len(policy.layers) == 1:
            raise InputError(
                f"The stock network has hidden layers of relu, and {recipe.init} does not. "
                "To train it on, give network=lambda rules: policy.to_torch()."
            )
        return policy


def _name_of_network(network: NetworkClass | str) -> str:
    return network if isinstance(network, str) else network_name(network)


def _try(network: NetworkClass, rules: Rules, recipe: Recipe) -> None:
    from ballyhoo.agents.modules import seeded
    from ballyhoo.training.module_policy import ModulePolicy
    from ballyhoo.training.soap import OPTIMIZERS

    with seeded(0):
        OPTIMIZERS[recipe.optimizer](ModulePolicy(network, rules).parameters(), recipe.learning_rate)
