import json
import re
from functools import partial

import numpy as np
import pytest

import ballyhoo
from tests.text.speakers import Erratic
from tests.training.learners import linear

CIRCUS, SELLERS = ballyhoo.make_rules("circus-divas", target=30), ballyhoo.make_rules("step-right-up")


class Flawed(ballyhoo.Agent):
    """`heuristic`, but for one flaw. That is given its moves, and returns where it differs and the move it makes."""

    def __init__(self, flaw, rules, seed=None):
        super().__init__(rules, seed)
        self.flaw, self.sound = flaw, ballyhoo.agent("heuristic", rules)

    def act_batch(self, observations, masks):
        moves = self.sound.act_batch(observations, masks)
        where, instead = self.flaw(partial(self.read, observations), moves, masks, self.rules.action_names.index)
        return np.where(where & (masks[np.arange(len(masks)), instead] != 0), instead, moves)


def timid(read, moves, masks, move):
    return (read("round")[:, 0] == 1) & (read("customers") >= 1) & (read("customers") <= 2), move("stop")


def spendthrift(read, moves, masks, move):
    return read("round")[:, 1] == 1, move("hire lawyer")


def wastes_its_noun(read, moves, masks, move):
    single = (read("two_faced")[:, 0] == 0) & (masks[:, :3] != 0)
    return single.any(axis=1) & (read("round")[:, 0] == 1), single.argmax(axis=1)


def heartless(read, moves, masks, move):
    return read("tantrum")[:, 1:].any(axis=1), move("release")


def miserly(read, moves, masks, move):
    return (read("money")[:, 0] >= 12) & (read("round") >= 1), move("done")


def true_worth(rules, flaw):
    """What `heuristic`'s moves would gain in the flawed agent's games, by a plain loop over other games."""
    games, solver = ballyhoo.batch(rules, 8000, seed=77, autoreset=False), ballyhoo.solver(rules, "win")
    agent, gains = Flawed(flaw, rules), np.zeros(8000)
    while len(rows := np.flatnonzero(~games.done)):
        seen, masks, mine = games.observations[rows], games.masks[rows], games.players[rows] == rows % 2
        values, each = solver.batch_values(seen, masks), np.arange(len(rows))
        moves = np.where(mine, agent.act_batch(seen, masks), solver.best_actions(seen, values))
        gains[rows] += mine * (values[each, agent.sound.act_batch(seen, masks)] - values[each, moves])
        games.step(moves, rows)
    return gains.mean(), 1.96 * gains.std() / np.sqrt(len(gains))


@pytest.mark.parametrize(
    ("rules", "flaw", "words"),
    [
        (SELLERS, timid, "In round 1, with 1 or 2 customers.*, flawed stops and heuristic rolls on"),
        (SELLERS, spendthrift, "In round 2, flawed hires a lawyer and heuristic hires nobody"),
        (SELLERS, wastes_its_noun, "In round 1, flawed plays a one-face Noun and heuristic plays a two-face Noun"),
        (CIRCUS, heartless, "In the tantrum of a d6 or bigger, flawed releases and heuristic consoles"),
        (CIRCUS, miserly, r".*\$1\d.*, flawed passes and heuristic hires"),
    ],
    ids=lambda it: getattr(it, "__name__", ""),
)
def test_a_planted_flaw_comes_first_in_true_words_and_at_its_true_worth(rules, flaw, words):
    flawed = partial(Flawed, flaw)
    flawed.__name__ = "flawed"
    first = ballyhoo.contrast(rules, "heuristic", flawed, games=2000, seed=1).situations[0]
    worth, margin = true_worth(rules, flaw)
    assert re.match(words, first.text)
    assert first.worth.low - margin < worth < first.worth.high + margin


@pytest.fixture(scope="module")
def learned():
    return ballyhoo.contrast(SELLERS, "pretrained", "heuristic", games=2000)


def test_the_rows_go_both_ways_and_add_up_to_the_difference_in_regret(learned):
    found = learned.to_json()
    worths = [row["worth"] for row in found["situations"]]
    assert sum(worths) + found["rest"] == pytest.approx(found["difference"])
    assert (worths[0] > 0, min(worths) < 0, sorted(worths, key=abs, reverse=True)) == (True, True, worths)
    own, other = (
        ballyhoo.evaluate(SELLERS, name, regret=True, objective="win", games=2000).win_regret.per_game.mean
        for name in ("pretrained", "heuristic")
    )
    assert found["difference"] == pytest.approx(other - own)


def test_an_example_loads_and_the_agents_choose_there_as_it_says(learned):
    for situation in learned.situations:
        env = ballyhoo.restore(situation.example)
        seen = env.observe(env.agent_selection)
        values = ballyhoo.solver(env, "win").action_values(seen)
        worse, better = (
            env.action_names[ballyhoo.agent(it, env).act(seen)] for it in (situation.worse, situation.better)
        )
        assert values[better] > values[worse]
        assert (f"{situation.worse} stops" in situation.text) == (worse == "stop")


def test_an_agent_against_itself_has_no_situations():
    found = ballyhoo.contrast(CIRCUS, "heuristic", "heuristic", games=400)
    assert (found.situations, found.difference.mean, found.rest) == ([], 0, 0)


@pytest.mark.slow
def test_copies_that_only_draw_differently_have_none_beyond_chance():
    found = [ballyhoo.contrast(CIRCUS, "random", "random", games=400, seed=seed) for seed in range(20)]
    assert sum(bool(it.situations) for it in found) <= 2


def test_mistakes_are_the_contrast_with_the_best_play():
    regret = ballyhoo.evaluate(CIRCUS, "greedy", regret=True, games=1000).regret
    found = ballyhoo.contrast(CIRCUS, "optimal", "greedy", games=1000)
    assert [it.cost for it in regret.situations[:3]] == [it.cost for it in found.situations[:3]]
    assert found.difference.mean == pytest.approx(regret.per_game.mean)
    assert regret.to_json()["mistakes"][0]["text"] == regret.mistakes[0][1]


def test_with_no_yardstick_it_ranks_by_how_often_and_says_so():
    found = ballyhoo.contrast("step-right-up", "cautious", "heuristic", games=400, start_coins=4).to_json()
    times = [row["per_game"] for row in found["situations"]]
    assert (len(times) > 1, times) == (True, sorted(times, reverse=True))
    assert ({row["worth"] for row in found["situations"]}, found["rest"]) == ({None}, None)
    assert any("No worth is known" in note for note in found["notes"])


def test_an_agent_with_a_memory_is_asked_only_in_its_own_games():
    asked, ended = set(), set()

    class Remembering(ballyhoo.Agent):
        def act_in_games(self, observations, masks, ids):
            asked.update(ids.tolist())
            return masks.argmax(axis=1)

        def end_games(self, ids):
            ended.update(ids.tolist())

    for sides, sign in ((Remembering, "heuristic"), -1), (("heuristic", Remembering), 1):
        asked.clear()
        assert sign * ballyhoo.contrast(CIRCUS, *sides, games=600).situations[0].worth.mean > 0
        assert (len(asked), asked <= ended) == (600, True)
    assert ballyhoo.contrast(CIRCUS, Remembering, Remembering, games=10).situations == []


def test_a_text_agent_is_asked_no_more_than_in_a_match_of_that_size(monkeypatch):
    monkeypatch.setattr(Erratic, "asked", [])
    ballyhoo.evaluate(CIRCUS, Erratic, regret=True, games=20)
    in_a_match = len(Erratic.asked)
    ballyhoo.contrast(CIRCUS, Erratic, "heuristic", games=20)
    assert len(Erratic.asked) == 2 * in_a_match


def test_a_folder_of_seeds_is_one_side_with_intervals_across_them(tmp_path):
    seeds = ballyhoo.train_seeds(CIRCUS, "0-2", tmp_path, learner=linear, steps=500, recipe={"eval_games": 0})
    found = ballyhoo.contrast("circus-divas", "optimal", tmp_path, games=900)
    regrets = [ballyhoo.evaluate(CIRCUS, run.folder, regret=True, games=600).regret.per_game.mean for run in seeds.runs]
    assert (found.rules, found.second, found.games) == (CIRCUS, str(tmp_path), 900)
    assert found.difference.mean == pytest.approx(np.mean(regrets), abs=0.02)
    assert found.difference.high - found.difference.mean == pytest.approx(
        4.3 * np.std(regrets, ddof=1) / 3**0.5, rel=0.4
    )


@pytest.mark.parametrize("games", [1, 3])
def test_a_few_games_are_enough_to_run(games):
    json.dumps(ballyhoo.contrast(CIRCUS, "greedy", "random", games=games).to_json(), allow_nan=False)


@pytest.mark.parametrize("width", [1280, 360])
def test_its_page_is_offline_and_fits(learned, browser, tmp_path_factory, width):
    folder = tmp_path_factory.getbasetemp() / "contrast"
    if not folder.exists():
        ballyhoo.report(learned, folder / "why.html", charts=folder)
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((folder / "why.html").as_uri())
    assert set(page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")) == {True}
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []
    assert {path.suffix for path in folder.glob("01-*")} == {".svg", ".png"}


def test_forfeits_are_named_beside_the_difference():
    class Mute(ballyhoo.TextAgent):
        def reply(self, prompt):
            return "I would rather not say."

    found = ballyhoo.contrast(CIRCUS, "expert", Mute, games=20)
    assert found.forfeits["Mute"].mean == pytest.approx(found.difference.mean, abs=1e-4)
    assert "Its forfeits cost Mute 0." in found.finding


def test_a_folder_of_unlike_runs_is_refused_with_a_run_to_name(tmp_path):
    for target in 20, 21:
        ballyhoo.train("circus-divas", tmp_path / f"to-{target}", learner=linear, steps=200, target=target)
    with pytest.raises(ballyhoo.InputError, match=r"Name one run or one folder of seeds, as in .*to-20"):
        ballyhoo.contrast(CIRCUS, tmp_path, "heuristic")
