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
