"""Value iteration's targets, from games that the expert plays against itself a round at a time.

A hiring's target is the value of the best bundle, and a show's is a mean over samples of the night. Beside each
position that is played, one that was passed over is learned too, since a choice rests on the values of both.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ballyhoo.envs.circus_divas.kernel import KINDS, RECORD, hire, hireable, start
from ballyhoo.envs.circus_divas.rules import Phase
from ballyhoo.envs.engine.chance import draw
from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline, jit_outline
from ballyhoo.envs.engine.record import Status
from ballyhoo.solvers.circus_divas.expert.features import LIMIT_IN_SIGHT, write_features
from ballyhoo.solvers.circus_divas.expert.nights import Nights, draw_faces, night_value, play_to_tantrum, would_release
from ballyhoo.solvers.circus_divas.expert.search import (
    Judge,
    Moment,
    best_bundle,
    moment_of,
    say_done,
    search_hires,
    settle_tantrum,
    skip_idle_hirings,
)


class Habit(IntEnum):
    """Whom a player hires when it strays from the best bundle."""

    RUNNER_UP = 0  # another bundle that the search tried
    BIGGEST = 1
    CHEAPEST = 2
    ANYONE = 3
    NOBODY = 4


# Weak agents' games must be judged too, so each player of a game draws a row: a habit, and how many times in a hundred
# it strays.
_STYLES = np.array(
    [(Habit.RUNNER_UP, 3)] * 8
    + [(Habit.RUNNER_UP, 25)] * 5
    + [(Habit.BIGGEST, 100), (Habit.BIGGEST, 100), (Habit.BIGGEST, 30), (Habit.CHEAPEST, 100), (Habit.CHEAPEST, 30)]
    + [(Habit.ANYONE, 70), (Habit.NOBODY, 60)]
)
# One game in this many starts close to the round limit, which few games would otherwise meet.
_LATE_START = 40
# The most positions that a round adds for one network: two tantrums, each settled both ways. Any more are dropped.
MOST_A_ROUND = 4


class Lessons(NamedTuple):
    """Positions and their targets, by network."""

    inputs: np.ndarray
    targets: np.ndarray
    counts: np.ndarray


class Table(NamedTuple):
    """The game in progress."""

    game: np.ndarray  # one record
    aside: np.ndarray  # one record, for a position that is learned but not played
    styles: np.ndarray  # by player, a row of _STYLES
    rounds_left: np.ndarray  # one number: the game is given up at 0, in case neither player ever ends it


def new_table(seed: int) -> Table:
    game = np.zeros(1, RECORD)
    game["dice_stream"], game["deal_stream"] = np.random.default_rng(seed).integers(2**63, size=2)
    return Table(game, np.zeros(1, RECORD), np.zeros((2, 2), np.int64), np.zeros(1, np.int64))


@jit_cached(slow="the expert")
def play(rounds: int, longest_game: int, table: Table, judge: Judge, nights: Nights, lessons: Lessons) -> None:
    """Play that many more rounds, dealing new games as they are needed."""
    game = table.game[0]
    for _ in range(rounds):
        if game.status != Status.LIVE or table.rounds_left[0] == 0:
            _deal(table, judge.rules[0], longest_game)
        table.rounds_left[0] -= 1
        draw_faces(nights)
        while game.status == Status.LIVE and game.phase < Phase.TANTRUM:
            _play_hiring(table, judge, nights, lessons)
            skip_idle_hirings(judge, game)
        if game.status == Status.LIVE:
            _play_night(table, judge, nights, lessons)
            skip_idle_hirings(judge, game)


@jit_inline
def _deal(table: Table, rules: Record, longest_game: int) -> None:
    game = table.game[0]
    game.status, game.round, table.rounds_left[0] = Status.LIVE, 0, longest_game
    start(game, rules)
    if draw(game, _LATE_START) == 0:
        game.round = max(rules.max_rounds - 1 - draw(game, LIMIT_IN_SIGHT + 8), 0)
    for player in range(2):
        style = _STYLES[draw(game, len(_STYLES))]
        table.styles[player, 0], table.styles[player, 1] = style[0], style[1]


@jit_outline
def _play_hiring(table: Table, judge: Judge, nights: Nights, lessons: Lessons) -> None:
    game = table.game[0]
    count = _learn_hiring(judge, game, lessons)
    best = best_bundle(judge, 0, count)
    other = _runner_up(judge, game, best, count)
    habit = table.styles[game.player, 0]
    strays = draw(game, 100) < table.styles[game.player, 1]
    table.aside[0] = judge.bundles[best if strays else other]
    if strays and habit != Habit.RUNNER_UP:
        _hire_by_habit(judge, game, habit)
    else:
        chosen = judge.bundles[other if strays else best]
        for die in range(KINDS):
            for _ in range(game.pool[die] - chosen.pool[die]):
                hire(game, judge.tape, die)
    say_done(judge, game)
    say_done(judge, table.aside[0])
    _learn_aside(table, judge, nights, lessons)


@jit_inline
def _runner_up(judge: Judge, game: Record, best: int, count: int) -> int:
    """The better of two bundles drawn from all but the best."""
    one, another = (best + 1 + draw(game, count - 1)) % count, (best + 1 + draw(game, count - 1)) % count
    return one if judge.worths[one] > judge.worths[another] else another


@jit_inline
def _hire_by_habit(judge: Judge, game: Record, habit: int) -> None:
    while habit != Habit.NOBODY and hireable(game):
        die = draw(game, KINDS) if habit == Habit.ANYONE else KINDS - 1 if habit == Habit.BIGGEST else 0
        while not hireable(game) >> die & 1:
            die = (die + (-1 if habit == Habit.BIGGEST else 1)) % KINDS
        hire(game, judge.tape, die)
        if habit == Habit.ANYONE and draw(game, 2) == 0:
            return


@jit_outline
def _play_night(table: Table, judge: Judge, nights: Nights, lessons: Lessons) -> None:
    game, aside = table.game[0], table.aside[0]
    _add(lessons, judge, game, np.int64(Moment.CURTAIN_UP.value), night_value(judge, nights, game))
    while play_to_tantrum(judge, game, judge.tape):
        for choice in range(2):
            table.aside[0] = game
            settle_tantrum(judge, aside, choice == 1)
            _add(lessons, judge, aside, np.int64(Moment.AFTER_TANTRUM.value), night_value(judge, nights, aside))
        strays = table.styles[game.player, 0] == Habit.ANYONE
        settle_tantrum(judge, game, draw(game, 2) == 0 if strays else would_release(judge, game))


@jit_outline
def _learn_aside(table: Table, judge: Judge, nights: Nights, lessons: Lessons) -> None:
    """Learn the position that was passed over, and if a night follows it, a hiring that the night can lead to."""
    aside = table.aside[0]
    skip_idle_hirings(judge, aside)
    if aside.status == Status.LIVE and aside.phase == Phase.SHOW:
        _add(lessons, judge, aside, np.int64(Moment.CURTAIN_UP.value), night_value(judge, nights, aside))
        table.aside[0] = nights.game[0]
    if aside.status == Status.LIVE and aside.phase < Phase.TANTRUM:
        _learn_hiring(judge, aside, lessons)


@jit_outline
def _learn_hiring(judge: Judge, game: Record, lessons: Lessons) -> int:
    """Returns how many bundles the search left in `judge`."""
    count = search_hires(judge, game)
    _add(lessons, judge, game, moment_of(game), judge.worths[best_bundle(judge, 0, count)])
    return count


@jit_outline
def _add(lessons: Lessons, judge: Judge, game: Record, moment: int, target: float) -> None:
    row = lessons.counts[moment]
    if row < lessons.targets.shape[1]:
        write_features(game, judge.rules[0], lessons.inputs[moment, row])
        lessons.targets[moment, row] = target
        lessons.counts[moment] += 1
