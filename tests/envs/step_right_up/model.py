"""A slow reference model of Step Right Up."""

from collections import Counter

from tests.envs.model import Model, clamp, one_hot

FACES = (1, 2, 3, 4, 5)
DECKS = ("noun", "descriptor")
EMPLOYEES = ("goon", "lawyer", "shill")
# Each shill move, with the face that it takes and the face that it leaves.
SHILL_MOVES = {f"raise {face}": (face, face + 1) for face in (1, 2, 3, 4)} | {
    f"lower {face}": (face, face - 1) for face in (2, 3, 4, 5)
}


class Turn:
    """The table during one player's turn."""

    def __init__(self, staff):
        self.goons, self.lawyers, self.shills = (staff[employee] for employee in EMPLOYEES)
        self.product = {"noun": set(), "descriptor": set()}
        self.supply, self.customers, self.police = 13, 0, 0
        self.dice = []

    def matching(self, faces):
        return sum(die in faces for die in self.dice)


class StepRightUp(Model):
    def __init__(self, rules, first, roll, hands):
        super().__init__(rules, first, roll, rules.start_coins)
        self.hands = [{deck: [set(card) for card in hand[f"{deck}s"]] for deck in DECKS} for hand in hands]
        self.played = [{deck: [] for deck in DECKS} for _ in hands]
        self.staff = [Counter() for _ in hands]
        self.refund_faces = [set() for _ in hands]
        self.turn, self.hired = None, 0

    def play(self):
        while self.round < self.rules.rounds:
            self.round += 1
            for player in self.order:
                yield from self.take_turn(player)
            self.end_round()
            if self.round < self.rules.rounds:
                for player in self.order:
                    yield from self.hiring(player)
        self.winners = self.richest()
        self.seen["shared win"] += 1 < len(self.winners) < self.rules.players
        self.seen["all level"] += 1 < len(self.winners) == self.rules.players

    def take_turn(self, player):
        self.turn = Turn(self.staff[player])
        for deck in DECKS:
            slots = {f"{deck} {slot + 1}": slot for slot in self.unplayed(player, deck)}
            slot = slots[(yield from self.decide(player, deck, list(slots)))]
            self.played[player][deck].append(slot)
            self.turn.product[deck] = self.hands[player][deck][slot]
        if (yield from self.pitch(player)):
            yield from self.sale(player)
        self.turn = None

    def pitch(self, player):
        """Whether the seller is still free."""
        turn, action = self.turn, "roll"
        while action == "roll":
            turn.supply -= 3
            if not self.throw(3):
                self.seen["jail in the pitch"] += 1
                return False
            while True:
                can_roll = self.supply_once_set_aside() >= 3
                self.seen["supply runs out"] += not can_roll
                action = yield from self.decide(player, "pitch", ["roll"] * can_roll + ["stop", *self.shill_moves()])
                if action not in SHILL_MOVES:
                    break
                self.shill(action)
                self.seen["shill changes whether to roll"] += can_roll != (self.supply_once_set_aside() >= 3)
            turn.supply = self.supply_once_set_aside()
            turn.customers += turn.matching(turn.product["noun"])
            turn.dice = []
        return True

    def sale(self, player):
        if not self.throw(self.turn.customers):
            self.seen["jail in the sale"] += 1
            return
        while (action := (yield from self.decide(player, "sale", [*self.shill_moves(), "done"]))) != "done":
            self.shill(action)
            self.seen["shill in the sale"] += 1
        coins = self.money[player] + self.takings(player)
        self.money[player] = coins if self.rules.allow_debt else max(coins, 0)
        self.seen["debt" if self.rules.allow_debt else "coins stop at zero"] += coins < 0
        self.seen["more than six matches"] += self.turn.matching(self.turn.product["descriptor"]) > 6
        self.seen["lawyer works"] += self.refunds(player) < self.turn.matching(self.refund_faces[player])
        self.seen["many shills"] += self.staff[player]["shill"] - self.turn.shills >= 8

    def throw(self, count):
        """Roll that many dice and take out the police. False means jail."""
        turn = self.turn
        faces = [self.roll(6) for _ in range(count)]
        cancelled = min(turn.goons, faces.count(6))
        self.seen["goon works"] += cancelled
        turn.goons -= cancelled
        turn.police += faces.count(6) - cancelled
        turn.dice = [face for face in faces if face != 6]
        return turn.police < 3

    def supply_once_set_aside(self):
        return self.turn.supply + len(self.turn.dice) - self.turn.matching(self.turn.product["noun"])

    def shill_moves(self):
        return [move for move, (face, _) in SHILL_MOVES.items() if self.turn.shills and face in self.turn.dice]

    def shill(self, move):
        before, after = SHILL_MOVES[move]
        self.turn.dice[self.turn.dice.index(before)] = after
        self.turn.shills -= 1

    def refunds(self, player):
        return max(0, self.turn.matching(self.refund_faces[player]) - self.turn.lawyers)

    def takings(self, player):
        matches = self.turn.matching(self.turn.product["descriptor"])
        return (0, *self.rules.payouts)[min(matches, 6)] - self.refunds(player)

    def end_round(self):
        for seller in self.order:
            faces = self.hands[seller]["descriptor"][self.played[seller]["descriptor"][-1]]
            for player in self.order if self.rules.refunds_from == "anyone" else [seller]:
                self.refund_faces[player] |= faces
            if not self.rules.keep_employees:
                self.seen["staff leave"] += self.staff[seller].total()
                self.staff[seller].clear()

    def hiring(self, player):
        totals = (0, *self.rules.hire_prices)
        while self.hired < len(self.rules.hire_prices):
            price = totals[self.hired + 1] - totals[self.hired]
            offers = [f"hire {employee}" for employee in EMPLOYEES if price <= self.money[player]]
            action = yield from self.decide(player, "hiring", [*offers, "done"])
            if action == "done":
                break
            self.money[player] -= price
            self.staff[player][action.removeprefix("hire ")] += 1
            self.hired += 1
        self.seen["five hires"] += self.hired == 5
        self.hired = 0

    def unplayed(self, player, deck):
        return [slot for slot in range(self.rules.rounds) if slot not in self.played[player][deck]]

    def features(self, viewer):
        """What each feature of the viewer's observation should read. A finished game has only the lasting ones."""
        seats = self.seats_from(viewer)
        coins = [self.money[player] for player in seats]
        lasting = {
            "hand": self.hand_feature(viewer),
            "to_move": one_hot(self.mover, seats),
            "place": self.order.index(viewer),
            "coins": coins,
            "played": [self.played_feature(player) for player in seats],
            "rival_hand": [self.hand_feature(player) for player in seats[1:] if self.rules.open_hands],
        }
        if len(seats) > 1:
            lasting |= {"lead": coins[0] - max(coins[1:]), "close_lead": clamp(coins[0] - max(coins[1:]), -3, 3)}
        if self.over:
            return lasting
        descriptors = self.cards_in_hand(viewer, "descriptor")
        others = [set().union(*descriptors[:slot], *descriptors[slot + 1 :]) for slot in range(len(descriptors))]
        today = self.turn.product["descriptor"] if self.turn and viewer == self.mover else set()
        spent = self.refund_faces[viewer] | today
        two_faced = [[int(len(card) == 2) for card in self.cards_in_hand(viewer, deck)] for deck in DECKS]
        current = {
            "two_faced": two_faced,
            "pairs": [sum(cards) for cards in two_faced],
            "spent_faces": len(spent),
            "fresh_faces": len(set().union(*descriptors) - spent),
            "refund_count": [len(self.refund_faces[player]) for player in seats],
            "phase": one_hot(self.phase, ("noun", "descriptor", "pitch", "sale", "hiring")),
            "round": one_hot(self.round, range(1, self.rules.rounds + 1)),
            "clash": [len(card & spent) for card in descriptors],
            "overlap": [len(card & rest) for card, rest in zip(descriptors, others, strict=True)],
            "hired": self.hired,
            "staff": [[self.staff[player][employee] for employee in EMPLOYEES] for player in seats],
            "refund_faces": [flags(self.refund_faces[player]) for player in seats],
        }
        return lasting | current | self.turn_features()

    def turn_features(self):
        turn = self.turn or Turn(Counter())
        angry, descriptor = self.refund_faces[self.mover], turn.product["descriptor"]
        selling = self.phase == "sale"
        table = {
            "product": [flags(turn.product[deck]) for deck in DECKS],
            "product_clash": len(descriptor & angry),
            "dice": [turn.dice.count(face) for face in FACES],
            "customers": turn.customers + (0 if selling else turn.matching(turn.product["noun"])),
            "police": turn.police,
            "matches": turn.matching(descriptor) if selling else 0,
            "refunds": self.refunds(self.mover) if selling else 0,
            "takings": self.takings(self.mover) if selling else 0,
            "shill_match": [self.shill_match(move) if move in self.legal else 0 for move in SHILL_MOVES],
            "shill_refund": [
                (after in angry) - (before in angry) if selling and move in self.legal else 0
                for move, (before, after) in SHILL_MOVES.items()
            ],
        }
        if self.phase in ("pitch", "sale"):
            table |= {"goons_left": turn.goons, "shills_left": turn.shills}
            table["product_size"] = [len(turn.product[deck]) for deck in DECKS]
        if self.phase == "pitch":
            table["supply"] = self.supply_once_set_aside()
        return table

    def shill_match(self, move):
        wanted = self.turn.product["descriptor" if self.phase == "sale" else "noun"]
        before, after = SHILL_MOVES[move]
        if before in wanted:
            return 0 if after in wanted else -12
        reachable = (steps for steps in range(1, self.turn.shills + 1) if before + steps * (after - before) in wanted)
        return max((12 // steps for steps in reachable), default=0)

    def cards_in_hand(self, player, deck):
        played = self.played[player][deck]
        return [set() if slot in played else card for slot, card in enumerate(self.hands[player][deck])]

    def hand_feature(self, player):
        return [[flags(card) for card in self.cards_in_hand(player, deck)] for deck in DECKS]

    def played_feature(self, player):
        return [
            [
                sum(2 ** (face - 1) for face in card) if slot in self.played[player][deck] else 0
                for slot, card in enumerate(self.hands[player][deck])
            ]
            for deck in DECKS
        ]


def flags(faces):
    return [int(face in faces) for face in FACES]
