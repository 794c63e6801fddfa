import html
import io
import json
import pickle
import re

import pytest

import ballyhoo
from ballyhoo.agents.naming.factory import AgentFactory
from tests.api.tiny import RULES, TINY
from tests.envs.playing import FirstLegal

NAME = "<b>$1&$2"
AGENT = AgentFactory(NAME, FirstLegal)
SELLING = ballyhoo.make_rules("step-right-up", noun_deck=[[NAME, [1]]] * 6)
PLAYING = {"recipe": TINY["recipe"] | {"eval_games": 10}}
RESULTS = {
    "evaluation": lambda: ballyhoo.evaluate(RULES, "pretrained", [AGENT], games=20),
    "match": lambda: ballyhoo.evaluate("step-right-up", "pretrained", [AGENT], games=20, players=1).results[0],
    "regret": lambda: ballyhoo.evaluate(RULES, "random", regret=True, games=20).regret,
    "tournament": lambda: ballyhoo.tournament(RULES, ["pretrained", AGENT], games=20),
    "balance": lambda: ballyhoo.balance(RULES, AGENT, games=100),
    "solved": lambda: ballyhoo.solve(RULES),
    "trained": lambda: ballyhoo.train(RULES, NAME, **PLAYING),
    "seeds": lambda: ballyhoo.train_seeds(RULES, "0-1", NAME, **PLAYING),
    "exploit": lambda: ballyhoo.exploit(RULES, AGENT, games=10, **TINY),
    "sweep": lambda: ballyhoo.sweep(RULES, "eval", {"target": [20, 30]}, agent="greedy", vs=[AGENT], games=10),
    "record": lambda: ballyhoo.play(RULES, people=[NAME], ask=lambda _: "quit", out=io.StringIO()),
    "position": lambda: ballyhoo.snapshot(ballyhoo.batch(SELLING), viewer=0),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_every_result_has_a_short_repr_plain_rows_and_html_in_which_names_stay_text(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = RESULTS[kind]()
    assert re.fullmatch(r"<\w+: .{10,240}>", repr(result))
    assert len(json.loads(json.dumps(result.rows()))) == len(result.table().rows) >= (kind != "record")
    page = result._repr_html_()
    assert "<b>" not in page
    assert (html.escape(NAME) in page) == (kind not in ("regret", "solved"))
    assert ("<table" in page) == (kind != "exploit")


def test_rows_hold_numbers_with_their_intervals():
    found = ballyhoo.evaluate(RULES, "greedy", "random", games=50)
    (row,), (result,) = found.rows(), found.results
    assert [row[key] for key in ("score", "score low", "score high")] == [result.score.mean, *result.score.ci95]
    assert (row["against"], row["dollars"]) == ("random", result.money.mean)


def test_a_position_is_still_a_dict_and_an_environment_shows_its_table():
    env = ballyhoo.env(SELLING)
    assert env._repr_html_() is None
    env.reset(seed=0)
    assert html.escape(NAME) in env._repr_html_()
    seen = ballyhoo.snapshot(env)
    assert json.loads(json.dumps(seen)) == pickle.loads(pickle.dumps(seen)) == seen
    assert str(seen).startswith("{'status': 'live'")
    assert repr(ballyhoo.make_rules("step-right-up", players=3)) == "StepRightUpRules(players=3)"
