"""A position of Step Right Up in readable form."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ballyhoo.core.options import Options, Whole
from ballyhoo.envs.position import Cards, Position, demand
from ballyhoo.envs.rendering.scene import Scene
from ballyhoo.envs.step_right_up.cards import FACES, STRANGER, Card, face_bits, faces_of
from ballyhoo.envs.step_right_up.rules import (
    DICE,
    DICE_A_PITCH,
    EMPLOYEES,
    MAX_HIRES,
    MAX_ROUNDS,
    Deck,
    Phase,
    StepRightUpRules,
)
from ballyhoo.envs.step_right_up.view import card_word

Few = Annotated[Whole, Field(ge=0, le=MAX_HIRES * MAX_ROUNDS)]
Face = Annotated[Whole, Field(ge=1, le=FACES)]
_DECKS = ("nouns", "descriptors")
_STAFF = tuple(f"{employee}s" for employee in EMPLOYEES)


class Slot(Card):
    """A card that was dealt."""

    played: bool


class Seller(Options):
    nouns: tuple[Slot, ...]
    descriptors: tuple[Slot, ...]
    goons: Few
    lawyers: Few
    shills: Few
    refund_faces: tuple[Face, ...]
    turns_in_jail: Few


class SellingPosition(Position):
    """`dice` are those just rolled, less the sixes, which add up over the turn. `customers` are those set aside."""

    round: Whole = Field(ge=1, le=MAX_ROUNDS)
    phase: Literal["noun", "descriptor", "pitch", "sale", "hiring"]
    sellers: tuple[Seller, ...]
    noun: tuple[Face, ...] = Field(max_length=2)
    descriptor: tuple[Face, ...] = Field(max_length=2)
    dice: tuple[Face, ...] = Field(max_length=DICE)
    sixes: Few
    customers: Few
    shills_left: Few
    hired: Whole = Field(ge=0, le=MAX_HIRES)

    @classmethod
    def read_own(cls, game: np.void, rules: StepRightUpRules) -> dict[str, Any]:
        scene = Scene(game, rules, names=())

        def slot(*place: int) -> dict[str, Any]:
            faces = faces_of(game["hand"][place] | game["played"][place])
            return {"word": card_word(scene, *place), "faces": faces, "played": not game["hand"][place]}

        sellers = [
            {
                **{name: [slot(player, deck, n) for n in range(rules.rounds)] for deck, name in enumerate(_DECKS)},
                **dict(zip(_STAFF, game["staff"][player], strict=True)),
                "refund_faces": faces_of(game["refund_faces"][player]),
                "turns_in_jail": game["jailed"][player],
            }
            for player in range(rules.players)
        ]
        return {
            "round": game["round"] + 1,
            "phase": Phase(game["phase"]).name.lower(),
            "sellers": sellers,
            "noun": faces_of(game["product"][Deck.NOUN]),
            "descriptor": faces_of(game["product"][Deck.DESCRIPTOR]),
            "dice": np.repeat(np.arange(1, FACES + 1), game["dice"][:FACES]).tolist(),
            "sixes": game["dice"][FACES],
            **{name: game[name] for name in ("customers", "shills_left", "hired")},
        }

    def write_own(self, game: np.void, rules: StepRightUpRules) -> None:
        phase = Phase[self.phase.upper()]
        demand(len(self.sellers) == rules.players, f"there are {rules.players} sellers")
        demand(self.round + (phase == Phase.HIRING) <= rules.rounds, f"the game ends with round {rules.rounds}")
        may_hire_more = phase == Phase.HIRING and self.hired < len(rules.hire_prices)
        demand(self.hired <= 0 or may_hire_more, "too many are hired")
        demand(bool(self.noun) == (Phase.NOUN < phase < Phase.HIRING), "the Noun does not fit the phase")
        demand(bool(self.descriptor) == (phase in (Phase.PITCH, Phase.SALE)), "the Descriptor does not fit the phase")
        out = len(self.dice) + self.sixes + (0 if phase == Phase.SALE else self.customers)
        room = {Phase.PITCH: DICE_A_PITCH, Phase.SALE: self.customers}.get(phase, 0)
        supply = DICE if self.descriptor else 0
        demand(max(out, self.customers) <= supply and len(self.dice) <= room, "too many dice are out")
        game["round"], game["phase"], game["hired"] = self.round - 1, phase, self.hired
        game["product"] = face_bits(self.noun), face_bits(self.descriptor)
        game["dice"] = [*(self.dice.count(face) for face in range(1, FACES + 1)), self.sixes]
        game["customers"], game["shills_left"] = self.customers, self.shills_left
        for player in range(rules.players):
            self._write_seller(game, rules, player, phase)

    def _write_seller(self, game: np.void, rules: StepRightUpRules, player: int, phase: Phase) -> None:
        seller = self.sellers[player]
        game["staff"][player] = seller.goons, seller.lawyers, seller.shills
        game["refund_faces"][player], game["jailed"][player] = face_bits(seller.refund_faces), seller.turns_in_jail
        place, movers = ((seat - self.first) % rules.players for seat in (player, self.to_move))
        for deck, slots in enumerate((seller.nouns, seller.descriptors)):
            this_round = phase == Phase.HIRING or place < movers or (place == movers and phase > deck)
            played = self.round - 1 + this_round
            demand(len(slots) == rules.rounds, f"player {player} was dealt {rules.rounds} {_DECKS[deck]}")
            fits = self.status != "live" or sum(slot.played for slot in slots) == played
            demand(fits, f"player {player} has played {played} {_DECKS[deck]} by now")
            for number, slot in enumerate(slots):
                bits, taken = face_bits(slot.faces), game["card"][:player, deck, : rules.rounds].ravel().tolist()
                taken += game["card"][player, deck, :number].tolist()
                twins = (
                    n for n, card in enumerate(rules.decks[deck]) if (card.word, card.faces) == (slot.word, slot.faces)
                )
                game["card"][player, deck, number] = next((n for n in twins if n not in taken), STRANGER)
                game["hand"][player, deck, number] = 0 if slot.played else bits
                game["played"][player, deck, number] = bits * slot.played

    def seen_by(self, viewer: int, rules: StepRightUpRules) -> dict[str, Any]:
        plain = super().seen_by(viewer, rules)
        for player, seller in enumerate(plain["sellers"]):
            if player != viewer and not rules.open_hands:
                seller |= {deck: [slot if slot["played"] else None for slot in seller[deck]] for deck in _DECKS}
        return plain

    @staticmethod
    def redraw_hidden(games: np.ndarray, rules: StepRightUpRules, viewer: int, rng: np.random.Generator) -> None:
        """Deal the rivals' unplayed cards from those that the viewer has not seen."""
        if rules.open_hands:
            return
        dealt = np.s_[: rules.players, : rules.rounds]
        for deck, cards in enumerate(rules.decks):
            hidden = games[0]["hand"][:, deck][dealt] > 0
            hidden[viewer] = False
            unseen = np.setdiff1d(np.arange(len(cards)), games[0]["card"][:, deck][dealt][~hidden])
            drawn = rng.permuted(np.tile(unseen, (len(games), 1)), axis=1)[:, : hidden.sum()]
            players, slots = np.nonzero(hidden)
            games["card"][:, players, deck, slots] = drawn
            games["hand"][:, players, deck, slots] = rules.pack()["deck"][0, deck][drawn]


CARDS = Cards(
    decks=lambda rules: [[card.faces for card in deck] for deck in rules.decks],
    slots=lambda rules: rules.rounds,
    script=lambda hands: {"hands": [dict(zip(_DECKS, hand, strict=True)) for hand in hands]},
    hidden=lambda game, rules: (game["hand"][: rules.players, :, : rules.rounds] > 0) & (not rules.open_hands),
)
