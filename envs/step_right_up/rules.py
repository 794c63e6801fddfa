"""Step Right Up: its options, actions and observation layout."""

from collections.abc import Iterator, Mapping
from enum import IntEnum
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from ballyhoo.core.errors import fold
from ballyhoo.core.options import AnyCase, Listed, Whole
from ballyhoo.envs.layout import Feature
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.step_right_up.cards import DESCRIPTORS, FACES, NOUNS, Card, face_bits, script_hands

DICE = 13
DICE_A_PITCH = 3
POLICE_FOR_JAIL = 3
MAX_PLAYERS = 6
MAX_ROUNDS = 5
MAX_HIRES = 5
MAX_CARDS = 200
EMPLOYEES = ("goon", "lawyer", "shill")
SHILL_MOVES = (*(f"raise {face}" for face in range(1, FACES)), *(f"lower {face}" for face in range(2, FACES + 1)))
# Within this many coins of the richest rival, an observation has a finer scale as well.
CLOSE = 3


class Deck(IntEnum):
    NOUN = 0
    DESCRIPTOR = 1


class Staff(IntEnum):
    GOON = 0
    LAWYER = 1
    SHILL = 2


class Phase(IntEnum):
    """The first two have the numbers of their decks."""

    NOUN = 0
    DESCRIPTOR = 1
    PITCH = 2
    SALE = 3
    HIRING = 4


class Move(IntEnum):
    """The actions that follow the 2 x `rounds` card slots, counted from there."""

    ROLL = 0
    STOP = 1
    RAISE = 2  # four, for the faces 1 to 4
    LOWER = 6  # four, for the faces 2 to 5
    HIRE = 10  # three, in the order of Staff
    DONE = 13


def _never_falls(values: tuple[int, ...]) -> tuple[int, ...]:
    for before, after in pairwise(values):
        if after < before:
            raise ValueError(f"must never fall, but {after} follows {before}")
    return values


Rising = AfterValidator(_never_falls)
Payouts = Annotated[tuple[Annotated[Whole, Field(ge=0, le=1000)], ...], Listed, Rising]
Prices = Annotated[tuple[Annotated[Whole, Field(ge=0, le=1_000_000)], ...], Listed, Rising]

_PACKED = np.dtype(
    [
        ("players", "i1"),
        ("rounds", "i1"),
        ("hire_limit", "i1"),
        ("refunds_from_anyone", "?"),
        ("allow_debt", "?"),
        ("keep_employees", "?"),
        ("open_hands", "?"),
        ("start_coins", "i4"),
        ("coin_scale", "f4"),
        ("payout", "i4", (DICE + 1,)),  # by matches
        ("hire_step", "i4", (MAX_HIRES + 1,)),  # the price of one more, by how many are hired
        ("deck_size", "u1", (2,)),
        ("deck", "i1", (2, MAX_CARDS)),
    ],
    align=True,
)


class StepRightUpRules(Rules):
    """The options of Step Right Up."""

    game: ClassVar[str] = "step-right-up"
    title: ClassVar[str] = "Step Right Up"
    money_name: ClassVar[str] = "coins"
    has_deal: ClassVar[bool] = True

    players: Whole = Field(2, ge=1, le=MAX_PLAYERS, description="Sellers at the table; 1 is solitaire")
    rounds: Whole = Field(3, ge=2, le=MAX_ROUNDS, description="Rounds, and the cards of each kind in a hand")
    start_coins: Whole = Field(3, ge=0, le=100, description="Coins that each seller starts with")
    payouts: Payouts = Field(
        (1, 2, 4, 7, 13, 20),
        min_length=6,
        max_length=6,
        description="Coins for 1 to 6 or more matches: six whole numbers up to 1,000 that never fall",
    )
    hire_prices: Prices = Field(
        (2, 4, 7, 13, 20),
        max_length=MAX_HIRES,
        description="Total price of 1, 2, ... employees in one hiring: up to five totals that never fall",
    )
    noun_deck: tuple[Card, ...] = Field(
        NOUNS, max_length=MAX_CARDS, description="Up to 200 cards, each a word and one or two faces from 1 to 5"
    )
    descriptor_deck: tuple[Card, ...] = Field(DESCRIPTORS, max_length=MAX_CARDS, description="As `noun_deck`")
    refunds_from: Annotated[Literal["own", "anyone"], AnyCase] = Field(
        "own", description="Whose Descriptors from earlier rounds cause refunds"
    )
    allow_debt: bool = Field(False, description="Whether coins can go below zero")
    keep_employees: bool = Field(True, description="Whether employees stay; if not, they leave after one round")
    open_hands: bool = Field(False, description="Whether every hand is public")
    reward: Annotated[Literal["win", "coins"], AnyCase] = Field(
        "win", description="The result of the game, or each change in a player's coins. Solitaire has only `coins`"
    )

    @model_validator(mode="before")
    @classmethod
    def _solitaire_plays_for_coins(cls, values: Any) -> Any:
        if isinstance(values, dict) and "reward" not in values and str(values.get("players")).strip() in ("1", "1.0"):
            return {**values, "reward": "coins"}
        return values

    @model_validator(mode="after")
    def _playable(self) -> Self:
        if self.players == 1 and self.reward == "win":
            raise ValueError("Solitaire has nobody to beat: with players = 1, set reward to 'coins' or leave it out")
        for name, deck in zip(("noun_deck", "descriptor_deck"), self.decks, strict=True):
            if len(deck) < self.players * self.rounds:
                raise ValueError(
                    f"{name} has {len(deck)} cards, but {self.players} players and {self.rounds} rounds need "
                    f"{self.players * self.rounds}. Give a larger deck, or fewer players or rounds"
                )
        return self

    @property
    def decks(self) -> tuple[tuple[Card, ...], tuple[Card, ...]]:
        """Both decks, indexed by `Deck`."""
        return self.noun_deck, self.descriptor_deck

    @property
    def hire_steps(self) -> list[int]:
        """The price of one more employee, by how many a hiring has taken on so far."""
        return [total - before for before, total in pairwise((0, *self.hire_prices))]

    @property
    def pays_money(self) -> bool:
        return self.reward == "coins"

    @property
    def reward_unit(self) -> float:
        return self.coin_unit / 2 if self.pays_money else 1.0

    @property
    def action_names(self) -> tuple[str, ...]:
        slots = [f"{deck} {slot}" for deck in ("noun", "descriptor") for slot in range(1, self.rounds + 1)]
        return (*slots, "roll", "stop", *SHILL_MOVES, *(f"hire {employee}" for employee in EMPLOYEES), "done")

    @property
    def coin_unit(self) -> int:
        """The coins that an observation shows as 1: a power of two near the payout for four matches."""
        return 1 << max(self.payouts[3], 4).bit_length()

    def features(self) -> list[Feature]:
        faces = [str(face) for face in range(1, FACES + 1)]
        slots = [f"slot{slot}" for slot in range(1, self.rounds + 1)]
        seats = ["me", *(f"rival{seat}" for seat in range(1, self.players))]
        decks, moves = ("noun", "descriptor"), [fold(move) for move in SHILL_MOVES]
        staff = len(self.hire_prices) * (self.rounds - 1)
        unit, best = self.coin_unit, self.payouts[-1]
        poorest, richest = -DICE * self.rounds * self.allow_debt, self.start_coins + self.rounds * best
        gap = richest - poorest
        return [
            Feature("phase", "The decision at hand", ([phase.name.lower() for phase in Phase],)),
            Feature("round", "The round; while hiring, the one just played", ([slot[4:] for slot in slots],)),
            Feature("hand", "The faces of my unplayed cards", (decks, slots, faces)),
            Feature("two_faced", "Which of those cards have two faces", (decks, slots)),
            Feature("pairs", "How many of them have two faces", (decks,), high=self.rounds),
            Feature(
                "clash", "Faces that each of my Descriptors shares with my refund faces or today's", (slots,), high=2
            ),
            Feature("overlap", "Faces that each shares with my other unplayed Descriptors", (slots,), high=2),
            Feature("spent_faces", "How many faces are my refund faces or my Descriptor's today", high=FACES, unit=2),
            Feature("fresh_faces", "How many other faces my unplayed Descriptors have", high=FACES, unit=2),
            Feature("product", "The faces of the cards that the mover has played this turn", (decks, faces)),
            Feature("product_size", "In the Pitch and the Sale, how many faces those cards have", (decks,), high=2),
            Feature("product_clash", "Faces that this Descriptor shares with the mover's refund faces", high=2),
            Feature("dice", "Dice just rolled that show each face", (faces,), high=DICE, unit=2),
            Feature("customers", "The mover's customers, with those just rolled", high=DICE, unit=4),
            Feature("police", "Police that no goon cancelled", high=POLICE_FOR_JAIL - 1),
            Feature("supply", "Dice in the supply if the dice were set aside as they show", high=DICE, unit=8),
            Feature("goons_left", "The mover's goons who have yet to work this turn", high=staff, unit=2),
            Feature("shills_left", "The mover's shills who have yet to work this turn", high=staff, unit=2),
            Feature("matches", "In the Sale, dice that match the Descriptor", high=DICE, unit=4),
            Feature("refunds", "In the Sale, refunds that no lawyer cancels", high=DICE, unit=4),
            Feature("takings", "In the Sale, earnings less refunds as the dice show", (), -DICE, best, unit),
            Feature(
                "shill_match",
                "For each shill move: 12 / d if it starts a die towards a match d steps away that the shills left can "
                "reach, or -12 if it spoils a match",
                (moves,),
                low=-12,
                high=12,
                unit=12,
            ),
            Feature("shill_refund", "In the Sale, how each shill move changes the refund dice", (moves,), low=-1),
            Feature("hired", "Employees that the mover has taken on in this hiring", high=MAX_HIRES, unit=2),
            Feature("to_move", "Whose decision it is. Rivals are numbered in turn order after me", (seats,)),
            Feature("place", "Players before me in the turn order", high=self.players - 1),
            Feature("coins", "Coins", (seats,), poorest, richest, unit),
            Feature("lead", "My coins less the richest rival's", (), -gap, gap, unit),
            Feature("close_lead", f"The same, kept within {CLOSE}", (), -CLOSE, CLOSE, 2),
            Feature("staff", "Employees", (seats, EMPLOYEES), high=staff, unit=2),
            Feature("refund_faces", "Faces that cause each player a refund", (seats, faces)),
            Feature("refund_count", "How many those are", (seats,), high=FACES, unit=2),
            Feature(
                "played",
                "Each card already played, as the sum of 2^(face - 1); 0 if it is still in the hand",
                (seats, decks, slots),
                high=24,
                unit=32,
            ),
            Feature(
                "rival_hand",
                "Only with `open_hands`: the faces of the rivals' unplayed cards",
                (seats[1:] if self.open_hands else [], decks, slots, faces),
            ),
        ]

    def pack(self) -> np.ndarray:
        packed = np.zeros(1, _PACKED)
        for name in ("players", "rounds", "allow_debt", "keep_employees", "open_hands", "start_coins"):
            packed[name] = getattr(self, name)
        packed["hire_limit"] = len(self.hire_prices)
        packed["refunds_from_anyone"] = self.refunds_from == "anyone"
        packed["coin_scale"] = 1 / self.coin_unit
        packed["payout"] = [0, *self.payouts, *[self.payouts[-1]] * (DICE - len(self.payouts))]
        packed["hire_step"][0, : len(self.hire_prices)] = self.hire_steps
        for deck, cards in enumerate(self.decks):
            packed["deck_size"][0, deck] = len(cards)
            packed["deck"][0, deck, : len(cards)] = [face_bits(card.faces) for card in cards]
        return packed

    def revealed(self) -> Self:
        return self.model_copy(update={"open_hands": True})

    def apply_script(self, games: np.ndarray, options: Mapping[str, Any]) -> None:
        if options.get("hands") is not None:
            script_hands(games, options["hands"], self.decks, self.players, self.rounds)

    def head_start(self, games: np.ndarray, rng: np.random.Generator) -> None:
        """Free staff. Shills are worthless until a learner can use them, so left alone it stops hiring them."""
        shape = (len(games), self.players)
        for employee, most in ((Staff.GOON, 2), (Staff.LAWYER, 1), (Staff.SHILL, 5)):
            games["staff"][:, : self.players, employee] = rng.integers(0, most + 1, shape)

    @property
    def has_late_start(self) -> bool:
        """A last round has no choice of cards."""
        return self.rounds > 2

    def late_start(self, games: np.ndarray, rng: np.random.Generator) -> None:
        """Everyone has played two cards at random, and earned nothing."""
        rows, seats = np.indices((len(games), self.players))
        for deck in Deck:
            card = rows, seats, deck, rng.integers(self.rounds, size=rows.shape)
            games["played"][card], games["hand"][card] = games["hand"][card], 0
        faces = games["played"][:, : self.players, Deck.DESCRIPTOR].max(axis=2)
        if self.refunds_from == "anyone":
            faces = np.bitwise_or.reduce(faces, axis=1, keepdims=True)
        games["refund_faces"][:, : self.players], games["round"] = faces, 1


def card_slots(rules: StepRightUpRules) -> Iterator[list[list[str]]]:
    """Each hand's slots of each deck."""
    numbers = range(1, rules.rounds + 1)
    for deck in ("noun", "descriptor"):
        mine = [f"hand.{deck}", f"two_faced.{deck}", f"played.me.{deck}"]
        if deck == "descriptor":
            mine += ["clash", "overlap"]
        yield [[f"{deck} {slot}", *_entries(rules, mine, slot)] for slot in numbers]
        for rival in range(1, rules.players):
            theirs = [f"played.rival{rival}.{deck}", f"rival_hand.rival{rival}.{deck}"]
            yield [_entries(rules, theirs, slot) for slot in numbers]


def _entries(rules: StepRightUpRules, features: list[str], slot: int) -> list[str]:
    starts = tuple(f"{feature}.slot{slot}" for feature in features)
    return [name for name in rules.observation_names if name.startswith(starts)]
