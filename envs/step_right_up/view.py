"""Step Right Up as text: the table, and the moves on offer."""

from typing import Any

from ballyhoo.core.wording import counted, dice_text, does
from ballyhoo.envs.rendering.scene import Scene, View
from ballyhoo.envs.step_right_up.cards import FACES, STRANGER, faces_of, faces_text
from ballyhoo.envs.step_right_up.rules import (
    DICE,
    DICE_A_PITCH,
    EMPLOYEES,
    POLICE_FOR_JAIL,
    Deck,
    Phase,
    Staff,
    StepRightUpRules,
)

# A narrator's `props` are the words of the cards played this turn.
SellingScene = Scene[StepRightUpRules]


def card_word(scene: SellingScene, player: int, deck: int, slot: int) -> str:
    """The word on the card that was dealt to this slot."""
    number = scene.game["card"][player, deck, slot]
    if number == STRANGER:
        return "Mystery" if deck == Deck.NOUN else "Remedy"
    return scene.rules.decks[deck][number].word


def sees_hand(scene: SellingScene, player: int) -> bool:
    """Whether the viewer may see that player's unplayed cards."""
    return scene.rules.open_hands or player == scene.viewer


def turn_order(scene: SellingScene) -> list[int]:
    return [(int(scene.game["first"]) + place) % scene.rules.players for place in range(scene.rules.players)]


def product_word(scene: SellingScene, deck: int) -> str:
    """The word on the card played this turn. The record alone cannot tell apart played cards with the same faces."""
    if scene.props is not None:
        return scene.props[deck]
    played, faces = scene.game["played"][scene.mover, deck], scene.game["product"][deck]
    return "/".join(card_word(scene, scene.mover, deck, slot) for slot, card in enumerate(played) if card == faces)


def showing(scene: SellingScene) -> list[int]:
    """The dice just rolled, without the sixes."""
    return [face + 1 for face in range(FACES) for _ in range(scene.game["dice"][face])]


def customers(scene: SellingScene) -> int:
    """The number of customers, counting the ones that a Pitch roll now shows."""
    wanted = faces_of(scene.game["product"][Deck.NOUN]) if scene.game["phase"] == Phase.PITCH else ()
    return int(scene.game["customers"]) + sum(face in wanted for face in showing(scene))


def sixes(scene: SellingScene) -> tuple[int, int]:
    """This turn's sixes: those that are police, and those that goons cancelled."""
    rolled = int(scene.game["dice"][FACES])
    cancelled = min(rolled, int(scene.game["staff"][scene.mover, Staff.GOON]))
    return rolled - cancelled, cancelled


def supply(scene: SellingScene) -> int:
    """The dice left to roll, if those showing were set aside."""
    return DICE - customers(scene) - sum(sixes(scene))


def staff_text(scene: SellingScene, player: int) -> str:
    staff = zip(EMPLOYEES, scene.game["staff"][player].tolist(), strict=True)
    return ", ".join(counted(count, kind) for kind, count in staff if count)


def dealt(scene: SellingScene) -> dict[str, Any]:
    cards = scene.game["card"][: scene.rules.players, :, : scene.rules.rounds]
    hands = [
        {
            key: [
                scene.rules.decks[deck][number].model_dump(mode="json") for number in hand[deck] if number != STRANGER
            ]
            for deck, key in enumerate(("nouns", "descriptors"))
        }
        for hand in cards
    ]
    return {"first": int(scene.game["first"]), "hands": hands}


def stage(scene: SellingScene) -> str:
    hiring = scene.live and scene.game["phase"] == Phase.HIRING
    return f"{'Hiring after round' if hiring else 'Round'} {scene.game['round'] + 1} of {scene.rules.rounds}"


def table_lines(scene: SellingScene) -> list[str]:
    """The table, a line at a time, with only the hands that the viewer may see."""
    return [line for player in turn_order(scene) for line in _player_lines(scene, player)] + turn_lines(scene)


def pending(scene: SellingScene) -> str:
    phase, mover = Phase(scene.game["phase"]), does(scene.names[scene.mover], "be")
    if phase == Phase.HIRING:
        return f"{mover} hiring ({scene.game['hired']} so far)."
    return f"{mover} {'choosing a' if phase <= Phase.DESCRIPTOR else 'in the'} {phase.name.capitalize()}."


def _cards(scene: SellingScene, player: int, deck: int, pile: str) -> list[str]:
    # Slots are numbered as the actions are. A narrated game leaves that to its menu, which has numbers of its own.
    numbered = pile == "hand" and scene.props is None
    cards = []
    for slot, faces in enumerate(scene.game[pile][player, deck]):
        if faces:
            number = f"{slot + 1}:" if numbered else ""
            cards.append(f"{number}{card_word(scene, player, deck, slot)} {faces_text(faces)}")
    return cards


def _player_lines(scene: SellingScene, player: int) -> list[str]:
    refunds = scene.game["refund_faces"][player]
    facts = [counted(scene.money(player), "coin")]
    if staff := staff_text(scene, player):
        facts.append(staff)
    if refunds:
        facts.append(f"refunds on {faces_text(refunds)}")
    lines = [f"{scene.names[player]}: {', '.join(facts)}"]
    if played := [card for deck in Deck for card in _cards(scene, player, deck, "played")]:
        lines.append(f"  played: {', '.join(played)}")
    for deck, label in zip(Deck, ("nouns", "descriptors"), strict=True):
        if sees_hand(scene, player) and (cards := _cards(scene, player, deck, "hand")):
            lines.append(f"  {label}: {', '.join(cards)}")
    return lines


def turn_lines(scene: SellingScene) -> list[str]:
    """The part of the table that changes between one player's decisions: the product and the dice."""
    game = scene.game
    cards = [f"{product_word(scene, deck)} {faces_text(faces)}" for deck, faces in enumerate(game["product"]) if faces]
    if not cards or not scene.live:
        return []
    lines = [f"On sale: {' '.join(cards)}"]
    if len(cards) == len(Deck):
        police, cancelled = sixes(scene)
        facts = [f"customers: {customers(scene)}", f"police: {police} of {POLICE_FOR_JAIL}"]
        facts += [f"goons used: {cancelled}"] if cancelled else []
        facts += [f"supply: {supply(scene)}"] if game["phase"] == Phase.PITCH else []
        facts += [f"shills left: {game['shills_left']}"] if game["shills_left"] else []
        lines += [f"  dice: {dice_text(showing(scene)) or 'only sixes'}", f"  {'   '.join(facts)}"]
    return lines


_JOBS = {"goon": "cancels one police", "lawyer": "cancels one refund", "shill": "moves one die by one"}
_STEPS = {"raise": 1, "lower": -1}
# The phases in which each verb can be legal.
_WHEN = {
    "noun": (Phase.NOUN,),
    "descriptor": (Phase.DESCRIPTOR,),
    "roll": (Phase.PITCH,),
    "stop": (Phase.PITCH,),
    "raise": (Phase.PITCH, Phase.SALE),
    "lower": (Phase.PITCH, Phase.SALE),
    "hire": (Phase.HIRING,),
    "done": (Phase.SALE, Phase.HIRING),
}
_NOW = (
    "it is time to play a Noun",
    "it is time to play a Descriptor",
    "this is the Pitch, which goes on with roll or stop",
    "this is the Sale, which ends with done",
    "it is time to hire, or to say done",
)


def has_secrets(scene: SellingScene) -> bool:
    return not scene.rules.open_hands


def is_secret(scene: SellingScene) -> bool:
    return has_secrets(scene) and bool(scene.game["phase"] <= Phase.DESCRIPTOR)


def describe(scene: SellingScene, action: int) -> str:
    game, (verb, subject) = scene.game, _words(scene, action)
    if action < len(Deck) * scene.rules.rounds:
        deck, slot = divmod(action, scene.rules.rounds)
        return f"{card_word(scene, scene.mover, deck, slot)} {faces_text(game['hand'][scene.mover, deck, slot])}"
    if verb in _STEPS:
        return _shilling(scene, int(subject), int(subject) + _STEPS[verb])
    if verb == "hire":
        return f"{counted(scene.rules.hire_steps[game['hired']], 'coin')}; {_JOBS[subject]} each turn"
    if verb == "roll":
        return f"{DICE_A_PITCH} more dice: more customers, or more police"
    if verb == "stop":
        return f"go to the Sale with {counted(customers(scene), 'customer')}"
    return "sell, as the dice show" if game["phase"] == Phase.SALE else "hire no more"


def label(scene: SellingScene, action: int) -> str:
    verb, subject = _words(scene, action)
    if action < len(Deck) * scene.rules.rounds:
        return f"{verb} {card_word(scene, scene.mover, *divmod(action, scene.rules.rounds))}"
    return f"{verb} [{subject}]" if verb in _STEPS else scene.rules.action_names[action]


def nicknames(scene: SellingScene, action: int) -> list[str]:
    verb, subject = _words(scene, action)
    if action < len(Deck) * scene.rules.rounds:
        return [card_word(scene, scene.mover, *divmod(action, scene.rules.rounds))]
    return {"hire": [subject], "done": ["pass", "sell"]}.get(verb, [])


def why_not(scene: SellingScene, action: int) -> str:
    game, (verb, subject) = scene.game, _words(scene, action)
    if game["phase"] not in _WHEN[verb]:
        return _NOW[game["phase"]]
    if verb == "roll":
        return f"a roll takes {DICE_A_PITCH} dice, and the supply has {supply(scene)}"
    if verb not in _STEPS:
        return "that card has been played"
    if not game["shills_left"]:
        return "every shill has worked this turn" if game["staff"][scene.mover, Staff.SHILL] else "that takes a shill"
    return f"no die shows a {subject}"


def _words(scene: SellingScene, action: int) -> tuple[str, str]:
    verb, _, subject = scene.rules.action_names[action].partition(" ")
    return verb, subject


def _shilling(scene: SellingScene, before: int, after: int) -> str:
    game = scene.game
    stakes = {"customer": game["product"][Deck.NOUN]}
    if game["phase"] == Phase.SALE:
        stakes = {"match": game["product"][Deck.DESCRIPTOR], "refund": game["refund_faces"][scene.mover]}
    changes = {name: (after in faces_of(faces)) - (before in faces_of(faces)) for name, faces in stakes.items()}
    effects = [f"{change:+} {name}" for name, change in changes.items() if change]
    return ", ".join([f"[{before}] to [{after}]", *effects])


VIEW = View(stage, table_lines, turn_lines, pending, describe, nicknames, why_not, has_secrets, is_secret, dealt, label)
