"""What a balance study can take away from a player of Step Right Up: employees, and cards."""

import numpy as np

from ballyhoo.agents.step_right_up.solver import StepRightUpSolver
from ballyhoo.envs.step_right_up.cards import face_bits, faces_text
from ballyhoo.envs.step_right_up.rules import EMPLOYEES, Deck, StepRightUpRules

#: A record's `round` during the first round.
FIRST_ROUND = 0
#: The choice, if any, that the finding speaks of.
HEADLINE = "hiring"


def choices(rules: StepRightUpRules) -> dict[str, list[str]]:
    """Each choice, with the actions that make it."""
    each = {f"{employee}s": [f"hire {employee}"] for employee in EMPLOYEES}
    return {HEADLINE: [action for (action,) in each.values()], **each} if rules.hire_prices else {}


def solve_without(solver: StepRightUpSolver, games: np.ndarray) -> dict[str, np.ndarray]:
    """For each choice, the expected coins that being forbidden it costs a player in each of these games just dealt."""
    rules = solver.rules
    hands = games["hand"][:, : rules.players, :, : rules.rounds].reshape(-1, len(Deck), rules.rounds)
    bans = {name: [f"hire {kind}" in actions for kind in EMPLOYEES] for name, actions in choices(rules).items()}
    return {name: lost.reshape(len(games), -1).mean(axis=1) for name, lost in solver.ban_losses(hands, bans).items()}


def decks(rules: StepRightUpRules) -> dict[int, dict[int, tuple[str, list[str]]]]:
    """For each deck with a card to spare, and each kind of card in it: the kind's name, and its cards' words."""
    found: dict[int, dict[int, tuple[str, list[str]]]] = {}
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
