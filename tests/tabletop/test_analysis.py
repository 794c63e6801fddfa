import io
import re

import pytest

import ballyhoo
from ballyhoo.tabletop.analysis import Analysis, mistakes_in
from ballyhoo.tabletop.game_report import game_page
from tests.evaluation.agents import AT_THE_LIMIT, hires_last

# It leaves the person a coin behind in the game's last turn, with no customers.
TO_THE_LAST_TURN = ["noun 1", "descriptor 2", "roll", "stop", "done", "noun 3", "descriptor 3", "stop", "done"]


def shown(typed, **options):
    lines, out = iter([*typed, "quit"]), io.StringIO()
    ballyhoo.play("step-right-up", "heuristic", seed=1843, plain=True, ask=lambda _: next(lines), out=out, **options)
    return " ".join(out.getvalue().split())


def test_a_hint_is_an_estimate_until_the_last_turn_and_then_exact():
    early, _, late = shown(["hint", *TO_THE_LAST_TURN, "hint"]).partition("Exact chance of winning")
    assert "The expert's estimate of the chance of winning" in early
    assert "roll 8.14% best stop 0.00%" in late


def test_with_no_fitted_expert_a_hint_says_that_it_speaks_of_coins_until_the_last_turn():
    early, _, late = shown(["hint", *TO_THE_LAST_TURN, "hint"], payouts=[1, 2, 4, 7, 13, 21]).partition("Exact chance")
    assert "speak of coins, not of the chance of winning" in early
    assert ("best stop 0.00%" in late, "speak of coins" in late) == (True, False)


def test_the_review_grades_giving_up_as_a_blunder_and_splits_the_result():
    review = shown([*TO_THE_LAST_TURN, "stop"])
    assert re.search(r"a blunder: .*8\.1", review)
    assert re.search(r"luck gave [-+][\d.]+ and skill [-+][\d.]+", review)


@pytest.mark.parametrize(("game", "options"), [("circus-divas", {"target": 20}), ("step-right-up", {"players": 3})])
@pytest.mark.parametrize("seed", range(3))
def test_an_analysis_accounts_for_the_whole_result(game, options, seed):
    record = ballyhoo.watch(game, "random", seed=seed, out=io.StringIO(), **options)
    analysis, players = Analysis(record, ballyhoo.solver(record.rules, "win")), record.rules.players
    assert analysis.chances.sum(axis=1) == pytest.approx(1, abs=1e-5)
    for player in range(players):
        assert sum(analysis.account(player).values()) == pytest.approx(
            analysis.chances[-1, player] - 1 / players, abs=1e-4
        )
    mistakes = mistakes_in(analysis.yardstick, analysis.choices)
    assert mistakes
    assert not any(re.search(r"\b0\.0+\b", mistake.words) for mistake in mistakes)


def test_a_truncated_game_adds_up_and_is_not_called_a_shared_win():
    agents = [hires_last("d4"), hires_last("d6")]
    records = (ballyhoo.watch(AT_THE_LIMIT, agents, seed=seed, out=io.StringIO()) for seed in range(30))
    analyses = (Analysis(record, ballyhoo.solver(AT_THE_LIMIT)) for record in records)
    analysis = next(it for it in analyses if it.truncated and abs(it.account(0)["the round limit"]) > 0.05)
    assert [sum(analysis.account(player).values()) for player in range(2)] == pytest.approx([0, 0], abs=1e-4)
    assert game_page(analysis, "").finding.startswith("The game was cut short at the round limit, with no winner.")


def test_a_review_starts_no_very_long_solve():
    out = io.StringIO()
    options = {"rounds": 5, "players": 1, "preset": "boomtown"}
    ballyhoo.play("step-right-up", seed=0, plain=True, ask=lambda _: "1", out=out, **options)
    assert "need a long solve, which only `hint` starts" in " ".join(out.getvalue().split())
