"""A text agent is asked for no more than was wanted, and the user hears how much that is first."""

import io
import re
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest

import ballyhoo
from tests.text.speakers import Erratic, Greedy, Mute

RULES = ballyhoo.make_rules("circus-divas", target=20)
MUTE, ERRATIC = "tests.text.speakers:Mute", "tests.text.speakers:Erratic"
SMALL_RUN = {"num_games": 8, "rollout_steps": 16, "layers": [4], "optimizer": "adam", "eval_games": 100}


def announced(text):
    return int(re.search(r"This needs about ([\d,]+) replies", text)[1].replace(",", ""))


def test_by_default_it_plays_one_small_match(cli):
    played = ballyhoo.evaluate(RULES, Mute)
    assert [(it.opponent, it.outcome["score"].count) for it in played.results] == [("heuristic", 100)]
    assert ballyhoo.evaluate("step-right-up", Mute, regret=True).replies["Mute"].forfeits == 100
    assert ballyhoo.tournament(RULES, [Mute, "random"]).games == 100
    (cell,) = ballyhoo.sweep(RULES, "eval", {}, "sweep", agent=Mute).cells
    assert cell.result["replies"]["Mute"]["forfeits"] == 100
    for command in f"eval circus-divas random --vs {MUTE}", f"tournament circus-divas random {MUTE} --jobs 1":
        assert cli(f"{command} --json").json["replies"][MUTE]["forfeits"] == 100


def test_the_usual_number_of_games_can_still_be_asked_for(cli, asked, monkeypatch):
    monkeypatch.setattr(Erratic, "allowance", 0)
    small, large = (announced(cli(f"eval circus-divas {ERRATIC} {words}").err) for words in ("", "--games 20000"))
    assert large / small == pytest.approx(200, rel=0.1)


@pytest.mark.parametrize(
    "work",
    [
        lambda agent: ballyhoo.evaluate("step-right-up", agent, ["random", "greedy"], games=4),
        lambda agent: ballyhoo.evaluate("step-right-up", "greedy", agent, games=3, players=3),
        lambda agent: ballyhoo.tournament("step-right-up", [agent, "greedy", "random"], games=4),
        lambda agent: ballyhoo.contrast("step-right-up", agent, "greedy", games=4),
        lambda agent: ballyhoo.watch("step-right-up", agent, seed=0, out=io.StringIO()),
        lambda agent: ballyhoo.train(RULES, opponent=agent, steps=128, recipe=SMALL_RUN),
        lambda agent: ballyhoo.train(RULES, imitate=agent, steps=128, recipe=SMALL_RUN),
    ],
    ids=["eval", "opponent", "tournament", "contrast", "watch", "train", "imitate"],
)
def test_it_says_first_about_how_many_replies_it_needs(work, capsys, monkeypatch, tmp_path):
    said = []

    class Counted(Greedy):
        def reply(self, prompt):
            said.append(capsys.readouterr().err)
            assert len(said) < 1000
            return super().reply(prompt)

    monkeypatch.chdir(tmp_path)
    work(Counted)
    assert 0.5 < len(said) / announced(said[0]) < 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (f"exploit circus-divas {ERRATIC} --games 20", "millions of replies"),
        (f"exploit step-right-up {ERRATIC} --steps 100", "millions of replies"),
        (f"train circus-divas --opponent {ERRATIC}", "Give --steps"),
        (f"train circus-divas --opponent self,{ERRATIC} --steps 100", "steps, not 100"),
        (f"train circus-divas --imitate {ERRATIC}", "Give --steps"),
        (f"train circus-divas --imitate {ERRATIC} --steps 100", "steps, not 100"),
    ],
)
def test_work_that_cannot_keep_to_its_size_is_refused(words, message, cli, asked):
    ran = cli(words)
    assert (ran.status, message in ran.err, asked) == (2, True, []), ran.err


def test_the_file_is_named_and_outlives_the_match(cli, asked):
    ran = cli(f"eval circus-divas {ERRATIC} --games 2")
    assert len(Path(re.search(r"kept in (.+\.jsonl)", ran.err)[1]).read_text().splitlines()) == 1 + len(asked)


def test_sigterm_says_how_to_go_on(cli, asked, monkeypatch):
    monkeypatch.setattr(Erratic, "allowance", 5)
    monkeypatch.setattr(Erratic, "failure", lambda *_: signal.raise_signal(signal.SIGTERM))
    ran = cli(f"eval circus-divas {ERRATIC}")
    assert ran.status == 128 + signal.SIGTERM
    assert len(Path(re.search(r"--replies (\S+)", ran.err)[1]).read_text().splitlines()) == 1 + 5


def test_a_sigterm_that_a_library_swallows_still_stops_it(cli, asked, monkeypatch):
    def swallow(*_):
        with suppress(BaseException):
            signal.raise_signal(signal.SIGTERM)
        for _ in range(500):
            time.sleep(0.01)
        raise SystemExit("The signal was lost.")

    monkeypatch.setattr(Erratic, "allowance", 1)
    monkeypatch.setattr(Erratic, "failure", swallow)
    ran = cli(f"eval circus-divas {ERRATIC}")
    assert (ran.status, "There is no result yet" in ran.err) == (128 + signal.SIGTERM, True), ran.err


@pytest.mark.parametrize("role", ["imitate", "opponent"])
def test_training_goes_on_through_forfeits(role, asked, tmp_path):
    assert ballyhoo.train(RULES, tmp_path, steps=128, recipe=SMALL_RUN, **{role: Erratic}).steps == 128
