"""What is solved side by side, or once for many, must be what is solved alone."""

import numpy as np
import pytest

import ballyhoo
from ballyhoo.solvers.step_right_up.expert.queries import Searcher
from ballyhoo.solvers.yardsticks import Yardsticks, exact_solver


def decisions(rules, games, deals=None):
    batch, player, seen = ballyhoo.batch(rules, games, seed=4, deals=deals), ballyhoo.agent("greedy", rules), []
    for _ in range(40):
        seen.append((batch.observations.copy(), batch.masks.copy()))
        batch.step(player.act_batch(*seen[-1]))
    return [np.concatenate(part) for part in zip(*seen, strict=True)]


@pytest.mark.parametrize("options", [{}, {"preset": "boomtown"}])
def test_the_experts_values_do_not_depend_on_the_batch(options):
    rules = ballyhoo.make_rules("step-right-up", **options)
    shared, (observations, masks) = Yardsticks(rules).find("win"), decisions(rules, 150)
    together, alone = (type(shared)(rules, shared.networks) for _ in range(2))
    rows = np.arange(0, len(masks), 13)
    one_by_one = np.concatenate([alone.batch_values(observations[[row]], masks[[row]]) for row in rows])
    np.testing.assert_array_equal(together.batch_values(observations, masks)[rows], one_by_one)


@pytest.mark.parametrize("options", [{}, {"preset": "boomtown"}, {"players": 3}])
def test_the_experts_values_do_not_depend_on_what_it_has_seen(options):
    rules = ballyhoo.make_rules("step-right-up", **options)
    shared, (observations, masks) = Yardsticks(rules).find("win"), decisions(rules, 400)
    forwards, backwards = (type(shared)(rules, shared.networks) for _ in range(2))
    np.testing.assert_array_equal(
        forwards.batch_values(observations, masks), backwards.batch_values(observations[::-1], masks[::-1])[::-1]
    )


def test_the_experts_values_outlast_its_running_out_of_room():
    rules = ballyhoo.make_rules("step-right-up", preset="boomtown")
    shared, (observations, masks) = Yardsticks(rules).find("win"), decisions(rules, 50)
    searcher = Searcher(rules, shared.networks.weights)
    games = shared.games_seen(observations)
    expected = searcher.action_values(games, masks.shape[1])
    searcher.search.used[1] = len(searcher.search.values)
    np.testing.assert_array_equal(searcher.action_values(games, masks.shape[1]), expected)
    assert searcher.search.used[1] < len(searcher.search.values)


def test_a_hands_values_do_not_depend_on_the_hands_solved_with_it():
    rules = ballyhoo.make_rules("step-right-up", players=1)
    kind, (observations, masks) = type(exact_solver(rules)), decisions(rules, 6, deals=6)
    np.testing.assert_array_equal(
        kind(rules).batch_values(observations, masks)[:1], kind(rules).batch_values(observations[:1], masks[:1])
    )
