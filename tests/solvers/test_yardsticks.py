import json
import pickle
import shutil
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import pytest

import ballyhoo
from ballyhoo.authoring import jit_inline
from ballyhoo.envs import catalog
from ballyhoo.envs.circus_divas import kernel
from ballyhoo.envs.circus_divas.rules import CircusDivasRules
from ballyhoo.games.circus_divas import GAME
from ballyhoo.solvers.yardsticks import Yardsticks

SAMPLES = Path(__file__).parents[1] / "samples"
SRU = "step-right-up"


@pytest.mark.parametrize(
    ("game", "options", "found", "rewarded"),
    [
        ("circus-divas", {}, {"win": True}, "win"),
        ("circus-divas", {"dice_sets": 2}, {"win": False}, "win"),
        ("circus-divas", {"dice_sets": 3}, {}, "win"),
        (SRU, {}, {"win": False, "coins": True}, "win"),
        (SRU, {"reward": "coins"}, {"win": False, "coins": True}, "coins"),
        (SRU, {"players": 1}, {"coins": True}, "coins"),
        (SRU, {"rounds": 2}, {"coins": True}, "win"),
        (SRU, {"refunds_from": "anyone"}, {}, "win"),
    ],
)
def test_rules_have_a_yardstick_for_each_objective_that_can_be_valued(game, options, found, rewarded):
    yardsticks = Yardsticks(ballyhoo.make_rules(game, **options))
    assert {name: yardsticks.find(name).exact for name in ("win", "coins") if yardsticks.has(name)} == found
    assert yardsticks.main_objective == rewarded


def test_a_yardstick_travels_without_its_tables():
    yardstick = ballyhoo.solver(SRU, "coins")
    assert len(parcel := pickle.dumps(yardstick)) < 10_000
    assert pickle.loads(parcel) is yardstick


@jit_inline
def rich_start(game, rules):
    kernel.start(game, rules)
    game.money[0] += 5


class Variant(CircusDivasRules):
    game: ClassVar[str] = "variant"


class Doubled(Variant):
    def pack(self):
        packed = super().pack()
        packed["target"] *= 2
        return packed


@pytest.fixture
def register(monkeypatch):
    monkeypatch.setattr(catalog, "_loaded", dict(catalog._loaded))
    return ballyhoo.register_game


@pytest.mark.parametrize(
    ("changes", "difference"),
    [({"rules": Variant, "kernel": replace(GAME.kernel, start=rich_start)}, "kernel"), ({"rules": Doubled}, "meaning")],
)
def test_a_variant_that_plays_differently_cannot_borrow_a_solver(register, changes, difference):
    register(replace(GAME, rules=Variant))
    assert ballyhoo.solve("variant", target=20).value == pytest.approx(0.64726, abs=1e-4)
    register(replace(GAME, **changes))
    for ask in ballyhoo.solver, lambda rules: ballyhoo.agent("optimal", rules), ballyhoo.solve:
        with pytest.raises(ballyhoo.InputError, match=f"borrows the solver of circus-divas.*another {difference}"):
            ask(ballyhoo.make_rules("variant", target=20))


def test_an_unfinished_expert_plays_with_a_note_but_is_no_judge(tmp_path):
    ballyhoo.solver(SRU, "win").networks.save(tmp_path / "expert.safetensors", steps=7200, finished=False)
    copy = shutil.copy(tmp_path / "expert.safetensors", tmp_path / "copy.safetensors")
    with pytest.raises(ballyhoo.InputError, match=f"step 7,200.*train {SRU} --resume --out {tmp_path}$"):
        ballyhoo.evaluate(SRU, "greedy", regret=True, judge=tmp_path)
    with pytest.raises(ballyhoo.InputError, match="--resume"):
        ballyhoo.solver(SRU, judge=copy)
    assert "from step 7,200 of a run that has not finished" in ballyhoo.evaluate(SRU, copy, "random", games=2).notes[0]


def test_an_expert_from_a_run_folder_of_format_2_is_a_judge_only_if_that_run_had_ended(tmp_path):
    folder = shutil.copytree(SAMPLES / "run-format2", tmp_path / "run")
    run = json.loads((folder / "run.json").read_text())
    rules = ballyhoo.make_rules(SRU, **run["rules"])
    with pytest.raises(ballyhoo.InputError, match=r"step 7,200.*--resume"):
        ballyhoo.solver(rules, judge=folder)
    run["train"]["steps"] = 7200
    (folder / "run.json").write_text(json.dumps(run))
    assert not ballyhoo.solver(rules, judge=folder).exact
