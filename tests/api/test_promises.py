"""Sentences of the docs, tested across every public function."""

import inspect
import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ballyhoo
from tests.api.tiny import RULES, TINY

# How to call each function that takes a game, and find the rules that it used.
CALLS = {
    **dict.fromkeys(["env", "parallel_env", "gym_env", "vector_env", "sb3_env", "batch", "solve"], lambda f: f(RULES)),
    "multi_seat_env": lambda f: f(RULES),
    "open_spiel_game": lambda f: pytest.importorskip("pyspiel") and f(RULES),
    "make_rules": lambda f: ballyhoo.env(f(RULES)),
    "describe_rules": lambda f: ballyhoo.env("circus-divas", target=20 if "$20" in f(RULES) else 100),
    "positions": lambda f: ballyhoo.env("circus-divas", **f(RULES, 1)[0]["rules"]),
    "evaluate": lambda f: f(RULES, "greedy", "random", games=10),
    "tournament": lambda f: f(RULES, ["greedy", "random"], games=10),
    "contrast": lambda f: f(RULES, "greedy", "random", games=10),
    "balance": lambda f: f(RULES, "greedy", games=100),
    "sweep": lambda f: f(RULES, "eval", {}, agent="greedy", games=10),
    "train": lambda f: f(RULES, **TINY).run,
    "train_seeds": lambda f: f(RULES, **TINY).runs[0],
    "exploit": lambda f: f(RULES, "random", games=10, **TINY).policy,
    "play": lambda f: f(RULES, ask=lambda _: "quit", out=io.StringIO()),
    "watch": lambda f: f(RULES, out=io.StringIO()),
    "from_sb3": lambda f: f(Path(__file__).parents[1] / "samples/turn-ppo.zip", RULES),
}
FUNCTIONS = [name for name in ballyhoo.__all__ if inspect.isfunction(getattr(ballyhoo, name))]


@pytest.mark.parametrize(
    "name",
    [it for it in FUNCTIONS if "game" in inspect.signature(getattr(ballyhoo, it)).parameters and it != "register_game"],
)
def test_wherever_a_function_takes_a_game_it_takes_rules(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CALLS[name](getattr(ballyhoo, name)).rules == RULES


@pytest.mark.parametrize("game", ["circus-divas", "step-right-up"])
@pytest.mark.parametrize("name", ["random", "greedy", "cautious", "heuristic", "optimal", "expert", "pretrained"])
def test_a_built_in_agent_refuses_arrays_that_are_not_a_batch_of_its_game(game, name):
    games = ballyhoo.batch(RULES if game == RULES.game else game, 4, seed=0)
    seen, masks = games.observations, games.masks
    for wrong in (np.hstack([seen, seen]), masks), (seen, masks[:1]), (seen, masks[:, 1:]), (seen[0], masks[0]):
        with pytest.raises(ballyhoo.InputError, match="shaped"):
            ballyhoo.agent(name, games).act_batch(*wrong)


@pytest.mark.filterwarnings("ignore:TensorBoard cannot use a path")
@pytest.mark.parametrize("name", [os.fsdecode(b"caf\xe9.py")])
@pytest.mark.slow
def test_a_run_folder_can_have_any_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ballyhoo.train_seeds(RULES, "0-1", name, recipe=TINY["recipe"] | {"eval_games": 10})
    Path(name, "seed-1").rename(Path(name, name))
    played = ballyhoo.tournament("circus-divas", [f"{name}/{name}", "random"], games=10)
    ballyhoo.train(RULES, f"{name}/rival", opponent=f"{name}/{name}", **TINY)
    ballyhoo.sweep(RULES, "eval", {}, f"{name}/sweep", agent=f"{name}/{name}", games=10)
    ballyhoo.watch(RULES, f"{name}/{name}", save=f"{name}/game.json", out=io.StringIO())
    ballyhoo.report(played, f"{name}/report.html")
    assert played.rules == ballyhoo.train(RULES, f"{name}/rival", resume=True).policy.rules == RULES


def test_running_without_the_compiler_is_refused_with_the_reason():
    command = [sys.executable, "-m", "ballyhoo", "eval", "circus-divas", "greedy"]
    ran = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert (ran.returncode, ran.stderr.startswith("Error: Ballyhoo cannot run with NUMBA_DISABLE_JIT")) == (2, True)
