"""The expert's values: a search over the mover's own hires, with the networks' estimates where it stops."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ballyhoo.envs.circus_divas.kernel import (
    BOTH,
    KINDS,
    RECORD,
    Event,
    console,
    end_round,
    finish_hiring,
    hire,
    hireable,
    leave,
    performers,
)
from ballyhoo.envs.circus_divas.rules import Action, CircusDivasRules, Phase
from ballyhoo.envs.engine.chance import EVENT, Tape
from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline, jit_outline
from ballyhoo.envs.engine.record import Status
from ballyhoo.solvers.circus_divas.expert.features import write_features
from ballyhoo.solvers.expert import Weights, estimate

# Of the bundles of one size, this many of the best are tried with one more hire.
_BEAM = 6
# A bundle is given up if it is this much worse than hiring nobody in an even game, or less in a lopsided one.
_MARGIN = 0.03


class Moment(IntEnum):
    """The positions that have a network each. The first two have the numbers of their phases."""

    HIRING_FIRST = 0
    HIRING_SECOND = 1
    CURTAIN_UP = 2  # the opener is about to roll the round's first die
    AFTER_TANTRUM = 3


class Workspace(NamedTuple):
    """The networks, and the working arrays of a search. A *bundle* is a set of performers to hire in one turn."""

    rules: np.ndarray
    weights: Weights
    inputs: np.ndarray
    hidden: np.ndarray
    active: np.ndarray
    tape: Tape
    trial: np.ndarray  # one record, on which moves are tried
    bundles: np.ndarray  # the game after each bundle's hires, before its `done`
    keys: np.ndarray  # a number that is the same for the same hires in any order
    worths: np.ndarray  # the mover's value of each
    promising: np.ndarray  # whether it is still to be tried with one more hire


def new_workspace(rules: CircusDivasRules, weights: Weights) -> Workspace:
    inputs, width = weights.first.shape[1] - 1, weights.first.shape[2]
    most_bundles = 1 + KINDS * rules.dice_sets * _BEAM * KINDS
    return Workspace(
        rules.pack(),
        weights,
        np.zeros(inputs, np.float32),
        np.zeros((3, width), np.float32),
        np.zeros(inputs + width + 1, np.uint16),
        Tape(np.zeros(0, np.int64), np.zeros(0, EVENT)),
        np.zeros(1, RECORD),
        *(np.zeros(most_bundles, kind) for kind in (RECORD, np.int64, np.float64, np.bool_)),
    )


@jit_cached(slow="the expert")
def action_values(games: np.ndarray, workspace: Workspace, out: np.ndarray) -> None:
    """Write the mover's share of the win after each legal action. `out` starts at zero."""
    for row in range(len(games)):
        game, values = games[row], out[row]
        if game.phase == Phase.TANTRUM:
            values[Action.CONSOLE.value], values[Action.RELEASE.value] = tantrum_values(workspace, game)
            continue
        count = search_hires(workspace, game)
        values[Action.DONE.value] = workspace.worths[0]
        for bundle in range(1, count):
            for die in range(KINDS):
                if workspace.bundles[bundle].pool[die] < game.pool[die]:
                    values[die] = max(values[die], workspace.worths[bundle])


@jit_outline
def network_value(workspace: Workspace, game: Record, moment: int) -> float:
    """One network's estimate for the player whose turn it is. Its inputs are left in `workspace.inputs`."""
    write_features(game, workspace.rules[0], workspace.inputs)
    biases = workspace.weights.first[moment, -1]
    for unit in range(len(biases)):
        workspace.hidden[0, unit] = biases[unit]
    return estimate(workspace.weights, moment, workspace.inputs, workspace.hidden, workspace.active)


@jit_outline
def skip_idle_hirings(workspace: Workspace, game: Record) -> None:
    """Pass while the mover can hire nobody, or the game is to end this round, when no hire can help."""
    rules = workspace.rules[0]
    while game.status == Status.LIVE and game.phase < Phase.TANTRUM:
        ending = max(game.money[0], game.money[1]) >= rules.target or game.round == rules.max_rounds
        if hireable(game) and not ending:
            return
        say_done(workspace, game)


@jit_inline
def say_done(workspace: Workspace, game: Record) -> None:
    """End the mover's hiring. Unlike the kernel's `act`, this stops before any die is rolled."""
    if not finish_hiring(game, workspace.tape):
        end_round(game, workspace.rules[0], workspace.tape)


@jit_inline
def moment_of(game: Record) -> int:
    """The moment of a game that is at a hiring, or at the start of a round."""
    return min(int(np.int64(game.phase)), Moment.CURTAIN_UP.value)


@jit_outline
def value_to(workspace: Workspace, game: Record, player: int) -> float:
    """A player's share of the win at a hiring, the start of a round or the end. It moves on past idle hirings."""
    skip_idle_hirings(workspace, game)
    if game.status != Status.LIVE:
        return 0.5 if game.winners == BOTH else float(game.winners >> player & 1)
    value = network_value(workspace, game, moment_of(game))
    return value if game.player == player else 1 - value


@jit_inline
def settle_tantrum(workspace: Workspace, game: Record, releases: bool) -> None:
    if releases:
        leave(game, workspace.tape, Event.RELEASED.value)
    else:
        console(game, workspace.tape)


@jit_outline
def tantrum_values(workspace: Workspace, game: Record) -> tuple[float, float]:
    """The mover's values of consoling and of releasing."""
    for choice in range(2):
        workspace.trial[0] = game
        settle_tantrum(workspace, workspace.trial[0], choice == 1)
        workspace.worths[choice] = network_value(workspace, workspace.trial[0], np.int64(Moment.AFTER_TANTRUM.value))
    consoled, released = workspace.worths[0], workspace.worths[1]
    return consoled, released if has_dice_to_come(game) else min(released, consoled)


@jit_inline
def has_dice_to_come(game: Record) -> bool:
    """At a tantrum. A release keeps the console for a later one, so with none to come it gains nothing."""
    return game.waiting > 0 or game.to_come != 0


@jit_outline
def search_hires(workspace: Workspace, game: Record) -> int:
    """A beam search over bundles, one size at a time. Returns how many it valued; the first is the empty one."""
    workspace.bundles[0], workspace.keys[0] = game, 0
    start, count, trial = 0, 1, workspace.trial[0]
    while start < count:
        stop = count
        for bundle in range(start, stop):
            workspace.trial[0] = workspace.bundles[bundle]
            say_done(workspace, trial)
            workspace.worths[bundle] = worth = value_to(workspace, trial, np.int64(game.player))
            floor = workspace.worths[0] - _MARGIN * 4 * workspace.worths[0] * (1 - workspace.worths[0])
            workspace.promising[bundle] = (bundle == 0 or worth > floor) and hireable(workspace.bundles[bundle]) != 0
        for _ in range(_BEAM):
            parent = _take_most_promising(workspace, start, stop)
            if parent < 0:
                break
            count = _extend(workspace, parent, stop, count)
        start = stop
    # Two empty circuses can both wait for ever, so waiting is worth no more than a draw, or than hiring now.
    nobody_earns = performers(game, 0) + performers(game, 1) == 0
    if nobody_earns and count > 1 and max(game.money[0], game.money[1]) < workspace.rules[0].target:
        workspace.worths[0] = min(workspace.worths[0], max(0.5, workspace.worths[best_bundle(workspace, 1, count)]))
    return count


@jit_inline
def best_bundle(workspace: Workspace, start: int, stop: int) -> int:
    """The place of the bundle that is worth most. In a tie, it is the last."""
    best = start
    for bundle in range(start, stop):
        if workspace.worths[bundle] >= workspace.worths[best]:
            best = bundle
    return best


@jit_inline
def _take_most_promising(workspace: Workspace, start: int, stop: int) -> int:
    """Take the best bundle that is still to be tried with one more hire. Returns its place, or -1 if there is none."""
    best = -1
    for bundle in range(start, stop):
        if workspace.promising[bundle] and (best < 0 or workspace.worths[bundle] > workspace.worths[best]):
            best = bundle
    if best >= 0:
        workspace.promising[best] = False
    return best


@jit_inline
def _extend(workspace: Workspace, parent: int, first_of_size: int, count: int) -> int:
    """Add each new bundle with one more hire than `parent`. Returns the new count."""
    on_offer = hireable(workspace.bundles[parent])
    for die in range(KINDS):
        key, is_new = workspace.keys[parent] + (1 << 8 * die), on_offer >> die & 1 == 1
        for other in range(first_of_size, count):
            is_new &= workspace.keys[other] != key
        if is_new:
            workspace.bundles[count], workspace.keys[count] = workspace.bundles[parent], key
            hire(workspace.bundles[count], workspace.tape, die)
            count += 1
    return count
