import random
import re

import numpy as np
import pytest

import ballyhoo
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.rendering.narrator import Narration, Tone
from ballyhoo.tabletop.playthrough import Playthrough
from tests.envs.tables import GAMES
from tests.tabletop.games import flat, playthrough, sample, told

TABLES = [
    ("circus-divas", {"target": 60}),
    ("circus-divas", {"dice_sets": 4, "start_money": 50, "max_rounds": 6}),
    ("circus-divas", {"target": 5, "start_money": 4, "max_rounds": 20}),
    ("step-right-up", {"players": 1}),
    ("step-right-up", {"players": 6, "preset": "boomtown"}),
    ("step-right-up", {"rounds": 5, "hire_prices": [0, 0], "keep_employees": False, "refunds_from": "anyone"}),
    ("step-right-up", {"players": 3, "allow_debt": True, "start_coins": 0, "hire_prices": []}),
]
SUM = re.compile(r"\(([+-])\$?(\d+), now \$?(-?\d+)\)$")


def steps(rules, seed):
    """Each step of a game of random moves: the game, the move, and its lines."""
    game, rng = Playthrough(rules, seed), random.Random(seed)
    narrator = (
        load_game(rules).part(Narration).narrator(game.batch.records[0], rules, list("ABCDEF")[: rules.players], seed)
    )
    while not game.over:
        move = game.play(rng.choice(game.decision().legal))
        yield game, move, narrator.tell(game.batch.events, game.batch.records[0])


@pytest.mark.parametrize("game", GAMES)
def test_the_committed_playthrough_is_current(game):
    text = told(ballyhoo.replay, sample(game))[1]
    assert text == playthrough(game).read_text(encoding="utf-8"), "run: python -m tests.tabletop.games"


@pytest.mark.parametrize(("game", "options"), TABLES)
def test_the_words_add_up_to_the_engines_money_and_name_every_die(game, options):
    rules = ballyhoo.make_rules(game, **options)
    for seed in range(40):
        money = Playthrough(rules, seed).batch.money[0].tolist()
        for _, move, lines in steps(rules, seed):
            dice = []
            for line in lines:
                if found := SUM.search(line.text):
                    money[line.scene.mover] += int(found[1] + found[2])
                    assert money[line.scene.mover] == int(found[3])
                if " roll" in line.text:
                    dice += map(int, re.findall(r"\[(\d+)\]", line.text))
                dice += [("heads", "tails").index(side) + 1 for side in re.findall(r"coin shows (\w+)", line.text)]
            assert (tuple(money), tuple(dice)) == (move.money, move.dice)


def test_a_sale_comes_to_its_payout_less_its_refunds():
    rules, floors = ballyhoo.make_rules("step-right-up", players=4, preset="boomtown"), 0
    for seed in range(40):
        story = " ".join(line.text for *_, lines in steps(rules, seed) for line in lines if line.tone != Tone.FLAVOUR)
        sales = re.findall(r"pays (\d+) coins?\.(?:[^.]*costs (\d+) coins?\.)?([^.]*)\. \(([+-]\d+), now (\d+)", story)
        assert len(sales) == story.count("that pays")
        for paid, cost, words, change, now in sales:
            net, floored = int(paid) - int(cost or 0), "stop at zero" in words
            assert (net < int(change) and now == "0") if floored else net == int(change)
            floors += floored
    assert floors


@pytest.mark.parametrize(("game", "options"), TABLES)
def test_the_narrators_table_is_the_engines(game, options):
    rules = ballyhoo.make_rules(game, **options)
    for seed in range(10):
        for live, _, lines in steps(rules, seed):
            scene, real = lines[-1].scene, live.batch.records[0]
            if game == "circus-divas":
                cast = [
                    [sum(star[:2] == (owner, die) for star in scene.props) for die in range(6)] for owner in range(3)
                ]
                assert cast == [*real["troupe"].tolist(), real["pool"].tolist()]
            else:
                fields = ["hand", "played", "staff", "refund_faces", "round"]
                fields += ["dice", "customers", "shills_left"] * bool(real["product"].all())
                assert [name for name in fields if not np.array_equal(scene.game[name], real[name])] == []


def test_an_extra_show_is_told():
    rules = ballyhoo.make_rules("circus-divas", dice_sets=2, start_money=4, target=5)
    game = Playthrough(rules, 0, {"first": 0, "rolls": [4, 4, 2, 3, 2]})
    narrator = load_game(rules).part(Narration).narrator(game.batch.records[0], rules, ["Ann", "Bo"], 0, plain=True)
    for move in ("hire d4", "hire d4"):
        game.play(rules.action_names.index(move))
        story = [line.text for line in narrator.tell(game.batch.events, game.batch.records[0])]
    assert "Both earned $5 tonight. The coin shows tails: Bo hires first." in story
    assert "Round 2: level, so an extra show" in story
    assert story[-1] == "Ann wins. Final money: Ann $9, Bo $8."


@pytest.mark.parametrize("game", GAMES)
def test_flavour_changes_nothing_and_plain_has_none(game):
    state = random.getstate()
    (record, text), (bare, facts) = (told(ballyhoo.watch, game, "random", seed=5, plain=p) for p in (False, True))
    assert record == bare
    assert random.getstate() == state
    assert ': "' in flat(text)
    assert '"' not in facts
    env = ballyhoo.env(game)
    env.reset(seed=5)
    for action, move in zip(record.actions, record.moves, strict=True):
        env.step(action)
        assert tuple(env.batch.money[0]) == move.money
    assert all(env.terminations.values())
