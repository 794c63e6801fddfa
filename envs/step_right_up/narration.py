"""Step Right Up, told event by event. A card is named only once it has been played."""

from collections.abc import Sequence

from ballyhoo.core.wording import counted, dice_text, does
from ballyhoo.envs.rendering.narrator import Narrator, Tone
from ballyhoo.envs.step_right_up import flavour, view
from ballyhoo.envs.step_right_up.cards import FACES, faces_text
from ballyhoo.envs.step_right_up.kernel import Event
from ballyhoo.envs.step_right_up.rules import (
    DICE_A_PITCH,
    EMPLOYEES,
    POLICE_FOR_JAIL,
    Deck,
    Phase,
    Staff,
    StepRightUpRules,
)

_BIG_SALE = 3


class SellingNarrator(Narrator[StepRightUpRules]):
    """The record holds only the faces of this turn's cards. This remembers their words."""

    events = Event
    _words = ("", "")
    # This turn's earnings less its refunds.
    _net = 0

    def props(self) -> tuple[str, str]:
        return self._words

    def begin(self) -> None:
        names = [self.names[player] for player in view.turn_order(self.scene())]
        if not self.plain:
            aliases = (f"{does(name, 'travel')} as {self.pick(flavour.ALIASES)}." for name in names)
            self.say(f"The medicine show rolls west. {' '.join(aliases)}", Tone.FLAVOUR)
        purse = f"{counted(self.rules.start_coins, 'coin')}, {self.rules.rounds} Nouns and as many Descriptors"
        if len(names) == 1:
            self.say(f"{self.does('start')} with {purse}.")
        else:
            self.say(f"Each seller starts with {purse}. The order of play is {', then '.join(names)}.")
        self._begin_round()

    def end(self) -> None:
        scene = self.scene()
        ranked = sorted(view.turn_order(scene), key=lambda player: -scene.money(player))
        purses = ", ".join(f"{self.names[player]} {scene.money(player)}" for player in ranked)
        self.say(f"{scene.result()} Final coins: {purses}.", Tone.RESULT)
        self._patter(flavour.FAREWELLS, self.names[ranked[0]])

    def on_played_noun(self, slot: int, faces: int) -> None:
        self._clear_stall()
        self._play(Deck.NOUN, slot, faces)

    def on_played_descriptor(self, slot: int, faces: int) -> None:
        self.game["shills_left"] = self.game["staff"][self.player, Staff.SHILL]
        self._play(Deck.DESCRIPTOR, slot, faces)
        self._patter(flavour.PATTER, self.names[self.player])

    def on_pitched(self, customers: int, sixes: int) -> None:
        if self.game["phase"] == Phase.PITCH:
            self._patter(flavour.CALLS, self.names[self.player], chance=0.4)
        self._land(Phase.PITCH)
        crowd = f"now {counted(customers, 'customer')} and {self._police()}"
        self.say(f"{self.does('roll')} {dice_text(self.faces)}: {crowd}.")
        if FACES + 1 in self.faces and view.sixes(self.scene())[0] == POLICE_FOR_JAIL - 1:
            self._patter(flavour.POLICE_NEAR)

    def on_stopped(self, customers: int, amount: int) -> None:
        forced = " The supply is too low for another roll." if view.supply(self.scene()) < DICE_A_PITCH else ""
        self.say(f"{self.does('stop')} with {counted(customers, 'customer')}.{forced}")

    def on_sale_rolled(self, customers: int, sixes: int) -> None:
        self._land(Phase.SALE)
        if customers:
            police = f": now {self._police()}" if FACES + 1 in self.faces else ""
            self.say(f"The Sale: {self.does('roll')} {dice_text(self.faces)}{police}.")

    def on_shilled(self, before: int, after: int) -> None:
        self.game["dice"][before - 1] -= 1
        self.game["dice"][after - 1] += 1
        self.game["shills_left"] -= 1
        in_pitch = self.game["phase"] == Phase.PITCH
        crowd = f": {counted(view.customers(self.scene()), 'customer')}" if in_pitch else ""
        self.say(f"{self.does('send')} in a shill, who turns a [{before}] into a [{after}]{crowd}.")
        self._patter(flavour.TESTIMONIALS, "The shill", chance=0.4)

    def on_jailed(self, subject: int, amount: int) -> None:
        self.say(f"Jail! {self.does('earn')} nothing this turn.", Tone.BAD)
        self._patter(flavour.ARRESTS, self.names[self.player])

    def on_sold(self, matches: int, payout: int) -> None:
        self._net = payout
        card = f"{self._words[Deck.DESCRIPTOR]} {faces_text(self.game['product'][Deck.DESCRIPTOR])}"
        text = f"{counted(matches, 'match', 'matches')} for {card}: that pays {counted(payout, 'coin')}."
        self.say(text, Tone.GOOD if payout else Tone.FACT)
        if 0 < matches < _BIG_SALE:
            self._patter(flavour.SALES, self.names[self.player], chance=0.6)
        else:
            self._patter(flavour.BIG_SALES if matches else flavour.NO_SALE)

    def on_refunded(self, dice: int, owed: int) -> None:
        self._net -= owed
        if dice:
            lawyers = f", less {dice - owed} for lawyers" if owed < dice else ""
            faces = faces_text(self.game["refund_faces"][self.player])
            self.say(f"{counted(dice, 'refund')} on {faces}{lawyers}: that costs {counted(owed, 'coin')}.", Tone.BAD)
            self._patter(*((flavour.COMPLAINTS, "An old customer") if owed else (flavour.OBJECTIONS, "The lawyer")))

    def on_banked(self, subject: int, change: int) -> None:
        floor = ", as coins stop at zero" if change != self._net else ""
        if change > 0:
            outcome, tone = f"{self.does('gain')} {counted(change, 'coin')}", Tone.GOOD
        elif change < 0:
            outcome, tone = f"{self.does('lose')} {counted(-change, 'coin')}", Tone.BAD
        else:
            outcome, tone = f"{self.does('break')} even", Tone.FACT
        self.say(f"{outcome}{floor}. {self._bank(change)}", tone)

    def on_round_ended(self, subject: int, number: int) -> None:
        self._clear_stall()
        if number == self.rules.rounds:
            return
        self.game["phase"], self.game["refund_faces"] = Phase.HIRING, self.after["refund_faces"]
        self.say(f"Hiring after round {number}", Tone.HEADING)
        if not self.rules.keep_employees and self.game["staff"].any():
            self.game["staff"] = 0
            self.say("Every employee's round is up, and they leave.")

    def on_hired(self, employee: int, price: int) -> None:
        self.game["staff"][self.player, employee] += 1
        self.game["hired"] += 1
        self.say(f"{self.does('hire')} a {EMPLOYEES[employee]} for {counted(price, 'coin')}. {self._bank(-price)}")
        self._patter(flavour.RECRUITS[employee], f"The {EMPLOYEES[employee]}", chance=0.6)

    def on_finished_hiring(self, subject: int, amount: int) -> None:
        hired = int(self.game["hired"])
        if hired == len(self.rules.hire_prices):
            self.say(f"{self.does('be')} at the limit of {counted(hired, 'employee')} a hiring.")
        elif self.rules.hire_steps[hired] > self.game["money"][self.player]:
            self.say(f"{self.names[self.player]} cannot afford {'another' if hired else 'an'} employee.")
        else:
            self.say(f"{self.does('be')} done hiring.")
        self.game["hired"] = 0
        if self.player == view.turn_order(self.scene())[-1]:
            self.game["round"] += 1
            self.game["player"] = self.game["first"]
            self._begin_round()

    def _begin_round(self) -> None:
        self.game["phase"] = Phase.NOUN
        town = "" if self.plain else f": {self.pick(flavour.TOWNS)}"
        self.say(f"Round {self.game['round'] + 1} of {self.rules.rounds}{town}", Tone.HEADING)

    def _clear_stall(self) -> None:
        for field in ("product", "dice", "customers", "shills_left"):
            self.game[field] = 0
        self.game["phase"], self._words = Phase.NOUN, ("", "")

    def _play(self, deck: Deck, slot: int, faces: int) -> None:
        game, word = self.game, view.card_word(self.scene(), self.player, deck, slot)
        game["product"][deck] = game["played"][self.player, deck, slot] = faces
        game["hand"][self.player, deck, slot] = 0
        self._words = (word, "") if deck == Deck.NOUN else (self._words[Deck.NOUN], word)
        kind = deck.name.capitalize()
        kind = kind if game["hand"][self.player, deck].any() else f"last {kind},"
        product = f", to sell the {' '.join(self._words)}" if deck == Deck.DESCRIPTOR else ""
        self.say(f"{self.does('play')} the {kind} {word} {faces_text(faces)}{product}.")

    def _land(self, phase: Phase) -> None:
        """Set the customers aside, and put the new dice on the table."""
        self.game["customers"] = view.customers(self.scene())
        self.game["dice"][:FACES] = 0
        self.game["phase"] = phase
        for face in self.faces:
            self.game["dice"][face - 1] += 1

    def _police(self) -> str:
        police, cancelled = view.sixes(self.scene())
        return f"{police} police (goons saw off {cancelled})" if cancelled else f"{police} police"

    def _bank(self, coins: int) -> str:
        self.game["money"][self.player] += coins
        return f"({coins:+}, now {self.game['money'][self.player]})"

    def _patter(self, sayings: Sequence[str], speaker: str = "", chance: float = 1) -> None:
        noun, descriptor = self._words
        self.quip(sayings, speaker, chance, noun=noun, descriptor=descriptor, product=f"{noun} {descriptor}")
