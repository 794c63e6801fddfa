from pathlib import Path

import pytest

import ballyhoo


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("eval circus-divas random --vs random --games 10 --no-solver --report {}.html", "{}.html"),
        ("sweep circus-divas eval --agent random --vs random --games 10 --jobs 1 --out {}", "{}/table.csv"),
        ("train circus-divas --steps 1 --set train.num_games=8 --set train.eval_games=0 --out {}", "{}/run.json"),
        ("watch circus-divas greedy --save {}.json", "{}.json"),
    ],
    ids=lambda words: words.split()[0],
)
def test_a_tilde_that_names_no_user_is_part_of_the_name(cli, command, written):
    assert cli(command.format("~no-such-user")).status == 0
    assert Path(written.format("~no-such-user")).is_file()


@pytest.mark.parametrize("command", ["rules circus-divas --config", "report", "replay", "eval circus-divas"])
def test_a_missing_file_with_such_a_name_is_a_plain_error(cli, command):
    ran = cli(command, "~no-such-user.file")
    assert ran.status == 2
    assert "~no-such-user.file" in ran.err


def test_a_lone_tilde_is_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    ballyhoo.agent("pretrained", "circus-divas").policy.save("~/mine.safetensors")
    assert (tmp_path / "mine.safetensors").is_file()
    assert ballyhoo.Policy.load("~/mine.safetensors").rules.game == "circus-divas"
