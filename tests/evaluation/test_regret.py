import re
from functools import partial

import numpy as np
import pytest

import ballyhoo
from ballyhoo.agents.naming.names import agent_factory
from ballyhoo.evaluation.luck import LuckWatcher
from ballyhoo.evaluation.match import Match
from ballyhoo.evaluation.regret import Regret, RegretWatcher
from tests.evaluation.agents import AT_THE_LIMIT, DONE, HIRE_D4, RELEASE, hires_last


@pytest.mark.parametrize("agent", ["random", "greedy", "cautious"])
def test_summing_regret_agrees_with_counting_wins(agent):
    evaluation = ballyhoo.evaluate("circus-divas", agent, regret=True, games=12_000, target=30)
    regret, counted = evaluation.regret, evaluation.results[0].score
    assert regret.score.mean == pytest.approx(counted.mean, abs=counted.high - counted.low)
    assert sum(loss.mean for loss in regret.by_kind.values()) == pytest.approx(regret.per_game.mean)
    assert regret.per_game.low > 0.01
    assert re.fullmatch(r"[A-Z].*, (it|the best play) .* and (it|the best play) .*\.", regret.mistakes[0][1])


def test_summing_regret_agrees_with_counting_coins():
    evaluation = ballyhoo.evaluate(
        "step-right-up", "random", regret=True, games=12_000, deals=5, players=1, preset="boomtown", rounds=2
    )
    (result,), regret = evaluation.results, evaluation.regret
    best_profit = result.outcome["best_profit"].mean
    assert regret.share_of_profit.mean * best_profit == pytest.approx(result.money.mean - 3, abs=0.1)
    assert all(loss.mean > 0 for loss in regret.by_kind.values())
    assert list(regret.by_kind) == ["product", "pitch", "shills", "hiring"]


def test_waiting_out_a_won_game_is_charged_as_stalling():
    class Dawdler(ballyhoo.Agent):
        """Takes the only die that either can pay for, so it cannot lose. Then it lets the die go, and never hires."""

        def act_batch(self, observations, masks):
            opening = self.read(observations, "round") == 0
            return np.where(masks[:, RELEASE], RELEASE, np.where(opening & (masks[:, HIRE_D4] != 0), HIRE_D4, DONE))

    rules = ballyhoo.make_rules("circus-divas", target=20, start_money=4, max_rounds=70)
    yardstick = ballyhoo.solver(rules)
    lineup = [agent_factory(spec, rules) for spec in (Dawdler, hires_last("d20"))]
    watchers = [partial(RegretWatcher, yardstick), partial(LuckWatcher, yardstick)]
    regret = Regret.of(yardstick, Match(rules, lineup, 2000, watchers=watchers).play())
    assert regret.outcome["truncation"].mean > 0.3
    assert regret.by_kind["stalling"].side_of(0) != 0
    assert sum(loss.mean for loss in regret.by_kind.values()) == pytest.approx(regret.per_game.mean)


def test_at_the_round_limit_luck_and_both_players_regrets_account_for_every_result():
    yardstick = ballyhoo.solver(AT_THE_LIMIT)
    one, other = (agent_factory(hires_last(die), AT_THE_LIMIT) for die in ("d4", "d6"))
    watchers = [partial(RegretWatcher, yardstick), partial(LuckWatcher, yardstick)]
    ours, theirs = (Match(AT_THE_LIMIT, it, 400, watchers=watchers).play() for it in ([one, other], [other, one]))
    their_mistakes = theirs["regret"].sums - theirs["regret.stalling"].sums
    assert ours["regret.stalling"].sums.any()
    explained = ours["score"].counts / 2 + ours["luck"].sums - ours["regret"].sums + their_mistakes
    assert ours["score"].sums == pytest.approx(explained, abs=1e-3)


def test_with_few_games_a_regret_and_its_score_stay_in_range():
    for seed in range(6):
        regret = ballyhoo.evaluate("circus-divas", "random", regret=True, games=4, seed=seed, target=20).regret
        assert 0 <= regret.score.low <= regret.score.mean <= regret.score.high <= 0.5
        assert all(loss.low >= 0 for loss in regret.by_kind.values())


def test_in_a_game_played_to_win_the_regret_in_wins_comes_first_and_the_coins_stay():
    found = ballyhoo.evaluate("step-right-up", "cautious", regret=True, games=200, deals=4)
    wins, coins = (found.to_json()[key] for key in ("win_regret", "regret"))
    assert (wins["unit"], wins["exact"], coins["unit"], coins["exact"]) == ("score", False, "coins", True)
    assert 0 < wins["last_turn"] < wins["per_game"]
    assert sum(kind["per_game"] for kind in wins["by_kind"].values()) == pytest.approx(wins["per_game"])
    text = " ".join(block for block in found.blocks() if isinstance(block, str))
    assert text.index("the expert's estimate") < text.index("share of optimal profit")


def test_an_objective_picks_one_regret_and_the_expert_has_none_in_wins():
    wins = ballyhoo.evaluate("step-right-up", "expert", regret=True, objective="win", games=60, players=3)
    coins = ballyhoo.evaluate("step-right-up", "expert", regret=True, objective="coins", games=60, deals=4)
    assert (wins.win_regret.sum_of_gaps.mean, wins.regret, wins.deals, coins.win_regret) == (0, None, None, None)
    assert wins.win_regret.per_game.mean == pytest.approx(0)
    assert coins.regret.per_game.mean > 0
