"""Step Right Up as a picture: the mover's stall, and below it a row for each seller in turn order."""

from ballyhoo.envs.rendering.canvas import (
    BLUE,
    CARD,
    FADED,
    GOLD,
    GREEN,
    GREY,
    INK,
    MARGIN,
    PAPER,
    RED,
    SEAT_COLOURS,
    TOP,
    WHITE,
    WIDTH,
    Canvas,
)
from ballyhoo.envs.step_right_up import view
from ballyhoo.envs.step_right_up.cards import FACES, faces_of
from ballyhoo.envs.step_right_up.rules import DICE, POLICE_FOR_JAIL, Deck, Phase, StepRightUpRules
from ballyhoo.envs.step_right_up.view import SellingScene

_STALL, _ROW, _GAP = 176, 76, 8
_LEFT = MARGIN + 14
# Where the sellers' cards start, and where the stall's labels and dice do.
_CARDS, _LABELS, _DICE = 240, 328, 424
_WOOD, _BACK = "#5a3d26", "#a98a5f"
_DECK_COLOURS = ("#dcebd3", "#fbe3b0")


def height(rules: StepRightUpRules) -> int:
    return _STALL + _GAP + rules.players * (_ROW + _GAP)


def draw(canvas: Canvas, scene: SellingScene) -> None:
    canvas.box(MARGIN, TOP, WIDTH - 2 * MARGIN, _STALL, _WOOD)
    for deck in Deck:
        _product_card(canvas, scene, deck, _LEFT + deck * 144)
    _dice(canvas, scene)
    for place, player in enumerate(view.turn_order(scene)):
        _seller(canvas, scene, player, TOP + _STALL + _GAP + place * (_ROW + _GAP))


def _product_card(canvas: Canvas, scene: SellingScene, deck: Deck, x: float) -> None:
    faces, middle = faces_of(scene.game["product"][deck]), x + 68
    canvas.box(x, TOP + 14, 136, _STALL - 28, _DECK_COLOURS[deck] if faces else _WOOD, "" if faces else _BACK)
    canvas.text(middle, TOP + 34, 124, deck.name, 12, GREY if faces else _BACK, "bold", "m")
    if faces:
        canvas.text(middle, TOP + 74, 124, view.product_word(scene, deck), 21, INK, "poster", "m")
    for place, face in enumerate(faces):
        canvas.die(middle + (place - (len(faces) - 1) / 2) * 46, TOP + 124, 38, face)


def _dice(canvas: Canvas, scene: SellingScene) -> None:
    game, selling = scene.game, scene.game["phase"] == Phase.SALE
    rolled, crowd, law = TOP + 36, TOP + 92, TOP + 142
    for y, label in ((rolled, "Sale" if selling else "Pitch"), (crowd, "Customers"), (law, "Police")):
        canvas.text(_LABELS, y, _DICE - _LABELS - 8, label, 15, PAPER, "bold")
    step = (WIDTH - MARGIN - 10 - _DICE) / DICE
    places = [_DICE + (place + 0.5) * step for place in range(DICE)]
    wanted = faces_of(game["product"][Deck.DESCRIPTOR if selling else Deck.NOUN])
    refunds = faces_of(game["refund_faces"][scene.mover]) if selling else ()
    for x, face in zip(places, view.showing(scene), strict=False):
        canvas.die(x, rolled, 30, face, *((GREEN, WHITE) if face in wanted else (CARD, INK)))
        if face in refunds:
            canvas.box(x - 15, rolled + 18, 30, 14, RED, radius=3)
            canvas.text(x, rolled + 25, 28, "-1", 11, WHITE, "bold", "m")
    for x in places[: view.customers(scene)]:
        canvas.disc(x, crowd - 9, 7, GOLD)
        canvas.box(x - 11, crowd, 22, 15, GOLD, radius=6)
    police, cancelled = view.sixes(scene)
    for place, x in enumerate(places[: max(police, POLICE_FOR_JAIL)]):
        if place < police:
            canvas.die(x, law, 30, FACES + 1, BLUE, WHITE)
        else:
            canvas.box(x - 15, law - 15, 30, 30, _WOOD, _BACK, 5)
    notes = []
    if cancelled:
        notes.append(f"goons used: {cancelled}")
    if game["shills_left"]:
        notes.append(f"shills left: {game['shills_left']}")
    end, room = WIDTH - MARGIN - 14, (DICE - max(police, POLICE_FOR_JAIL)) * step - 12
    if police >= POLICE_FOR_JAIL:
        canvas.text(end, law, room, "JAIL!", 28, GOLD, "poster", "r")
    else:
        canvas.text(end, law, room, "    ".join(notes), 14, PAPER, at="r")


def _seller(canvas: Canvas, scene: SellingScene, player: int, y: float) -> None:
    canvas.seat(scene, player, y, _ROW)
    canvas.disc(_CARDS - 34, y + 25, 20, GOLD)
    canvas.text(_CARDS - 34, y + 25, 34, str(scene.money(player)), 20, INK, "poster", "m")
    if refunds := faces_of(scene.game["refund_faces"][player]):
        canvas.text(_LEFT, y + 41, 52, "refunds", 12, GREY)
        for place, face in enumerate(refunds):
            canvas.die(_LEFT + 62 + place * 18, y + 41, 16, face, RED, WHITE)
    canvas.text(_LEFT, y + 61, _CARDS - _LEFT - 8, view.staff_text(scene, player) or "no staff", 12, GREY)
    step = (WIDTH - MARGIN - 4 - _CARDS) / scene.rules.rounds
    for deck in Deck:
        for slot in range(scene.rules.rounds):
            _card(canvas, scene, (player, deck, slot), _CARDS + slot * step, y + 8 + deck * 32, step - 5)


def _card(canvas: Canvas, scene: SellingScene, which: tuple[int, Deck, int], x: float, y: float, width: float) -> None:
    """A played card is faded, and a hidden one lies face down."""
    player, deck, _ = which
    played = scene.game["played"][which]
    if not played and not view.sees_hand(scene, player):
        canvas.box(x, y, width, 28, SEAT_COLOURS[player], radius=5)
        for left in range(-2, 3):
            middle = x + width / 2 + left * 18
            canvas.polygon([(middle - 5, y + 14), (middle, y + 7), (middle + 5, y + 14), (middle, y + 21)], FADED)
        return
    faces, ink = faces_of(played or scene.game["hand"][which]), GREY if played else INK
    canvas.box(x, y, width, 28, *((CARD, FADED) if played else (_DECK_COLOURS[deck], "")), radius=5)
    canvas.text(x + 6, y + 14, width - 12 - 20 * len(faces), view.card_word(scene, *which), 15, ink)
    for place, face in enumerate(reversed(faces)):
        canvas.die(x + width - 14 - place * 20, y + 14, 18, face, ink, WHITE)
