"""Ask an agent for its choice in every position of the solver's tables.

The tables leave out two things that an agent can see: the round, and at a tantrum tonight's earnings. It is asked at
typical values of those, so the tables are its true play only if it ignores both.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from ballyhoo.core import progress
from ballyhoo.core.threads import in_threads
from ballyhoo.envs.circus_divas.rules import Action, CircusDivasRules, Phase
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.compiling import jit_cached
from ballyhoo.solvers.circus_divas.fixed_side import CERTAIN, SLOT, FixedSide
from ballyhoo.solvers.circus_divas.hiring import OPENER, OTHER
from ballyhoo.solvers.circus_divas.troupes import DIGITS, GATE, KINDS, PRICE, TOTAL, TROUPES
from ballyhoo.solvers.responses import Opponent

# Positions in one question. A network's layers for this many stay in the processor's cache.
_ROWS = 2048
# How often progress is reported.
_REPORTS = 500
# Roughly what both circuses together earn in a round, from which the round is guessed.
_DOLLARS_A_ROUND = 25

# Positions that differ only in money. Pairs are the opener's and then the other's. Each has `least` dollars or more,
# and less than `stop`. In an extra show, those are the dollars earned in it.
_BLOCK = np.dtype(
    [
        ("phase", "i8"),
        ("die", "i8"),
        ("extra_show", "?"),
        ("troupe", "i8", (2,)),
        ("least", "i8", (2,)),
        ("stop", "i8", (2,)),
    ],
    align=True,
)


def tabulate(rules: CircusDivasRules, opponent: Opponent, who: int) -> FixedSide:
    """How the opponent plays as `who`, in every position that it can meet with a choice to make."""
    fixed, blocks = FixedSide.blank(who, rules.target), _blocks(rules.target, who)
    sizes = (blocks["stop"] - blocks["least"]).prod(axis=1).tolist()
    # Each is a block's place, and the first and the count of some of its positions.
    every_question = [
        (place, first, min(_ROWS, size - first)) for place, size in enumerate(sizes) for first in range(0, size, _ROWS)
    ]
    batches = [Batch(rules, _ROWS, 0, autoreset=False) for _ in range(opponent.threads)]
    not_in_use = [(batch, opponent.seated_at(batch)) for batch in batches]

    def ask(question: Sequence[int]) -> None:
        place, first, count = question
        block = blocks[place : place + 1]
        batch, chances = not_in_use.pop()
        rows, cells = batch.raw.all_rows[:count], np.empty((count, 2), np.int64)
        _set_up(block, who, first, batch.raw.packed_rules, cells, batch.records)
        batch.raw.show(rows)
        _keep(block, cells, chances(rows), fixed)
        not_in_use.append((batch, chances))

    with progress.bar(
        f"Asking for its moves as {'the opener' if who == OPENER else 'the other'}", sum(sizes)
    ) as update:
        # Left to another thread, compiling could not be interrupted.
        ask(every_question[0])
        for questions in np.array_split(np.array(every_question), _REPORTS):
            in_threads(ask, questions.tolist(), opponent.threads)
            update(int(questions[:, -1].sum()))
    return fixed


def _blocks(target: int, who: int) -> np.ndarray:
    """A round starts below the target. A circus then gains at most its troupe's sides, and the gate of a full one."""
    blocks = []
    for troupes in product(range(TROUPES), repeat=2):
        if troupes[OPENER] & troupes[OTHER]:
            continue
        gains = TOTAL[list(troupes)] + KINDS
        if prices := [PRICE[die] for die in range(KINDS) if not sum(troupes) >> die & 1]:
            least = (min(prices), 0) if who == OPENER else (0, min(prices))
            if (least < target + gains).all():
                for phase in (Phase.HIRING_FIRST, Phase.HIRING_SECOND):
                    blocks.append((phase, 0, False, troupes, least, target + gains))
        for die in range(KINDS):
            if troupes[who] >> die & 1:
                so_far = TOTAL[troupes[who] & (1 << die) - 1] + KINDS
                earned = np.array((so_far, 0) if who == OPENER else (gains[OPENER], so_far))
                blocks.append((Phase.TANTRUM, die, False, troupes, (0, 0), target + earned))
                blocks.append((Phase.TANTRUM, die, True, troupes, (0, 0), 1 + earned))
    return np.array(blocks, _BLOCK)


@jit_cached()
def _set_up(blocks: np.ndarray, who: int, first: int, rules: np.ndarray, cells: np.ndarray, games: np.ndarray) -> None:
    """Write the positions of one block from its `first` on, and their dollars in `cells`. The opener is player 0."""
    block, options = blocks[0], rules[0]
    width, tantrum = block.stop[OTHER] - block.least[OTHER], block.phase == Phase.TANTRUM
    # Who has rolled tonight: the mover's dice below the tantrum, and before them all the opener's.
    earlier = block.troupe[who] & (1 << block.die) - 1
    so_far = GATE[block.troupe[who]] + GATE[earlier] + TOTAL[earlier] // 2
    whole_show = 2 * GATE[block.troupe[OPENER]] + TOTAL[block.troupe[OPENER]] // 2
    typical = (so_far, 0) if who == OPENER else (whole_show, so_far)
    may_be_opening = not tantrum and (block.phase == Phase.HIRING_FIRST) == (who == OPENER)
    for row in range(len(cells)):
        game = games[row]
        game.first, game.player, game.phase, game.extra_show = OPENER, who, block.phase, block.extra_show
        game.die = block.die
        cells[row, OPENER] = block.least[OPENER] + (first + row) // width
        cells[row, OTHER] = block.least[OTHER] + (first + row) % width
        wealth, opening = 0, may_be_opening
        for player in range(2):
            troupe, dollars = block.troupe[player], cells[row, player]
            for die in range(KINDS):
                game.troupe[player, die] = troupe >> die & 1
            if block.extra_show:
                game.money[player], game.earned[player] = options.target + dollars, dollars
            else:
                game.money[player] = dollars
                game.earned[player] = tantrum * min(max(typical[player], dollars - options.target + 1), dollars)
            wealth += game.money[player] + TOTAL[troupe]
            opening &= dollars + TOTAL[troupe] == options.start_money
        for die in range(KINDS):
            game.pool[die] = 1 - game.troupe[OPENER, die] - game.troupe[OTHER, die]
        game.round = 0 if opening else min(1 + wealth // _DOLLARS_A_ROUND, options.max_rounds)


@jit_cached()
def _keep(blocks: np.ndarray, cells: np.ndarray, chances: np.ndarray, fixed: FixedSide) -> None:
    """Write the (N, actions) chances of these cells of one block into the tables."""
    block = blocks[0]
    opener, other = block.troupe
    slots = SLOT[DIGITS[opener] + 2 * DIGITS[other]]
    consoles = fixed.consoles_in_extra_show if block.extra_show else fixed.consoles
    hires = fixed.hires_first if block.phase == Phase.HIRING_FIRST else fixed.hires_second
    for row in range(len(cells)):
        openers, others = cells[row]
        if block.phase == Phase.TANTRUM:
            consoles[slots[block.die], openers, others] = round(CERTAIN * chances[row, Action.CONSOLE.value])
            continue
        no_bigger = chances[row, Action.DONE.value]
        for die in range(KINDS):
            if not (opener | other) >> die & 1 and chances[row, die] > 0:
                no_bigger += chances[row, die]
                hires[slots[die], openers, others] = round(CERTAIN * chances[row, die] / no_bigger)
