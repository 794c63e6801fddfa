"""Scripted baselines for Circus Divas. They all console, and differ in whom they hire."""

from collections.abc import Callable
from math import inf
from typing import Any

import numpy as np

from ballyhoo.agents.baselines.scripted import Scripted
from ballyhoo.envs.circus_divas.rules import SIDES, Action, CircusDivasRules
from ballyhoo.envs.engine.compiling import jit_cached, jit_inline

_KINDS, _DONE, _CONSOLE = len(SIDES), Action.DONE.value, Action.CONSOLE.value
_PRICE = np.array(SIDES, np.float32)
_NIGHTLY = 1 + _PRICE / 2


class Hirer(Scripted):
    """Hires whenever these limits allow: the cheapest first while it holds under `thrift` dollars, then the biggest."""

    rules: CircusDivasRules
    thrift: float = inf
    #: It saves once it has this percentage of the target, or this many performers.
    saves_from: float = 100
    most: float = inf
    #: The multiple of their price that a performer must earn in the time left.
    margin: float = -inf

    def __init__(self, rules: CircusDivasRules, seed: int | None = None) -> None:
        super().__init__(rules, seed)
        self._offsets = rules.layout.offsets()

    def _kernel_and_settings(self) -> tuple[Callable[..., None], tuple[Any, ...]]:
        limits = float(self.thrift), float(self.saves_from), float(self.most), np.float32(self.margin)
        return _choose, (self._offsets, self.rules.target, *limits)


class Greedy(Hirer):
    """Hires the biggest performer that it can pay for, until it holds the target."""

    thrift = -inf


class Cautious(Hirer):
    """Keeps a troupe of two of the cheapest performers, and saves the rest."""

    most = 2


class SeventyRule(Hirer):
    """The $70 rule, for comparison: hires the cheapest while under $70, or that share of another target."""

    saves_from = 70


class Heuristic(Hirer):
    """Hires any performer who has time to pay for themselves.

    The time left is the nights that the nearer circus needs to reach the target at its present takings.
    """

    margin = 0.7
    thrift = 20
    saves_from = inf


@jit_cached()
def _choose(
    observations: np.ndarray,
    masks: np.ndarray,
    rows: np.ndarray,
    actions: np.ndarray,
    offsets: np.ndarray,
    target: int,
    thrift: float,
    saves_from: float,
    most: float,
    margin: np.float32,
) -> None:
    at = offsets[0]
    for place in range(len(rows)):
        seen, mask = observations[rows[place]], masks[rows[place]]
        money, nights, performers = _whole(seen[at.money], target), inf, 0.0
        for seat in range(2):
            short = target - _whole(seen[at.money + seat], target)
            nights = min(nights, short / max(_whole(seen[at.takings + seat], 16), 0.1))
        wanted = 0
        for die in range(_KINDS):
            performers += seen[at.troupe + die]
            wanted |= ((mask[die] != 0) & (nights > margin * _PRICE[die] / _NIGHTLY[die])) << die
        wanted *= (100 * money < saves_from * target) & (performers < most)
        if mask[_DONE]:
            otherwise = _DONE
        elif mask[_CONSOLE]:
            otherwise = _CONSOLE
        else:
            otherwise = _first_legal(mask)
        cheapest = biggest = otherwise
        for die in range(_KINDS):
            biggest = die if wanted >> die & 1 else biggest
            cheapest = _KINDS - 1 - die if wanted >> _KINDS - 1 - die & 1 else cheapest
        actions[place] = cheapest if money < thrift else biggest


@jit_inline
def _first_legal(mask: np.ndarray) -> int:
    """The lowest legal action, for a mask from which a balance study has taken a move."""
    for action in range(len(mask)):
        if mask[action]:
            return action
    return 0


@jit_inline
def _whole(value: float, unit: int) -> float:
    return np.rint(np.float64(value) * unit)
