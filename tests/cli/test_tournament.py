import csv
import io
import shlex
from pathlib import Path

import pytest

import ballyhoo
from ballyhoo.api.reports import command_of

SMALL = "--games 400 --jobs 1"


class Idle(ballyhoo.Agent):
    def act(self, observation):
        return self.rules.action_names.index("done")


def test_the_cross_table_agrees_with_eval(cli):
    played = cli(f"tournament circus-divas random heuristic greedy {SMALL} --json").json
    assert [standing["agent"] for standing in played["standings"]] == ["heuristic", "greedy", "random"]
    cells = {(match["agent"], match["opponent"]): match for match in played["matches"]}
    (alone,) = cli("eval circus-divas heuristic --vs greedy --games 400 --json").json["matches"]
    assert (cells["heuristic", "greedy"]["score"], cells["heuristic", "greedy"]["ci95"]) == (
        alone["score"],
        alone["ci95"],
    )
    assert cells["greedy", "heuristic"]["score"] == pytest.approx(1 - alone["score"])


def test_four_players_play_each_pairing_both_ways(cli):
    played = cli(f"tournament step-right-up random heuristic {SMALL} --preset four-players --json").json
    ahead, behind = (match["score"] for match in played["matches"])
    assert ahead > 0.25 > behind
    assert played["standings"][0]["rating_ci95"][0] > 1500


def test_solitaire_is_ranked_by_coins(cli):
    played = cli(f"tournament step-right-up random heuristic {SMALL} --preset solitaire --json").json
    first, second = (standing["mean_money"] for standing in played["standings"])
    assert played["matches"][0]["money_margin"] == pytest.approx(first - second)


def test_an_agent_that_never_wins_is_given_a_bound():
    played = ballyhoo.tournament("circus-divas", ["greedy", Idle, "heuristic"], games=100)
    assert played.to_json()["standings"][-1]["rating_ci95"][0] is None
    assert "Idle never won" in played.notes[0]
    assert "at most" in played.table().markdown()


def test_names_stay_text_in_every_format(cli):
    name = "=[red]a|b<i>\x1b[2J"
    ballyhoo.agent("pretrained", "circus-divas").policy.save(name)
    command = f"tournament circus-divas random {SMALL} --format"
    rows = list(csv.DictReader(io.StringIO(cli(f"{command} csv", name).out)))
    assert rows[0]["agent"] == "'=[red]a|b<i>\\x1b[2J"
    assert float(rows[0]["vs random low"]) < float(rows[0]["vs random"]) < float(rows[0]["vs random high"])
    assert r"| =[red]a\|b\<i\>\\x1b[2J |" in cli(f"{command} markdown", name).out
    shown = cli(f"{command} table", name).out
    assert "=[red]a|b<i>\\x1b[2J" in shown
    assert "\x1b" not in shown


def test_the_command_in_a_report_repeats_the_result(cli):
    ballyhoo.agent("pretrained", ballyhoo.make_rules("circus-divas", "big-top")).policy.save("mine")
    played = ballyhoo.tournament("circus-divas", ["mine", "greedy"], games=200, seed=3, dice_sets=1, target=40)
    assert cli("", *shlex.split(command_of(played))[1:], "--jobs=1", "--json").json == played.to_json()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tournament circus-divas random", "2 to 32 agents"),
        ("tournament circus-divas random Random", "entered twice"),
        ("tournament circus-divas random gredy", "Did you mean 'greedy'?"),
        ("tournament circus-divas random greedy --jobs 0", "jobs must be"),
        ("tournament circus-divas random greedy --jobs 2 --scheduler tcp://127.0.0.1:1", "not both"),
        ("tournament circus-divas random greedy --scheduler nowhere", "looks like tcp://"),
        ("tournament circus-divas random greedy --format xml", "Choose from"),
        ("tournament circus-divas random greedy --format csv --json", "not both"),
        ("tournament circus-divas random greedy --report notes.txt", "end in .html"),
        ("eval circus-divas random --report file/page.html", "not a folder"),
        ("balance circus-divas --games 5", "nearest is 100"),
        ("balance circus-divas --deals 5", "has no deal"),
        ("balance step-right-up --deals 0", "deals must be"),
        ("balance circus-divas --preset big-top --agent optimal", "too large to solve"),
        ("report nothing", "no run in nothing"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(cli, arguments, message):
    Path("file").touch()
    ran = cli(arguments)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert message in ran.err
