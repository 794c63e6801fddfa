"""One agent in every seat: each seat's edge, the length of a game, draws, comebacks, and what the deal decides."""

import numpy as np

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.balance.choices import choices_of
from ballyhoo.evaluation.lineup import play_out
from ballyhoo.evaluation.match import BLOCKS, CHUNK, Measure, Outcome, chunks_of, combine, tallied
from ballyhoo.evaluation.stats.tally import Estimate

_REPEATS = 2
# A comeback is a win from behind at this point of the game.
_LATE = 2 / 3


def self_play(rules: Rules, entrant: AgentFactory, games: int, seed: int, deals: int | None) -> Outcome:
    """Play each deal twice with each player first. Every game has dice of its own.

    So the seats hold the same hands, and whatever a deal's two halves have in common is the deal's doing.
    """
    return combine(_play_chunk(rules, entrant, games, seed, deals, chunk) for chunk in chunks_of(games))


def deal_share(outcome: Outcome) -> Estimate | None:
    """The share of the variance in results that the deal explains, if the results vary at all."""
    return outcome["deal"].estimate().within(0, 1) if outcome["deal"].counts.any() else None


def _play_chunk(rules: Rules, entrant: AgentFactory, games: int, seed: int, deals: int | None, chunk: int) -> Outcome:
    players, group = rules.players, _REPEATS * rules.players
    numbers = np.arange(chunk * CHUNK, min((chunk + 1) * CHUNK, -(-games // group) * group))
    # The key is that of a match, whose fixed deals the solver may have solved already.
    key, rows = derive_seed(seed, "match"), np.arange(len(numbers))
    batch = Batch(rules, len(numbers), key, autoreset=False, streams=numbers // group, deals=deals)
    dealt = batch.records.copy()
    dealt["dice_stream"] = Batch(rules, len(numbers), key, streams=numbers).records["dice_stream"]
    dealt["first"] = dealt["player"] = numbers % players
    batch.put(rows, dealt)
    decisions, late_money = _play_and_watch(batch, entrant, numbers % group, derive_seed(seed, "agent", chunk))

    won = (batch.records["winners"][:, None] >> np.arange(players) & 1).astype(bool)
    shares, alone = won / won.sum(axis=1, keepdims=True), won.sum(axis=1) == 1
    behind = late_money < late_money.max(axis=1, keepdims=True)
    results = shares if players > 1 else batch.money
    measures: dict[str, Measure] = {
        "rounds": batch.records["round"] + 1 - choices_of(rules).first_round,
        "decisions": decisions,
        "money": batch.money.mean(axis=1),
        "draws": ~alone & ~batch.truncated,
        "truncations": batch.truncated,
        "comebacks": ((won & behind).any(axis=1) & alone, alone),
        "deal": _deals_part(results - results.mean()),
        **{f"seat{place}": shares[rows, (dealt["first"] + place) % players] for place in range(players)},
    }
    return Outcome(tallied(measures, numbers // group, deals or BLOCKS))


def _play_and_watch(
    batch: Batch, entrant: AgentFactory, seatings: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each game's count of decisions, and everyone's money at the first decision of the round that is `_LATE` in it."""
    players, decisions, rounds = batch.rules.players, np.zeros(batch.num_games), np.full(batch.num_games, -1)
    # The games that have just begun a round, with its number and their money.
    history: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

    def watch(rows: np.ndarray, actions: np.ndarray) -> None:
        new = rows[batch.records["round"][rows] != rounds[rows]]
        rounds[new] = batch.records["round"][new]
        history.append((new, rounds[new], batch.money[new]))
        decisions[rows] += 1

    places = np.tile(np.arange(players), (batch.num_games, 1))
    play_out(batch, [entrant] * players, places, seatings, lambda place: seed + place, watch)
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
