import numpy as np
import pytest

from examples import custom_agent, gymnasium_single, gymnasium_vector, pettingzoo_loop, what_it_learned


def test_the_pettingzoo_loop_gives_every_player_their_result(capsys):
    returns = pettingzoo_loop.main()
    assert sum(returns.values()) == pytest.approx(0, abs=1e-6)
    assert max(returns.values()) > 0
    assert capsys.readouterr().out.count(" ends with ") == 3


def test_random_moves_mostly_lose_in_the_single_environment():
    returns = gymnasium_single.main()
    assert set(returns) <= {-1, 0, 1}
    assert np.mean(returns) < -0.5


def test_the_heuristic_mostly_wins_in_the_vector_environment():
    results = gymnasium_vector.main(num_envs=128)
    assert len(results) > 128
    assert np.mean(results) > 0.5


def test_the_custom_agent_beats_random_in_its_tournament(capsys):
    played = custom_agent.main(games=200)
    assert played.result("Saver", "random").low > 0.5
    assert "Saver" in capsys.readouterr().out


def test_the_quickstart_ends_with_three_things_that_the_agent_does_better(capsys):
    what_it_learned.main(games="1500")
    assert capsys.readouterr().out.count(", and costs heuristic ") == 3
