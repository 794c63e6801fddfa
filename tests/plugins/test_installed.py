"""Games that are installed beside Ballyhoo."""

import json

import pytest


@pytest.mark.slow
def test_pig_trains_and_plays_in_every_command(site):
    """`make test-install` runs its whole recipe, which passes its baseline."""
    trained = json.loads(site.ballyhoo("train pig --steps 2M --json").stdout)
    assert [match["opponent"] for match in trained["matches"]] == ["random", "heuristic"]
    assert trained["matches"][0]["ci95"][0] > 0.5
    played = site.ballyhoo("tournament pig random heuristic runs/pig --jobs 2 --games 4000 --json --report r.html")
    assert [each["agent"] for each in json.loads(played.stdout)["standings"]][2:] == ["random"]
    shown = site.ballyhoo("play pig --seed 2 --set goal=10 --save g.json", typed="hint\nrules\n" + "roll\n" * 99).stdout
    assert all(words in shown for words in ("At stake: ", "Heuristic would choose roll", "banks the total", "Review"))


def test_an_edit_to_a_function_that_the_kernel_calls_takes_effect_on_the_next_run(site):
    def score():
        steps = "games.reset(options={'first': 0, 'rolls': [5]}); games.step([0]); games.step([1])"
        return site.python("-c", f"import ballyhoo; games = ballyhoo.batch('pig'); {steps}; print(games.money)").stdout

    kernel, bank = site.folder / "ballyhoo_pig" / "kernel.py", site.folder / "bank.py"
    source = kernel.read_text().replace("+= game.turn_total", "+= bank.paid(game.turn_total)")
    kernel.write_text(source.replace("import numpy", "import bank\nimport numpy"))
    bank.write_text("import numba\n@numba.njit\ndef paid(total):\n    return total * 2\n")
    assert score() == "[[10  0]]\n"
    bank.write_text(bank.read_text().replace("* 2", "* 3"))
    assert score() == "[[15  0]]\n"


def test_a_faulty_plug_in_is_named_and_the_other_games_still_work(site):
    (site.folder / "raises.py").write_text("1 / 0")
    faults = {
        "boom": ("raises:GAME", "ZeroDivisionError"),
        "absent": ("no_such_module:GAME", "ModuleNotFoundError"),
        "number": ("math:pi", "Expected a ballyhoo.Game"),
        "hog": ("ballyhoo_pig:GAME", "Its game is pig"),
    }
    more = {"Bad Name!": "math:e", "circus-divas": "raises:GAME"}
    site.declare("faulty", {name: target for name, (target, _) in faults.items()} | more)
    for name, (target, cause) in faults.items():
        error = site.ballyhoo(f"eval {name} random", status=2).stderr
        assert f"The plug-in {name} = {target} cannot be used. {cause}" in error
        assert error.count("\n") == 1
    ran = site.ballyhoo("rules circus-divas")
    assert "Meltdown" in ran.stdout
    assert "raises:GAME is ignored" in ran.stderr
    assert "banks the total" in site.ballyhoo("rules pig").stdout
