"""The settings that a search may try, and quasi-random draws from them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import exp, floor, log, log10
from numbers import Integral, Real
from typing import Any

from ballyhoo.configs.config_file import assignment_source
from ballyhoo.core.errors import InputError, as_list, brief, fold
from ballyhoo.core.options import read_count, toml_value
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.experiments.sweeps.grids import values_from

# A range of positive numbers is drawn on a log scale if its ends are this many times apart.
WIDE = 8
# A value is at the edge of its range within this share of either end.
EDGE = 0.1
# Draws that repeat a setting are passed over, up to 2 to this power in all.
_DRAWS_POWER = 13
_LARGEST = 10**15


@dataclass(frozen=True)
class Range:
    """The numbers from `low` to `high`. If both are integers, it holds only integers."""

    low: float
    high: float

    @property
    def is_whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    @property
    def is_log(self) -> bool:
        return self.low > 0 and self.high >= WIDE * self.low

    def at(self, share: float) -> float:
        """The value that lies this share of the way along it, rounded so that it can be typed."""
        # An integer stands for the numbers that round to it, so that the ends are drawn as often as their neighbours.
        margin = 0.5 if self.is_whole else 0
        start, end = self._scaled(self.low - margin), self._scaled(self.high + margin)
        place = start + share * (end - start)
        value = exp(place) if self.is_log else place
        if self.is_whole:
            rounded: float = round(value)
        else:
            size = value if self.is_log else self.high - self.low
            rounded = round(value, 2 - floor(log10(size)))
        return min(max(rounded, self.low), self.high)

    def edge_at(self, value: float) -> str:
        """`low` or `high`, if the value lies near that end; or else nothing."""
        start, end = self._scaled(self.low), self._scaled(self.high)
        share = (self._scaled(value) - start) / (end - start)
        return "low" if share < EDGE else "high" if share > 1 - EDGE else ""

    def text(self) -> str:
        return f"{self.low}..{self.high}"

    def to_json(self) -> dict[str, Any]:
        return {"low": self.low, "high": self.high, "log_scale": self.is_log}

    def _scaled(self, value: float) -> float:
        return log(value) if self.is_log else value


@dataclass(frozen=True)
class Choices:
    """Some values, each as likely as the others."""

    values: Sequence[Any]

    def at(self, share: float) -> Any:
        """The value that lies this share of the way along the list."""
        return self.values[int(share * len(self.values))]

    def edge_at(self, value: Any) -> str:
        """`low` or `high`, if the value is the least or the greatest of three or more numbers; or else nothing."""
        if len(self.values) < 3 or not all(map(_is_number, self.values)):
            return ""
        return {min(self.values): "low", max(self.values): "high"}.get(value, "")

    def text(self) -> str:
        return ",".join(map(toml_value, self.values))

    def to_json(self) -> dict[str, Any]:
        return {"choices": list(self.values)}


Space = dict[str, Range | Choices]


def read_space(texts: Sequence[str]) -> dict[str, Any]:
    """What `--space` options give, as a Python caller would: a tuple for `KEY=LOW..HIGH`, a list for `KEY=A,B`."""
    space: dict[str, Any] = {}
    for text in texts:
        key, _, values = (part.strip() for part in text.partition("="))
        if not key or not values:
            raise InputError(f"--space needs KEY=LOW..HIGH or KEY=A,B, as in epochs=1..4, not {brief(text)}.")
        if key in space:
            raise InputError(f"--space gives {brief(key)} twice. Keep one.")
        is_range = ".." in values and "," not in values
        space[key] = tuple(map(_number_in, values.split(".."))) if is_range else values_from(values)
    return space


def checked_space(given: Any) -> Space:
    """A caller's ranges and choices, in the order of their keys, so that the order given changes no draw."""
    if not isinstance(given, Mapping) or not given:
        raise InputError(
            "A search needs a space, as in --space learning_rate=1e-4..1e-2 --space epochs=1,2,4; or, in Python, "
            '{"learning_rate": (1e-4, 1e-2), "epochs": [1, 2, 4]}.'
        )
    space: Space = {}
    for name, values in given.items():
        key = str(name).strip().removeprefix("train.")
        if fold(key) in map(fold, space):
            raise InputError(f"The space has {brief(key)} twice. Keep one.")
        space[key] = _range(key, values) if isinstance(values, tuple) else _choices(key, values)
    return dict(sorted(space.items()))


def space_from_json(document: Mapping[str, Any]) -> Space:
    """The space whose parts gave this by their `to_json`."""
    return checked_space({key: it.get("choices") or (it["low"], it["high"]) for key, it in document.items()})


def with_real_ranges(space: Space, defaults: Mapping[str, Any]) -> Space:
    """The space with real ends wherever the learner's default is real, so that `gae_lambda=0..1` is not two values."""
    real = {fold(key) for key, value in defaults.items() if isinstance(value, float)}
    return {
        key: Range(float(it.low), float(it.high)) if isinstance(it, Range) and fold(key) in real else it
        for key, it in space.items()
    }


def spanning(first: Space, second: Space) -> Space:
    """The least space that holds two spaces of the same keys."""
    both: Space = {}
    for key, one in first.items():
        other = second[key]
        if isinstance(one, Range) and isinstance(other, Range):
            both[key] = Range(min(one.low, other.low), max(one.high, other.high))
        elif isinstance(one, Choices) and isinstance(other, Choices):
            values = [*one.values, *(value for value in other.values if value not in one.values)]
            both[key] = Choices(sorted(values) if all(map(_is_number, values)) else values)
        else:
            raise InputError(f"{key} was searched over {one.text()}, so it cannot change between a range and choices.")
    return both


def draws(space: Space, count: int, tried: Sequence[Mapping[str, Any]] = ()) -> list[dict[str, Any]]:
    """That many different settings, or all if there are fewer. They begin with those `tried`, or a smaller count's."""
    from scipy.stats import qmc

    # A fixed shift moves the first point off the corner. Unlike scrambling, it needs no generator, which might change.
    shifts = [derive_seed("tuning", place) / 2**63 for place in range(len(space))]
    points = (qmc.Sobol(len(space), scramble=False).random_base2(_DRAWS_POWER) + shifts) % 1
    found = {repr(dict(settings)): dict(settings) for settings in tried[:count]}
    for point in points.tolist():
        if len(found) == count:
            break
        settings = {key: values.at(share) for (key, values), share in zip(space.items(), point, strict=True)}
        found.setdefault(repr(settings), settings)
    return list(found.values())


def _number_in(text: str) -> Any:
    value = assignment_source(f"value={text}").rules["value"]
    return read_count(value) if isinstance(value, str) else value


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _range(key: str, ends: tuple[Any, ...]) -> Range:
    if len(ends) != 2 or not all(_is_number(end) and abs(end) < _LARGEST for end in ends):
        raise InputError(
            f"The range of {key} is two numbers, as in 0.01..0.5 or (0.01, 0.5), not {brief(ends)}. "
            "Give choices as A,B or [A, B]."
        )
    kind = int if all(isinstance(end, Integral) for end in ends) else float
    low, high = map(kind, ends)
    if low >= high:
        raise InputError(f"The range of {key} must rise, but it goes from {low} to {high}.")
    return Range(low, high)


def _choices(key: str, given: Any) -> Choices:
    listed = as_list(f"The choices of {key}", given)
    try:
        # A trial gets each value just as `benchmark --tuned` will read it.
        values = json.loads(json.dumps(listed, allow_nan=False, default=lambda array: array.tolist()))
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            f"A choice of {key} is text, a finite number, or a list or a table of those, not as in {brief(listed)}."
        ) from None
    if len(values) < 2 or len(set(map(repr, values))) < len(values):
        raise InputError(
            f"{key} needs two or more different choices, not {brief(values)}. To fix it, use --set train.{key}=VALUE."
        )
    return Choices(values)
