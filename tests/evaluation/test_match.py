import numpy as np
import pytest

import ballyhoo
from ballyhoo.agents.naming.names import agent_factory
from ballyhoo.evaluation.match import CHUNK, Match, combine, versus


def match(rules, subject, opponent, games, **more):
    return Match(rules, versus(rules, agent_factory(subject, rules), agent_factory(opponent, rules)), games, **more)


@pytest.mark.parametrize("players", range(2, 7))
def test_rotation_gives_one_agent_exactly_an_equal_share_against_itself(players):
    outcome = match(
        ballyhoo.make_rules("step-right-up", players=players), "heuristic", "heuristic", 60 * players
    ).play()
    assert [outcome[f"seat{seat}.score"].count for seat in range(players)] == [60] * players
    assert sum(outcome[f"seat{seat}.score"].mean for seat in range(players)) == pytest.approx(1)
    assert outcome["score"].mean == pytest.approx(1 / players)


def test_the_two_sides_of_a_match_agree():
    rules = ballyhoo.make_rules("circus-divas")
    ours, theirs = match(rules, "greedy", "heuristic", 2000).play(), match(rules, "heuristic", "greedy", 2000).play()
    assert ours["win"].total == theirs["loss"].total > 0
    assert ours["money"].total == theirs["rival_money"].total


def test_a_truncated_game_is_shared():
    outcome = match(ballyhoo.make_rules("circus-divas", max_rounds=1), "greedy", "random", 100).play()
    assert (outcome["score"].mean, outcome["win"].total, outcome["loss"].total) == (0.5, 0, 0)
    assert outcome["truncation"].total == 100 - outcome["draw"].total > 90


def test_chunks_can_be_played_in_any_order_and_seeds_differ():
    rules = ballyhoo.make_rules("circus-divas", target=20)
    whole = match(rules, "random", "random", CHUNK + 100, seed=3)
    parts = combine([whole.play_chunk(1), whole.play_chunk(0)])
    assert np.array_equal(parts["money"].sums, whole.play()["money"].sums)
    assert parts["money"].total != match(rules, "random", "random", CHUNK + 100, seed=4).play()["money"].total


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("against_itself", [False, True])
def test_no_agent_is_shown_two_seats_or_two_seatings_of_a_deal(players, against_itself):
    hands_shown = {}

    class Remembers(ballyhoo.Agent):
        def act_in_games(self, observations, masks, ids):
            hands_shown.setdefault(self, set()).update(ids.tolist())
            return masks.argmax(axis=1)

    rules = ballyhoo.make_rules("step-right-up", players=players)
    entrant = agent_factory(Remembers, rules)
    Match(rules, versus(rules, entrant, entrant if against_itself else agent_factory("greedy", rules)), 60).play()
    assert len(hands_shown) == players * (players if against_itself else 1)
    assert {len(seats) for seats in hands_shown.values()} == {60 // players}


def test_an_instance_of_a_baseline_scores_as_its_name_does():
    rules = ballyhoo.make_rules("step-right-up")
    by_name, by_instance = (
        match(rules, it, "greedy", 300).play() for it in ("random", ballyhoo.agent("random", rules))
    )
    assert np.array_equal(by_name["money"].sums, by_instance["money"].sums)
