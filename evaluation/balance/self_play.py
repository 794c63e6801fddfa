"""One agent in every seat: each seat's edge, the length of a game, draws, comebacks, and what the deal decides."""

import numpy as np

from ballyhoo.agents.factory import AgentFactory
from ballyhoo.envs.adapters.actors import Seated
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.balance.worth import choices_of
from ballyhoo.evaluation.match import BLOCKS, CHUNK, Measure, Outcome, tallied

_REPEATS = 2
# A comeback is a win from behind at this point of the game.
_LATE = 2 / 3


def self_play(rules: Rules, entrant: AgentFactory, games: int, seed: int, deals: int | None, chunk: int) -> Outcome:
    """Play one part. Each deal is played twice with each player first, and every game has dice of its own.

    So the seats hold the same hands, and whatever a deal's two halves have in common is the deal's doing.
    """
    players, group = rules.players, _REPEATS * rules.players
    numbers = np.arange(chunk * CHUNK, min((chunk + 1) * CHUNK, -(-games // group) * group))
    # The key is that of a match, whose pool of deals the solver may have solved already.
    key, rows = derive_seed(seed, "match"), np.arange(len(numbers))
    batch = Batch(rules, len(numbers), key, autoreset=False, streams=numbers // group, deals=deals)
    dealt = batch.records.copy()
    dealt["dice_stream"] = Batch(rules, len(numbers), key, streams=numbers).records["dice_stream"]
    dealt["first"] = dealt["player"] = numbers % players
    batch.put(rows, dealt)
    decisions, late_money = _play_out(batch, entrant, derive_seed(seed, "agent", chunk))

    won = (batch.records["winners"][:, None] >> np.arange(players) & 1).astype(bool)
    shares, alone = won / won.sum(axis=1, keepdims=True), won.sum(axis=1) == 1
    behind = late_money < late_money.max(axis=1, keepdims=True)
    results = shares if players > 1 else batch.money
    measures: dict[str, Measure] = {
        "rounds": batch.records["round"] + 1 - choices_of(rules).first_round,
        "decisions": decisions,
        "money": batch.money.mean(axis=1),
        "draw": ~alone & ~batch.truncated,
        "truncation": batch.truncated,
        "comeback": ((won & behind).any(axis=1) & alone, alone),
        "deal": _deals_part(results - results.mean()),
        **{f"seat{place}": shares[rows, (dealt["first"] + place) % players] for place in range(players)},
    }
    return Outcome(tallied(measures, numbers // group, deals or BLOCKS))


def _play_out(batch: Batch, entrant: AgentFactory, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each game's count of decisions, and everyone's money at the first decision of the round that is `_LATE` in it."""
    agent, rows = (
        Seated(entrant.make(batch.rules, seed), batch, f"The agent {entrant.name}"),
        np.arange(batch.num_games),
    )
    decisions, rounds, history = np.zeros(len(rows)), np.full(len(rows), -1), []
    while len(rows):
        new = rows[batch.records["round"][rows] != rounds[rows]]
        rounds[new] = batch.records["round"][new]
        history.append((new, rounds[new], batch.money[new]))
        batch.step_unchecked(rows, agent.moves(rows))
        decisions[rows] += 1
        agent.ended(rows[batch.done[rows]])
        rows = rows[~batch.done[rows]]
    late, money = np.ceil(_LATE * batch.records["round"]), np.zeros_like(batch.money)
    for new, number, held in history:
        money[new[number <= late[new]]] = held[number <= late[new]]
    return decisions, money


def _deals_part(surprises: np.ndarray) -> Measure:
    """From (games, players) results less their mean: the covariance between a deal's halves, over the variance."""
    players = surprises.shape[1]
    halves = surprises.reshape(-1, _REPEATS, players, players).mean(axis=2)
    shared = (halves[:, 0] * halves[:, 1]).mean(axis=1)
    return np.repeat(shared, _REPEATS * players), np.square(surprises).mean(axis=1)
