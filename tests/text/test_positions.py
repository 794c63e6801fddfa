import json
from pathlib import Path

import numpy as np
import pytest

import ballyhoo
from tests.text.speakers import legal


@pytest.mark.parametrize(
    ("game", "options", "objective", "exactness"),
    [
        ("circus-divas", {"target": 20}, "win", {True}),
        ("step-right-up", {}, "win", {True, False}),
        pytest.param("step-right-up", {"preset": "solitaire"}, "coins", {True}, marks=pytest.mark.slow),
    ],
)
def test_rows_cover_every_kind_of_decision_with_the_yardsticks_values(game, options, objective, exactness):
    rules, rows = ballyhoo.make_rules(game, **options), ballyhoo.positions(game, 100, seed=1, **options)
    yardstick = ballyhoo.solver(rules, objective)
    assert len({row["prompt"] for row in rows}) == 100
    assert tuple(row["kind"] for row in rows[: len(yardstick.kinds)]) == yardstick.kinds
    assert {row["exact"] for row in rows} == exactness
    for row in rows[::7]:
        seen = {"observation": np.float32(row["observation"]), "action_mask": np.int8(row["action_mask"])}
        assert row["values"] == pytest.approx(yardstick.action_values(seen), abs=1e-5)
        assert (row["objective"], row["exact"]) == (objective, yardstick.is_exact(seen["observation"][None])[0])
    for row in rows:
        assert set(row["values"]) == set(legal(row["prompt"]))
        assert max(row["values"].values()) - min(row["values"].values()) > 1e-4


def test_the_command_writes_the_same_seeded_rows(cli):
    for seed in (5, 1):
        assert cli(f"positions circus-divas --count 20 --out rows.jsonl --set target=20 --seed {seed}").status == 0
    written = [json.loads(line) for line in Path("rows.jsonl").read_text().splitlines()]
    assert written == ballyhoo.positions("circus-divas", 30, 1, target=20)[:20]
    assert written != ballyhoo.positions("circus-divas", 20, 2, target=20)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--out rows.jsonl --count 0", "count must be a whole number from 1 to 100,000"),
        ("--out rows.jsonl --count 1M", "count must be a whole number from 1 to 100,000"),
        ("--out rows.jsonl --set dice_sets=4", "too large to solve"),
        pytest.param("--out rows.jsonl --count 9k --set target=5 --set start_money=4", "fewer", marks=pytest.mark.slow),
        ("--out notes.txt", "is not a file of positions"),
    ],
)
def test_a_refusal_writes_nothing(words, message, cli):
    Path("notes.txt").write_text("mine")
    ran = cli(f"positions circus-divas {words}")
    assert (ran.status, message in ran.err) == (2, True), ran.err
    assert {file.name: file.read_text() for file in Path().iterdir()} == {"notes.txt": "mine"}
