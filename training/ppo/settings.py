"""PPO's recipe for some rules: that of the preset which suits them, adapted to the user's own settings."""

from collections.abc import Sequence
from typing import Any

from ballyhoo.configs.config_file import Source, preset_names, preset_source
from ballyhoo.configs.recipe import Recipe
from ballyhoo.configs.settings import merged_recipe, merged_rules, refuse_code_from_files
from ballyhoo.core.errors import InputError
from ballyhoo.envs.rules import Rules
from ballyhoo.training.network.choice import check_slots
from ballyhoo.training.ppo.budget import for_budget

# A warm start divides the learning rate by this, and reaches it after this many rollouts.
WARM_SLOWER, WARM_ROLLOUTS = 5, 10
# The first seven are the best of its search. It sets every key that a preset may, so no preset reaches the benchmark.
BENCHMARK_SETTING = {
    "learning_rate": 0.00236,
    "entropy_bonus": 0.269,
    "num_games": 128,
    "minibatch": 1024,
    "epochs": 2,
    "gae_lambda": 0.592,
    "value_weight": 0.508,
    "rollout_steps": 64,
    "layers": [64, 64],
    "final_entropy_bonus": 0.0,
    "slot_units": 0.0,
    "head_start": 0.0,
    "late_start": False,
}


def ppo_settings(game: str, sources: Sequence[Source], follows_budget: bool = True) -> tuple[Rules, Recipe]:
    """The rules and PPO's recipe, from the game's defaults and then each source."""
    default = preset_source(game, "default")
    rules = merged_rules(game, [default, *sources])
    sources = [source for source in sources if source != default]
    suited = [] if any(source.is_preset for source in sources) else _suited(game, rules)
    sources = [default, *suited, *sources]
    recipe, origins = merged_recipe(Recipe, sources)
    has_own_layers = recipe.network or ("layers" in origins and not origins["layers"].is_preset)
    recipe, origins = merged_recipe(Recipe, _adapted(sources, recipe, bool(has_own_layers), follows_budget))
    if recipe.late_start and not (rules.has_late_start and recipe.head_start):
        if not origins["late_start"].is_preset:
            cause = "train.head_start is 0" if rules.has_late_start else f"{rules.summary()} has no round to skip"
            raise InputError(f"train.late_start would do nothing, since {cause}.")
        recipe = recipe.changed_to(late_start=False)
    check_slots(rules, recipe, is_fresh=not recipe.init)
    refuse_code_from_files(recipe, origins)
    return rules, recipe


def _suited(game: str, rules: Rules) -> list[Source]:
    """Of the presets whose options these rules all have, the one that sets most. The player count goes first."""
    presets = (preset_source(game, name) for name in preset_names(game))
    fitting = [it for it in presets if it.rules and rules.model_dump(mode="json").items() >= it.rules.items()]
    return sorted(fitting, key=lambda it: (len(it.rules), "players" in it.rules))[-1:]


def _adapted(sources: Sequence[Source], recipe: Recipe, has_own_layers: bool, follows_budget: bool) -> list[Source]:
    """With what the budget, a warm start or the user's layers need, between the presets and the user's own settings.

    A preset's `slot_units` suits only its own layers. A fresh start's recipe would undo a policy, so a warm start's is
    gentler, and keeps the preset's large batches.
    """
    presets = [source for source in sources if source.is_preset]
    # A preset that changes only the budget is a short run of the one before it.
    tuned = [it for it in presets if it.train.keys() - {"steps", *Recipe.incidental}]
    full = merged_recipe(Recipe, tuned or presets[:1])[0]
    needed: dict[str, Any] = {"slot_units": 0} if has_own_layers or recipe.init else {}
    if recipe.init:
        needed |= {
            "learning_rate": full.learning_rate / WARM_SLOWER,
            "entropy_bonus": recipe.final_entropy_bonus,
            "warmup": WARM_ROLLOUTS * recipe.rollout_size,
        }
    elif follows_budget:
        needed |= for_budget(full, recipe.steps)
    count = max(place + 1 for place, source in enumerate(sources) if source.is_preset)
    return [*sources[:count], Source("", train=needed), *sources[count:]]
