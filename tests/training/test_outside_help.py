"""A learner's help is noted, however it came by it, and honest play is not."""

import copy
import json

import numpy as np
import pytest

import ballyhoo
from ballyhoo.envs.engine.meter import Help
from ballyhoo.experiments.runs.table import help_in
from tests.training.learners import fixed, playing

RULES = ballyhoo.make_rules("step-right-up")


def blank(rules):
    actions = len(rules.action_names)
    return ballyhoo.Policy(rules, [(np.zeros((actions, rules.layout.size)), np.zeros(actions))])


def step(games):
    games.step(games.masks.argmax(axis=1))


@pytest.fixture
def help_of(tmp_path, monkeypatch):
    """The help of a learner that does `deed(task, games)` between its steps, and yields `agent`."""
    monkeypatch.setattr("ballyhoo.training.function.learner.FunctionLearner.curve_games", 10)
    monkeypatch.setattr("ballyhoo.training.function.learner.FunctionLearner.shows_regret", False)

    def train(deed=lambda task, games: None, agent=None):
        def learner(task):
            for games in playing(task, 8):
                deed(task, games)
                step(games)
                yield agent or blank(task.rules)

        trained = ballyhoo.train(RULES, tmp_path / "run", learner=learner, steps=16, recipe={"eval_games": 0})
        return help_in([trained.run])

    return train


KINDS = {"expert": Help.SOLVER, "heuristic": Help.BASELINE, "pretrained": Help.PRETRAINED}


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("way", ["yielded", "asked", "an opponent", "within its agent"])
def test_an_agent_of_ours_is_help_though_it_was_built_beforehand(help_of, name, way):
    ours = ballyhoo.agent(name, RULES)

    class Wrapper(ballyhoo.Agent):
        def act_batch(self, observations, masks):
            return ours.act_batch(observations, masks)

    def play_against(task, games):
        envs = ballyhoo.vector_env(task.rules, 8, opponent=ours)
        envs.reset(seed=0)

    arguments = {
        "yielded": {"agent": name},
        "asked": {"deed": lambda task, games: ours.act_batch(games.observations, games.masks)},
        "an opponent": {"deed": play_against},
        "within its agent": {"agent": Wrapper(RULES)},
    }
    assert help_of(**arguments[way]) == [KINDS[name]]


def test_a_warm_start_is_help(help_of):
    assert help_of(lambda task, games: ballyhoo.agent("pretrained", RULES).policy.layers) == [Help.PRETRAINED]


def gift(task, games):
    games.records["money"][0, 0] += 1


def gift_before_a_deal(task, games):
    gift(task, games)
    games.reset(rows=[1])


EDITS = {
    "a record": gift,
    "a record, and then a deal": gift_before_a_deal,
    "put": lambda task, games: games.put([0], games.records[1:2].copy()),
    "a script": lambda task, games: games.reset(options={"first": 0}),
    "other rules": lambda task, games: step(ballyhoo.batch("step-right-up", 2, start_coins=30)),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_game_is_help(help_of, edit):
    assert help_of(EDITS[edit]) == [Help.EDITED_GAMES]


def test_honest_play_is_not_help(help_of):
    def deed(task, games):
        games.truncate([0])
        games.reset(rows=[0])
        games.reset(seed=3)
        step(copy.deepcopy(games))
        imagined = ballyhoo.agent("random", task.rules).imagine(games.observations)
        imagined.put([0], imagined.records[1:2].copy())
        step(imagined)
        blank(task.rules).save(task.folder / "past.safetensors")
        env = ballyhoo.gym_env(task.rules, opponent=task.folder / "past.safetensors")
        for _ in range(2):
            env.reset(options={"not_ours": 1})
            while not env.step(env.action_masks().argmax())[2]:
                pass
        table = ballyhoo.env(task.rules)
        table.reset()
        for _ in range(2):
            table.state()
            table.step(table.last()[0]["action_mask"].argmax())

    assert help_of(deed, ballyhoo.agent("random", RULES)) == []


def test_the_benchmark_says_why_wherever_it_is_shown(tmp_path, monkeypatch):
    monkeypatch.setattr("ballyhoo.evaluation.reports.page.Page.write", lambda *arguments: None)
    found = ballyhoo.benchmark(fixed, tmp_path, "step-right-up", 0, 500)
    why, compared = "it used a scripted baseline", ballyhoo.compare(tmp_path, tmp_path)
    assert why in json.loads((tmp_path / "benchmark.json").read_text())["unofficial_because"]
    tables = [(tmp_path / name).read_text() for name in ("table.md", "table.tex")]
    for text in found.finding, found.page().finding, *tables, compared.table().latex():
        assert why in text
    assert "used a scripted baseline" in " ".join(ballyhoo.compare(*[tmp_path / "runs/step-right-up"] * 2).caveats)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["maskable-ppo", "mmd", "pqn", "gumbel"])
def test_no_reference_function_has_help(tmp_path, name):
    trained = ballyhoo.train(RULES, tmp_path, learner=name, steps="40k", recipe={"eval_games": 0})
    assert help_in([trained.run]) == []


@pytest.mark.slow
@pytest.mark.parametrize(("recipe", "is_helped"), [({}, False), ({"head_start": 0.1}, True)])
def test_ppo_with_any_head_start_has_edited_its_games(tmp_path, recipe, is_helped):
    found = ballyhoo.benchmark("ppo", tmp_path, "boomtown", 0, 512, recipe={"num_games": 8, **recipe})
    assert found.results.outside_help == [Help.EDITED_GAMES.value] * is_helped
