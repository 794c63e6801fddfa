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
from ballyhoo.solvers.circus_divas.expert.nights import Nights, draw_faces, night_value, play_to_tantrum
from ballyhoo.solvers.circus_divas.expert.search import (
    Moment,
    Workspace,
    best_bundle,
    moment_of,
    say_done,
    search_hires,
    settle_tantrum,
    skip_idle_hirings,
    tantrum_values,
)


class Habit(IntEnum):
    """Whom a player hires when it strays from the best bundle."""

    RUNNER_UP = 0  # another bundle that the search tried
    BIGGEST = 1
    CHEAPEST = 2
    ANYONE = 3
    NOBODY = 4


# Weak agents' games must be valued too, so each player of a game draws a row: a habit, and how many times in a hundred
# it strays.
_STYLES = np.array(
    [(Habit.RUNNER_UP, 3)] * 8
    + [(Habit.RUNNER_UP, 25)] * 5
    + [(Habit.BIGGEST, 100), (Habit.BIGGEST, 100), (Habit.BIGGEST, 30), (Habit.CHEAPEST, 100), (Habit.CHEAPEST, 30)]
    + [(Habit.ANYONE, 70), (Habit.NOBODY, 60)]
)
# One game in this many starts close to the round limit, which few games would otherwise meet.
_LATE_START = 40
# Room for this many positions a round, for each network. Any more are dropped.
MOST_A_ROUND = 6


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
def play(rounds: int, longest_game: int, table: Table, workspace: Workspace, nights: Nights, lessons: Lessons) -> None:
    """Play that many more rounds, dealing new games as they are needed."""
    game, aside = table.game[0], table.aside[0]
    for _ in range(rounds):
        if game.status != Status.LIVE or table.rounds_left[0] == 0:
            _deal(table, workspace.rules[0], longest_game)
        table.rounds_left[0] -= 1
        draw_faces(nights)
        while game.status == Status.LIVE and game.phase < Phase.TANTRUM:
            _hire(table, workspace, _learn(workspace, nights, game, moment_of(game), lessons))
            if aside.status == Status.LIVE:
                _learn(workspace, nights, aside, moment_of(aside), lessons)
        if game.status != Status.LIVE:
            continue
        _learn(workspace, nights, game, moment_of(game), lessons)
        while play_to_tantrum(workspace, game, workspace.tape):
            for choice in range(2):
                table.aside[0] = game
                settle_tantrum(workspace, aside, choice == 1)
                _learn(workspace, nights, aside, np.int64(Moment.AFTER_TANTRUM.value), lessons)
            consoled, released = tantrum_values(workspace, game)
            strays = table.styles[game.player, 0] == Habit.ANYONE
            settle_tantrum(workspace, game, draw(game, 2) == 0 if strays else released > consoled)
        skip_idle_hirings(workspace, game)


@jit_outline
def _learn(workspace: Workspace, nights: Nights, game: Record, moment: int, lessons: Lessons) -> int:
    """Add a position to the lessons. For a hiring, returns how many bundles the search left in `workspace`."""
    if moment >= Moment.CURTAIN_UP:
        _add(lessons, workspace, game, moment, night_value(workspace, nights, game))
        # Hirings are the hardest to fit and the cheapest to value, so the one that the last sample led to is added.
        game = nights.game[0]
        if game.status != Status.LIVE or game.phase == Phase.SHOW:
            return 0
    count = search_hires(workspace, game)
    _add(lessons, workspace, game, moment_of(game), workspace.worths[best_bundle(workspace, 0, count)])
    return count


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


@jit_inline
def _hire(table: Table, workspace: Workspace, count: int) -> None:
    """Finish a hiring whose bundles are in `workspace`, and set aside where another choice would have led."""
    game, aside = table.game[0], table.aside[0]
    best = best_bundle(workspace, 0, count)
    other = _runner_up(workspace, game, best, count)
    habit, strays = table.styles[game.player, 0], draw(game, 100) < table.styles[game.player, 1]
    table.aside[0] = workspace.bundles[best if strays else other]
    if strays and habit != Habit.RUNNER_UP:
        _hire_by_habit(workspace, game, habit)
    else:
        chosen = workspace.bundles[other if strays else best]
        for die in range(KINDS):
            for _ in range(game.pool[die] - chosen.pool[die]):
                hire(game, workspace.tape, die)
    for position in (game, aside):
        say_done(workspace, position)
        skip_idle_hirings(workspace, position)


@jit_inline
def _runner_up(workspace: Workspace, game: Record, best: int, count: int) -> int:
    """The better of two bundles drawn from all but the best."""
    one, another = (best + 1 + draw(game, count - 1)) % count, (best + 1 + draw(game, count - 1)) % count
    return one if workspace.worths[one] > workspace.worths[another] else another


@jit_inline
def _hire_by_habit(workspace: Workspace, game: Record, habit: int) -> None:
    while habit != Habit.NOBODY and hireable(game):
        if habit == Habit.ANYONE:
            die = draw(game, KINDS)
        elif habit == Habit.BIGGEST:
            die = KINDS - 1
        else:
            die = 0
        while not hireable(game) >> die & 1:
            die = (die + (-1 if habit == Habit.BIGGEST else 1)) % KINDS
        hire(game, workspace.tape, die)
        if habit == Habit.ANYONE and draw(game, 2) == 0:
            return


@jit_outline
def _add(lessons: Lessons, workspace: Workspace, game: Record, moment: int, target: float) -> None:
    row = lessons.counts[moment]
    if row < lessons.targets.shape[1]:
        write_features(game, workspace.rules[0], lessons.inputs[moment, row])
        lessons.targets[moment, row] = target
        lessons.counts[moment] += 1
