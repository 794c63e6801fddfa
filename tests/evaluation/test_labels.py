"""A figure is of what its label says, and its notes go wherever it does."""

import csv
import html
import io
import shlex

import pytest

import ballyhoo
from ballyhoo.api.reports import command_of

SRU = "step-right-up"


def test_a_note_goes_with_its_table_into_every_format():
    played = ballyhoo.tournament(SRU, ["pretrained", "greedy"], games=20, start_coins=9)
    table, note = played.table(), "pretrained was trained for Step Right Up, not for these rules."
    assert note in played.notes
    assert all(note in row["notes"] for row in [*csv.DictReader(io.StringIO(table.csv())), *played.rows()])
    assert all(note in text for text in (table.markdown(), html.unescape(table._repr_html_())))


def test_an_evaluation_says_which_pretrained_policy_played():
    assert (
        ballyhoo.evaluate(SRU, "pretrained", "greedy", games=3, players=3)
        .blocks()[0]
        .startswith("pretrained (three-players) in")
    )


def test_two_policies_in_memory_keep_their_figures_apart():
    one, other = (ballyhoo.agent("pretrained", ballyhoo.make_rules(SRU, preset=it)).policy for it in (None, "boomtown"))
    found = ballyhoo.evaluate(SRU, one, [other, one], games=100)
    assert [result.opponent for result in found.results] == ["learned 2", "learned"]
    assert found.results[1].score.mean == 0.5


def test_an_instance_that_was_built_for_other_rules_says_so():
    found = ballyhoo.evaluate("circus-divas", ballyhoo.agent("heuristic", "circus-divas"), "random", games=2, target=30)
    assert found.notes == ["Heuristic was built for Circus Divas, not for these rules."]


@pytest.mark.parametrize("asked", [{"objective": "win"}, {"objective": "coins", "deals": 2}, {"luck_adjusted": True}])
def test_a_reports_command_asks_for_just_what_was_asked(asked):
    words = shlex.split(command_of(ballyhoo.evaluate(SRU, "greedy", regret=True, games=4, **asked)))
    flags = {"objective": "--objective", "deals": "--deals", "luck_adjusted": "--luck-adjusted"}
    assert {name for name, flag in flags.items() if flag in words} == set(asked)


def test_a_report_starts_no_very_long_solve(tmp_path):
    ballyhoo.report(ballyhoo.evaluate(SRU, "heuristic", "greedy", games=20, rounds=5), tmp_path / "report.html")
    assert "these rules need a long solve" in (tmp_path / "report.html").read_text()
