"""Step Right Up for reports and balance studies: how a seller works, and what it can be forbidden or lose."""

from typing import ClassVar

import numpy as np

from ballyhoo.envs.step_right_up.cards import face_bits, faces_text
from ballyhoo.envs.step_right_up.kernel import GOON, SIX
from ballyhoo.envs.step_right_up.rules import EMPLOYEES, POLICE_FOR_JAIL, Deck, Move, StepRightUpRules
from ballyhoo.evaluation.balance.worth import Choices, Decks
from ballyhoo.evaluation.play_statistics import PlayStatistics, Topic
from ballyhoo.solvers.step_right_up.solver import StepRightUpSolver

_POLICE = tuple(str(police) for police in range(POLICE_FOR_JAIL))


class SellerStatistics(PlayStatistics):
    rules: StepRightUpRules
    topics: ClassVar = {
        "rolls": Topic("Rolls per pitch", "Rolls a pitch", ("rolls",)),
        "rolling": Topic("When they stop", "Share of choices to roll again", _POLICE, True, "Police so far"),
        "jail": Topic("Jail rate", "Share of turns that end in jail", ("jailed",), True),
        "hires": Topic("Whom they hire", "Hires a game", EMPLOYEES),
    }

    def decided(self, rows: np.ndarray, games: np.ndarray, masks: np.ndarray, actions: np.ndarray) -> None:
        slots = 2 * self.rules.rounds
        moves, goons = actions - slots, games["staff"][np.arange(len(games)), games["player"], GOON]
        rolled, police = moves == Move.ROLL, np.maximum(games["dice"][:, SIX] - goons, 0)
        self.count("rolls", rows, 0, 1, rolled)
        self.count(
            "rolling", rows, police, rolled, rolled | ((moves == Move.STOP) & (masks[:, slots + Move.ROLL] != 0))
        )
        self.count("hires", rows, moves - Move.HIRE, 1, (moves >= Move.HIRE) & (moves < Move.DONE))

    def finished(self, games: np.ndarray, seats: np.ndarray) -> None:
        turns = self.rules.rounds
        # The first roll of a pitch is compulsory, so it was never seen as a decision.
        self.counts["rolls"][0] += turns
        self.counts["jail"][0] = games["jailed"][np.arange(len(games)), seats]
        self.counts["rolls"][1] = self.counts["jail"][1] = turns
        self.once_a_game("hires")


def choices(rules: StepRightUpRules) -> dict[str, list[str]]:
    each = {f"{employee}s": [f"hire {employee}"] for employee in EMPLOYEES}
    return {"hiring": [action for (action,) in each.values()], **each} if rules.hire_prices else {}


def solve_without(solver: StepRightUpSolver, games: np.ndarray) -> dict[str, np.ndarray]:
    rules = solver.rules
    hands = games["hand"][:, : rules.players, :, : rules.rounds].reshape(-1, len(Deck), rules.rounds)
    bans = {name: [f"hire {kind}" in actions for kind in EMPLOYEES] for name, actions in choices(rules).items()}
    return {name: lost.reshape(len(games), -1).mean(axis=1) for name, lost in solver.ban_losses(hands, bans).items()}


def decks(rules: StepRightUpRules) -> Decks:
    found: Decks = {}
    for deck, cards in zip(Deck, rules.decks, strict=True):
        if len(cards) > rules.players * rules.rounds:
            kinds = found[deck.value] = {}
            for card in sorted(cards, key=lambda card: (len(card.faces), card.faces)):
                kind = face_bits(card.faces)
                kinds.setdefault(kind, (f"{deck.name.capitalize()} {faces_text(kind)}", []))[1].append(card.word)
    return found


def take_card(
    rules: StepRightUpRules, games: np.ndarray, seats: np.ndarray, deck: int, rng: np.random.Generator
) -> np.ndarray:
    """In games just dealt, change a random one of the seat's cards for one left in the deck. Returns the kinds lost."""
    rows, slots = np.arange(len(games)), rng.integers(rules.rounds, size=len(games))
    faces = np.array([face_bits(card.faces) for card in rules.decks[deck]])
    order = rng.random((len(games), len(faces)))
    order[rows[:, None], games["card"][:, : rules.players, deck, : rules.rounds].reshape(len(games), -1)] = -1
    spare, place = order.argmax(axis=1), (rows, seats, deck, slots)
    lost = games["hand"][place]
    games["card"][place], games["hand"][place] = spare, faces[spare]
    return lost


CHOICES = Choices(choices, headline="hiring", solve_without=solve_without, decks=decks, take_card=take_card)
