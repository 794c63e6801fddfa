"""Pairs of games that differ only in hidden cards."""

import numpy as np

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
