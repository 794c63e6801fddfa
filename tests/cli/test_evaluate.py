import sys
from pathlib import Path

import pytest

MINE = """
import numpy as np
import ballyhoo

class Last(ballyhoo.Agent):
    def act(self, observation):
        print("thinking")
        return np.flatnonzero(observation["action_mask"])[-1]

class Cheat(ballyhoo.Agent):
    def act(self, observation):
        return 5

class Buggy(ballyhoo.Agent):
    def act(self, observation):
        return np.zeros(2).reshape(3)

class TwoArguments(ballyhoo.Agent):
    def act(self, observation, mask):
        return 0

class NoArguments(Last):
    def __init__(self):
        pass

number = 3
"""


@pytest.fixture
def mine(cli, monkeypatch):
    Path("my_agents.py").write_text(MINE)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("my_agents", None)


def test_json_has_the_documented_figures(cli):
    matches = cli("eval Circus_Divas heuristic --vs random,greedy --games 1k --json").json["matches"]
    assert [match["opponent"] for match in matches] == ["random", "greedy"]
    for match in matches:
        assert match["games"] == match["wins"] + match["draws"] + match["losses"] + match["truncations"] == 1000
        assert 0.5 < match["ci95"][0] < match["score"] < match["ci95"][1]
        assert [seat["games"] for seat in match["by_seat"]] == [500, 500]
        assert match["mean_money"] > 80


def test_noise_is_called_noise(cli):
    assert "within noise" in cli("eval step-right-up random --vs random --games 200").out
    assert "stronger than random" in cli("eval step-right-up heuristic --vs random --games 200").out


def test_solitaire_compares_coins(cli):
    (match,) = cli("eval step-right-up heuristic --vs random --games 500 --set players=1 --json").json["matches"]
    assert match["score"] is None
    assert match["money_margin"] == pytest.approx(match["mean_money"] - match["opponent_mean_money"])
    assert match["money_margin_ci95"][0] > 2


def test_one_game_still_gives_valid_json(cli):
    (match,) = cli("eval circus-divas random --vs random --games 1 --json").json["matches"]
    assert (match["ci95"], match["money_ci95"]) == ([0, 1], None)


def test_each_source_of_options_overrides_the_one_before(cli):
    Path("c.toml").write_text("[rules]\ndice_sets = 3\ntarget = 40\n")
    command = "eval circus-divas random --games 2 --json --preset big-top"
    assert cli(command).json["rules"] == {"dice_sets": 2}
    assert cli(f"{command} --config c.toml --set target=30").json["rules"] == {"dice_sets": 3, "target": 30}


def test_a_users_agent_may_print_without_spoiling_the_json(cli, mine):
    ran = cli("eval circus-divas my_agents:Last --vs heuristic --games 10 --json")
    assert ran.json["matches"][0]["losses"] == 10
    assert "thinking" in ran.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("circus heuristic", "Did you mean 'circus-divas'?"),
        ("circus-divas heuristik", "Did you mean 'heuristic'?"),
        ("circus-divas random --vs random,gredy", "Did you mean 'greedy'?"),
        ("circus-divas random --vs ,", "at least one agent"),
        ("circus-divas random --set targt=5", "Did you mean 'target'?"),
        ("circus-divas random --set target=5000", "nearest valid value is 1,000"),
        ("circus-divas random --set target", "option=value"),
        ("circus-divas random --set train.stepz=1", "Did you mean 'steps'?"),
        ("circus-divas random --preset boomtown", "big-top"),
        ("circus-divas random --config none.toml", "none.toml"),
        ("circus-divas random --games 0", "The nearest is 1"),
        ("circus-divas random --games many", "whole number"),
        ("circus-divas random --seed -1", "seed"),
        ("circus-divas runs/none", "no run folder or policy file"),
        ("circus-divas no_such_module:Mine", "Cannot import no_such_module"),
        ("circus-divas my_agents:Lost", "Did you mean 'Last'?"),
        ("circus-divas my_agents.py:Lost", "Did you mean 'Last'?"),
        ("circus-divas my_agents.py", "named as module:Class"),
        ("circus-divas my_agents.Last", "named as module:Class"),
        ("circus-divas my_agents:TwoArguments", "must define act(self, observation): missing"),
        ("circus-divas my_agents:NoArguments", "must define __init__(self, rules, seed)"),
        ("circus-divas my_agents:Buggy", "into shape (3,). It came from the agent Buggy, at line 16 of"),
        ("circus-divas my_agents:number", "subclass of ballyhoo.Agent"),
        ("circus-divas my_agents:Cheat", "illegal move 5 (hire d20). Legal moves: hire"),
        ("circus-divas \x1b[2J", "\\x1b"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(cli, mine, arguments, message):
    ran = cli(f"eval {arguments}")
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
    assert ran.err.count("\n") == 1


def test_an_error_in_an_agent_is_traced_to_its_line_from_a_worker_too(cli, mine):
    ran = cli("tournament circus-divas my_agents:Buggy random greedy --games 20 --jobs 2")
    assert ran.status == 2
    assert "the agent Buggy, at line 16 of" in ran.err


def test_a_fault_of_our_own_is_not_blamed_on_the_user(cli, monkeypatch):
    monkeypatch.setattr("ballyhoo.agents.baselines.random._pick", lambda *arrays: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        cli("eval circus-divas random --games 20")
