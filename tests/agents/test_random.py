import numpy as np
import pytest

import ballyhoo


@pytest.mark.parametrize("rounds", [None, 2, 3, 4, 5])
def test_each_draw_picks_its_share_of_the_legal_actions(rounds):
    rules = ballyhoo.make_rules("step-right-up", rounds=rounds) if rounds else ballyhoo.make_rules("circus-divas")
    rng = np.random.default_rng(0)
    masks = rng.random((3000, len(rules.action_names))) < rng.random((3000, 1))
    agent, twin = (ballyhoo.agent("random", rules, seed=1) for _ in range(2))
    legal = [np.flatnonzero(mask) if mask.any() else [0] for mask in masks]
    expected = [moves[int(draw * len(moves))] for moves, draw in zip(legal, twin.rng.random(3000), strict=True)]
    assert agent.act_batch(np.zeros((3000, rules.layout.size)), masks).tolist() == expected


@pytest.mark.parametrize("shape", [(9,), (2, 7), (2, 25)])
def test_masks_of_no_game_are_refused(shape):
    with pytest.raises(ballyhoo.InputError, match=r"Masks are shaped \(N, 9\)"):
        ballyhoo.agent("random", "circus-divas").act_batch(np.zeros((2, 45)), np.ones(shape))
