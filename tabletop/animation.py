"""A narrated game as an animated GIF. Needs the `plots` extra."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from ballyhoo.core import progress
from ballyhoo.core.files import write_atomically
from ballyhoo.envs.rendering.canvas import picture
from ballyhoo.envs.rendering.narrator import Line

# A longer game is thinned evenly, since all frames are held in memory.
MAX_FRAMES = 400
_MARK = b"Made by Ballyhoo"
_COLOURS = 48
_PALETTE_FRAMES = 6
# A frame stays up for long enough to read its caption.
_MS, _MS_A_LETTER, _LAST_MS = 500, 18, 3000


def is_ours(path: Path) -> bool:
    """Whether the file is an animation that `save_gif` wrote. Its mark comes just after the palette."""
    with path.open("rb") as file:
        start = file.read(1024)
    return start.startswith(b"GIF8") and _MARK in start


def save_gif(story: Sequence[Line], path: Path) -> None:
    """Write a frame for each line, with the line as its caption."""
    lines, frames = _spread(story, MAX_FRAMES), []
    # With one palette, a frame needs to store only the pixels that changed.
    samples = np.concatenate([np.array(picture(line.scene, line.text)) for line in _spread(lines, _PALETTE_FRAMES)])
    palette = Image.fromarray(samples).quantize(_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1)
    with progress.bar("Drawing", len(lines)) as update:
        for line in lines:
            frames.append(picture(line.scene, line.text).quantize(palette=palette, dither=Image.Dither.NONE))
            update(completed=len(frames))
    durations = [_MS + _MS_A_LETTER * len(line.text) for line in lines[:-1]] + [_LAST_MS]
    data = io.BytesIO()
    frames[0].save(data, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0, comment=_MARK)
    write_atomically(path, data.getvalue())


def _spread(lines: Sequence[Line], most: int) -> list[Line]:
    return [lines[round(place)] for place in np.linspace(0, len(lines) - 1, min(most, len(lines)))]
