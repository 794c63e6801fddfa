"""Rules and recipes from layers of settings: a preset, then a config file, then single options."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from ballyhoo.configs.config_file import Layer, assignment_layer, file_layer, preset_layer
from ballyhoo.envs.catalog import game_name, rules_class
from ballyhoo.envs.errors import InputError
from ballyhoo.envs.files import user_path
from ballyhoo.envs.options import OptionError, Options
from ballyhoo.envs.rules import Rules
from ballyhoo.naming import AgentSpec, names_code, stored_policy
from ballyhoo.training.recipe import Recipe

Model = TypeVar("Model", bound=Options)


def layers_of(
    game: str, preset: str | None = None, config: str | Path | None = None, assignments: Sequence[str] = ()
) -> list[Layer]:
    """The layers that `--preset`, `--config` and `--set` give, in that order."""
    layers = [] if preset is None else [preset_layer(game, preset)]
    if config is not None:
        layers.append(file_layer(game, user_path(config)))
    return layers + [assignment_layer(assignment) for assignment in assignments]


def resolve(game: str, layers: Sequence[Layer]) -> tuple[Rules, Recipe]:
    """The rules and the recipe, from the game's defaults and then each layer."""
    layers = [preset_layer(game, "default"), *layers]
    rules, _ = _merge(rules_class(game), [(layer, layer.rules) for layer in layers])
    recipe, origins = _merge(Recipe, [(layer, layer.train) for layer in layers])
    if names_code(recipe.opponent) and origins["opponent"].from_file:
        raise InputError(
            f"{origins['opponent'].source}: the opponent {recipe.opponent!r} would import code, which a file may never "
            f"do. If you trust it, give it on the command line: --opponent {recipe.opponent}"
        )
    return rules, recipe


def resolve_rules(game: str, layers: Sequence[Layer]) -> Rules:
    """The rules alone. A mistake in a `[train]` table is still an error, though nothing will use it."""
    _merge(Recipe, [(layer, layer.train) for layer in layers])
    return _merge(rules_class(game), [(layer, layer.rules) for layer in layers])[0]


def make_rules(game: str | Rules, preset: str | None = None, config: str | Path | None = None, **options: Any) -> Rules:
    """A game's rules: its defaults, then the preset, the config file and `options`."""
    base = [Layer("", game.changed())] if isinstance(game, Rules) else []
    name = game.game if isinstance(game, Rules) else game_name(game)
    return resolve_rules(name, [*base, *layers_of(name, preset, config), Layer("", options)])


def own_rules(game: str | Rules, *agents: AgentSpec | None) -> Rules:
    """Rules that are given; or those of the first run folder or policy file among these; or the game's defaults."""
    if isinstance(game, Rules):
        return game
    for agent in agents:
        if policy := stored_policy(agent):
            if policy.rules.game != game_name(game):
                raise InputError(f"The policy {agent} is for {policy.rules.game}, not {game_name(game)}.")
            return policy.rules
    return make_rules(game)


def _merge(model: type[Model], tables: Sequence[tuple[Layer, Mapping[str, Any]]]) -> tuple[Model, dict[str, Layer]]:
    """The validated options, and the layer that set each. An error names the source of the bad value."""
    values: dict[str, Any] = {}
    origins: dict[str, Layer] = {}
    for layer, table in tables:
        try:
            spelt = model.spell(table)
        except InputError as error:
            raise _blame(layer, error) from None
        values |= spelt
        origins |= dict.fromkeys(spelt, layer)
    try:
        return model.parse(values), origins
    except OptionError as error:
        suspects = [layer for name, layer in origins.items() if name == error.option or name in str(error)]
        raise _blame(origins.get(error.option) or (suspects[-1] if suspects else Layer("")), error) from None


def _blame(layer: Layer, error: InputError) -> InputError:
    return InputError(f"{layer.source}: {error}") if layer.source else error
