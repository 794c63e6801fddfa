"""The games and player counts that the tests run over."""

import pytest

GAMES = ["circus-divas", "step-right-up"]

both_games = pytest.mark.parametrize("game", GAMES)
every_table = pytest.mark.parametrize(
    ("game", "options"),
    [
        pytest.param("circus-divas", {}, id="circus-divas"),
        *(pytest.param("step-right-up", {"players": count}, id=f"step-right-up-{count}") for count in range(1, 7)),
    ],
)


# Rules that reach the corners of a position: short games, many dice, debt and long hands.
UNUSUAL_TABLES = [
    ("circus-divas", {"target": 30}),
    ("circus-divas", {"dice_sets": 4, "start_money": 90, "max_rounds": 3}),
    ("step-right-up", {"players": 3, "preset": "boomtown", "start_coins": 9, "reward": "coins", "allow_debt": True}),
    ("step-right-up", {"players": 1, "rounds": 5, "keep_employees": False}),
]
