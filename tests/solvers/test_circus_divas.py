import numpy as np
import pytest

import ballyhoo
from ballyhoo.agents.baselines.circus_divas import SeventyRule
from tests.solvers.consistency import assert_values_are_a_martingale


@pytest.mark.parametrize(("target", "value"), [(20, 0.64726), (30, 0.64065)])
def test_known_values(target, value):
    assert ballyhoo.solve("circus-divas", target=target).value == pytest.approx(value, abs=1e-4)


@pytest.mark.slow
def test_the_full_game():
    solved = ballyhoo.solve("circus-divas")
    known = {"d4 and d6": 0.59563, "d6": 0.44420, "d8": 0.40309, "d10": 0.40302, "d4": 0.37977, "nobody": 0.13067}
    assert solved.value == pytest.approx(0.59563, abs=1e-4)
    assert solved.openings.moves == pytest.approx({f"hire {dice}": value for dice, value in known.items()}, abs=1e-4)
    assert ballyhoo.evaluate("circus-divas", SeventyRule, regret=True).regret.score.mean == pytest.approx(
        0.478, abs=0.005
    )


@pytest.mark.parametrize(
    "options", [{"target": 20}, {"target": 30, "start_money": 25}, {"target": 20, "start_money": 5}]
)
def test_perfect_play_in_the_engine_gives_the_solvers_value(options):
    (result,) = ballyhoo.evaluate("circus-divas", "optimal", ["optimal"], games=24_000, **options).results
    assert result.outcome["seat0.score"].share().side_of(ballyhoo.solve("circus-divas", **options).value) == 0
    assert result.outcome["truncation"].total == 0


def test_every_kind_of_action_is_worth_what_follows_it():
    assert_values_are_a_martingale(ballyhoo.make_rules("circus-divas", target=20, start_money=16), games=6000)


def scripted(rolls, actions, **options):
    env = ballyhoo.env("circus-divas", **options)
    env.reset(seed=0, options={"first": 0, "rolls": rolls})
    for action in actions:
        env.step(env.action_names.index(action))
    return env


def test_a_tantrum_in_an_extra_show_by_hand():
    # Both reach $20. In the extra show the opener's d6 rolls a 2, and the other's d4 a 1: that is 23 against 21.
    env = scripted([6, 4, 2, 1], ["hire d6", "done", "hire d4", "done", "done", "done"], target=20, start_money=19)
    assert ballyhoo.action_values(env) == {"console": 0, "release": 0}
    # If the opener's d6 rolls the 1 instead, only a 1 from the d4 levels it, and then the night is played again.
    env = scripted([6, 4, 1], ["hire d6", "done", "hire d4", "done", "done", "done"], target=20, start_money=19)
    values = ballyhoo.action_values(env)
    # A d6 beats a d4 in 14 of 24 rolls and ties in 4. Both console, so a tie repeats.
    assert values == pytest.approx({"console": 14 / 20 / 4, "release": 0}, abs=1e-6)


def test_a_sure_win_is_taken_and_not_sat_on():
    # The opener is left with $1 and nobody, so passing for ever would lose nothing at any one move.
    env = scripted([1], ["hire d10", "done", "release"], target=20)
    assert ballyhoo.action_values(env)["done"] == pytest.approx(1, abs=1e-5)
    assert env.action_names[ballyhoo.agent("optimal", env).act(env.last()[0])] == "hire d4"


@pytest.mark.parametrize(
    ("options", "message"),
    [({"dice_sets": 2}, "limit is 1 set"), ({"target": 201}, "limit is 200"), ({"max_rounds": 10}, "150 or more")],
)
def test_rules_beyond_the_solver_are_refused(options, message):
    with pytest.raises(ballyhoo.InputError, match=message):
        ballyhoo.agent("optimal", ballyhoo.make_rules("circus-divas", **options))


def test_observations_from_other_rules_are_refused():
    games = ballyhoo.batch("circus-divas", 1, target=1000, start_money=999)
    solver = ballyhoo.solver(ballyhoo.make_rules("circus-divas", target=20))
    with pytest.raises(ballyhoo.InputError, match="observation"):
        solver.batch_values(games.observations * np.float32(9), games.masks)
    with pytest.raises(ballyhoo.InputError, match="player to move"):
        solver.batch_values(games.observe(1 - int(games.players[0]))[0], games.masks)
