"""From an observation of Circus Divas back to a position. Nothing in it is hidden."""

import numpy as np

from ballyhoo.envs.circus_divas.kernel import KINDS
from ballyhoo.envs.circus_divas.rules import Phase
from ballyhoo.envs.engine.compiling import jit_cached
from ballyhoo.envs.engine.record import NOBODY
from ballyhoo.envs.imagination import which, whole


@jit_cached()
def read_back(observations: np.ndarray, rules: np.ndarray, offsets: np.ndarray, games: np.ndarray) -> bool:
    """Fill zeroed records with each mover as player 0. Returns whether all are safe for a kernel."""
    options, at, safe = rules[0], offsets[0], True
    for row in range(len(games)):
        seen, game = observations[row], games[row]
        game.phase, game.die = which(seen, at.phase, Phase.SHOW.value), which(seen, at.tantrum, KINDS)
        game.first, game.extra_show, game.forfeited = not seen[at.opener], seen[at.extra_show] != 0, NOBODY
        game.round, game.waiting = whole(np.float64(seen[at.round]) * options.max_rounds), whole(seen[at.waiting])
        for seat in range(2):
            game.money[seat] = whole(np.float64(seen[at.money + seat]) * options.target)
            game.earned[seat] = whole(16 * seen[at.earned + seat])
            for die in range(KINDS):
                game.troupe[seat, die] = whole(seen[at.troupe + seat * KINDS + die])
        for die in range(KINDS):
            game.pool[die] = options.dice_sets - game.troupe[0, die] - game.troupe[1, die]
            game.to_come |= (die > game.die and game.troupe[0, die] > 0) << die
        safe &= game.phase != Phase.TANTRUM or game.troupe[0, game.die] > game.waiting
    return safe
