import tomllib
from pathlib import Path

import pytest

from ballyhoo.configs.settings import Flags, sources_of
from ballyhoo.training.catalog import resolve


@pytest.mark.parametrize(
    ("game", "preset", "assignment"),
    [
        ("circus-divas", "big-top", "train.steps=2M"),
        ("step-right-up", "boomtown-solitaire", """noun_deck=[["Crème",[1]],['say "ah"',[2,3]],["🦉",[5]]]"""),
    ],
)
def test_the_printed_file_is_complete_and_reads_back_the_same(cli, game, preset, assignment):
    text = cli(f"config {game} --preset {preset} --set", assignment).out
    Path("mine.toml").write_text(text, encoding="ascii")
    rules, recipe = resolve(game, sources_of(game, preset, Flags(None, [assignment], None)))
    assert resolve(game, sources_of(game, config="mine.toml")) == (rules, recipe)
    document = tomllib.loads(text)
    assert (list(document["rules"]), list(document["train"])) == (list(rules.model_dump()), list(recipe.model_dump()))
    assert "# Games played at once (1 to 65,536)." in text
