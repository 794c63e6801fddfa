import numpy as np
import pytest

import ballyhoo
from ballyhoo.solvers.step_right_up import plan, store
from tests.solvers.consistency import assert_values_are_a_martingale

HAND = {"nouns": [[1, 2], [3], [4, 5]], "descriptors": [[2, 3], [5], [1, 4]]}


@pytest.mark.parametrize(("preset", "value"), [("default", 4.392383), ("boomtown", 10.813644)])
def test_the_known_hand(preset, value):
    assert ballyhoo.solve("step-right-up", hand=HAND, preset=preset).value == pytest.approx(value, abs=1e-4)


def last_turn_value(noun, descriptor, earlier, hires):
    """The value of the last of two turns, after jail in the first, and with debt so that coins have no floor."""
    env = ballyhoo.env("step-right-up", players=1, rounds=2, allow_debt=True, start_coins=0, hire_prices=[0] * 5)
    hand = {"nouns": [[1], noun], "descriptors": [earlier, descriptor]}
    env.reset(options={"hands": [hand], "rolls": [6, 6, 6]})
    for action in ["noun 1", "descriptor 1", *hires]:
        env.step(env.action_names.index(action))
    return ballyhoo.action_values(env)["done"]


def test_the_known_turn_with_one_employee_of_each_kind():
    hires = ["hire goon", "hire lawyer", "hire shill"]
    assert last_turn_value([1, 2], [2, 3], [3, 5], hires) == pytest.approx(2.172874, abs=1e-4)


@pytest.mark.parametrize(("noun", "descriptor", "value"), [([2, 4], [3, 5], 1.063720), ([3], [1], 0.273403)])
def test_the_known_turns_with_no_staff(noun, descriptor, value):
    # With debt and no hiring, the two turns are independent. So the first is worth the hand less the second.
    rules = ballyhoo.make_rules("step-right-up", players=1, rounds=2, allow_debt=True, start_coins=0, hire_prices=[])
    both = ballyhoo.solve(rules, hand={"nouns": [noun] * 2, "descriptors": [descriptor] * 2}).value
    assert both - last_turn_value(noun, descriptor, descriptor, []) == pytest.approx(value, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "deals", "value", "margin"), [("default", 1500, 4.06, 0.01), ("boomtown", 600, 6.76, 0.22)]
)
def test_the_mean_over_deals(preset, deals, value, margin):
    """The known value is a sample and so is ours, so their 95% margins combine."""
    ours = ballyhoo.solve("step-right-up", deals=deals, preset=preset).estimate
    print(preset, ours.text(4))
    assert ours.mean == pytest.approx(value, abs=np.hypot(margin, ours.high - ours.mean))


VARIANTS = [
    {"preset": "boomtown"},
    {"preset": "boomtown", "allow_debt": True, "start_coins": 0},
    {"preset": "boomtown", "keep_employees": False, "start_coins": 60},
    {"rounds": 2, "payouts": [0, 0, 5, 5, 400, 1000], "hire_prices": [0, 3, 300]},
    {"rounds": 4, "hire_prices": [1, 3]},
    {"rounds": 5, "hire_prices": [1], "noun_deck": [["Owl", [1 + card % 5]] for card in range(5)]},
]


@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_every_kind_of_action_is_worth_what_follows_it(options):
    assert_values_are_a_martingale(ballyhoo.make_rules("step-right-up", players=1, **options), games=3000, deals=3)


@pytest.mark.parametrize(
    "options",
    [{"players": 3}, pytest.param({"preset": "boomtown", "open_hands": True}, marks=pytest.mark.slow)],
    ids=str,
)
def test_perfect_play_in_the_engine_gives_the_solvers_value(options):
    evaluation = ballyhoo.evaluate("step-right-up", "optimal", regret=True, games=6000, deals=4, **options)
    outcome = evaluation.results[0].outcome
    assert outcome["regret"].total == 0
    assert outcome["money"].mean == pytest.approx(3 + outcome["best_profit"].mean, rel=0.04)
    assert "not the same as its chance of winning" in evaluation.notes[0]


def test_more_hands_than_fit_in_memory_get_the_same_values(monkeypatch):
    rules = ballyhoo.make_rules("step-right-up", rounds=2, players=1)
    games, roomy = ballyhoo.batch(rules, 7, seed=0), ballyhoo.solver(rules)
    expected = roomy.batch_values(games.observations, games.masks)
    monkeypatch.setattr(store, "MEMORY", 3 * 4 * 3300)
    np.testing.assert_array_equal(type(roomy)(rules).batch_values(games.observations, games.masks), expected)


def test_all_rules_share_one_limit_on_memory(monkeypatch):
    monkeypatch.setattr(store, "MEMORY", 4000)
    older, newer = store.Store(100), store.Store(100)
    older.hands.grow_to(10)
    assert older.hands.bytes_taken == 4000
    newer.make_room(1)
    assert older.hands.bytes_taken == 0


def test_the_estimate_of_work_tells_long_solves_from_short():
    seconds = [plan.hand_seconds(ballyhoo.make_rules("step-right-up", rounds=rounds)) for rounds in (2, 3, 4, 5)]
    assert seconds[0] < seconds[1] < 0.2 < seconds[2] < 10 < seconds[3]


def test_a_schedule_cuts_long_steps_without_losing_a_case():
    rules = ballyhoo.make_rules("step-right-up", rounds=5, payouts=[10, 20, 40, 80, 160, 320], hire_prices=[20, 200])
    steps = np.concatenate(plan.schedule(rules, plan.NO_BAN))
    later_parts = np.flatnonzero(steps["first"])
    assert len(later_parts) > 0
    assert (steps["first"][later_parts] == steps["stop"][later_parts - 1]).all()
    assert (steps["first"] % plan.LANES == 0).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"refunds_from": "anyone"}, "needs refunds_from = 'own'"),
        ({"rounds": 5, "payouts": [1000] * 6, "hire_prices": [5000] * 5}, "limit is 50,000,000"),
    ],
)
def test_rules_beyond_the_solver_are_refused(options, message):
    with pytest.raises(ballyhoo.InputError, match=message):
        ballyhoo.solve("step-right-up", **options)


@pytest.mark.parametrize("coins", [1, 50])
def test_a_position_that_the_rules_cannot_reach_is_refused(coins):
    games = ballyhoo.batch("step-right-up", 1, seed=0, start_coins=coins)
    with pytest.raises(ballyhoo.InputError, match="the solver's rules"):
        ballyhoo.solver("step-right-up").batch_values(games.observations, games.masks)


def test_a_vector_environment_keeps_to_a_fixed_set_of_deals_against_optimal():
    def hands(opponent):
        envs = ballyhoo.vector_env("step-right-up", 320, opponent=opponent, rounds=2, hire_prices=[])
        return len(np.unique(envs.seat.batch.records["card"], axis=0))

    assert (hands("optimal"), hands("random")) == (300, 320)
