import numpy as np
import pytest

import ballyhoo
from ballyhoo.training.function.learner import REFERENCE_FUNCTIONS
from tests.training import nim

WINNING = {stones: stones % 3 - 1 for stones in range(1, nim.STONES + 1) if stones % 3}


@pytest.mark.parametrize(
    "learner", [pytest.param(it, marks=pytest.mark.slow) if it == "maskable-ppo" else it for it in REFERENCE_FUNCTIONS]
)
def test_it_learns_the_winning_move_of_nim(learner, tmp_path, own_catalog):
    ballyhoo.register_game(nim.GAME)
    agent = ballyhoo.train("nim", tmp_path, learner=learner, steps="200k", recipe={"eval_games": 0}).agent
    observations = np.eye(nim.STONES + 1, dtype=np.float32)[list(WINNING)]
    masks = np.array([[1, stones > 1] for stones in WINNING], np.int8)
    assert ballyhoo.agent(agent, "nim").act_batch(observations, masks).tolist() == list(WINNING.values())
