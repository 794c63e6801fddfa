import pickle
import shlex

import numpy as np
import pytest

import ballyhoo
from ballyhoo.cli.main import main
from ballyhoo.envs.circus_divas.rules import SIDES, Action
from ballyhoo.envs.imagination import Imaginer
from ballyhoo.tabletop.analysis import Analysis
from tests.solvers.nonsense import nonsense
from tests.tabletop.games import flat, played

GAME = "circus-divas"
BIG_TOP = ballyhoo.make_rules(GAME, preset="big-top")
BRIEF = {"eval_games": 0, "width": 64}


def random_decisions(rules, games=40, steps=60):
    batch = ballyhoo.batch(rules, games, seed=1)
    agent, seen = ballyhoo.agent("random", rules, seed=0), []
    for _ in range(steps):
        seen.append((batch.observations.copy(), batch.masks.copy()))
        batch.step(agent.act_batch(*seen[-1]))
    return map(np.concatenate, zip(*seen, strict=True))


def hiring(rules, money, troupes=((), ()), second=False, round=3):
    """A batch of one, in which player 0 is to hire."""
    batch = ballyhoo.batch(rules, 1, seed=0)
    games = batch.records.copy()
    games["troupe"] = [[troupe.count(sides) for sides in SIDES] for troupe in troupes]
    games["pool"] = rules.dice_sets - games["troupe"].sum(axis=1)
    games["money"], games["player"], games["phase"], games["round"] = money, 0, second, round
    batch.put([0], games)
    return batch


def values_in(batch, judge=None):
    return ballyhoo.solver(batch.rules, judge=judge).batch_values(batch.observations, batch.masks)[0]


def test_big_top_has_an_expert_whose_values_are_estimates():
    expert = ballyhoo.solver(BIG_TOP)
    assert (expert.exact, expert.is_ready, expert.agent_name) == (False, True, "expert")
    assert ballyhoo.agent("expert", BIG_TOP).yardstick is expert is pickle.loads(pickle.dumps(expert))


def test_every_legal_move_has_a_value_that_depends_on_its_observation_alone():
    expert, (observations, masks) = ballyhoo.solver(BIG_TOP), random_decisions(BIG_TOP)
    values = expert.batch_values(observations, masks)
    assert np.array_equal((values >= 0) & (values <= 1), masks != 0)
    np.testing.assert_array_equal(expert.batch_values(observations[::-7], masks[::-7]), values[::-7])


def test_the_end_of_the_game_is_exact_whatever_the_networks_say():
    judge, troupes = nonsense(BIG_TOP), ((4,), (6,))
    ahead = values_in(hiring(BIG_TOP, (110, 102), troupes), judge)
    np.testing.assert_array_equal(ahead[: Action.CONSOLE], [1, 1, values_in_extra_show(judge), 0, 0, 0, 1])
    assert np.nanmax(values_in(hiring(BIG_TOP, (99, 100), troupes), judge)) == 0
    last_round = values_in(hiring(BIG_TOP, (90, 10), troupes, round=BIG_TOP.max_rounds), judge)
    assert set(last_round[: Action.CONSOLE]) == {0.5}


def values_in_extra_show(judge):
    """Hiring the d8 from $110 leaves the circuses level at $102."""
    return values_in(hiring(BIG_TOP, (102, 102), ((4, 8), (6,))), judge)[Action.DONE]


def test_a_hire_is_worth_the_best_that_can_follow_it():
    before = values_in(hiring(BIG_TOP, (14, 9), ((6,), (8,))))
    after = values_in(hiring(BIG_TOP, (10, 9), ((4, 6), (8,))))
    assert before[0] == np.nanmax(after) > after[Action.DONE]


@pytest.mark.parametrize("second", [False, True])
def test_an_empty_circus_does_not_sit_on_a_sure_win(second):
    batch = hiring(BIG_TOP, (60, 2), second=second)
    assert ballyhoo.agent("expert", BIG_TOP).act_batch(batch.observations, batch.masks)[0] != Action.DONE


def test_the_round_limit_is_allowed_for():
    early, late = (values_in(hiring(BIG_TOP, (30, 5), ((4, 6, 8, 10, 12), (4, 6)), round=at)) for at in (4, 199))
    assert np.nanmax(early) > 0.95
    assert np.nanmax(late) == pytest.approx(0.5, abs=0.05)


def test_what_is_not_the_movers_observation_is_refused():
    batch = hiring(BIG_TOP, (10, 10))
    with pytest.raises(ballyhoo.InputError, match="player to move"):
        ballyhoo.solver(BIG_TOP).batch_values(batch.observe(1)[0], batch.masks)


def test_it_beats_the_heuristic_by_what_the_gaps_say():
    found = ballyhoo.evaluate(BIG_TOP, "heuristic", regret=True, luck_adjusted=True, games=600)
    (result,) = found.results
    assert result.adjusted.high < 0.43
    assert result.adjusted.mean == pytest.approx(0.5 - found.win_regret.sum_of_gaps.mean, abs=0.01)
    assert np.ptp(result.adjusted.ci95) < np.ptp(result.score.ci95) / 3


@pytest.mark.parametrize(
    "options",
    [
        {"dice_sets": 2, "target": 30},
        {"dice_sets": 4, "start_money": 16, "target": 200, "max_rounds": 6},
        {"start_money": 4, "target": 9, "max_rounds": 5},
    ],
)
def test_in_each_position_luck_has_a_mean_of_zero_however_wrong_the_networks_are(options):
    rules, copies = ballyhoo.make_rules(GAME, **options), 1000
    expert, (observations, masks) = ballyhoo.solver(rules, judge=nonsense(rules)), random_decisions(rules, 1, 16)
    actions = np.repeat(ballyhoo.agent("random", rules, seed=1).act_batch(observations, masks), copies)
    games = Imaginer(rules).games(observations, copies, seed=0)
    before, unused = games.records.copy(), np.zeros(len(actions))
    games.step(actions)
    luck = expert.luck(before, actions, unused, games.records, unused)[:, 0].reshape(-1, copies)
    assert (luck.std(axis=1) > 0.01).sum() >= 4
    assert (np.abs(luck.mean(axis=1)) <= 4 * luck.std(axis=1) / copies**0.5 + 1e-9).all()


def test_hints_and_the_review_are_the_experts_estimates():
    record, text = played(GAME, None, ["hint"], seed=1, preset="big-top", review=True)
    assert "The expert's estimate of the chance of winning" in flat(text)
    assert "luck gave" in flat(text)
    account = Analysis(record, ballyhoo.solver(BIG_TOP)).account(0)
    assert abs(account["errors of the estimates"]) < 0.2


@pytest.mark.slow
def test_the_shipped_expert_beats_pretrained_and_is_calibrated():
    for agent in "greedy", "pretrained":
        found = ballyhoo.evaluate(BIG_TOP, agent, regret=True, luck_adjusted=True, games=12_000, seed=5)
        assert found.results[0].adjusted.high < 0.5
        assert found.results[0].adjusted.mean == pytest.approx(0.5 - found.win_regret.sum_of_gaps.mean, abs=0.003)


@pytest.mark.slow
def test_a_short_fit_is_close_to_the_exact_solver(tmp_path):
    ballyhoo.train(GAME, tmp_path, expert=True, steps="100k", recipe=BRIEF, target=20)
    assert ballyhoo.evaluate(GAME, tmp_path, regret=True, games=4000).regret.per_game.mean < 0.003
    rules = ballyhoo.make_rules(GAME, target=20)
    assert ballyhoo.agent("expert", rules).yardstick.exact
    exact, fitted = (ballyhoo.evaluate(rules, "greedy", regret=True, judge=it).win_regret for it in (None, tmp_path))
    assert (exact.exact, fitted.exact) == (True, False)
    assert fitted.per_game.mean == pytest.approx(exact.per_game.mean, abs=0.015)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"dice_sets": 4, "target": 5, "start_money": 4, "max_rounds": 1},
        {"dice_sets": 4, "target": 1000, "start_money": 999, "max_rounds": 10_000},
        {"target": 300},
    ],
)
def test_unsolved_rules_are_refused_with_a_command_that_fits_them(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rules = ballyhoo.make_rules(GAME, **options)
    with pytest.raises(ballyhoo.InputError, match=r"limit is.*No expert is fitted") as refusal:
        ballyhoo.agent("expert", rules)
    command = shlex.split(str(refusal.value).partition(": ballyhoo ")[2])
    with pytest.raises(SystemExit, match="0"):
        main([*command, "--steps", "200", "--set", "train.rollout_size=100", "--set", "train.eval_games=0"])
    found = ballyhoo.evaluate(rules, "random", regret=True, luck_adjusted=True, judge="runs/expert", games=20)
    assert found.win_regret.sum_of_gaps.mean > 0
    with pytest.raises(ballyhoo.InputError, match="cannot judge or play"):
        ballyhoo.agent("runs/expert", BIG_TOP)
