import re

import pytest

import ballyhoo


@pytest.mark.parametrize("agent", ["random", "greedy", "cautious"])
def test_summing_regret_agrees_with_counting_wins(agent):
    evaluation = ballyhoo.evaluate("circus-divas", agent, regret=True, games=12_000, target=30)
    regret, counted = evaluation.regret, evaluation.results[0].score
    assert regret.score.mean == pytest.approx(counted.mean, abs=counted.high - counted.low)
    assert sum(loss.mean for loss in regret.by_kind.values()) == pytest.approx(regret.per_game.mean)
    assert regret.per_game.low > 0.01
    assert re.fullmatch(r"with \$\d+ against \$\d+, .*; .* was [\d.]+ points better", regret.mistakes[0][1])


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
        """Plays perfectly, except that it passes whenever passing is as good."""

        def act_batch(self, observations, masks):
            values = ballyhoo.solver(self.rules).batch_values(observations, masks)
            values[:, 6] += 1e-4
            return ballyhoo.solver(self.rules).best_actions(observations, values)

    # With $5 the second player can never hire once the d4 is gone... unless the opener leaves it.
    evaluation = ballyhoo.evaluate("circus-divas", Dawdler, regret=True, games=3000, target=20, start_money=4)
    counted = evaluation.results[0].score
    assert evaluation.regret.score.mean == pytest.approx(counted.mean, abs=counted.high - counted.low)
    assert ("stalling" in evaluation.regret.by_kind) == (evaluation.results[0].outcome["truncation"].total > 0)


def test_in_a_game_played_to_win_the_regret_in_wins_comes_first_and_the_coins_stay():
    found = ballyhoo.evaluate("step-right-up", "cautious", regret=True, games=200, deals=4)
    wins, coins = (found.to_json()[key] for key in ("win_regret", "regret"))
    assert (wins["unit"], wins["exact"], coins["unit"], coins["exact"]) == ("score", False, "coins", True)
    assert 0 < wins["last_turn"] < wins["per_game"]
    assert sum(kind["per_game"] for kind in wins["by_kind"].values()) == pytest.approx(wins["per_game"])
    text = " ".join(block for block in found.blocks() if isinstance(block, str))
    assert text.index("The expert's estimate") < text.index("share of optimal profit")


def test_an_objective_picks_one_regret_and_the_expert_has_none_in_wins():
    wins = ballyhoo.evaluate("step-right-up", "expert", regret=True, objective="win", games=60, players=3)
    coins = ballyhoo.evaluate("step-right-up", "expert", regret=True, objective="coins", games=60, deals=4)
    assert (wins.win_regret.per_game.mean, wins.regret, wins.deals, coins.win_regret) == (0, None, None, None)
    assert coins.regret.per_game.mean > 0
