"""How many replies some work will need from a text agent, which is said before any is asked for."""

from functools import cache

import numpy as np

from ballyhoo.agents.naming.builtin import builtin, usual_opponent
from ballyhoo.core import progress
from ballyhoo.core.wording import counted
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.lineup import play_out

#: The games in a match with a text agent, unless a number is asked for.
TEXT_GAMES = 100
_SAMPLED_GAMES = 64


@cache
def moves_a_game(rules: Rules) -> float:
    """How many moves a player makes in a game among the usual opponents. A model's games may be longer or shorter."""
    batch, moves = Batch(rules, _SAMPLED_GAMES, 0, autoreset=False), []
    places = np.zeros((_SAMPLED_GAMES, rules.players), np.int64)
    lineup = [builtin(usual_opponent(rules), rules)]
    play_out(batch, lineup, places, places[:, 0], lambda place: 0, lambda rows, actions: moves.append(len(rows)))
    return sum(moves) / places.size


def announce(name: str, replies: float, more: str = "") -> None:
    """Say about how many replies will be needed from the agents of that name."""
    rounded = max(int(float(f"{replies:.2g}")), 1)
    progress.say(f"This needs about {counted(rounded, 'reply', 'replies')} from {name}. {more}".strip())
