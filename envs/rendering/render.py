"""Rendering, for every adapter: a table as text or a picture, and a game's rules laid out for reading."""

import html
import inspect
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ballyhoo.core.errors import choose, require_extra
from ballyhoo.core.wording import NO_MATHS
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.game import Part
from ballyhoo.envs.rendering.canvas import Pictures, picture
from ballyhoo.envs.rendering.scene import Scene
from ballyhoo.envs.rules import Rules

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2


def player_names(rules: Rules) -> list[str]:
    """`player_0`, `player_1`, ..."""
    return [f"player_{player}" for player in range(rules.players)]


def require_pictures(rules: Rules, purpose: str) -> None:
    """Refuse unless pictures can be drawn: Pillow draws them, in the fonts that come with matplotlib."""
    load_game(rules).part(Pictures)
    require_extra("plots", purpose, "PIL", "matplotlib")


def render_metadata(rules: Rules) -> dict[str, Any]:
    """What an environment's `metadata` says of rendering."""
    modes = [mode for mode in RENDER_MODES if mode != "rgb_array" or load_game(rules).has(Pictures)]
    return {"render_modes": modes, "render_fps": RENDER_FPS}


def check_render_mode(rules: Rules, mode: str | None) -> str | None:
    """The mode, if it is None or one of RENDER_MODES that this installation can draw."""
    mode = None if mode is None else choose("render_mode", mode, RENDER_MODES)
    if mode == "rgb_array":
        require_pictures(rules, "The render mode rgb_array")
    return mode


def table_text(scene: Scene) -> str:
    """The table as the scene's viewer sees it, and then the decision at hand or the result."""
    lines = (f"  {line}" for line in scene.view.table_lines(scene))
    return "\n".join([f"{scene.rules.title}. {scene.view.stage(scene)}.", *lines, scene.status()])


def render(game: np.void, rules: Rules, viewer: int | None, mode: str | None) -> Any:
    """What an environment's `render` returns in that mode: text, (height, width, 3) uint8, or None as it prints."""
    if mode is None:
        return None
    scene = Scene(game, rules, player_names(rules), viewer)
    if mode == "rgb_array":
        return np.array(picture(scene))
    if mode == "ansi":
        return table_text(scene)
    print(table_text(scene), end="\n\n")
    return None


def table_html(game: np.void, rules: Rules, viewer: int | None) -> str:
    """The table's text, for a notebook."""
    return f'<pre class="{NO_MATHS}">{html.escape(render(game, rules, viewer, "ansi"))}</pre>'


_WIDTH = 78


def _docstring_sections(rules: Rules) -> dict[str, list[str]]:
    # A class, unlike its instance, inherits a docstring, as a game's later version may.
    return {"Rules": str(inspect.getdoc(type(rules))).split("\n\n")}


@dataclass(frozen=True)
class Rulebook(Part):
    """The rules in words: paragraphs by heading, as a set of options makes them. By default, the class's docstring."""

    sections: Callable[[Any], dict[str, list[str]]] = _docstring_sections
    credit: str = ""


def rules_text(rules: Rules) -> str:
    """The rules that these options make, with the designer's credit."""
    book = load_game(rules).part(Rulebook)
    blocks = [textwrap.fill(rules.summary(), _WIDTH)]
    for heading, paragraphs in book.sections(rules).items():
        blocks.append("\n".join([heading.upper(), *map(_paragraph, paragraphs)]))
    credit = book.credit and f"{book.credit} Where the design leaves something open, the ruling is ours."
    return "\n\n".join([*blocks, textwrap.fill(credit, _WIDTH)]).rstrip()


def _paragraph(text: str) -> str:
    marker = re.match(r"(-|\d\.) ", text)
    hang = marker.end() if marker else 0
    return textwrap.fill(text, _WIDTH, initial_indent="  ", subsequent_indent=" " * (2 + hang))
