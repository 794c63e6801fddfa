import numpy as np
import pytest

import ballyhoo
from ballyhoo.agents.baselines.circus_divas import Heuristic
from ballyhoo.agents.naming.builtin import builtin
from ballyhoo.envs.step_right_up.cards import face_bits
from ballyhoo.evaluation.balance.self_play import self_play
from ballyhoo.evaluation.match import Match

# With two rounds, staff work only once, so they must be nearly free to pay.
CHEAP = {"rounds": 2, "hire_prices": [0, 0, 1, 1, 1]}


def test_the_openers_edge_is_the_known_one():
    study = ballyhoo.balance("circus-divas", target=30, games=6000)
    assert study.agent.entrant.name == "optimal"
    assert study.exact_first_seat == pytest.approx(0.64065, abs=1e-4)
    assert study.seats[0].side_of(0.64065) == 0
    assert study.finding.startswith("The opener has a large edge")
    worth = {choice.name: choice for choice in study.choices}
    assert worth["the d6"].score.low > 0.05 > worth["the d20"].score.high


def test_hiring_pays_when_cheap_and_hardly_ever_at_the_designers_prices():
    cheap, dear = (ballyhoo.balance("step-right-up", games=600, deals=12, **rules) for rules in (CHEAP, {"rounds": 2}))
    assert "Hiring pays well" in cheap.finding
    assert "Hiring hardly ever pays" in dear.finding
    worth = {choice.name: choice.money.mean for choice in cheap.choices}
    assert worth["hiring"] > worth["shills"] > worth["lawyers"]


@pytest.mark.slow
def test_a_player_who_may_not_hire_shills_stops_planning_for_them():
    study = ballyhoo.balance("step-right-up", preset="boomtown", games=2000, deals=8)
    worth = {choice.name: choice for choice in study.choices}
    assert 0 < worth["shills"].score.mean <= worth["hiring"].score.high
    assert worth["shills"].plan != "expert without shills"
    assert "with the luck of the rolls taken out" in study.choices_method


def test_a_choice_is_not_credited_with_the_gain_from_giving_up_another():
    class Releases(Heuristic):
        def act_batch(self, observations, masks):
            release = self.rules.action_names.index("release")
            return np.where(masks[:, release], release, super().act_batch(observations, masks))

    study = ballyhoo.balance("circus-divas", Releases, target=40, games=2000)
    assert "does harm" not in [study.size(choice) for choice in study.choices]
    assert {choice.name: choice.score.mean for choice in study.choices}["releasing"] == 0


def test_a_ban_on_all_staff_costs_what_rules_without_hiring_do():
    hand = {"nouns": [[1, 2], [3], [4, 5]], "descriptors": [[2, 3], [5], [1, 4]]}
    rules = ballyhoo.make_rules("step-right-up", "boomtown")
    cards = np.array([[[face_bits(card) for card in deck] for deck in hand.values()]])
    bans = {"all": [True] * 3, "none": [False] * 3, "shills": [False, False, True], "goons": [True, False, False]}
    lost = {name: float(loss[0]) for name, loss in ballyhoo.solver(rules).ban_losses(cards, bans).items()}
    assert lost["all"] == pytest.approx(10.813644 - ballyhoo.solve(rules, hand=hand, hire_prices=[]).value, abs=1e-4)
    assert lost["none"] == 0 < lost["goons"] < lost["shills"] <= lost["all"]


def deck(*faces):
    return [{"word": f"W{place}", "faces": card} for place, card in enumerate(faces)]


def test_cards_matter_only_if_they_differ():
    def study(cards):
        rules = {"players": 1, "rounds": 2, "noun_deck": deck(*cards), "descriptor_deck": deck(*cards)}
        return ballyhoo.balance("step-right-up", "heuristic", games=3000, **rules)

    alike, unlike = study([[1, 2]] * 6), study([[1]] * 3 + [[1, 2]] * 3)
    assert [card.money.mean for card in alike.cards] == [0, 0]
    assert alike.figures["deal_share"].side_of(0) == 0
    assert [card.money.side_of(0) for card in unlike.cards[:2]] == [-1, 1]


def test_the_deals_share_is_that_of_the_variance_between_deals():
    rules = ballyhoo.make_rules("step-right-up", players=1, payouts=[0] * 6, start_coins=100, hire_prices=[])
    agent = builtin("greedy", rules)
    by_deal = Match(rules, [agent], 60_000, deals=200).play()["money"]
    one_each = Match(rules, [agent], 2000).play()["money"]
    # A mean of 300 games still has a 300th of the dice's variance in it.
    expected = np.var(by_deal.sums / by_deal.counts) / np.var(one_each.sums) - 1 / 300
    found = self_play(rules, agent, 60_000, 0, 200)["deal"]
    assert 0 < found.estimate().low < expected < found.estimate().high


def test_a_comeback_needs_someone_to_have_been_behind():
    rules = ballyhoo.make_rules("step-right-up", players=3, payouts=[0] * 6, start_coins=0)
    level = self_play(rules, builtin("cautious", rules), 600, 0, None)
    assert (level["draws"].mean, level["comebacks"].count, level["rounds"].mean) == (1, 0, 3)
    assert level["seat2"].mean == pytest.approx(1 / 3)


def test_rules_that_cannot_be_solved_get_the_best_of_the_rest():
    study = ballyhoo.balance("circus-divas", preset="big-top", target=40, games=600)
    assert study.agent.entrant.name in ("heuristic", "greedy", "pretrained")
    assert "cannot be solved" in study.played_by
    assert study.exact_first_seat is None
