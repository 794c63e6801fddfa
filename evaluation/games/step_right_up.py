"""Step Right Up for balance studies: what a seller can be forbidden, or lose."""

import numpy as np

from ballyhoo.envs.step_right_up.cards import face_bits, faces_text
from ballyhoo.envs.step_right_up.rules import EMPLOYEES, Deck, StepRightUpRules
from ballyhoo.evaluation.balance.choices import CardKind, Choices, Decks
from ballyhoo.solvers.step_right_up.solver import StepRightUpSolver


def choices(rules: StepRightUpRules) -> dict[str, list[str]]:
    """Hiring at all, and each kind of employee."""
    if not rules.hire_prices:
        return {}
    each_kind = {f"{employee}s": [f"hire {employee}"] for employee in EMPLOYEES}
    return {"hiring": [f"hire {employee}" for employee in EMPLOYEES], **each_kind}


def solve_without(solver: StepRightUpSolver, games: np.ndarray) -> dict[str, np.ndarray]:
    """For each choice, the coins that a ban on it costs in each game, as a mean over that game's hands."""
    rules = solver.rules
    hands = games["hand"][:, : rules.players, :, : rules.rounds].reshape(-1, len(Deck), rules.rounds)
    bans = {name: [f"hire {kind}" in actions for kind in EMPLOYEES] for name, actions in choices(rules).items()}
    return {name: lost.reshape(len(games), -1).mean(axis=1) for name, lost in solver.ban_losses(hands, bans).items()}


def decks(rules: StepRightUpRules) -> Decks:
    """The kinds of card in each deck that is not dealt out in full. Cards with the same faces are one kind."""
    found: Decks = {}
    for deck, cards in zip(Deck, rules.decks, strict=True):
        if len(cards) <= rules.players * rules.rounds:
            continue
        kinds: dict[int, CardKind] = {}
        for card in sorted(cards, key=lambda card: (len(card.faces), card.faces)):
            faces = face_bits(card.faces)
            if faces not in kinds:
                kinds[faces] = CardKind(f"{deck.name.capitalize()} {faces_text(faces)}", [])
            kinds[faces].words.append(card.word)
        found[deck.value] = kinds
    return found


def take_card(
    rules: StepRightUpRules, games: np.ndarray, seats: np.ndarray, deck: int, rng: np.random.Generator
) -> np.ndarray:
    """In games just dealt, change a random one of the seat's cards for one left in the deck. Returns the kinds lost."""
    rows = np.arange(len(games))
    slots = rng.integers(rules.rounds, size=len(games))
    faces = np.array([face_bits(card.faces) for card in rules.decks[deck]])
    # Of the cards that nobody holds, the one that draws the highest number comes in.
    draws = rng.random((len(games), len(faces)))
    held = games["card"][:, : rules.players, deck, : rules.rounds].reshape(len(games), -1)
    draws[rows[:, None], held] = -1
    spare = draws.argmax(axis=1)

    place = rows, seats, deck, slots
    lost = games["hand"][place]
    games["card"][place] = spare
    games["hand"][place] = faces[spare]
    return lost


CHOICES = Choices(
    choices, headline="hiring", shows_money=True, solve_without=solve_without, decks=decks, take_card=take_card
)
