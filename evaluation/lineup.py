"""Play a batch of games to its end, with an agent in every seat.

A batch often holds one deal several times, once for each way of seating the players. An agent that played two of those
games, or two seats of one, would be shown its rivals' cards and the dice to come. So each seat of each seating gets an
agent of its own, unless the agent is known to be `memoryless`. A user's `instance` is one object in every seating, so
it must be given a batch whose games all differ.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.naming.instances import not_built_anew
from ballyhoo.envs.adapters.opponents.actors import Seated, remembers
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.engine.compiling import jit_cached
from ballyhoo.envs.engine.record import Status

# A seating, and a place in the lineup.
Chair = tuple[int, int]
# Given an entrant, the games, a seed and a chair, it puts an agent in that chair.
Seater = Callable[[AgentFactory, Batch, int, Chair], Seated]
# The agents that are about to be asked for moves, each with the games in which it is to move.
Turns = list[tuple[Seated, np.ndarray]]


def seated(entrant: AgentFactory, batch: Batch, seed: int, chair: Chair) -> Seated:
    """The usual `Seater`, which builds a new agent."""
    return Seated(entrant.make(batch.rules, seed), batch, f"The agent {entrant.name}")


def play_out(
    batch: Batch,
    lineup: Sequence[AgentFactory],
    places: np.ndarray,
    seatings: np.ndarray,
    seed_of: Callable[[int], int],
    before_step: Callable[[np.ndarray, np.ndarray], object] | None = None,
) -> None:
    """Play all the `steps` of some games."""
    for _ in steps(batch, lineup, places, seatings, seed_of, before_step):
        pass


def steps(
    batch: Batch,
    lineup: Sequence[AgentFactory],
    places: np.ndarray,
    seatings: np.ndarray,
    seed_of: Callable[[int], int],
    before_step: Callable[[np.ndarray, np.ndarray], object] | None = None,
    seat: Seater = seated,
) -> Iterator[Turns]:
    """Play every game of a batch that has no autoreset. It pauses before each step, and yields who is to move.

    Args:
        batch: Games just dealt.
        lineup: An agent for each place at the table.
        places: (N, players) the place in `lineup` of each player of each game.
        seatings: (N,) numbers from 0, which differ among the games of one deal.
        seed_of: Gives the seed of the agent at a place.
        before_step: Hears `(rows, actions)`: the games that are about to move, and their moves, which may be `FORFEIT`.
        seat: Puts each agent in its chair.
    """
    agents, holder_of = _build_agents(batch, lineup, int(seatings.max()) + 1, seed_of, seat)
    holders = holder_of[seatings[:, None], places]
    remembering = [agent for agent in agents if remembers(agent.actor)]
    # For each agent, the games in which it is to move, and how many they are.
    turns, counts = np.empty((len(agents), batch.num_games), np.int64), np.zeros(len(agents), np.int64)
    rows, actions = np.arange(batch.num_games), np.empty(batch.num_games, np.int64)
    while live := _sort_out(batch.records, holders, rows, turns, counts):
        rows = rows[:live]
        movers = [(it, own[:count]) for it, own, count in zip(agents, turns, counts.tolist(), strict=True) if count]
        yield movers
        for agent, own_rows in movers:
            actions[own_rows] = agent.moves(own_rows)
        if before_step:
            before_step(rows.copy(), actions[rows])
        batch.raw.step(rows, actions.take(rows))
        for agent in remembering:
            agent.ended(rows[batch.done[rows]])


def _build_agents(
    batch: Batch, lineup: Sequence[AgentFactory], seatings: int, seed_of: Callable[[int], int], seat: Seater
) -> tuple[list[Seated], np.ndarray]:
    """The agents, and (seatings, places) the index of the one that holds each place."""
    agents: list[Seated] = []
    holder_of = np.empty((seatings, len(lineup)), np.int64)

    def add(seating: int, place: int, seed: int) -> int:
        entrant = lineup[place]
        agent = seat(entrant, batch, seed, (seating, place))
        must_be_new = not entrant.memoryless and entrant.instance is None
        if must_be_new and any(agent.actor is other.actor for other in agents):
            raise not_built_anew(entrant.name, "it gave an object that already has a seat")
        agents.append(agent)
        return len(agents) - 1

    for place, entrant in enumerate(lineup):
        if not entrant.memoryless:
            for seating in range(seatings):
                holder_of[seating, place] = add(seating, place, derive_seed(seed_of(place), seating))
        elif (first_place := lineup.index(entrant)) < place:
            holder_of[:, place] = holder_of[:, first_place]
        else:
            holder_of[:, place] = add(0, place, seed_of(place))
    return agents, holder_of


@jit_cached()
def _sort_out(games: np.ndarray, holders: np.ndarray, rows: np.ndarray, turns: np.ndarray, counts: np.ndarray) -> int:
    """Move the live games to the front of `rows`, list each under its mover's holder, and return how many they are."""
    live = 0
    for holder in range(len(counts)):
        counts[holder] = 0
    for place in range(len(rows)):
        row = rows[place]
        holder, goes_on = holders[row, games[row].player], games[row].status == Status.LIVE
        rows[live] = turns[holder, counts[holder]] = row
        live += goes_on
        counts[holder] += goes_on
    return live
