"""A fixed set of deals is stated wherever it is used."""

import pytest

import ballyhoo

ALONE = ballyhoo.make_rules("step-right-up", "solitaire", rounds=2, hire_prices=[])
PAIR = ballyhoo.make_rules("step-right-up", rounds=2, hire_prices=[])
TINY = {"steps": 64, "num_games": 4, "rollout_steps": 16, "minibatch": 64, "layers": [16], "eval_games": 4}
GRID = {"start_coins": [1]}
REGRET, TRAINING = "The regret was measured on a fixed", "Training drew its hands from a fixed"

USES = {
    "luck": (lambda out: ballyhoo.evaluate(ALONE, "greedy", "random", games=4, luck_adjusted=True), "set of 300 deals"),
    "tournament": (lambda out: ballyhoo.tournament(ALONE, ["greedy", "random"], games=4, luck_adjusted=True), "300"),
    "sweep": (lambda out: ballyhoo.sweep(ALONE, "eval", GRID, out, agent="greedy", games=4, jobs=1), REGRET),
    "opponent": (lambda out: ballyhoo.train(PAIR, out, opponent="optimal", recipe=TINY), TRAINING),
    "teacher": (lambda out: ballyhoo.train(PAIR, out, imitate="optimal", recipe=TINY), TRAINING),
}


@pytest.mark.parametrize("use", USES)
def test_a_fixed_set_is_stated(use, tmp_path):
    work, words = USES[use]
    assert any(words in block for block in work(tmp_path / "out").blocks() if isinstance(block, str))


def test_seeds_and_their_report_state_the_set_of_their_regret(tmp_path):
    trained = ballyhoo.train_seeds(ALONE, "0-1", tmp_path / "out", recipe=TINY, jobs=1)
    assert REGRET in trained.blocks()[0]
    ballyhoo.report(trained.folder, tmp_path / "report.html")
    assert REGRET in (tmp_path / "report.html").read_text()
