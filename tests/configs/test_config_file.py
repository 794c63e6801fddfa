import pytest

import ballyhoo
from ballyhoo.configs.config_file import MAX_BYTES, preset_names
from ballyhoo.configs.settings import sources_of
from ballyhoo.training.catalog import resolve
from tests.envs.tables import GAMES

CLEAN = """\
[rules]
players = 1
rounds = 2
allow_debt = true
refunds_from = "anyone"
noun_deck = [{word = "Crème", faces = [1, 2]}, {word = "Piñata", faces = [3]}]

[train]
steps = 2000000
"""


def read(tmp_path, data):
    path = tmp_path / "règles.toml"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return resolve("step-right-up", sources_of("step-right-up", config=path))


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("è", "e\u0300"),
        CLEAN.replace("allow_debt", "Allow-Debt").replace("[rules]", "[RULES]").replace("word", "Word"),
        CLEAN.replace("= 1\n", '= "1"\n').replace("[3]", '["3"]').replace("true", '"TRUE"').replace("anyone", "Anyone"),
        *(CLEAN.replace("2000000", steps) for steps in ('"2M"', "2e6", "2_000_000", '"2e6"', '"2,000,000"', '"2000k"')),
    ],
    ids=lambda saved: "",
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, saved):
    rules, recipe = read(tmp_path, saved)
    assert (rules, recipe) == read(tmp_path, CLEAN)
    assert (rules.noun_deck[0].word, rules.reward, recipe.steps) == ("Crème", "coins", 2_000_000)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[rules]\nplayrs = 3", "Did you mean 'players'"),
        ("[rules]\nplayers = 3\nPLAYERS = 4", "given twice"),
        ("[rules]\nplayers = true", "players: should be a number"),
        ("[rules]\nplayers = 2.5", "players: should be a valid integer"),
        ("[rules]\npayouts = [1, 2, 4, 3, 13, 20]", "3 follows 4"),
        ("[rules]\nnoun_deck = [{word = 'Owl', faces = [6]}]", "noun_deck, item 1, faces, item 1 must be at most 5"),
        ("[rules]\nplayers = 6\nrounds = 5", "need 30"),
        ("[rules]\n\nplayers = three", "Line 3"),
        ("players = 3", r"under \[rules\]"),
        ("[rule]\nplayers = 3", "Did you mean 'rules'"),
        ("rules = 3", "should be a table"),
        ("[train]\nlearning_rate = nan", "learning_rate"),
        ("format = 2", "Upgrade"),
        ("game = 'circus-divas'", "for circus-divas"),
        ("x = " + "[" * 100_000, "not valid TOML"),
        ("#" * (MAX_BYTES + 1), "limit of 1 MiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, text, message):
    with pytest.raises(ballyhoo.InputError, match=rf"règles\.toml.*{message}"):
        read(tmp_path, text)


@pytest.mark.parametrize(("game", "preset"), [(game, preset) for game in GAMES for preset in preset_names(game)])
def test_every_preset_resolves_in_any_spelling(game, preset):
    rules, _ = resolve(game, sources_of(game, preset))
    assert ballyhoo.make_rules(game.upper(), preset=preset.upper().replace("-", "_")) == rules


def test_the_documented_presets():
    assert ballyhoo.make_rules("circus-divas", preset="big-top").changed() == {"dice_sets": 2}
    assert ballyhoo.make_rules("step-right-up", preset="boomtown").changed() == {"hire_prices": [1, 2, 3, 4, 5]}
