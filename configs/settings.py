"""Rules and recipes from sources of settings (a preset, a config file, single options), and back as a config file."""

import textwrap
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from ballyhoo.agents.naming.factory import names_code
from ballyhoo.agents.naming.pools import entries
from ballyhoo.configs.config_file import FORMAT, Source, assignment_source, file_source, preset_names, preset_source
from ballyhoo.configs.recipe import ImitationRecipe, Recipe
from ballyhoo.core.errors import InputError, fold
from ballyhoo.core.files import user_path
from ballyhoo.core.options import OptionError, Options, toml_value
from ballyhoo.envs.catalog import game_id, load_game
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.slots import Slots

Model = TypeVar("Model", bound=Options)
# A warm start divides the learning rate by this, and reaches it after this many rollouts.
WARM_SLOWER, WARM_ROLLOUTS = 5, 10

# The key of a `[train]` table that says which learner the table is for, and what it is by default.
LEARNER, PPO = "learner", "ppo"
# The learner that naming a teacher asks for.
IMITATION = "imitation"
# A pupil gets this many decisions for each of the gradient steps of PPO's recipe, and so takes somewhat less time.
_LESSONS_A_GRADIENT_STEP = 300

ConfigFile = str | Path | None


@dataclass(frozen=True)
class Flags:
    """`--config`, `--set` and `--steps`. The command line gives them as the `config` of a public function."""

    file: ConfigFile
    assignments: Sequence[str]
    steps: str | None


def sources_of(game: str | Rules, preset: str | None = None, config: ConfigFile | Flags = None) -> list[Source]:
    """The sources that rules given as the game, a preset, a config file and any flags make, in that order."""
    flags = config if isinstance(config, Flags) else Flags(config, (), None)
    sources = [Source("", game.changed())] if isinstance(game, Rules) else []
    if preset is not None:
        sources.append(preset_source(game_id(game), preset))
    if flags.file is not None:
        sources.append(file_source(game_id(game), user_path(flags.file)))
    sources += map(assignment_source, flags.assignments)
    return sources if flags.steps is None else [*sources, Source("--steps", train={"steps": flags.steps})]


def resolve(game: str, sources: Sequence[Source]) -> tuple[Rules, Recipe]:
    """The rules and PPO's recipe, from the game's defaults and then each source."""
    sources = [_without_learner(source) for source in sources_for(PPO, sources)]
    default = preset_source(game, "default")
    rules, _ = _merge(load_game(game).rules, [(source, source.rules) for source in (default, *sources)])
    sources = [default, *(source for source in sources if source != default)]
    if not any(source.is_preset for source in sources[1:]):
        sources[1:1] = _suited(game, rules)
    recipe, origins = _merge(Recipe, [(source, source.train) for source in sources])
    if recipe.init or recipe.network or ("layers" in origins and not origins["layers"].is_preset):
        recipe, origins = _merge(Recipe, [(source, source.train) for source in _adapted(sources, recipe)])
    if recipe.late_start and not (rules.has_late_start and recipe.head_start):
        if not origins["late_start"].is_preset:
            cause = "train.head_start is 0" if rules.has_late_start else f"{rules.summary()} has no round to skip"
            raise InputError(f"train.late_start would do nothing, since {cause}.")
        recipe = recipe.changed_to(late_start=False)
    _check_slots(rules, recipe, is_fresh=not recipe.init)
    _refuse_code_from_files(recipe, origins)
    return rules, recipe


def resolve_imitation(game: str, sources: Sequence[Source]) -> tuple[Rules, ImitationRecipe]:
    """The rules and a pupil's recipe, which starts from the one that PPO would have under the same preset."""
    # A preset's table is PPO's, so it may have been taken out of these sources.
    for_ppo = (preset_source(game, it.preset) if it.preset else replace(it, train={}) for it in sources)
    rules, usual = resolve(game, list(for_ppo))
    own_keys = {fold(key) for source in sources if not source.is_preset for key in source.train}
    start = {
        "steps": _LESSONS_A_GRADIENT_STEP * -(-usual.steps * usual.epochs // usual.minibatch),
        "layers": usual.layers,
        "slot_units": 0 if own_keys & {"layers", "network"} else usual.slot_units,
        "eval_games": usual.eval_games,
    }
    _, recipe = resolve_other(ImitationRecipe, IMITATION, game, [Source("", train=start), *sources])
    _check_slots(rules, recipe)
    return rules, recipe


def _check_slots(rules: Rules, recipe: Recipe | ImitationRecipe, is_fresh: bool = True) -> None:
    if recipe.slot_units:
        load_game(rules).part(Slots).hidden_swaps(rules, recipe.slot_units, min(recipe.layers, default=0))
        if recipe.network or not is_fresh:
            raise InputError("train.slot_units is for the stock network, from a fresh start. Set it to 0.")


def resolve_other(model: type[Model], learner: str, game: str, sources: Sequence[Source]) -> tuple[Rules, Model]:
    """The rules and the recipe of a learner other than PPO, for which no preset has one."""
    sources = sources_for(learner, sources)
    if LEARNER not in model.model_fields:
        sources = [_without_learner(source) for source in sources]
    recipe, origins = _merge(model, [(source, source.train) for source in sources])
    _refuse_code_from_files(recipe, origins)
    return _merge(load_game(game).rules, [(source, source.rules) for source in sources])[0], recipe


def named_learner(sources: Sequence[Source]) -> str:
    """The learner that the last source to name one names; or else `imitation` if any names a teacher; or `ppo`."""
    names = [str(value).strip() for source in sources for key, value in source.train.items() if fold(key) == LEARNER]
    has_teacher = any(fold(key) == "imitate" for source in sources for key in source.train)
    return names[-1] if names else IMITATION if has_teacher else PPO


def is_same_learner(one: str, other: str) -> bool:
    """A function may have moved to another module. Its code is checked apart."""
    return fold(one.rpartition(":")[2]) == fold(other.rpartition(":")[2]) and names_code(one) == names_code(other)


def sources_for(learner: str, sources: Sequence[Source]) -> list[Source]:
    """The sources, less the `[train]` table of any preset or file that is for another learner."""
    kept = []
    for source in sources:
        meant_for = named_learner([source])
        if source.from_file and source.train and not is_same_learner(meant_for, learner):
            if not source.is_preset:
                warnings.warn(
                    f"The [train] table of {source.name} is for {meant_for}, so {learner} does not use it.",
                    stacklevel=2,
                )
            source = replace(source, train={})
        kept.append(source)
    return kept


def _without_learner(source: Source) -> Source:
    return replace(source, train={key: value for key, value in source.train.items() if fold(key) != LEARNER})


def code_named_by(recipe: Options) -> dict[str, str]:
    """The recipe's settings that would import code. Each has a flag of its own name."""
    found = {}
    for key in "opponent", "network", "init", "imitate", LEARNER:
        if key in type(recipe).model_fields and (text := str(getattr(recipe, key))):
            names = [name for name, _ in entries(text)] if key == "opponent" else [text]
            if key == "network" or any(map(names_code, names)):
                found[key] = text
    return found


def _refuse_code_from_files(recipe: Options, origins: Mapping[str, Source]) -> None:
    for key, text in code_named_by(recipe).items():
        if origins[key].from_file:
            what = "teacher" if key == "imitate" else key
            raise InputError(
                f"{origins[key].name}: the {what} {text!r} would import code, which a file may never do. "
                f"If you trust it, give it on the command line: --{key} {text}"
            )


def _suited(game: str, rules: Rules) -> list[Source]:
    """Of the presets whose options these rules all have, the one that sets most. The player count goes first."""
    presets = (preset_source(game, name) for name in preset_names(game))
    fitting = [it for it in presets if it.rules and rules.model_dump(mode="json").items() >= it.rules.items()]
    return sorted(fitting, key=lambda it: (len(it.rules), "players" in it.rules))[-1:]


def _adapted(sources: Sequence[Source], recipe: Recipe) -> list[Source]:
    """With what a warm start or a user's network or layers need, between the presets and the user's own settings.

    A preset's `slot_units` suits only its own layers. A fresh start's recipe would undo a policy, so a warm start's is
    gentler.
    """
    count = max(place + 1 for place, source in enumerate(sources) if source.is_preset)
    usual = _merge(Recipe, [(source, source.train) for source in sources if source.is_preset])[0]
    gentle = {
        "learning_rate": usual.learning_rate / WARM_SLOWER,
        "entropy_bonus": recipe.final_entropy_bonus,
        "warmup": WARM_ROLLOUTS * recipe.rollout_size,
    }
    return [*sources[:count], Source("", train={"slot_units": 0} | (gentle if recipe.init else {})), *sources[count:]]


def resolve_rules(game: str, sources: Sequence[Source]) -> Rules:
    """The rules alone. A mistake in PPO's `[train]` table is still an error, though nothing will use it."""
    if fold(named_learner(sources)) == PPO:
        _merge(Recipe, [(source, _without_learner(source).train) for source in sources])
    return _merge(load_game(game).rules, [(source, source.rules) for source in sources])[0]


def _merge(model: type[Model], tables: Sequence[tuple[Source, Mapping[str, Any]]]) -> tuple[Model, dict[str, Source]]:
    """The validated options, and the source that set each. An error names the source of the bad value."""
    values: dict[str, Any] = {}
    origins: dict[str, Source] = {}
    for source, table in tables:
        try:
            spelt = model.spell(table)
        except InputError as error:
            raise _blame(source, error) from None
        values |= spelt
        origins |= dict.fromkeys(spelt, source)
    try:
        return model.parse(values), origins
    except OptionError as error:
        suspects = [source for name, source in origins.items() if name == error.option or name in str(error)]
        raise _blame(origins.get(error.option) or (suspects[-1] if suspects else Source("")), error) from None


def _blame(source: Source, error: InputError) -> InputError:
    return InputError(f"{source.name}: {error}") if source.name else error


def keyword_source(options: dict[str, Any], recipe: Mapping[str, Any] | None, steps: int | str | None = None) -> Source:
    """The source that a Python caller's keywords give."""
    return Source("", options, dict(recipe or {}) | ({} if steps is None else {"steps": steps}))


def config_text(rules: Rules, recipe: Recipe) -> str:
    """TOML that sets every option to its present value. It is plain ASCII, so any shell can redirect it."""
    head = f"# {rules.title}. Use it with --config FILE. Any line can be left out.\nformat = {FORMAT}\n"
    text = "\n".join([f'{head}game = "{game_id(rules)}"\n', _table("rules", rules), _table("train", recipe)])
    return "".join(char if char.isascii() else f"\\U{ord(char):08X}" for char in text)


def _table(name: str, options: Options) -> str:
    lines = [f"[{name}]"]
    for key, field in type(options).model_fields.items():
        value, allowed = getattr(options, key), options.allowed(key)
        lines += textwrap.wrap(
            f"{field.description}{f' ({allowed})' if allowed else ''}.",
            100,
            initial_indent="# ",
            subsequent_indent="# ",
        )
        text = toml_value(value)
        if len(text) > 80 and isinstance(value, tuple):
            text = "[\n" + "".join(f"    {toml_value(item)},\n" for item in value) + "]"
        lines.append(f"{key} = {text}\n")
    return "\n".join(lines)
