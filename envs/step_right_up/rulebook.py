"""The rules of Step Right Up in words, as a set of options makes them."""

from collections import Counter
from collections.abc import Sequence

from ballyhoo.core.wording import counted, listed
from ballyhoo.envs.step_right_up.cards import Card, face_bits, faces_text
from ballyhoo.envs.step_right_up.rules import DICE, DICE_A_PITCH, POLICE_FOR_JAIL, StepRightUpRules

CREDIT = "Step Right Up is a design sketch by Daniel Solis (danielsolisblog.blogspot.com, July 2012)."


def sections(rules: StepRightUpRules) -> dict[str, list[str]]:
    """Paragraphs, by heading."""
    return {"The aim": _aim(rules), "Setting up": _setup(rules), "A turn": _turn(rules), "Staff": _staff(rules)}


def _aim(rules: StepRightUpRules) -> list[str]:
    if rules.players == 1:
        return [f"You sell snake oil alone, for {rules.rounds} rounds of one turn. Finish with all the coins you can."]
    reward = " An agent's reward is each change in its coins, and not the win." if rules.pays_money else ""
    return [
        f"{rules.players} sellers of snake oil take a turn each in each of {rules.rounds} rounds, in an order that "
        f"starts with a random one. Whoever ends with the most coins wins, and a tie is shared.{reward}"
    ]


def _deck(kind: str, cards: Sequence[Card]) -> str:
    copies = Counter(sorted((card.faces for card in cards), key=lambda faces: (len(faces), faces)))
    by_count: dict[int, list[str]] = {}
    for faces, count in copies.items():
        by_count.setdefault(count, []).append(faces_text(face_bits(faces)))
    groups = listed(f"{count} each of {' '.join(kinds)}" for count, kinds in by_count.items())
    return f"The deck of {len(cards)} {kind} has {groups}."


def _setup(rules: StepRightUpRules) -> list[str]:
    hands = "Hands lie face up." if rules.open_hands else "Only you see your hand."
    return [
        f"You begin with {counted(rules.start_coins, 'coin')}, {rules.rounds} Nouns and {rules.rounds} Descriptors. "
        f"{hands} Each card is played once.",
        "A card shows the die faces that match it, as in {1,2}. "
        f"{_deck('Nouns', rules.noun_deck)} {_deck('Descriptors', rules.descriptor_deck)}",
    ]


def _turn(rules: StepRightUpRules) -> list[str]:
    whose = "anyone" if rules.refunds_from == "anyone" else "you"
    floor = "Refunds can put you in debt." if rules.allow_debt else "Your coins never go below zero."
    return [
        "1. Product. Name what you are selling by playing a Noun (`noun 1`) and then a Descriptor (`descriptor 1`).",
        f"2. Pitch. Roll {DICE_A_PITCH} dice from a supply of {DICE}. Those that match your Noun stay out as "
        f"customers, and sixes stay out as police. While the supply has {DICE_A_PITCH} you may `roll` again, or "
        "you can `stop`.",
        "3. Sale. Your customers are rolled, and sixes are police again. Dice that match your Descriptor pay "
        f"{listed(rules.payouts, 'or')} coins, for 1 to {len(rules.payouts)} or more of them.",
        f"4. Refunds. In the Sale you pay back a coin for each die that matches a Descriptor that {whose} played in "
        f"an earlier round, even if it also made a sale. {floor}",
        f"5. Jail. With {POLICE_FOR_JAIL} police, in the Pitch or the Sale, your turn is over: no takings, and no "
        "refunds either.",
    ]


def _staff(rules: StepRightUpRules) -> list[str]:
    if not rules.hire_prices:
        return ["Under these rules there is nobody to hire."]
    numbers = listed(range(1, len(rules.hire_prices) + 1), "or")
    stay = "stay to the end of the game" if rules.keep_employees else "leave after one round"
    return [
        f"After every round but the last you may hire (`hire goon`, then `done`). Taking on {numbers} at one hiring "
        f"costs {listed(rules.hire_prices, 'or')} coins in all. They {stay}, and each works once a turn.",
        "- A goon cancels one police, though the die stays out.",
        "- A lawyer cancels one refund.",
        "- A shill changes a die that was just rolled by one (`raise 2`, `lower 5`), in the Pitch or the Sale, but "
        "never to or from a six. Say `done` to sell with shills to spare.",
    ]
