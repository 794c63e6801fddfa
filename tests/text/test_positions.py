import json
from pathlib import Path

import numpy as np
import pytest

import ballyhoo
from ballyhoo.api.positions import stream_positions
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
        ("--out rows.jsonl --split dev", "Choose from: train, test"),
        ("--out notes.txt", "is not a file of positions"),
    ],
)
def test_a_refusal_writes_nothing(words, message, cli):
    Path("notes.txt").write_text("mine")
    ran = cli(f"positions circus-divas {words}")
    assert (ran.status, message in ran.err) == (2, True), ran.err
    assert {file.name: file.read_text() for file in Path().iterdir()} == {"notes.txt": "mine"}


def test_the_splits_share_no_position_whatever_the_seeds():
    def prompts(seed, split):
        return {row["prompt"] for row in ballyhoo.positions("circus-divas", 150, seed, split=split, target=20)}

    train, test = (prompts(0, split) | prompts(1, split) for split in ("train", "test"))
    assert not train & test
    either = prompts(2, None)
    assert either & train
    assert either & test


def test_rows_are_written_as_they_are_found(tmp_path):
    sizes = []

    def take(row):
        sizes.append(sum(file.stat().st_size for file in tmp_path.iterdir()))

    stream_positions(take, "circus-divas", 100, 0, None, tmp_path / "rows.jsonl", None, target=20)
    assert sizes[-1] > 0.9 * (tmp_path / "rows.jsonl").stat().st_size


@pytest.mark.parametrize(
    ("values", "reply", "reward"),
    [
        ({"roll": 0.25, "stop": 0.75}, "<think>[roll]</think>stop", 0),
        ({"roll": 0.25, "stop": 0.75}, "[roll]", -0.5),
        ({"roll": 0.25, "stop": 0.75}, None, -0.75),
        ({"roll": 0.25, "stop": 0.75}, "Maybe [stop].\ndone", -0.75),
        ({"roll": 0.25, "stop": 0.75, "done": None}, "[done]", -0.75),
        ({"roll": -4.0, "stop": -1.0}, "pass", -3),
    ],
)
def test_a_reply_earns_its_moves_value_less_the_best(values, reply, reward):
    assert ballyhoo.move_reward(reply, {"values": values, "action_names": ["roll", "stop", "done"]}) == reward


@pytest.mark.parametrize("row", [{}, {"values": {}}, {"values": [1]}, "row", None])
def test_a_row_with_no_values_is_refused(row):
    with pytest.raises(ballyhoo.InputError, match="must have the `values`"):
        ballyhoo.move_reward("[roll]", row)


@pytest.mark.integration
@pytest.mark.parametrize("game", ["circus-divas", "step-right-up"])
def test_rows_survive_datasets_pandas_and_parquet(game, tmp_path):
    import datasets
    import pandas as pd

    file, cache = tmp_path / "rows.jsonl", str(tmp_path / "cache")
    # More than the 10 MB from which `datasets` takes a file's schema.
    rows = ballyhoo.positions(game, 6000, split="train", out=file)
    datasets.Dataset.from_json(str(file), cache_dir=cache).to_parquet(tmp_path / "datasets.parquet")
    pd.read_json(file, lines=True).to_parquet(tmp_path / "pandas.parquet")
    copies = [
        datasets.Dataset.from_list(rows),
        datasets.Dataset.from_parquet(str(tmp_path / "datasets.parquet"), cache_dir=cache),
        [row for _, row in pd.read_parquet(tmp_path / "pandas.parquet").iterrows()],
    ]
    for copy in copies:
        for place in range(0, len(rows), 97):
            row, back = rows[place], copy[place]
            assert back["prompt"] == row["prompt"]
            assert ballyhoo.make_rules(back["game"], **back["rules"]) == ballyhoo.make_rules(game)
            for move in row["action_names"]:
                assert ballyhoo.move_reward(move, back) == pytest.approx(ballyhoo.move_reward(move, row))
