import numpy as np
import pytest
from scipy.special import ndtr

import ballyhoo
from ballyhoo.evaluation.luck import adjusted_score, without_luck
from ballyhoo.evaluation.stats.tally import Tally, across
from tests.evaluation.agents import AT_THE_LIMIT, hires_last
from tests.solvers.nonsense import nonsense


def played(rules, agent, rival, **how):
    return ballyhoo.evaluate(rules, agent, rival, **how).results[0]


@pytest.mark.parametrize("players", [2, pytest.param(3, marks=pytest.mark.slow)])
def test_wrong_values_leave_the_score_unbiased_and_its_intervals_covering(players):
    rules = ballyhoo.make_rules("step-right-up", preset="boomtown", rounds=2, players=players)
    truth, judge = played(rules, "heuristic", "greedy", games=120_000, seed=999).score.mean, nonsense(rules)
    how = {"games": 120, "luck_adjusted": True, "judge": judge}
    results = [played(rules, "heuristic", "greedy", seed=seed, **how) for seed in range(40)]
    assert sum(it.adjusted.side_of(truth) == 0 for it in results) >= 35
    assert across([it.adjusted.mean - it.score.mean for it in results]).side_of(0) == 0
    assert all(it.outcome["luck"].sums.any() for it in results)
    assert across([it.outcome["luck"].mean for it in results]).side_of(0) == 0


@pytest.mark.parametrize(("game", "options"), [("circus-divas", {"target": 20}), ("step-right-up", {})])
def test_good_values_give_the_same_score_with_a_narrower_interval(game, options):
    rules = ballyhoo.make_rules(game, **options)
    truth = played(rules, "heuristic", "cautious", games=100_000, seed=999).score.mean
    result = played(rules, "heuristic", "cautious", games=1000, luck_adjusted=True)
    assert result.adjusted.mean == pytest.approx(truth, abs=0.015)
    assert result.adjusted.high - result.adjusted.low < (result.score.high - result.score.low) / 2


def test_against_perfect_play_a_score_less_all_its_luck_is_a_half_less_the_regret():
    found = ballyhoo.evaluate("circus-divas", "greedy", regret=True, luck_adjusted=True, games=200, target=20)
    outcome = found.results[0].outcome
    assert outcome["score"].mean - outcome["luck"].mean == pytest.approx(found.regret.score.mean, abs=1e-4)


def test_luck_has_a_mean_of_zero_when_a_roll_decides_between_a_win_and_the_round_limit():
    result = played(AT_THE_LIMIT, hires_last("d4"), hires_last("d6"), games=6000, luck_adjusted=True)
    assert 0.05 < result.outcome["truncation"].mean < 0.95
    assert result.outcome["luck"].estimate().side_of(0) == 0
    assert result.adjusted.side_of(result.score.mean) == 0


@pytest.mark.parametrize(("agent", "rival"), [("heuristic", "greedy"), ("random", "heuristic")])
def test_in_a_lopsided_match_it_is_in_range_and_no_noisier_than_the_count(agent, rival):
    result = played("step-right-up", agent, rival, games=1500, luck_adjusted=True)
    assert 0 <= result.adjusted.low < result.adjusted.mean < result.adjusted.high <= 1
    assert np.ptp(result.adjusted.ci95) <= 1.01 * np.ptp(result.score.ci95)


@pytest.mark.parametrize("edge", [0, 2, 2.8])
@pytest.mark.parametrize("blocks", [20, 200])
def test_in_simulation_the_weighed_estimate_is_unbiased_covers_and_beats_the_count(edge, blocks):
    """A game is won if luck and noise add up to more than -edge, so the true score is known."""
    rng, ones = np.random.default_rng(1), np.ones(blocks)
    truth, counts, weighed, covered = ndtr(edge / 1.25**0.5), [], [], 0
    for _ in range(1500):
        luck, noise = rng.normal(size=(2, blocks))
        score, dice = Tally(1.0 * (luck + noise / 2 > -edge), ones), Tally(0.35 * luck, ones)
        counts.append(score.mean)
        weighed.append(without_luck(score, dice).mean)
        estimate = adjusted_score(score, dice)
        covered += estimate.side_of(truth) == 0
        assert 0 <= estimate.low <= estimate.mean <= estimate.high <= 1
    assert abs(np.mean(weighed) - truth) < 3 * np.std(weighed) / 1500**0.5
    assert np.std(weighed) < (0.8 if edge == 0 else 1.05) * np.std(counts)
    assert covered / 1500 > 0.92


def test_an_agent_that_won_games_is_not_said_never_to_win():
    found = ballyhoo.tournament("step-right-up", ["heuristic", "greedy"], games=200, seed=15, luck_adjusted=True)
    assert found.tallies[0, 1].mean < 1
    assert not any("never" in note for note in found.notes)
    assert 0 < found.result("greedy", "heuristic").mean < 0.2


def test_in_solitaire_it_gives_the_same_margin_with_a_narrower_interval():
    rules = ballyhoo.make_rules("step-right-up", players=1, rounds=2)
    truth = played(rules, "heuristic", "cautious", games=30_000, deals=30).margin
    result = played(rules, "heuristic", "cautious", games=600, deals=30, luck_adjusted=True)
    assert result.adjusted.side_of(truth.mean) == 0
    assert np.ptp(result.adjusted.ci95) < np.ptp(result.margin.ci95)


def test_a_tournament_is_rated_by_adjusted_scores():
    def width(**how):
        score = ballyhoo.tournament("step-right-up", ["heuristic", "cautious"], games=400, **how)
        return np.ptp(score.standings["heuristic"].ci95)

    assert width(luck_adjusted=True) < width() / 1.5


def test_rules_with_no_values_are_refused():
    with pytest.raises(ballyhoo.InputError, match="--expert"):
        ballyhoo.evaluate("step-right-up", "greedy", luck_adjusted=True, rounds=4)
