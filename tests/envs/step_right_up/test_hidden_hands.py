"""A player learns nothing of the cards in the others' hands."""

from itertools import product

import pytest

from tests.envs.step_right_up.twins import twin_games


def known_to_player_0(env):
    picture = env.render() if env.agent_selection == "player_0" else None
    return [array.tolist() for array in env.observe("player_0").values()], env.infos, env.rewards, picture


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("refunds_from", ["own", "anyone"])
def test_hidden_cards_change_nothing_in_any_phase(players, refunds_from):
    met = set()
    for seed in range(6):
        for one, other in twin_games(seed, players, refunds_from=refunds_from):
            assert known_to_player_0(one) == known_to_player_0(other)
            phase = one.rules.layout.read(one.batch.observations, "phase").argmax()
            met.add((phase, one.agent_selection == "player_0"))
    assert met == set(product(range(5), (False, True)))


def test_the_same_cards_do_show_in_the_state_and_with_open_hands():
    one, other = next(twin_games(0, 2))
    assert one.state().tolist() != other.state().tolist()
    one, other = next(twin_games(0, 2, open_hands=True))
    assert one.observe("player_0")["observation"].tolist() != other.observe("player_0")["observation"].tolist()
    assert one.render() != other.render()
