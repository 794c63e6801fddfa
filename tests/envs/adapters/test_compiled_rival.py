import numpy as np
import pytest

import ballyhoo
from ballyhoo.envs.adapters.opponents.seat import Seat


@pytest.mark.parametrize("game", ["circus-divas", "step-right-up"])
def test_the_compiled_loop_plays_the_games_of_the_plain_one(game):
    rules = ballyhoo.make_rules(game)
    scripted = type(ballyhoo.agent("heuristic", rules))

    class Unhurried(scripted):
        fast_path = None

    seats = [Seat(rules, 4100, opponent, seed=3) for opponent in (scripted, Unhurried)]
    assert seats[0].batch.raw.is_plain_and_specialised
    player = ballyhoo.agent("random", rules, seed=0)
    for _ in range(40):
        actions = player.act_batch(*seats[0].observe())
        ours, plain = ([*seat.step(actions), *seat.observe()] for seat in seats)
        assert all(map(np.array_equal, ours, plain))
        for seat in seats:
            seat.reset(rows=np.flatnonzero(seat.batch.done))
    assert seats[0].batch.records["episode"].max() > 0
