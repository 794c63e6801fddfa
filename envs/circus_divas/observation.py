"""What a player sees of Circus Divas. `CircusDivasRules.features` describes each entry."""

import numpy as np

from ballyhoo.envs.circus_divas.kernel import KINDS, PRICE
from ballyhoo.envs.circus_divas.rules import CLOSE, FAR, Phase
from ballyhoo.envs.engine.compiling import Record, jit_inline
from ballyhoo.envs.engine.intrinsics import put, widen
from ballyhoo.envs.engine.record import Status

_SIXTEENTH = np.float32(1 / 16)


@jit_inline
def observe(game: Record, rules: Record, at: Record, viewer: int, out: np.ndarray) -> None:
    """Fill `out`, which is all zeros; `at` says where each feature starts."""
    live = game.status == Status.LIVE
    tantrum = live & (game.phase == Phase.TANTRUM)
    if live:
        put(out, at.phase + game.phase, 1)
    out[at.my_move] = live & (game.player == viewer)
    out[at.opener] = game.first == viewer
    out[at.extra_show] = game.extra_show
    out[at.round] = np.float32(game.round) / np.float32(rules.max_rounds)
    put(out, at.tantrum + game.die, tantrum)
    out[at.waiting] = game.waiting * tantrum
    widen(out, at.pool, game.pool, KINDS, 1.0)
    for seat in range(2):
        player = (viewer ^ seat) & 1
        takings = 0
        widen(out, at.troupe + seat * KINDS, game.troupe[player], KINDS, 1.0)
        for die in range(KINDS):
            takings += game.troupe[player, die] * (1 + PRICE[die] // 2)
        money = game.money[player]
        put(out, at.money + seat, np.float32(money) / np.float32(rules.target))
        put(out, at.earned + seat, np.float32(game.earned[player] * tantrum) * _SIXTEENTH)
        put(out, at.takings + seat, np.float32(takings) * _SIXTEENTH)
        put(out, at.nearness + seat, np.float32(min(max(money - rules.target + CLOSE, 0), 2 * CLOSE)) * _SIXTEENTH)
        put(out, at.at_target + seat, money >= rules.target)
        nights = np.floor(np.float32(8 * max(rules.target - money, 0)) / np.float32(max(takings, 1)))
        put(out, at.nights + seat, min(nights, np.float32(FAR)) / np.float32(32))
    lead = game.money[viewer & 1] - game.money[~viewer & 1]
    out[at.lead] = np.float32(min(max(lead, -CLOSE), CLOSE)) * _SIXTEENTH
