"""Games that a program registers."""

import io
import re
from dataclasses import replace
from typing import ClassVar

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env

import ballyhoo
from ballyhoo import authoring
from ballyhoo.envs import catalog
from tests.envs.adapters.zoo_checkers import api_test, parallel_api_test
from tests.plugins.pig_versions import GAME, HeadStartRules, PigRules, both_versions  # noqa: F401

TINY = {"steps": 512, "num_games": 32, "rollout_steps": 16, "eval_games": 20}


def test_the_authoring_module_keeps_its_names():
    names = (
        "Agent Baselines Feature Game Kernel Presets Record Rules Scene Status Tape View draw game_record jit_inline"
    )
    assert set(authoring.__all__) == {*names.split(), "roll", "Vocabulary"}


def test_a_bare_name_is_version_0():
    starts = {name: ballyhoo.batch(name).money.max() for name in ("pig", "Pig_v0", "pig-v1", "PIG_V1")}
    assert starts == {"pig": 0, "Pig_v0": 0, "pig-v1": 7, "PIG_V1": 7}
    assert gymnasium.make("ballyhoo/Pig-v1").unwrapped.rules.version == 1
    assert pettingzoo.make("aec", "ballyhoo/pig-v1").metadata["name"] == "pig_v1"


@pytest.mark.parametrize(("name", "rules"), [("pig-v0", PigRules()), ("pig-v1", HeadStartRules())])
def test_stored_files_open_under_their_own_version(name, rules):
    trained = ballyhoo.train(name, "run", recipe=TINY)
    ballyhoo.watch(name, "heuristic", seed=0, save="game.json", out=io.StringIO())
    assert ballyhoo.Policy.load("run").rules == ballyhoo.GameRecord.load("game.json").rules == rules
    assert ballyhoo.evaluate("pig", "run", games=10).rules == rules
    assert ballyhoo.train("pig", "run", resume=True).run == trained.run
    assert ballyhoo.make_rules(name, config="run/config.toml") == rules
    other = f"pig-v{1 - rules.version}"
    with pytest.raises(ballyhoo.InputError, match="is for pig"):
        ballyhoo.evaluate(other, "run")
    with pytest.raises(ballyhoo.InputError, match="is for pig"):
        ballyhoo.make_rules(other, config="run/config.toml")


def test_a_file_of_a_version_that_is_not_installed_is_refused():
    ballyhoo.train("pig-v1", "run", recipe=TINY)
    del catalog._loaded["pig-v1"]
    with pytest.raises(ballyhoo.InputError, match="version 1 of pig, which is not installed"):
        ballyhoo.Policy.load("run")


@pytest.mark.filterwarnings("ignore:.*(Observation|environment not having|Agent's m)")
def test_every_adapter_takes_a_game_of_two_actions():
    api_test(ballyhoo.env("pig"))
    parallel_api_test(ballyhoo.parallel_env("pig"))
    check_env(gymnasium.make("ballyhoo/Pig-v1").unwrapped)
    envs = gymnasium.make_vec("ballyhoo/Pig-v1", 50)
    envs.reset(seed=0)
    assert sum(envs.step(np.zeros(50, int))[2].sum() for _ in range(300)) > 50
    stock = ballyhoo.sb3_env("pig", 3)
    assert (stock.reset().shape, stock.action_masks().tolist()) == ((3, 4), [[True, True]] * 3)


@authoring.jit_inline
def every_third(game, rules):
    return 0x1249249249249249


@pytest.mark.parametrize("count", [1, 2, 7, 8, 9, 24, 25, 63])
def test_masks_and_random_moves_fit_any_number_of_actions(count):
    class Wide(PigRules):
        game: ClassVar[str] = "wide"
        action_names: ClassVar = tuple(map(str, range(count)))

    ballyhoo.register_game(ballyhoo.Game(Wide, replace(GAME.kernel, legal=every_third)))
    games = ballyhoo.batch("wide", 2000, seed=0)
    assert (games.masks == (np.arange(count) % 3 == 0)).all()
    assert set(ballyhoo.agent("random", games, 0).act_batch(games.observations, games.masks)) == {*range(0, count, 3)}


def rules_with(**changes):
    facts = {"game": "faulty"} | changes
    notes = {name: ClassVar for name, value in facts.items() if not callable(value)}
    return type("Faulty", (PigRules,), {**facts, "__annotations__": notes, "__module__": __name__})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rules": rules_with(game="My Game")}, "lower-case words"),
        ({"rules": rules_with(game="pig-v2")}, "lower-case words"),
        ({"rules": rules_with(game="circus-divas")}, "installed already"),
        ({"rules": rules_with(version=-1)}, "version"),
        ({"rules": rules_with(action_names=tuple(map(str, range(64))))}, "number of actions.*1 to 63"),
        ({"rules": rules_with(action_names=("a", "a"))}, "name of its own"),
        ({"rules": rules_with(players=3)}, "number of players.*1 to 2"),
        ({"rules": rules_with(players=1)}, "pays_money"),
        ({"rules": rules_with(pack=lambda self: [100])}, "array of one record"),
        ({"rules": dict}, "subclass of ballyhoo.Rules"),
        ({"kernel": replace(GAME.kernel, record=np.dtype([("turn_total", "i4")]))}, "game_record"),
        ({"kernel": replace(GAME.kernel, act=print)}, "act must be compiled"),
        ({"parts": [{"heuristic": None}]}, "parts must be"),
    ],
)
def test_registering_checks_what_the_engine_relies_on(changes, message):
    with pytest.raises(ballyhoo.InputError, match=message):
        ballyhoo.register_game(replace(GAME, **changes))


def test_a_kernel_that_does_not_compile_is_named():
    misspelt = authoring.jit_inline(lambda game, rules: game.turn_totl)
    ballyhoo.register_game(ballyhoo.Game(rules_with(), replace(GAME.kernel, legal=misspelt)))
    with pytest.raises(ballyhoo.InputError, match=r"(?s)kernel of faulty does not compile.*turn_totl"):
        ballyhoo.env("faulty")


@pytest.mark.parametrize(
    ("use", "part"),
    [
        (lambda: ballyhoo.solve("pig"), "Solvers"),
        (lambda: ballyhoo.evaluate("pig", "heuristic", regret=True), "Solvers"),
        (lambda: ballyhoo.agent("pretrained", "pig"), "Pretrained"),
        (lambda: ballyhoo.env("pig", render_mode="rgb_array"), "Pictures"),
        (lambda: ballyhoo.watch("pig", gif="game.gif"), "Pictures"),
        (lambda: ballyhoo.snapshot(ballyhoo.batch("pig")), "Positions"),
    ],
)
def test_a_missing_part_is_named(use, part):
    with pytest.raises(ballyhoo.InputError, match=f"Pig has no .* no {part} part"):
        use()


def test_a_game_needs_no_part_to_train_or_be_studied():
    ballyhoo.register_game(ballyhoo.Game(rules_with(), GAME.kernel))
    assert [result.opponent for result in ballyhoo.train("faulty", recipe=TINY).evaluation.results] == ["random"]
    assert ballyhoo.balance("faulty", games=100).agent.entrant.name == "random"


class Reckless(ballyhoo.Agent):
    """Holds at 20, as `heuristic` does; but at 30 once the rival has 60 points."""

    def act_batch(self, observations, masks):
        limit = np.where(self.read(observations, "score")[:, 1] >= 60, 30, 20)
        return (self.read(observations, "turn_total") >= limit).astype(int)


def test_a_flaw_planted_in_pig_comes_first_in_the_observations_words_and_is_counted_truly():
    found = ballyhoo.contrast("pig", "heuristic", Reckless, games=2000)
    first = found.situations[0]
    words = "With score.rival 60 or more and turn_total 20 to 29, Reckless chooses roll and heuristic chooses hold."
    assert (first.text, first.worth, first.example) == (words, None, None)

    games, flaws = ballyhoo.batch("pig", 20_000, seed=5, autoreset=False), 0
    flawed, sound = Reckless(games.rules), ballyhoo.agent("heuristic", games)
    while len(rows := np.flatnonzero(~games.done)):
        moves, usual = (agent.act_batch(games.observations[rows], games.masks[rows]) for agent in (flawed, sound))
        mine = games.players[rows] == rows % 2
        flaws += (mine & (moves != usual)).sum()
        games.step(np.where(mine, moves, usual), rows)
    assert first.per_game.widened(0.02).side_of(flaws / 20_000) == 0
    ballyhoo.report(found, "why.html")


def test_a_game_names_its_own_features_and_a_wrong_one_is_named():
    class Named(PigRules):
        version: ClassVar[int] = 2

    def register(features):
        ballyhoo.register_game(replace(GAME, rules=Named, parts=[*GAME.parts, authoring.Vocabulary(features)]))

    shapes = [lambda stake: stake]
    register(lambda rules, seen: {"points at stake": shapes[0](rules.layout.read(seen, "turn_total"))})
    first = ballyhoo.contrast("pig-v2", "heuristic", Reckless, games=200).situations[0]
    assert re.match(r"With points at stake 2\d to 29, Reckless chooses roll", first.text)
    shapes[0] = lambda stake: stake / 2
    with pytest.raises(ballyhoo.InputError, match="'points at stake' of Pig must be a whole number"):
        ballyhoo.contrast("pig-v2", "heuristic", Reckless, games=20)
