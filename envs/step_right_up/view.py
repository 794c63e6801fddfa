"""Step Right Up as text."""

from typing import Any

from ballyhoo.envs.scene import Scene
from ballyhoo.envs.step_right_up.cards import FACES, faces_of, faces_text
from ballyhoo.envs.step_right_up.hands import STRANGER
from ballyhoo.envs.step_right_up.rules import DICE, EMPLOYEES, POLICE_FOR_JAIL, Deck, Phase, Staff, StepRightUpRules
from ballyhoo.envs.wording import counted, dice_text, does

# A narrator's `props` are the words of the cards played this turn.
SellingScene = Scene[StepRightUpRules]


def card_word(scene: SellingScene, player: int, deck: int, slot: int) -> str:
    """The word on the card that was dealt to this slot."""
    number = scene.game["card"][player, deck, slot]
    return ("Mystery", "Remedy")[deck] if number == STRANGER else scene.rules.decks[deck][number].word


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
    """With those that a Pitch roll now shows."""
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
    """The `reset` options that give the deal of a game that has just begun."""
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
    """How far the game has got."""
    hiring = scene.live and scene.game["phase"] == Phase.HIRING
    return f"{'Hiring after round' if hiring else 'Round'} {scene.game['round'] + 1} of {scene.rules.rounds}"


def table_lines(scene: SellingScene) -> list[str]:
    """The table, a line at a time, with only the hands that the viewer may see."""
    return [line for player in turn_order(scene) for line in _player_lines(scene, player)] + turn_lines(scene)


def pending(scene: SellingScene) -> str:
    """The decision at hand."""
    phase, mover = Phase(scene.game["phase"]), does(scene.names[scene.mover], "be")
    if phase == Phase.HIRING:
        return f"{mover} hiring ({scene.game['hired']} so far)."
    return f"{mover} {'choosing a' if phase <= Phase.DESCRIPTOR else 'in the'} {phase.name.capitalize()}."


def _cards(scene: SellingScene, player: int, deck: int, pile: str) -> list[str]:
    # Slots are numbered as the actions are. A narrated game leaves that to its menu, which has numbers of its own.
    numbered = pile == "hand" and scene.props is None
    return [
        f"{slot + 1}:" * numbered + f"{card_word(scene, player, deck, slot)} {faces_text(faces)}"
        for slot, faces in enumerate(scene.game[pile][player, deck])
        if faces
    ]


def _player_lines(scene: SellingScene, player: int) -> list[str]:
    refunds = scene.game["refund_faces"][player]
    facts = [counted(scene.money(player), "coin"), staff_text(scene, player)]
    facts += [f"refunds on {faces_text(refunds)}"] if refunds else []
    lines = [f"{scene.names[player]}: {', '.join(filter(None, facts))}"]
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
