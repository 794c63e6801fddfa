"""A mutated file either loads and works, or gets a clear error."""

import json
import random
from contextlib import suppress
from pathlib import Path

import pytest

import ballyhoo
from ballyhoo.configs.settings import sources_of
from ballyhoo.core.options import toml_value
from ballyhoo.training.catalog import resolve
from ballyhoo.training.run.folder import Run

SAMPLES = Path(__file__).parents[1] / "samples"
ODDITIES = [
    0,
    1,
    2,
    3,
    5,
    13,
    -1,
    255,
    10**30,
    0.5,
    1e308,
    True,
    "",
    "x",
    "d20",
    "sale",
    "\x1b[2J",
    [],
    [[]],
    [1] * 30,
    {},
]


def damaged(data, rng):
    data, place = bytearray(data), rng.randrange(len(data))
    edits = (
        b"",
        bytes([rng.randrange(256)]),
        bytes([rng.choice(b'0123456789-"[]{},=.\n')]),
        data[place : place + 9] * 2,
    )
    data[place : place + rng.choice((1, 1, 1, 9, len(data)))] = rng.choice(edits)
    return bytes(data)


def altered(value, rng):
    """The document with one part replaced or dropped."""
    if not isinstance(value, dict | list) or not value or rng.random() < 0.05:
        return value + rng.choice((-1, 1)) if type(value) is int and rng.random() < 0.5 else rng.choice(ODDITIES)
    copy = value.copy()
    key = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if rng.random() < 0.1:
        del copy[key]
    else:
        copy[key] = altered(copy[key], rng)
    return copy


def play_a_little(games, agent="random"):
    player = ballyhoo.agent(agent, games, seed=0)
    for _ in range(40):
        games.step(player.act_batch(games.observations, games.masks))


def assert_loads_or_refuses(mutate, use, trials=300):
    rng, loaded = random.Random(0), 0
    for _ in range(trials):
        mutant = mutate(rng)
        with suppress(ballyhoo.InputError):
            use(mutant)
            loaded += 1
    assert 0 < loaded < trials


def test_configs(tmp_path):
    def mutate(rng):
        if rng.random() < 0.5:
            return damaged(clean, rng)
        tables = altered({"rules": rules.model_dump(mode="json"), "train": recipe.model_dump(mode="json")}, rng)
        return "\n".join(
            f"{key} = {toml_value(table)}" for key, table in dict(tables if isinstance(tables, dict) else {}).items()
        ).encode()

    def use(data):
        (tmp_path / "c.toml").write_bytes(data)
        play_a_little(
            ballyhoo.batch(resolve("step-right-up", sources_of("step-right-up", config=tmp_path / "c.toml"))[0])
        )

    clean = (SAMPLES / "run-format1" / "config.toml").read_bytes()
    rules, recipe = resolve("step-right-up", [])
    assert_loads_or_refuses(mutate, use)


def test_policies(tmp_path):
    def mutate(rng):
        if rng.random() < 0.5:
            return damaged(clean, rng)
        size = int.from_bytes(clean[:8], "little")
        header = json.loads(clean[8 : 8 + size])
        if rng.random() < 0.5:
            header = altered(header, rng)
        else:
            header["__metadata__"]["ballyhoo"] = json.dumps(
                altered(json.loads(header["__metadata__"]["ballyhoo"]), rng)
            )
        text = json.dumps(header).encode()
        return len(text).to_bytes(8, "little") + text + clean[8 + size :]

    def use(data):
        (tmp_path / "p").write_bytes(data)
        policy = ballyhoo.Policy.load(tmp_path / "p")
        play_a_little(ballyhoo.batch(policy.rules, 4, on_illegal="raise"), policy)

    clean = (SAMPLES / "run-format1" / "policy.safetensors").read_bytes()
    assert_loads_or_refuses(mutate, use)


def test_run_files(tmp_path):
    def use(document):
        (tmp_path / "run.json").write_text(json.dumps(document))
        assert Run.load(tmp_path).recipe.total_steps > 0

    clean = json.loads((SAMPLES / "run-format1" / "run.json").read_text())
    assert_loads_or_refuses(lambda rng: altered(clean, rng), use)


@pytest.mark.parametrize("game", ["circus-divas", "step-right-up"])
def test_saved_games(game):
    def mutate(rng):
        document = altered(clean, rng) if rng.random() < 0.3 else clean | {"position": altered(clean["position"], rng)}
        return damaged(json.dumps(clean).encode(), rng) if rng.random() < 0.1 else json.dumps(document)

    def use(text):
        env = ballyhoo.restore(text, render_mode="ansi")
        assert env.render()
        play_a_little(env.batch)
        assert ballyhoo.snapshot(env)["status"] in ("live", "over", "truncated")

    clean = json.loads((SAMPLES / f"saved-{game}-format1.json").read_text())
    assert_loads_or_refuses(mutate, use, trials=500)
