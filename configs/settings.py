"""Options from sources of settings (a preset, a config file, single options), and back as a config file."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ballyhoo.configs.config_file import FORMAT, Source, assignment_source, file_source, preset_source
from ballyhoo.configs.recipe import Recipe, RunRecipe
from ballyhoo.core.errors import InputError, UnknownOptionError, fold
from ballyhoo.core.files import user_path
from ballyhoo.core.options import OptionError, Options, toml_value
from ballyhoo.envs.catalog import game_id, load_game
from ballyhoo.envs.rules import Rules

Model = TypeVar("Model", bound=Options)
AnyRecipe = TypeVar("AnyRecipe", bound=RunRecipe)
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


def keyword_source(options: dict[str, Any], recipe: Mapping[str, Any] | None, steps: int | str | None = None) -> Source:
    """The source that a Python caller's keywords give."""
    return Source("", options, dict(recipe or {}) | ({} if steps is None else {"steps": steps}))


def given_object(sources: Sequence[Source], key: str, otherwise: Any = None) -> Any:
    """What a caller gave under that keyword, if anything."""
    return next((source.objects[key] for source in reversed(sources) if key in source.objects), otherwise)


def merged_rules(game: str, sources: Sequence[Source]) -> Rules:
    """The game's rules, with each source's options over those before it."""
    rules = load_game(game).rules
    for source in sources:
        for key in map(fold, source.rules):
            if key in Recipe.model_fields and key not in rules.model_fields:
                advice = f"Write train.{key}, or in Python recipe={{{key!r}: ...}}."
                raise _blame(source, UnknownOptionError(f"{key} is a setting of training, not a rule. {advice}", key))
    return _merge(rules, [(source, source.rules) for source in sources])[0]


def merged_recipe(model: type[AnyRecipe], sources: Sequence[Source]) -> tuple[AnyRecipe, dict[str, Source]]:
    """A recipe from the sources' `[train]` tables, and the source that set each of its keys."""
    return _merge(model, [(source, source.train) for source in sources])


def refuse_code_from_files(recipe: RunRecipe, origins: Mapping[str, Source]) -> None:
    """Only a caller may name code to import."""
    for key, text in recipe.code_to_import().items():
        if origins[key].from_file:
            raise InputError(
                f"{origins[key].name}: {key} = {text!r} would import code, which a file may never do. "
                f"If you trust it, give it on the command line: --{key} {text}"
            )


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


def config_text(rules: Rules, recipe: RunRecipe) -> str:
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
