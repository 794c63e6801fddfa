"""Drawing, in the style of an old poster. It imports the `plots` extra only to draw, since every game loads it."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.game import Part
from ballyhoo.envs.rendering.scene import Scene

if TYPE_CHECKING:
    from PIL import Image, ImageFont

PAPER, CARD, FADED, INK, GREY = "#f3e7cd", "#fffaf0", "#e2d5b8", "#2b2118", "#776a58"
RED, GOLD, GREEN, BLUE, WHITE = "#b5302a", "#e3a92b", "#2f7a4b", "#27588f", "#ffffff"
SEAT_COLOURS = (RED, BLUE, GREEN, "#7b4397", "#b85f14", "#15757c")

WIDTH, MARGIN = 896, 16
# A game draws below the banner, and above the caption.
TOP = 64
_BANNER, _CAPTION = 52, 68
# Pillow's shapes have hard edges, so they are drawn this much larger and then shrunk.
_ZOOM = 2
_SMALLEST_TEXT = 9
_CAPTION_LETTERS = 92
_FONTS = {"plain": "DejaVuSans.ttf", "bold": "DejaVuSans-Bold.ttf", "poster": "DejaVuSerif-Bold.ttf"}
# Each face's pips, as places on a three by three grid.
_PIPS = {1: (4,), 2: (2, 6), 3: (2, 4, 6), 4: (0, 2, 6, 8), 5: (0, 2, 4, 6, 8), 6: (0, 2, 3, 5, 6, 8)}


@cache
def _font(style: str, size: int) -> "ImageFont.FreeTypeFont":
    import matplotlib
    from PIL import ImageFont

    path = Path(matplotlib.get_data_path(), "fonts", "ttf", _FONTS[style])
    return ImageFont.truetype(str(path), size * _ZOOM, layout_engine=ImageFont.Layout.BASIC)


class Canvas:
    """A sheet WIDTH pixels across. Positions are in pixels from its top left."""

    def __init__(self, height: int) -> None:
        from PIL import Image, ImageDraw

        self._sheet = Image.new("RGB", (WIDTH * _ZOOM, height * _ZOOM), PAPER)
        self._pen = ImageDraw.Draw(self._sheet)

    def image(self) -> "Image.Image":
        return self._sheet.reduce(_ZOOM)

    def box(self, x: float, y: float, width: float, height: float, fill: str, edge: str = "", radius: int = 8) -> None:
        corners = [round(value * _ZOOM) for value in (x, y, x + width, y + height)]
        self._pen.rounded_rectangle(corners, radius * _ZOOM, fill, edge or None, 2 * _ZOOM)

    def disc(self, x: float, y: float, radius: float, fill: str) -> None:
        self._pen.ellipse([value * _ZOOM for value in (x - radius, y - radius, x + radius, y + radius)], fill)

    def polygon(self, points: Sequence[tuple[float, float]], fill: str) -> None:
        self._pen.polygon([(x * _ZOOM, y * _ZOOM) for x, y in points], fill)

    def text(
        self, x: float, y: float, room: float, text: str, size: int, ink: str = INK, style: str = "plain", at: str = "l"
    ) -> None:
        """One line, centred on `y`, with its left, middle or right `at` x. It shrinks, then shortens, to fit `room`."""
        while size > _SMALLEST_TEXT and _font(style, size).getlength(text) > room * _ZOOM:
            size -= 1
        while len(text) > 1 and _font(style, size).getlength(text) > room * _ZOOM:
            text = text[:-2] + "\N{HORIZONTAL ELLIPSIS}"
        self._pen.text((x * _ZOOM, y * _ZOOM), text, ink, _font(style, size), anchor=f"{at}m")

    def die(self, x: float, y: float, size: float, face: int, fill: str = WHITE, ink: str = INK) -> None:
        """A six-sided die, centred there."""
        edge = INK if fill == WHITE and size > 24 else ""
        self.box(x - size / 2, y - size / 2, size, size, fill, edge, int(size / 6))
        for place in _PIPS[face]:
            self.disc(x + (place % 3 - 1) * size * 0.26, y + (place // 3 - 1) * size * 0.26, size * 0.095, ink)

    def seat(self, scene: Scene, player: int, y: float, height: float) -> None:
        """A player's panel across the sheet. The mover's has an edge of their colour, and a winner's one of gold."""
        colour = SEAT_COLOURS[player]
        if player in scene.winners:
            edge = GOLD
        elif scene.live and player == scene.mover:
            edge = colour
        else:
            edge = FADED
        self.box(MARGIN, y, WIDTH - 2 * MARGIN, height, "#fdf0c2" if player in scene.winners else CARD, edge)
        self.text(MARGIN + 14, y + 19, 140, scene.names[player], 17, colour, "bold")


@dataclass(frozen=True)
class Pictures(Part):
    """The height in pixels that a game needs below the banner, and how it draws there."""

    what = "pictures"
    height: Callable[[Any], int]
    draw: Callable[[Canvas, Scene], None]


def picture(scene: Scene, caption: str = "") -> "Image.Image":
    """The table as the scene's viewer sees it. Its size depends only on the rules, and suits video encoders."""
    artist = load_game(scene.rules).part(Pictures)
    height = -(-(TOP + artist.height(scene.rules) + _CAPTION) // 16) * 16
    canvas = Canvas(height)
    canvas.box(0, 0, WIDTH, _BANNER - 10, RED, radius=0)
    for place, x in enumerate(range(0, WIDTH, 32)):
        canvas.polygon([(x, _BANNER - 10), (x + 32, _BANNER - 10), (x + 16, _BANNER + 4)], GOLD if place % 2 else RED)
    canvas.text(MARGIN, 22, 380, scene.rules.title.upper(), 26, CARD, "poster")
    canvas.text(WIDTH - MARGIN, 22, 460, scene.view.stage(scene), 17, CARD, "bold", "r")
    artist.draw(canvas, scene)
    canvas.box(0, height - _CAPTION + 8, WIDTH, _CAPTION, INK, radius=0)
    lines = textwrap.wrap(caption or scene.status(), _CAPTION_LETTERS, max_lines=2, placeholder=" ...")
    for place, line in enumerate(lines):
        y = height - (_CAPTION - 8) / 2 + 22 * (place - (len(lines) - 1) / 2)
        canvas.text(WIDTH / 2, y, WIDTH - 2 * MARGIN, line, 17, CARD, at="m")
    return canvas.image()
