"""What the two reference models share. They follow the written rules in plain Python and import none of the engine."""

from collections import Counter


class Model:
    """One game. `play` is a generator that pauses at each decision and is sent the name of the action taken.

    `roll(sides)` supplies the dice. `seen` counts rare events, so that a test can show that it reached them.
    """

    def __init__(self, rules, first, roll, money):
        self.rules, self.first, self.roll = rules, first, roll
        self.order = self.seats_from(first)
        self.money = [money] * rules.players
        self.round = 0
        self.mover, self.phase, self.legal = None, None, []
        self.winners, self.truncated = None, False
        self.seen = Counter()
        self._course = self.play()

    @property
    def over(self):
        return self.winners is not None or self.truncated

    def seats_from(self, player):
        return [(player + step) % self.rules.players for step in range(self.rules.players)]

    def richest(self):
        return [player for player, money in enumerate(self.money) if money == max(self.money)]

    def decide(self, player, phase, legal):
        if len(legal) == 1:
            return legal[0]
        self.mover, self.phase, self.legal = player, phase, legal
        return (yield)

    def step(self, action=None):
        """Take an action, or none to start the game, and return every player's reward."""
        before = list(self.money)
        try:
            self._course.send(action)
        except StopIteration:
            self.mover, self.phase, self.legal = None, None, []
        players = self.rules.players
        if getattr(self.rules, "reward", "win") == "coins":
            return [now - then for now, then in zip(self.money, before, strict=True)]
        if self.winners is None:
            return [0] * players
        shares = [(player in self.winners) / len(self.winners) for player in range(players)]
        return [(players * share - 1) / (players - 1) for share in shares]


def one_hot(chosen, choices):
    return [int(choice == chosen) for choice in choices]


def clamp(value, low, high):
    return max(low, min(high, value))
