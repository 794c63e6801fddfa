import numpy as np
import pytest

import ballyhoo

GAME = "circus-divas"


def test_a_policy_draws_its_moves_by_its_probabilities():
    games = ballyhoo.batch(GAME, 1, seed=0)
    observations, masks = games.observations.repeat(20_000, 0), games.masks.repeat(20_000, 0)
    weights = np.zeros((9, observations.shape[1]))
    policy = ballyhoo.Policy(games.rules, [(weights, np.arange(9) / 4)])
    agent = ballyhoo.agent(policy, games, seed=0, sample=True)
    shares = np.bincount(agent.act_batch(observations, masks), minlength=9) / len(masks)
    assert shares == pytest.approx(agent.probabilities(observations[:1], masks[:1])[0], abs=0.01)
    assert not shares[masks[0] == 0].any()


def test_the_suffix_works_for_any_policy_and_the_default_stays(tmp_path):
    ballyhoo.agent("pretrained", ballyhoo.make_rules(GAME, "big-top")).policy.save(tmp_path / "mine")
    drawn = ballyhoo.evaluate(GAME, f"{tmp_path}/mine+sample", [tmp_path / "mine", "pretrained+SAMPLE"], games=2000)
    assert (drawn.rules.dice_sets, drawn.agent) == (2, f"{tmp_path}/mine+sample")
    assert drawn.results[0].outcome["score"].sums.std() > 0
    assert [ballyhoo.agent(name, GAME).sample for name in ("pretrained", "pretrained+sample")] == [False, True]


def test_only_a_policy_can_draw_and_a_file_still_names_no_code(tmp_path):
    with pytest.raises(ballyhoo.InputError, match="heuristic is not one"):
        ballyhoo.agent("heuristic+sample", GAME)
    (tmp_path / "mine.toml").write_text('[train]\nopponent = "run@os:system+sample"\n')
    with pytest.raises(ballyhoo.InputError, match="a file may never"):
        ballyhoo.train(GAME, tmp_path / "run", config=tmp_path / "mine.toml")
