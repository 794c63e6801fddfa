"""A slow reference model of Circus Divas."""

from tests.envs.model import Model, clamp, one_hot

DICE = (4, 6, 8, 10, 12, 20)


class CircusDivas(Model):
    def __init__(self, rules, first, roll):
        super().__init__(rules, first, roll, rules.start_money)
        self.pool = list(DICE) * rules.dice_sets
        self.troupes = [[], []]
        self.earned = [0, 0]
        self.extra_show = False
        self.diva, self.yet_to_roll = None, []

    def play(self):
        yield from self.hiring(self.first)
        while self.round < self.rules.max_rounds:
            self.round += 1
            for player in self.order:
                yield from self.show(player)
            earned, self.earned = self.earned, [0, 0]
            if not self.extra_show:
                yield from self.hiring(self.first_to_hire(earned))
            if self.end_round():
                return
        self.truncated = True
        self.seen["truncation"] += 1
        self.seen["truncation in an extra show"] += self.extra_show

    def hiring(self, first):
        for player, phase in zip(self.seats_from(first), ("hiring_first", "hiring_second"), strict=True):
            had_enough = self.money[player] >= self.rules.target
            while True:
                offers = {f"hire d{die}": die for die in DICE if die in self.pool and die <= self.money[player]}
                action = yield from self.decide(player, phase, [*offers, "done"])
                if action == "done":
                    break
                self.money[player] -= offers[action]
                self.pool.remove(offers[action])
                self.troupes[player].append(offers[action])
            self.seen["win spent away"] += had_enough and self.money[player] < self.rules.target
        self.seen["empty pool"] += not self.pool

    def show(self, player):
        troupe, consoled = self.troupes[player], False
        self.pay(player, len(troupe))
        self.yet_to_roll = sorted(troupe)
        while self.yet_to_roll:
            die = self.yet_to_roll.pop(0)
            if (face := self.roll(die)) >= 2:
                self.pay(player, face)
                continue
            self.diva = die
            self.seen["second tantrum"] += consoled
            self.seen["tantrum before a twin"] += die in self.yet_to_roll
            action = yield from self.decide(player, "tantrum", ["release"] if consoled else ["console", "release"])
            self.diva = None
            if action == "console":
                consoled = True
            else:
                troupe.remove(die)
                self.pool.append(die)

    def pay(self, player, dollars):
        self.money[player] += dollars
        self.earned[player] += dollars

    def first_to_hire(self, earned):
        if earned[0] != earned[1]:
            return earned.index(min(earned))
        self.seen["coin"] += 1
        return self.order[self.roll(2) - 1]

    def end_round(self):
        """Whether the game has a result."""
        at_target = max(self.money) >= self.rules.target
        if at_target and len(self.richest()) == 1:
            self.winners = self.richest()
            self.seen["win in an extra show"] += self.extra_show
            self.seen["win in the last round"] += self.round == self.rules.max_rounds
        elif not any(self.troupes) and (at_target or max(self.money) < min(DICE)):
            self.winners = [0, 1]
            self.seen["draw at the target" if at_target else "draw when broke"] += 1
        elif at_target:
            self.seen["repeated extra show"] += self.extra_show
            self.extra_show = True
        return self.winners is not None

    def features(self, viewer):
        """What each feature of the viewer's observation should read. A finished game has only the lasting ones."""
        seats = self.seats_from(viewer)
        money = [self.money[player] for player in seats]
        troupes = [self.troupes[player] for player in seats]
        lasting = {
            "my_move": int(viewer == self.mover),
            "opener": int(viewer == self.first),
            "round": self.round,
            "money": money,
            "troupe": [[troupe.count(die) for die in DICE] for troupe in troupes],
            "pool": [self.pool.count(die) for die in DICE],
            "takings": [len(troupe) + sum(troupe) // 2 for troupe in troupes],
            "nearness": [clamp(dollars - (self.rules.target - 32), 0, 64) for dollars in money],
            "at_target": [int(dollars >= self.rules.target) for dollars in money],
            "nights": [
                clamp(8 * (self.rules.target - dollars) // max(len(troupe) + sum(troupe) // 2, 1), 0, 96)
                for dollars, troupe in zip(money, troupes, strict=True)
            ],
            "lead": clamp(money[0] - money[1], -32, 32),
        }
        if self.over:
            return lasting
        return lasting | {
            "phase": one_hot(self.phase, ("hiring_first", "hiring_second", "tantrum")),
            "extra_show": int(self.extra_show),
            "tantrum": one_hot(self.diva, DICE),
            "waiting": self.yet_to_roll.count(self.diva),
            "earned": [self.earned[player] for player in seats],
        }
