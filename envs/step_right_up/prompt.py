"""A position of Step Right Up in a prompt's words. A card is its slot and its faces, as in `noun 2 {1,4}`."""

from collections.abc import Sequence

from ballyhoo.core.wording import counted
from ballyhoo.envs.step_right_up.cards import face_bits, faces_text
from ballyhoo.envs.step_right_up.rules import EMPLOYEES, Deck, Phase, StepRightUpRules
from ballyhoo.envs.text.prompts import Seen


def position(rules: StepRightUpRules, seen: Seen) -> list[str]:
    """The lines for one observation."""
    names = ["you", *(f"rival {seat}" for seat in range(1, rules.players))]
    stage = "Hiring after round" if seen["phase"][Phase.HIRING] else "Round"
    lines = [f"{stage} {seen['round'].index(1) + 1} of {rules.rounds}."]
    if rules.players > 1:
        first = (rules.players - seen["place"]) % rules.players
        lines.append(f"Order of turns and of hiring: {', '.join(names[first:] + names[:first])}.")
    for seat, name in enumerate(names):
        lines += _player(rules, seen, seat, name)
    if not any(seen["phase"]):
        return [*lines, "The game is over."]
    return [*lines, f"To move: {names[seen['to_move'].index(1)]}.", *_decision(rules, seen)]


def _player(rules: StepRightUpRules, seen: Seen, seat: int, name: str) -> list[str]:
    staff = ", ".join(counted(count, kind) for kind, count in zip(EMPLOYEES, seen["staff"][seat], strict=True))
    refund_faces = _bits(seen["refund_faces"][seat])
    lines = [
        f"{name.capitalize()}: {counted(seen['coins'][seat], 'coin')}; {staff}; "
        f"refunds on {faces_text(refund_faces) if refund_faces else 'no face'}.",
        f"  Played: {_cards(seen['played'][seat])}.",
    ]
    if seat == 0 or rules.open_hands:
        hand = seen["hand"] if seat == 0 else seen["rival_hand"][seat - 1]
        lines.append(f"  In hand: {_cards([[_bits(card) for card in deck] for deck in hand])}.")
    return lines


def _decision(rules: StepRightUpRules, seen: Seen) -> list[str]:
    phase = Phase(seen["phase"].index(1))
    noun, descriptor = (faces_text(_bits(card)) for card in seen["product"])
    if phase == Phase.NOUN:
        return ["It is time to play a Noun."]
    if phase == Phase.DESCRIPTOR:
        return [f"This turn's Noun is {noun}. It is time to play a Descriptor."]
    if phase == Phase.HIRING:
        price = counted(rules.hire_steps[seen["hired"]], "coin")
        return [f"Taken on so far in this hiring: {seen['hired']}. The next employee costs {price}."]
    dice = ", ".join(str(face) for face, count in enumerate(seen["dice"], 1) for _ in range(count))
    if phase == Phase.PITCH:
        stakes = f"Customers, with those just rolled: {seen['customers']}. Dice in the supply: {seen['supply']}."
    else:
        stakes = (
            f"Customers: {seen['customers']}. Matches: {seen['matches']}. Refunds, after lawyers: {seen['refunds']}. "
            f"Pay less refunds: {seen['takings']}."
        )
    return [
        f"This is the {phase.name.capitalize()}, with the Noun {noun} and the Descriptor {descriptor}.",
        f"The dice just rolled, apart from sixes, now show: {dice or 'nothing'}.",
        stakes,
        f"Police, after goons: {seen['police']}. Unused goons: {seen['goons_left']}. "
        f"Unused shills: {seen['shills_left']}.",
    ]


def _bits(shown: Sequence[int]) -> int:
    """A set of faces as bits, from a flag for each face."""
    return face_bits(face for face, is_shown in enumerate(shown, 1) if is_shown)


def _cards(decks: Sequence[Sequence[int]]) -> str:
    """Cards in words, from the faces in each slot of each deck, as bits. An empty slot has none."""
    cards = [
        f"{deck.name.lower()} {slot} {faces_text(faces)}"
        for deck in Deck
        for slot, faces in enumerate(decks[deck], 1)
        if faces
    ]
    return ", ".join(cards) or "nothing"
