import runpy
from pathlib import Path


def test_looking_ahead_beats_random(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "lookahead.py"), run_name="__main__")
    assert float(capsys.readouterr().out.split()[-1]) > 0.5
