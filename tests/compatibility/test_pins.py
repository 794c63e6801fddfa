import json

import pytest

from tests.compatibility.pins import EXAMPLES, PINS, observations, public_names, seeded_money

PINNED = json.loads(PINS.read_text())


def test_public_names_keep_their_arguments_and_commands_their_flags():
    now = public_names()
    assert set(now) == set(PINNED["names"])
    for name, pinned in PINNED["names"].items():
        assert [argument for argument in now[name] if argument in pinned] == pinned, name


@pytest.mark.parametrize("name", PINNED["observations"])
def test_version_0_keeps_its_observations(name):
    (example,) = (example for example in EXAMPLES if example["name"] == name)
    assert observations(example) == PINNED["observations"][name]


@pytest.mark.parametrize("game", PINNED["seeded"])
def test_a_seed_keeps_its_games(game):
    assert seeded_money(game) == PINNED["seeded"][game]
