"""Config files, presets and `--set` values, each read as one source of settings."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ballyhoo.core.errors import InputError, brief, choose, fold, unknown
from ballyhoo.core.files import check_format, read_text
from ballyhoo.core.options import read_count, toml_value
from ballyhoo.core.syntax import explain_syntax_error
from ballyhoo.envs.catalog import game_id, load_game
from ballyhoo.envs.game import Part

FORMAT = 1
PRESETS = Path(__file__).parent
MAX_BYTES = 2**20
_KEYS = ("rules", "train", "game", "format")


@dataclass(frozen=True)
class Source:
    """Settings from one source, which override those of the sources before. They are not yet validated.

    Attributes:
        objects: What a caller gave for the learner as it is, such as a class. `train` has at most its name.
    """

    name: str
    rules: dict[str, Any] = field(default_factory=dict)
    train: dict[str, Any] = field(default_factory=dict)
    from_file: bool = False
    objects: dict[str, Any] = field(default_factory=dict, compare=False)

    def sets(self, key: str) -> bool:
        """Whether its `[train]` table has that key, however it is spelt."""
        return key in map(fold, self.train)

    def without(self, key: str) -> "Source":
        """This source, less that key of its `[train]` table."""
        return replace(self, train={name: value for name, value in self.train.items() if fold(name) != key})

    @property
    def is_preset(self) -> bool:
        return self.name.startswith("preset ")

    @property
    def preset(self) -> str:
        """The preset's name, if it is one."""
        return self.name.removeprefix("preset ") if self.is_preset else ""


@dataclass(frozen=True)
class Presets(Part):
    """The folder of a game's presets, each a config file. The others start from `default.toml`, if there is one."""

    folder: Path | None = None


def preset_names(game: str) -> list[str]:
    """The game's presets, `default` among them."""
    folder = load_game(game).part(Presets).folder
    return sorted({"default", *(path.stem for path in (folder.glob("*.toml") if folder else ()))})


def preset_source(game: str, name: str) -> Source:
    """A preset that comes with the game."""
    name, folder = choose(f"{game} preset", name, preset_names(game)), load_game(game).part(Presets).folder
    path = folder and folder / f"{name}.toml"
    return _parse(read_text(path, "preset", MAX_BYTES) if path and path.exists() else "", f"preset {name}", game)


def file_source(game: str, path: Path) -> Source:
    """A user's TOML file, with the tables `[rules]` and `[train]`."""
    return _parse(read_text(path, "config file", MAX_BYTES), str(path), game)


def assignment_source(assignment: str) -> Source:
    """One `option=value` or `train.key=value`. The value is TOML, or else plain text."""
    key, equals, text = assignment.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--set needs option=value, as in --set train.steps=2M, but got {brief(assignment)}.")
    try:
        document = tomllib.loads(f"value = {text}")
    except (ValueError, RecursionError):
        document = {}
    value = document["value"] if len(document) == 1 else text.strip()
    table, _, name = key.rpartition(".")
    if choose("table", table or "rules", ("rules", "train")) == "train":
        return Source("--set", train={name: value})
    return Source("--set", rules={name: value})


def flag_words(sources: Sequence[Source]) -> list[str]:
    """Sources of settings as `--preset` and `--set` options."""
    words = []
    for source in sources:
        if source.is_preset:
            words += ["--preset", source.preset]
            continue
        settings = {**source.rules, **{f"train.{key}": value for key, value in source.train.items()}}
        for key, value in settings.items():
            words += ["--set", f"{key}={toml_value(value)}"]
    return words


def option_words(**options: object) -> list[str]:
    """`--name value` for each option that is not None."""
    return [word for name, value in options.items() if value is not None for word in (f"--{name}", str(value))]


def _parse(text: str, source: str, game: str) -> Source:
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{source} is not valid TOML. {explain_syntax_error(text, error)} "
            "Lines look like key = value, under [rules] or [train]."
        ) from None
    parts: dict[str, Any] = {}
    for key, value in document.items():
        if fold(key) not in _KEYS:
            if isinstance(value, dict):
                raise InputError(f"{source}: {unknown('table', key, _KEYS[:2])}")
            raise InputError(f"{source}: {brief(key)} is outside any table. Put it under [rules] or [train].")
        if fold(key) in parts:
            raise InputError(f"{source}: {fold(key)} is given twice. Keep one.")
        parts[fold(key)] = value
    version = parts.get("format", FORMAT)
    check_format(read_count(version) if isinstance(version, str) else version, FORMAT, source)
    try:
        if (named := game_id(parts.get("game", game))) != game:
            raise InputError(f"it is for {named}, not {game}.")
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    for table in _KEYS[:2]:
        if not isinstance(parts.setdefault(table, {}), dict):
            raise InputError(f"{source}: {table} should be a table, written [{table}] on a line of its own.")
    return Source(source, parts["rules"], parts["train"], from_file=True)
