import io
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ballyhoo import GameRecord
from tests.tabletop.games import flat, sample


@pytest.fixture
def keys(monkeypatch):
    return lambda text: monkeypatch.setattr(sys, "stdin", io.StringIO(text))


def test_a_piped_game_needs_no_extras_and_survives_stray_bytes(tmp_path):
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['PIL', 'matplotlib', 'torch']));"
        "from ballyhoo.cli.main import main; main('play step-right-up --seed 1 --no-review'.split())"
    )
    ran = subprocess.run([sys.executable, "-c", program], input=b"\xff\x00\n" + b"1\r\n" * 300, capture_output=True)
    assert (ran.returncode, ran.stderr) == (0, b"")
    assert b"is not a move" in ran.stdout
    assert b"Final coins" in ran.stdout
    assert b"\x1b" not in ran.stdout


def test_save_resume_and_replay(cli, keys):
    keys("1\n")
    assert cli("play step-right-up --vs greedy --preset boomtown --seed 3 --save game.json").status == 0
    assert not GameRecord.load("game.json").finished
    for words, message in [
        ("play step-right-up --save game.json", "holds an unfinished game"),
        ("play circus-divas --resume game.json", "keeps its rules"),
        ("play --resume game.json --set players=3", "keeps its rules"),
        ("play --resume game.json --seed 1", "keeps its own seed"),
        ("play --resume game.json --vs random,random", "1 seat for agents, not 2"),
    ]:
        refused = cli(words)
        assert (refused.status, refused.out) == (2, "")
        assert message in refused.err
    keys("1\n" * 300)
    resumed = cli("play step-right-up --preset boomtown --resume game.json --no-review")
    assert "Resumed after" in resumed.out
    assert GameRecord.load("game.json").finished
    result = next(line for line in resumed.out.splitlines() if "Final coins" in line)
    assert result in cli("replay game.json --plain").out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("play", "Name a game"),
        ("play circus", "Did you mean 'circus-divas'"),
        ("play circus-divas --vs huristic", "Did you mean 'heuristic'"),
        ("play circus-divas --vs random,random", "has 2 seats, not 3"),
        ("play step-right-up --vs random,random --set players=2", "has 2 seats, not 3"),
        ("play step-right-up --vs random,random --set players=4", "has 4 seats, not 3"),
        ("play step-right-up --people a,b,c,d,e,f,g", "players must be from 1 to 6"),
        ("play step-right-up --vs pretrained --set rounds=5", "No pretrained agent"),
        ("play circus-divas --people Ann,ann", "cannot share a name"),
        ("play circus-divas --people Ann,", "1 to 20 printable characters"),
        ("play circus-divas --pace nan", "pace must be from 0 to 60"),
        ("play circus-divas --seed -1", "seed must be"),
        ("play circus-divas --save notes.txt", "is not a game record that Ballyhoo wrote"),
        ("play circus-divas --save .", "is not a game record that Ballyhoo wrote"),
        ("play circus-divas --save no/such.json", "Cannot write no/such.json"),
        ("play --resume over.json", "That game is over"),
        ("play --resume notes.txt", "is not valid JSON"),
        ("replay missing.json", "Cannot read the game record"),
        ("replay over.json --gif over.json", "is not an animation that Ballyhoo wrote"),
        ("watch circus-divas human", "Only agents can be watched"),
        ("watch circus-divas random random random", "has 2 seats, not 3"),
        ("watch circus-divas random --gif same --save same", "cannot both be"),
        ("rules circus-divas --set target=2", "target must be from 5"),
    ],
)
def test_bad_input_is_refused_before_any_play(words, message, cli):
    Path("notes.txt").write_text("my notes")
    shutil.copy(sample("circus-divas"), "over.json")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    ran = cli(words)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("circus-divas", ["$100 or more", "6 of them", "Meltdown Games"]),
        (
            "circus-divas --preset big-top --set target=55 --set max_rounds=1",
            ["$55 or", "12 of them", "After 1 round "],
        ),
        ("step-right-up", ["2, 4, 7, 13 or 20 coins in all", "never go below zero", "that you played", "Daniel Solis"]),
        ("step-right-up --preset boomtown --set keep_employees=false", ["1, 2, 3, 4 or 5 coins", "leave after one"]),
        ("step-right-up --set allow_debt=true --set refunds_from=anyone", ["in debt", "that anyone played"]),
        (
            "step-right-up --preset solitaire --set hire_prices=[] --set open_hands=true",
            ["alone", "nobody to", "face up"],
        ),
    ],
)
def test_rules_follow_the_options(words, said, cli):
    text = cli(f"rules {words}").out
    assert [phrase for phrase in said if phrase not in flat(text)] == []
    assert max(map(len, text.splitlines())) <= 80
