"""Circus Divas as a picture: a row for each circus and one for the pool, with a column for each die."""

from math import cos, radians, sin

from ballyhoo.envs.circus_divas.rules import DICE, SIDES, CircusDivasRules, Phase
from ballyhoo.envs.circus_divas.view import POOL, CircusScene, Performer, performers
from ballyhoo.envs.rendering.canvas import FADED, GOLD, GREY, INK, MARGIN, SEAT_COLOURS, TOP, WHITE, WIDTH, Canvas

_ROW, _GAP, _COLUMN = 116, 10, 106
_LEFT = MARGIN + 14
_BAR = 190


def _regular(corners: int, turn: float = -90) -> list[tuple[float, float]]:
    angles = [radians(turn + 360 * corner / corners) for corner in range(corners)]
    return [(cos(angle), sin(angle)) for angle in angles]


# Each die's outline, about a radius of 1.
_SHAPES = (
    [(0, -1.05), (1.1, 0.75), (-1.1, 0.75)],
    [(x * 1.1, y * 1.1) for x, y in _regular(4, 45)],
    _regular(4),
    [(0, -1), (1, 0), (0.9, 0.4), (0, 0.95), (-0.9, 0.4), (-1, 0)],
    _regular(5),
    _regular(6),
)


def height(rules: CircusDivasRules) -> int:
    return 3 * (_ROW + _GAP)


def draw(canvas: Canvas, scene: CircusScene) -> None:
    for owner in range(POOL + 1):
        y, troupe = TOP + owner * (_ROW + _GAP), performers(scene, owner)
        if owner == POOL:
            canvas.box(MARGIN, y, WIDTH - 2 * MARGIN, _ROW, FADED)
            canvas.text(_LEFT, y + 19, _BAR, "For hire", 17, INK, "bold")
            canvas.text(
                _LEFT, y + 44, _BAR, "$1 for each side of the die" if troupe else "Everyone has a job", 13, GREY
            )
        else:
            _cash_box(canvas, scene, owner, y)
        for die in range(len(DICE)):
            x = WIDTH - MARGIN - 6 - (len(DICE) - die - 0.5) * _COLUMN
            if stars := [star for star in troupe if star.die == die]:
                _column(canvas, _with_tantrum(scene, stars), x, y)


def _cash_box(canvas: Canvas, scene: CircusScene, player: int, y: float) -> None:
    canvas.seat(scene, player, y, _ROW)
    if player == scene.game["first"]:
        canvas.text(_LEFT + _BAR, y + 20, 46, "opener", 12, GREY, at="r")
    canvas.text(_LEFT, y + 58, 104, f"${scene.money(player)}", 34, INK, "poster")
    if scene.game["round"]:
        canvas.text(_LEFT + _BAR, y + 64, 82, f"${scene.game['earned'][player]} tonight", 13, GREY, at="r")
    canvas.box(_LEFT, y + 88, _BAR, 14, FADED, radius=3)
    if share := min(scene.money(player) / scene.rules.target, 1):
        canvas.box(_LEFT, y + 88, max(_BAR * share, 7), 14, SEAT_COLOURS[player], radius=3)


def _with_tantrum(scene: CircusScene, stars: list[Performer]) -> list[Performer]:
    """With no narrator to remember the rolls, the only one known is that of a tantrum in progress."""
    game = scene.game
    sulking = scene.live and game["phase"] == Phase.TANTRUM and stars[0][:2] == (scene.mover, game["die"])
    return [stars[0]._replace(face=1), *stars[1:]] if sulking and scene.props is None else stars


def _column(canvas: Canvas, stars: list[Performer], x: float, y: float) -> None:
    die, alone = stars[0].die, len(stars) == 1
    radius, rows = (33, 1) if alone else (20, (len(stars) + 1) // 2)
    for place, star in enumerate(stars):
        across = 0 if place == len(stars) - 1 and place % 2 == 0 else (place % 2 - 0.5) * 48
        _die(canvas, star, x + across, y + (44 if alone else 49) + (place // 2 - (rows - 1) / 2) * 43, radius)
    if stars[0].owner == POOL:
        label = f"${SIDES[die]}"
    elif any(star.face == 1 for star in stars):
        label = "tantrum!"
    else:
        label = DICE[die] if any(star.face for star in stars) else ""
    if alone and stars[0].name:
        canvas.text(x, y + 88, _COLUMN - 6, stars[0].name, 12, INK, at="m")
    canvas.text(x, y + 104, _COLUMN - 6, label, 12, GREY, "bold", "m")


def _die(canvas: Canvas, star: Performer, x: float, y: float, radius: float) -> None:
    """A die shows tonight's roll, or else its kind."""
    if star.owner == POOL:
        fill = GREY
    elif star.face == 1:
        fill = INK
    else:
        fill = SEAT_COLOURS[star.owner]
    canvas.polygon([(x + radius * dx, y + radius * dy) for dx, dy in _SHAPES[star.die]], fill)
    label, size, ink = (str(star.face), 0.8, GOLD) if star.face else (DICE[star.die], 0.55, WHITE)
    drop = radius * 0.18 if star.die == 0 else 0  # a triangle is widest low down
    canvas.text(x, y + drop, radius * 1.4, label, round(radius * size), ink, "bold", "m")
