from pathlib import Path

from PIL import Image

from ballyhoo import GameRecord


def test_the_agents_named_set_the_number_of_players(cli):
    ran = cli("watch step-right-up random,greedy cautious --seed 1 --save game.json")
    assert "Random, Greedy and Cautious. Seed 1." in ran.out
    assert GameRecord.load("game.json").rules.players == 3


def test_watch_and_replay_save_the_same_animation(cli, monkeypatch):
    monkeypatch.setattr("ballyhoo.tabletop.animation.MAX_FRAMES", 5)
    assert cli("watch circus-divas greedy --seed 1 --set target=20 --gif game.gif --save game.json").status == 0
    first = Path("game.gif").read_bytes()
    with Image.open("game.gif") as film:
        assert film.n_frames == 5
    assert cli("replay game.json --gif game.gif").status == 0
    assert Path("game.gif").read_bytes() == first


def test_somebody_elses_gif_is_left_alone(cli):
    Image.new("P", (4, 4)).save("cat.gif")
    before = Path("cat.gif").read_bytes()
    assert cli("watch circus-divas greedy --gif cat.gif").status == 2
    assert Path("cat.gif").read_bytes() == before


def test_ctrl_c_keeps_the_record_so_far(cli, monkeypatch):
    waits = iter(range(12))

    def wait(seconds):
        if next(waits, None) is None:
            raise KeyboardInterrupt

    monkeypatch.setattr("ballyhoo.tabletop.terminal.screen.time.sleep", wait)
    ran = cli("watch circus-divas greedy --seed 1 --save game.json")
    record = GameRecord.load("game.json")
    assert (ran.status, record.finished) == (0, False)
    assert f"Stopped after {len(record.moves)} moves" in ran.out
