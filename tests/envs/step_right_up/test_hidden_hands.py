"""A player learns nothing of the cards in the others' hands."""

from itertools import product

import numpy as np
import pytest

import ballyhoo
from tests.envs.playing import legal_names, take

MINE = {"nouns": [[1, 2], [3, 4], [5]], "descriptors": [[2, 3], [4], [1, 5]]}


def twin_games(seed, players, **options):
    """Yield two games that differ only in the rivals' third cards, at each decision until one of those is played."""
    rng, twins = np.random.default_rng(seed), []
    for secret in ([1], [2, 4]):
        theirs = {"nouns": [[2, 5], [1, 3], secret], "descriptors": [[3], [4, 5], secret]}
        env = ballyhoo.env("step-right-up", players=players, preset="boomtown", render_mode="ansi", **options)
        env.reset(seed=seed, options={"first": 0, "hands": [MINE] + [theirs] * (players - 1)})
        twins.append(env)
    while not twins[0].batch.records["played"][0, 1:, :, 2].any():
        yield twins
        moves = [name for name in legal_names(twins[0]) if name not in ("noun 3", "descriptor 3")]
        # The Sale is a decision only for a seller who comes to it with a shill to spare.
        move = next((name for name in ("hire shill", "stop") if name in moves), None) or rng.choice(moves)
        for env in twins:
            take(env, move)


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
