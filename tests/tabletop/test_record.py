import json
import random
import sys

import pytest

import ballyhoo
from ballyhoo import GameRecord, InputError
from ballyhoo.tabletop.record import MAX_BYTES
from tests.envs.tables import GAMES
from tests.tabletop.games import played, sample, told

both_games = pytest.mark.parametrize("game", GAMES)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "game.json"


def document(game):
    return json.loads(sample(game).read_text())


@both_games
def test_the_committed_sample_opens_and_plays_in_an_environment(game):
    record = GameRecord.load(sample(game))
    assert record.finished
    assert record.to_text() == sample(game).read_text()
    env = ballyhoo.env(record.rules, on_illegal="raise")
    env.reset(options=record.reset_options)
    for action in record.actions:
        env.step(action)
    assert all(env.terminations.values())
    assert tuple(env.batch.money[0]) == record.moves[-1].money


@pytest.mark.parametrize(
    ("game", "options"),
    [("circus-divas", {"dice_sets": 3}), ("circus-divas", {"max_rounds": 2}), ("step-right-up", {"players": 4})],
)
def test_a_replay_is_the_same_game(game, options, file):
    for seed in range(3):
        record, text = told(ballyhoo.watch, game, "random", seed=seed, save=file, **options)
        again, retold = told(ballyhoo.replay, file)
        assert again == record == GameRecord.load(file)
        assert text.startswith(retold)


@both_games
def test_quitting_and_resuming_changes_nothing(game, file):
    whole = played(game, "random", seed=7)[0]
    part, text = played(game, "random", ["1", "1", "quit"], seed=7, save=file)
    assert not part.finished
    assert "ballyhoo play --resume" in text
    assert "The record stops after" in told(ballyhoo.replay, file)[1]
    assert played(vs=None, resume=file)[0] == whole == GameRecord.load(file)


def test_a_record_resumes_even_if_its_seed_no_longer_gives_its_dice(file):
    part = played("step-right-up", lines=["1", "1", "quit"], seed=7, save=file)[0]
    file.write_text(file.read_text().replace('"seed": 7', '"seed": 8'))
    whole = played(vs=None, resume=file)[0]
    assert (whole.deal, whole.moves[: len(part.moves)]) == (part.deal, part.moves)
    assert GameRecord.load(file).finished


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_record_reads_however_an_editor_saved_it(encoding, file):
    record = played("step-right-up", people=["Zoë"], seed=1)[0]
    text = json.dumps(json.loads(record.to_text()), indent=4, ensure_ascii=False, sort_keys=True)
    file.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert GameRecord.load(file) == record


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            lambda d: d["moves"][2].update(move="hire goon"),
            "Move 3 does not fit: 'hire goon' was not legal: this is the",
        ),
        (lambda d: d["moves"][2].update(move="rol"), "Move 3 does not fit: Unknown move 'rol'"),
        (lambda d: d["moves"][4].update(player=9), "Move 5 does not fit: it is by player 9"),
        (lambda d: d["moves"][4].update(money=[9, 9, 9]), "Move 5 does not fit: it leaves the money"),
        (lambda d: d["moves"][1]["dice"].append(1), "Move 2 does not fit: it lists 4 dice, but leads to 3"),
        (lambda d: d["moves"][1].update(dice=[7, 1, 1]), "Move 2 does not fit: .* a d6 cannot show"),
        (lambda d: d["moves"][1].update(dice=[0, 1, 1]), "Move 2 does not fit: dice, item 1"),
        (lambda d: d["moves"].insert(3, None), "Move 4 does not fit: it should be an object"),
        (lambda d: d["moves"].pop(), "it is missing, though the record says"),
        (lambda d: d["moves"].append(d["moves"][-1]), "the game was already over"),
        (lambda d: d["rules"].update(allow_debt=True), "Move 1 does not fit: it, the rules or the deal changed"),
        (lambda d: d["deal"]["hands"][0]["nouns"][0].update(word="Gold"), "deal is not one that these rules can give"),
        (lambda d: d.update(finished=False), "says is unfinished"),
        (lambda d: d.update(format=3), "has format 3, .* Upgrade"),
        (lambda d: d.update(version=99), "for version 99"),
        (lambda d: d.pop("kind"), "is not a game record"),
        (lambda d: d["players"][0].update(name="\x1b[2J"), "printable"),
    ],
)
def test_an_edit_is_refused_at_the_first_move_that_does_not_fit(edit, message, file):
    edit(changed := document("step-right-up"))
    file.write_text(json.dumps(changed))
    with pytest.raises(InputError, match=message):
        GameRecord.load(file)


@both_games
def test_a_change_to_any_die_is_found_at_its_move(game, file):
    for number, move in enumerate(document(game)["moves"], 1):
        if move["dice"]:
            dice = (changed := document(game))["moves"][number - 1]["dice"]
            dice[-1] = dice[-1] % 4 + 1
            file.write_text(json.dumps(changed))
            with pytest.raises(InputError, match=f"Move {number} does not fit"):
                GameRecord.load(file)


def places(value):
    """Every (container, key) in a document."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@both_games
def test_a_mutated_record_is_the_same_game_or_a_clear_error(game, file):
    rng, original, refused = random.Random(0), GameRecord.load(sample(game)), 0
    oddities = [None, True, -1, 0, 3, 2**70, 1.5, float("nan"), "", "roll", "\ud800", [], [[]], {}, {"a": 1}]
    for trial in range(240):
        if trial % 3:
            changed = document(game)
            head = {key: value for key, value in changed.items() if key != "moves"}
            spots = [*((changed, key) for key in changed), *(p for value in head.values() for p in places(value))]
            container, key = rng.choice(spots if trial % 2 else list(places(changed)))
            if rng.random() < 0.2:
                del container[key]
            else:
                container[key] = rng.choice(oddities)
            data = json.dumps(changed).encode()
        else:
            data, at = sample(game).read_bytes(), rng.randrange(sample(game).stat().st_size)
            data = data[:at] + rng.choice([b"", rng.randbytes(1) + data[at + 1 :], data[at + 9 :]])
        file.write_bytes(data)
        try:
            record, message = GameRecord.load(file), ""
        except InputError as error:
            record, message = original, str(error)
            refused += 1
        assert (record.moves, record.deal, record.rules) == (original.moves, original.deal, original.rules)
        assert not message or (str(file) in message and len(message) < 600)
    assert refused > 180


def test_a_file_past_the_limit_is_refused(file):
    file.write_bytes(b" " * (MAX_BYTES + 1))
    with pytest.raises(InputError, match="larger than the limit of 16 MiB"):
        GameRecord.load(file)


def test_an_agent_named_in_a_record_is_never_imported(file, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    played("circus-divas", lines=["quit"], seed=1, save=file)
    file.write_text(file.read_text().replace('"agent": "heuristic"', '"agent": "planted:Agent"'))
    told(ballyhoo.replay, file)
    with pytest.raises(InputError, match="would import code, which a file may never do"):
        played(vs=None, resume=file)
    assert "planted" not in sys.modules
    assert played(vs="greedy", resume=file)[0].players[1].agent == "greedy"
