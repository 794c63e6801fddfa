"""Means over a night's dice, which have too many outcomes to list.

They are taken over a Latin hypercube: in the samples, each performer's faces are spread as evenly as they can be. Any
one sample is a fair roll of all the dice, so a mean is unbiased.
"""

from typing import NamedTuple

import numpy as np

from ballyhoo.envs.circus_divas.kernel import KINDS, PRICE, RECORD, act, end_round, finish_show, perform
from ballyhoo.envs.circus_divas.rules import Action, CircusDivasRules, Phase
from ballyhoo.envs.engine.chance import Tape, draw, mix
from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline, jit_outline
from ballyhoo.envs.engine.record import NOBODY, Status
from ballyhoo.solvers.circus_divas.expert.features import to_roll
from ballyhoo.solvers.circus_divas.expert.search import (
    Workspace,
    has_dice_to_come,
    settle_tantrum,
    tantrum_values,
    value_to,
)

# Sets the stream of a step's samples apart from that of its real dice.
_APART = np.uint64(0x5A3B1E5A3B1E5A3B)


class Nights(NamedTuple):
    """Samples of a night's dice. Positions that are valued on the same samples differ with little noise."""

    faces: np.ndarray  # by player, kind of die, performer of that kind, and sample
    scripts: np.ndarray  # by sample: the faces that a position has yet to roll, in order, at the end of the row
    source: np.ndarray  # one record, whose deal stream the samples are drawn from
    game: np.ndarray  # one record, in which a sample is played


def new_nights(rules: CircusDivasRules, samples: int) -> Nights:
    faces = np.zeros((2, KINDS, rules.dice_sets, samples), np.int64)
    scripts = np.zeros((samples, KINDS * rules.dice_sets), np.int64)
    return Nights(faces, scripts, np.zeros(1, RECORD), np.zeros(1, RECORD))


@jit_outline
def draw_faces(nights: Nights) -> None:
    """Draw new samples, for every performer that either circus could have."""
    source, samples = nights.source[0], len(nights.scripts)
    for die in range(KINDS):
        for copy in range(nights.faces.shape[2]):
            for player in range(2):
                faces, offset = nights.faces[player, die, copy], draw(source, PRICE[die])
                for sample in range(samples):
                    place = draw(source, sample + 1)
                    faces[sample] = faces[place]
                    faces[place] = 1 + (sample * PRICE[die] + offset) // samples


@jit_outline
def _write_scripts(nights: Nights, game: Record) -> int:
    """Returns how many dice the position has yet to roll. Their order does not depend on what they show."""
    count, end = 0, nights.scripts.shape[1] - 1
    for player in (1 - np.int64(game.first), np.int64(game.first)):
        for die in range(KINDS - 1, -1, -1):
            for copy in range(to_roll(game, player, die)):
                for sample in range(len(nights.scripts)):
                    nights.scripts[sample, end - count] = nights.faces[player, die, copy, sample]
                count += 1
    return count


@jit_inline
def _start_sample(workspace: Workspace, nights: Nights, game: Record, dice: int, sample: int) -> Tape:
    """Copy the game. Rolls beyond its script, such as the coin, come from a stream of the sample's own."""
    nights.game[0] = game
    nights.game[0].scripted = dice
    nights.game[0].dice_stream = mix(nights.source[0].deal_stream + np.uint64(sample))
    return Tape(nights.scripts[sample], workspace.tape.events)


@jit_outline
def play_to_tantrum(workspace: Workspace, game: Record, tape: Tape) -> bool:
    """Go on with the shows. Returns True at a tantrum, or False once the night is over."""
    while True:
        perform(game, tape)
        if game.phase == Phase.TANTRUM:
            return True
        if not finish_show(game, tape):
            end_round(game, workspace.rules[0], tape)
            return False
        if game.phase != Phase.SHOW:
            return False


@jit_outline
def night_value(workspace: Workspace, nights: Nights, game: Record) -> float:
    """The performing player's mean value at the end of the night. The last sample's end is left in `nights.game`."""
    dice, total, played = _write_scripts(nights, game), 0.0, nights.game[0]
    for sample in range(len(nights.scripts)):
        tape = _start_sample(workspace, nights, game, dice, sample)
        while play_to_tantrum(workspace, played, tape):
            consoled, released = tantrum_values(workspace, played) if has_dice_to_come(played) else (1.0, 0.0)
            settle_tantrum(workspace, played, released > consoled)
        total += value_to(workspace, played, np.int64(game.player))
    return total / len(nights.scripts)


@jit_cached(slow="the expert")
def step_luck(
    before: np.ndarray, actions: np.ndarray, after: np.ndarray, workspace: Workspace, nights: Nights, out: np.ndarray
) -> None:
    """Write each mover's value after their step, less its mean over other rolls of the same step.

    The samples are as fair as the real dice, so the difference has a mean of zero however wrong the networks are.
    """
    rules, played = workspace.rules[0], nights.game[0]
    for row in range(len(before)):
        game, action, mover = before[row], actions[row], np.int64(before[row].player)
        no_round_began = game.phase != Phase.TANTRUM and after[row].round == game.round
        if no_round_began or after[row].forfeited != NOBODY:
            continue  # No die was rolled.
        nights.source[0].deal_stream = mix(game.dice_stream ^ _APART)
        draw_faces(nights)
        total = 0.0
        dice = _write_scripts(nights, _with_hire(nights, game, action))
        for sample in range(len(nights.scripts)):
            act(played, rules, _start_sample(workspace, nights, game, dice, sample), action)
            total += _decision_value(workspace, played, mover)
        nights.game[0] = after[row]
        out[row] = _decision_value(workspace, played, mover) - total / len(nights.scripts)


@jit_inline
def _with_hire(nights: Nights, game: Record, action: int) -> Record:
    """A copy of the game, with the troupe that the action leaves to perform."""
    nights.game[0] = game
    if action < Action.DONE:
        nights.game[0].troupe[game.player, action] += 1
    return nights.game[0]


@jit_outline
def _decision_value(workspace: Workspace, game: Record, player: int) -> float:
    """A player's value wherever a step can end, by the networks alone."""
    if game.status != Status.LIVE or game.phase != Phase.TANTRUM:
        return value_to(workspace, game, player)
    value = max(tantrum_values(workspace, game))
    return value if game.player == player else 1 - value
