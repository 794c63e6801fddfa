import io
import random
import re

import pytest

import ballyhoo
from ballyhoo import GameRecord, InputError
from ballyhoo.tabletop.playthrough import Playthrough
from ballyhoo.tabletop.terminal.menu import Menu
from tests.envs.tables import GAMES
from tests.tabletop.games import flat, played, told


class FirstLegal(ballyhoo.Agent):
    def act(self, observation):
        return int(observation["action_mask"].argmax())


def opening_menu(game, script=None, **options):
    started = Playthrough(ballyhoo.make_rules(game, **options), 0, script)
    return Menu(started.scene(), started.decision().legal)


@pytest.mark.parametrize("typed", ["2", " 2. ", "hire d6", "  HIRE   D6\t", "hire_d6", "hire-d6", "D6", "\ufeffd6"])
def test_a_move_is_chosen_by_number_or_name(typed):
    assert opening_menu("circus-divas").choose(typed) == 1


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "Type a number from 1 to 5"),
        ("6", "There is no move 6"),
        ("0", "There is no move 0"),
        ("-1", "is not a move"),
        ("9" * 5000, "There is no move"),
        ("d20", r"a d20 costs \$20, and there is only \$10"),
        ("console", "nobody is having a tantrum"),
        ("hire", "could be hire d4, hire d6, hire d8 or hire d10"),
        ("d1", "is not a move"),
        ("dnoe", "Did you mean done"),
        ("\x1b[2J", r"'\\x1b\[2J' is not a move"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_a_bad_move_says_why(typed, message):
    with pytest.raises(InputError, match=message):
        opening_menu("circus-divas").choose(typed)


def test_a_card_is_chosen_by_its_word():
    hand = {"nouns": [[3], [1, 2], [1]], "descriptors": [[1], [2], [3]]}
    menu = opening_menu("step-right-up", {"hands": [hand]}, players=1)
    assert [menu.choose(typed) for typed in ("chair", "OW", "noun 1")] == [1, 2, 0]


@pytest.mark.parametrize(("game", "options"), [("circus-divas", {}), ("step-right-up", {"preset": "boomtown"})])
def test_every_legal_move_is_described_and_every_other_explained(game, options):
    rules, rng = ballyhoo.make_rules(game, **options), random.Random(0)
    for seed in range(4):
        live = Playthrough(rules, seed)
        while not live.over:
            menu = Menu(live.scene(), live.decision().legal)
            assert len(menu.lines()) == len(menu.legal)
            for action, name in enumerate(rules.action_names):
                if action in menu.legal:
                    assert menu.choose(name) == menu.choose(str(menu.legal.index(action) + 1)) == action
                else:
                    with pytest.raises(InputError, match=f"You cannot choose {name}: \\w"):
                        menu.choose(name)
            live.play(rng.choice(menu.legal))


@pytest.mark.parametrize("game", GAMES)
def test_commands_and_mistakes_leave_the_game_as_it_was(game):
    record, text = played(game, lines=["RULES ", "help", "table", "hand", "twaddle", ""], seed=3)
    assert record == played(game, seed=3)[0]
    assert ballyhoo.describe_rules(game) in text
    assert "'twaddle' is not a move" in text
    assert text.isascii()
    assert max(map(len, text.splitlines())) <= 80


def test_a_hint_gives_the_solvers_values():
    env = ballyhoo.env("circus-divas", target=20)
    seed = next(seed for seed in range(20) if env.reset(seed) or env.agent_selection == "player_0")
    text = flat(played("circus-divas", lines=["hint", "quit"], seed=seed, target=20)[1])
    for move, value in ballyhoo.action_values(env).items():
        assert f"{move} {value:.2%}" in text
    assert "hire d4 64.73% best" in text


def test_the_review_prices_the_costliest_mistakes():
    text = flat(played("step-right-up", None, lines=["1", "1"], then="1", players=1, seed=4, review=True)[1])
    total = float(re.search(r"gave away ([\d.]+) coins", text)[1])
    losses = [float(loss) for loss in re.findall(r"was ([\d.]+) coins better", text)]
    assert len(losses) == 3
    assert losses == sorted(losses, reverse=True)
    assert sum(losses) <= total + 0.02


def test_following_the_hints_is_faultless():
    out = io.StringIO()

    def ask(prompt):
        best = re.search(r"^  (\S+(?: d\d+)?) +[\d.]+%  best", out.getvalue().rpartition("You> ")[2], re.MULTILINE)
        return best[1] if best else "hint"

    ballyhoo.play("circus-divas", "random", seed=2, target=30, ask=ask, out=out)
    assert "No mistakes" in out.getvalue()


def test_ctrl_c_skips_a_long_solve(monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(type(ballyhoo.solver("circus-divas")), "batch_values", interrupted)
    record, text = played("circus-divas", lines=["hint"], seed=1, review=True)
    assert record.finished
    assert "Stopped solving.\nNo exact values." in text
    assert text.endswith("The review was skipped.\n")


def test_without_a_solver_or_an_expert_a_learned_agent_advises():
    text = flat(played("circus-divas", None, ["hint"], seed=1, preset="big-top", target=99, review=True)[1])
    assert "This is how much Pretrained likes each move" in text
    assert re.search(r"too large to solve exactly.* Pretrained agrees with \d+ of", text)


def test_rules_that_nothing_was_made_for_can_still_be_played():
    options = {"players": 5, "rounds": 4, "refunds_from": "anyone"}
    record, text = played("step-right-up", None, ["hint"], seed=1, review=True, **options)
    assert record.finished
    assert "heuristic stands in" in text
    assert "Heuristic would choose noun" in text
    assert "Heuristic agrees with" in text


@pytest.mark.parametrize(
    ("vs", "options", "names"),
    [
        ("random", {"players": 3}, ["You", "Random 2", "Random 3"]),
        (["random", FirstLegal, "human"], {}, ["Player 1", "Random", "FirstLegal", "Player 4"]),
        (None, {"people": ["Ann", " Bo ", "Cy"]}, ["Ann", "Bo", "Cy"]),
        (None, {"people": "Ann"}, ["Ann", "Pretrained"]),
        (None, {"preset": "solitaire"}, ["You"]),
    ],
)
def test_seating(vs, options, names):
    assert [player.name for player in played("step-right-up", vs, ["quit"], **options)[0].players] == names


def test_a_policy_file_brings_its_rules(tmp_path):
    from ballyhoo.agents.naming.builtin import shipped

    policy = shipped("step-right-up")["four-players"]
    policy.save(tmp_path / "rival.safetensors")
    record = played("step-right-up", tmp_path / "rival.safetensors", ["quit"], save=tmp_path / "game.json")[0]
    assert record.rules == policy.rules
    assert played(vs=None, resume=tmp_path / "game.json")[0].players[1].name == "rival 2"


@pytest.mark.parametrize("stop", [EOFError, KeyboardInterrupt])
def test_leaving_keeps_the_record(stop, tmp_path):
    file, seen = tmp_path / "game.json", []

    def ask(prompt):
        seen.append(GameRecord.load(file))
        if len(seen) == 3:
            raise stop
        return "1"

    record, text = told(ballyhoo.play, "step-right-up", "heuristic", seed=1, save=file, ask=ask)
    assert record == seen[-1] == GameRecord.load(file)
    assert f"Stopped after {len(record.moves)} moves" in text


def test_words_stay_text_and_fit_any_output():
    words = ["[bold]Owl[/]", "{star}:smile:", "Crème", "猫" * 60, "W" * 60, "a b " * 14]
    deck = [{"word": word, "faces": [1, 2]} for word in words]
    options = {"noun_deck": deck, "descriptor_deck": deck, "people": ["[red]Zoë"], "seed": 1}
    text = played("step-right-up", **options)[1]
    assert all(word in text for word in [*words[:3], "[red]Zoë"])
    assert max(len(line) + line.count("猫") for line in text.splitlines()) <= 80
    out = io.TextIOWrapper(io.BytesIO(), "ascii")
    ballyhoo.play("step-right-up", "heuristic", ask=lambda prompt: "1", out=out, review=False, **options)
    assert b"Creme" in out.buffer.getvalue()


def test_watch_shows_a_learned_agents_probabilities_and_no_hand():
    record, text = told(ballyhoo.watch, "step-right-up", ["pretrained", "random"], seed=2)
    env = ballyhoo.env("step-right-up")
    env.reset(seed=2)
    agent, expected = ballyhoo.agent("pretrained", env), []
    for action in record.actions:
        if env.agent_selection == "player_0":
            chance = agent.probabilities(env.batch.observations, env.batch.masks)[0, action]
            expected.append(f"{env.action_names[action]} {chance:.0%}")
        env.step(action)
    assert re.findall(r"Pretrained weighs: (.*?%)", text) == expected
    assert "Random weighs" not in text
    assert "nouns:" not in text
    assert "nouns:" in told(ballyhoo.replay, record, reveal=True)[1]


def test_pace_is_a_wait_after_each_line(monkeypatch):
    waits = []
    monkeypatch.setattr("ballyhoo.tabletop.terminal.screen.time.sleep", waits.append)
    told(ballyhoo.watch, "circus-divas", "greedy", seed=1)
    assert set(waits) == {0}
    told(ballyhoo.watch, "circus-divas", "greedy", seed=1, pace=2)
    assert waits.count(2) == waits.count(0) > 20


def test_a_menu_has_no_number_but_its_own_and_a_cached_hint_is_not_called_a_solve(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("hint\n" + "1\n" * 60))
    shown = cli("play step-right-up --seed 1 --plain").out
    assert re.search(r"1\. noun [A-Z]\w+ +\{", shown)
    assert re.findall(r"\d\. \w+ \d\b|Solving", shown) == []
