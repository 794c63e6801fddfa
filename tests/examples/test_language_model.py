"""The example without its model, which no test may download. `make test-integrations` then runs it with the model."""

import pytest

from tests.text.speakers import Greedy

pytestmark = pytest.mark.integration


def test_it_prints_the_regret_beside_randoms(monkeypatch, capsys):
    from examples import language_model

    monkeypatch.setattr(language_model.SmallModel, "reply", Greedy.reply)
    played = language_model.main(games=4)
    assert played["SmallModel"].win_regret.per_game.mean < played["random"].win_regret.per_game.mean
    assert "forfeited 0 games" in capsys.readouterr().out
