import importlib.util
from itertools import combinations

import gymnasium
import numpy as np
import pytest
from PIL import ImageDraw

import ballyhoo
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.rendering.canvas import picture
from ballyhoo.envs.rendering.narrator import Narration
from tests.envs.step_right_up.twins import twin_games
from tests.envs.tables import GAMES

LONG = [{"word": f"{'W' * 58}{n:02}", "faces": [1, 2]} for n in range(30)]
CROWDED = [
    ("circus-divas", {"dice_sets": 4, "target": 1000, "start_money": 999}),
    ("circus-divas", {"target": 200, "start_money": 100}),
    ("step-right-up", {"players": 6, "rounds": 5, "noun_deck": LONG, "descriptor_deck": LONG, "hire_prices": [0] * 5}),
    ("step-right-up", {"players": 1, "allow_debt": True, "start_coins": 100, "payouts": [1000] * 6}),
]


@pytest.mark.parametrize(("game", "options"), CROWDED)
def test_no_text_overlaps_or_leaves_the_picture(game, options, monkeypatch):
    boxes, write = [], ImageDraw.ImageDraw.text

    def measured(pen, xy, text, fill, font, anchor):
        if text:
            boxes.append((text, *pen.textbbox(xy, text, font, anchor)))
        write(pen, xy, text, fill, font, anchor)

    monkeypatch.setattr(ImageDraw.ImageDraw, "text", measured)
    rules, rng = ballyhoo.make_rules(game, **options), np.random.default_rng(0)
    games = ballyhoo.Batch(rules, 1, 0, autoreset=False, record_events=True)
    names = ["W" * 20] * rules.players
    narrator, story = load_game(rules).part(Narration).narrator(games.records[0], rules.revealed(), names, 0), []
    while not games.done[0]:
        games.step([rng.choice(np.flatnonzero(games.masks[0]))])
        story += narrator.tell(games.events, games.records[0])
    sizes = set()
    for line in story[:: -(len(story) // 8)]:
        boxes.clear()
        width, height = size = picture(line.scene, line.text).size
        sizes.add(size)
        # Text is drawn at twice the final size.
        assert all(x > 0 and y > 0 and right < 2 * width and low < 2 * height for _, x, y, right, low in boxes)
        pairs = combinations(boxes, 2)
        assert [(a, b) for a, b in pairs if a[1] < b[3] and b[1] < a[3] and a[2] < b[4] and b[2] < a[4]] == []
    assert len(sizes) == 1
    assert width % 16 == height % 16 == 0


def test_hidden_cards_change_no_pixel():
    one, other = next(twin_games(0, 2))
    one.render_mode = other.render_mode = "rgb_array"
    assert np.array_equal(one.render(), other.render())
    one, other = next(twin_games(0, 2, open_hands=True))
    one.render_mode = other.render_mode = "rgb_array"
    assert not np.array_equal(one.render(), other.render())


@pytest.mark.parametrize("game", GAMES)
def test_gymnasium_collects_a_frame_for_each_step(game):
    name = game.title().replace("-", "")
    env = gymnasium.wrappers.RenderCollection(gymnasium.make(f"ballyhoo/{name}-v0", render_mode="rgb_array"))
    info = env.reset(seed=0)[1]
    env.step(int(info["action_mask"].argmax()))
    first, second = env.render()
    assert (first.dtype, first.ndim, first.shape[2], first.flags.writeable) == (np.uint8, 3, 3, True)
    assert first.shape == second.shape
    assert not np.array_equal(first, second)


def test_both_vector_environments_draw_each_game():
    vector = ballyhoo.vector_env("step-right-up", 2, render_mode="rgb_array")
    vector.reset(seed=0)
    stock = ballyhoo.sb3_env("step-right-up", 2, render_mode="rgb_array")
    stock.seed(0)
    stock.reset()
    assert np.array_equal(vector.render(), stock.get_images())
    assert not np.array_equal(*vector.render())
    assert stock.metadata["render_fps"] == vector.metadata["render_fps"]


def test_pictures_name_their_extra_before_any_work(monkeypatch, tmp_path):
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name, *more: None if name == "PIL" else find(name, *more))
    with pytest.raises(ballyhoo.InputError, match="'plots' extra"):
        ballyhoo.env("circus-divas", render_mode="rgb_array")
    with pytest.raises(ballyhoo.InputError, match="'plots' extra"):
        ballyhoo.watch("circus-divas", "random", gif=tmp_path / "game.gif", save=tmp_path / "game.json")
    assert list(tmp_path.iterdir()) == []
