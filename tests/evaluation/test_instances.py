"""One object never sees two sides of a deal, nor a game twice."""

import threading
from collections import defaultdict

import pytest

import ballyhoo
from ballyhoo.envs.adapters.opponents.actors import Seated

RULES = ballyhoo.make_rules("step-right-up", rounds=2)
THREE = ballyhoo.make_rules("step-right-up", rounds=2, players=3)


class First(ballyhoo.Agent):
    def act_batch(self, observations, masks):
        return masks.argmax(axis=1)


class Singleton(First):
    only = None

    def __new__(cls, *arguments):
        cls.only = cls.only or super().__new__(cls)
        return cls.only


@pytest.fixture
def shown(monkeypatch):
    """For each object and each deal that it has seen: the players as which it saw it, and the games, by their dice."""
    sides, games, moves = defaultdict(set), defaultdict(set), Seated.moves

    def watched(self, rows):
        if isinstance(self.actor, First):
            for row, game in zip(rows, self.batch.records[rows], strict=True):
                stream = int(self.batch.key), int(game["stream"])
                deals = int(self.batch.raw.setup["deals"][0])
                deal = stream[1] % deals if deals else stream[1]
                sides[self.actor, int(self.batch.key), deal].add(int(game["player"]))
                games[self.actor, stream].add((self.batch, row))
        return moves(self, rows)

    monkeypatch.setattr(Seated, "moves", watched)
    return sides, games


def yields_one_object(task):
    games, agent = task.batch(16), First(task.rules)
    while True:
        games.step(games.masks.argmax(axis=1))
        yield agent


def twice(agent):
    return {"one": agent, "again": agent, "other": First(RULES), "greedy": "greedy"}


COMMANDS = {
    "eval": lambda it, out: ballyhoo.evaluate(RULES, it, ["greedy", "random", it], games=12),
    "regret": lambda it, out: ballyhoo.evaluate(RULES, it, "greedy", games=12, deals=3, regret=True),
    "opponent": lambda it, out: ballyhoo.evaluate(THREE, "greedy", First(THREE), games=12, deals=2),
    "tournament": lambda it, out: ballyhoo.tournament(RULES, twice(it), games=12),
    "fixed deals": lambda it, out: ballyhoo.tournament(RULES, twice(it), games=12, deals=3),
    "function": lambda it, out: ballyhoo.evaluate(RULES, lambda rules, seed: it, "greedy", games=12),
    "singleton": lambda it, out: ballyhoo.evaluate(RULES, Singleton, "greedy", games=12),
    "balance": lambda it, out: ballyhoo.balance(RULES, it, games=100),
    "sweep": lambda it, out: ballyhoo.sweep(RULES, "eval", {"start_coins": [1, 2]}, out, agent=it, games=12, jobs=1),
    "curve": lambda it, out: ballyhoo.train(RULES, out, learner=yields_one_object, steps=64, recipe={"eval_games": 12}),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_no_object_sees_two_sides_of_a_deal_or_a_game_twice(command, shown, tmp_path):
    COMMANDS[command](First(RULES), tmp_path / "out")
    sides, games = shown
    assert {len(players) for players in sides.values()} == {1}
    assert {len(times) for times in games.values()} == {1}


def test_an_instance_gets_wider_intervals_than_its_class():
    class Copycat(ballyhoo.Agent):
        def act_batch(self, observations, masks):
            return ballyhoo.agent("heuristic", self.rules).act_batch(observations, masks)

    paired, apart = (ballyhoo.evaluate(RULES, it, "heuristic", games=4000) for it in (Copycat, Copycat(RULES)))
    narrow, wide = (it.results[0].score for it in (paired, apart))
    assert narrow.mean == 0.5
    assert wide.side_of(0.5) == 0
    assert wide.high - wide.low > 2 * (narrow.high - narrow.low)
    assert "is one object" in apart.notes[0]


def test_an_object_that_cannot_be_copied_takes_only_one_seat():
    locked = First(RULES)
    locked.lock = threading.Lock()
    assert ballyhoo.evaluate(RULES, locked, "greedy", games=4).results[0].outcome["score"].count == 4
    for agent in (locked, Singleton):
        with pytest.raises(ballyhoo.InputError, match=r"two sides of a deal.*cannot be copied"):
            ballyhoo.evaluate(RULES, agent, agent, games=4)


def test_a_function_that_hands_out_its_objects_again_is_refused():
    pool, calls = [First(THREE), First(THREE)], iter(range(100))
    with pytest.raises(ballyhoo.InputError, match="already has a seat"):
        ballyhoo.evaluate(THREE, lambda rules, seed: pool[next(calls) % 2], "greedy", games=6)
