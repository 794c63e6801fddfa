"""Grids of settings and lists of seeds, as people type them. A huge one is measured without being built."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from ballyhoo.configs.config_file import Source, assignment_source, preset_source
from ballyhoo.configs.recipe import Recipe
from ballyhoo.core.errors import InputError, as_list, brief, choose, fold, whole_number
from ballyhoo.core.options import plain_value, read_count, value_text
from ballyhoo.envs.catalog import load_game

MAX_CELLS = 10_000
PRESET = "preset"

Seeds = int | str | Iterable[int]
Axes = Mapping[str, Sequence[Any]]


def seed_spans(seeds: Seeds) -> list[Sequence[int]]:
    """The parts of `3`, `"0-4"`, `"0,2,10-12"`, a range or a list."""
    if isinstance(seeds, range):
        return [seeds]
    if not isinstance(seeds, str):
        return [list(seeds) if isinstance(seeds, Iterable) else [seeds]]
    spans: list[Sequence[int]] = []
    for part in seeds.split(","):
        ends = re.fullmatch(r"\s*(\d{1,18})\s*(?:(?:-|\.\.|\u2013)\s*(\d{1,18})\s*)?", part)
        if not ends or int(ends[2] or ends[1]) < int(ends[1]):
            raise InputError(f"Seeds look like 0-4 or 0,2,7, with no range that runs backwards, not {brief(seeds)}.")
        spans.append(range(int(ends[1]), int(ends[2] or ends[1]) + 1))
    return spans


def seed_list(seeds: Seeds, points: int = 1) -> list[int]:
    """Distinct seeds, if one for each of `points` is within the limit on cells."""
    spans = seed_spans(seeds)
    count = sum(map(len, spans))
    if count * points > MAX_CELLS:
        raise InputError(
            f"That is a grid of {count * points:,} cells ({points:,} settings x {count:,} seeds), "
            f"and the limit is {MAX_CELLS:,}. Use fewer values or seeds."
        )
    found = [whole_number("seed", seed, 0) for span in spans for seed in span]
    if not found or len(set(found)) < len(found):
        raise InputError(f"Give at least one seed, and none twice, not {brief(seeds)}.")
    return found


def axes_from(texts: Sequence[str]) -> dict[str, Sequence[Any]]:
    """The axes in `--grid` options: `name=a,b,c`, or `name=low..high` with an optional `:step`."""
    axes: dict[str, Sequence[Any]] = {}
    for text in texts:
        name, _, values = (part.strip() for part in text.partition("="))
        if not name or not values:
            raise InputError(f"--grid needs option=values, as in target=30,60 or target=20..100:10, not {brief(text)}.")
        if name in axes:
            raise InputError(f"--grid gives {brief(name)} twice. Put all its values in one list.")
        if span := re.fullmatch(r"(\d{1,18})\s*\.\.\s*(\d{1,18})(?::(0*[1-9]\d{0,17}))?", values):
            axes[name] = range(int(span[1]), int(span[2]) + 1, int(span[3] or 1))
        else:
            axes[name] = values_from(values)
    return axes


def values_from(text: str) -> list[Any]:
    """The values in `a,b,c`. Each is TOML, a count such as `2k`, or else plain text."""
    if isinstance(whole := _value(f"[{text}]"), list):
        return whole
    items = filter(None, map(str.strip, text.split(",")))
    return [read_count(_value(item)) if item[-1] in "kKmMbB" else _value(item) for item in items]


def grid_points(game: str, axes: Axes, seeds: Seeds) -> tuple[list[dict[str, Any]], list[int]]:
    """Every combination of the axes' values, under the options' own names, and the seeds."""
    if not isinstance(axes, Mapping):
        raise InputError(f'A grid maps options to their values, as in {{"target": [30, 60]}}, not {brief(axes)}.')
    spelt: dict[str, Sequence[Any]] = {}
    for given, values in axes.items():
        if (name := _axis_name(game, str(given))) in spelt:
            raise InputError(f"The grid has {name} twice. Put all its values in one list.")
        spelt[name] = values if isinstance(values, range) else as_list(f"The values of {name}", values)
        if not spelt[name]:
            raise InputError(f"The grid has no values for {name}.")
    chosen = seed_list(seeds, prod(map(len, spelt.values())))
    for name, values in spelt.items():
        spelt[name] = plain = plain_value(list(values))
        if len({value_text(value) for value in plain}) < len(plain):
            raise InputError(f"The grid has the same value twice for {name}.")
    for preset in spelt.get(PRESET, ()):
        preset_source(game, preset)
    return [dict(zip(spelt, values, strict=True)) for values in product(*spelt.values())], chosen


def point_sources(game: str, base: Sequence[Source], point: Mapping[str, Any]) -> list[Source]:
    """A point's preset goes under the other settings, as `--preset` does, and its options over them."""
    rules = {name: value for name, value in point.items() if name != PRESET and "." not in name}
    train = {name.removeprefix("train."): value for name, value in point.items() if "." in name}
    presets = [preset_source(game, point[PRESET])] if PRESET in point else []
    return [*presets, *base, Source("", rules, train)]


def _axis_name(game: str, given: str) -> str:
    table, _, name = given.rpartition(".")
    if choose("table", table or "rules", ("rules", "train")) == "train":
        # Which settings there are depends on the learner, so each point's are checked with its recipe.
        return f"train.{fold(name) if fold(name) in Recipe.model_fields else name.strip()}"
    if fold(name) in ("seed", "seeds"):
        raise InputError("Give a sweep's seeds with --seeds, as in --seeds 0-4.")
    return choose("option", name, [*load_game(game).rules.model_fields, PRESET])


def _value(text: str) -> Any:
    return assignment_source(f"value={text}").rules["value"]
