import io
import json
import re
import shutil
from pathlib import Path

import pytest

import ballyhoo
from ballyhoo.evaluation.reply_log import ReplyLog
from tests.text.speakers import Erratic, Greedy, Hesitant, Mute, legal

RULES = ballyhoo.make_rules("circus-divas", target=20)
SPEAKER = "tests.text.speakers:Erratic"


def figures(evaluation):
    result = evaluation.results[0]
    estimates = result.score, result.money, result.adjusted, evaluation.win_regret.per_game
    return [end for it in estimates for end in (it.mean, it.low, it.high)]


def test_regret_and_luck_are_as_for_any_agent():
    ours, greedys = (
        ballyhoo.evaluate(RULES, it, games=40, regret=True, luck_adjusted=True) for it in (Hesitant, "greedy")
    )
    assert figures(ours) == pytest.approx(figures(greedys))
    counts = ours.replies["Hesitant"]
    assert (counts.retries, counts.forfeits) == (counts.moves, 0)
    assert "replies" not in greedys.to_json()


def test_a_forfeit_gives_away_all_that_was_left(asked):
    mute = ballyhoo.evaluate(RULES, Mute, games=6, regret=True)
    assert mute.to_json()["matches"][0]["replies"] == {"Mute": {"moves": 6, "retries": 6, "forfeits": 6}}
    assert "Mute had 6 moves to make. It needed a retry for 6, and forfeited 6 games." in mute.notes
    assert mute.win_regret.by_kind["forfeits"].mean == pytest.approx(0.5, abs=1e-4)

    # Against perfect play, a half less the regret plus the luck is the result, game by game.
    played = ballyhoo.evaluate(RULES, Erratic, games=60, regret=True, luck_adjusted=True)
    tallies, counts = played.results[0].outcome, played.replies["Erratic"]
    assert 0 < counts.forfeits < counts.retries < counts.moves == len(asked) - counts.retries
    assert 0.5 - tallies["regret"].mean + tallies["luck"].mean == pytest.approx(tallies["score"].mean, abs=1e-4)


def test_a_forfeit_in_solitaire_costs_every_coin():
    played = ballyhoo.evaluate("step-right-up", Mute, "greedy", games=3, preset="solitaire")
    assert (played.results[0].money.mean, played.results[0].replies["Mute"].forfeits) == (0, 3)


def test_a_tournament_counts_forfeits_and_keeps_its_other_matches():
    played = ballyhoo.tournament(RULES, [Mute, "greedy", Greedy, "random"], games=8)
    assert (played.result("Mute", "random").mean, played.result("Greedy", "greedy").mean) == (0, 0.5)
    assert played.result("greedy", "random") == ballyhoo.evaluate(RULES, "greedy", "random", games=8).results[0].score
    assert {name: it["forfeits"] for name, it in played.to_json()["replies"].items()} == {"Mute": 24, "Greedy": 0}


def test_an_agent_is_built_once_for_each_seat_and_can_reply_in_batches():
    built, sizes = [], []

    class Many(ballyhoo.TextAgent):
        def __init__(self, rules, seed):
            super().__init__(rules, seed)
            built.append(self)

        def reply_batch(self, prompts):
            sizes.append(len(prompts))
            return [legal(prompt)[0] for prompt in prompts]

    ballyhoo.evaluate(RULES, Many, "greedy", games=64)
    assert (len(built), min(sizes), max(sizes) > 8) == (1 + 2, 1, True)


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({}, "must define reply or reply_batch"),
        ({"reply": lambda prompt: ""}, r"must define reply\(self, prompt\)"),
        ({"reply": lambda self, prompt: None}, "must reply with a string, but gave None"),
        ({"reply_batch": lambda self, prompts: "[done]"}, "must return a list with a reply for each"),
        ({"reply": Mute.reply, "max_prompts": 0}, "max_prompts must be a whole number"),
        ({"reply": Mute.reply, "pauses": 3}, "pauses must be a list of seconds"),
    ],
)
def test_a_faulty_agent_is_told_why(methods, message):
    with pytest.raises(ballyhoo.InputError, match=message):
        ballyhoo.evaluate(RULES, type("Faulty", (ballyhoo.TextAgent,), {"pauses": [0]} | methods), "random", games=2)


@pytest.mark.parametrize(("failure", "status"), [(KeyboardInterrupt, 130), (RuntimeError, 2)])
@pytest.mark.parametrize(
    "command", [f"eval circus-divas {SPEAKER} --vs random,greedy", f"tournament circus-divas {SPEAKER} random"]
)
def test_a_stopped_match_keeps_its_games_and_asks_for_nothing_twice(command, failure, status, cli, asked, monkeypatch):
    command += " --games 20 --set target=20 --json"
    whole, prompts = cli(command).json, asked.copy()
    asked.clear()
    with monkeypatch.context() as patch:
        patch.setattr(Erratic, "allowance", 30)
        patch.setattr(Erratic, "failure", failure)
        stopped = cli(command)
    assert stopped.status == status
    assert re.search(r"Erratic against random: \d+ of 20 games finished, .*; score 0\.\d+ \[", stopped.err)
    resumed = cli(command, "--replies", re.search(r"--replies (\S+)", stopped.err)[1]).json
    assert asked == prompts
    assert resumed["notes"].pop() == "30 replies came from an earlier run."
    assert resumed == whole


@pytest.mark.parametrize(("identities", "reused"), [((None, None), 0), (("a", "b"), 0), (("c", "c"), 9)])
def test_only_an_agent_that_states_its_identity_goes_on_unasked(identities, reused, asked, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(Erratic, "identity", identities[0])
        patch.setattr(Erratic, "allowance", 9)
        with pytest.raises(KeyboardInterrupt) as stopped:
            ballyhoo.evaluate(RULES, Erratic, "greedy", games=10)
    kept = Path(re.search(r"--replies (\S+)", stopped.value.__notes__[0])[1])
    before = kept.read_text()
    monkeypatch.setattr(Erratic, "identity", identities[1])
    counts = ballyhoo.evaluate(RULES, Erratic, "greedy", games=10).replies["Erratic"]
    assert len(asked) == 9 + counts.moves + counts.retries - reused
    assert kept.read_text().startswith(before)


def test_a_file_of_replies_survives_a_crash_and_serves_a_longer_match(asked, tmp_path):
    file = tmp_path / "replies.jsonl"
    ballyhoo.evaluate(RULES, Erratic, "greedy", games=6, replies=file)
    file.write_bytes(file.read_bytes()[:-9])
    counts = ballyhoo.evaluate(RULES, Erratic, "greedy", games=12, replies=file).replies["Erratic"]
    assert len(asked) - 1 == counts.moves + counts.retries == len([*map(json.loads, file.read_text().splitlines())]) - 1


class Wanderer(ballyhoo.Agent):
    def act(self, observation):
        return self.rng.choice(observation["action_mask"].nonzero()[0])


@pytest.mark.parametrize("kind", ["random", "pretrained+sample", "class", "object", "built-in object"])
def test_more_games_against_an_opponent_that_draws_ask_only_about_the_new_ones(kind, tmp_path):
    file, rules = tmp_path / "replies.jsonl", ballyhoo.make_rules("circus-divas")
    given = {"class": Wanderer, "object": Wanderer(rules), "built-in object": ballyhoo.agent("random", rules)}
    opponent = given.get(kind, kind)
    ballyhoo.evaluate(rules, Greedy, opponent, games=11, replies=file)
    before = set(ReplyLog(file).replies)
    ballyhoo.evaluate(rules, Greedy, opponent, games=16, replies=file)
    assert {it.game for it in ReplyLog(file).replies.keys() - before} == set(range(11, 16))


@pytest.mark.parametrize(
    ("agent", "text", "message"),
    [
        (Mute, "my notes", "not a file of replies"),
        (Mute, '{"kind": "ballyhoo replies", "format": 99}\n', "Upgrade"),
        (Mute, '{"kind": "ballyhoo replies", "format": 2, "prompt_version": 99}\n', "Upgrade"),
        (Mute, '{"kind": "ballyhoo replies", "format": 1}\n[]\n', "line 2 is not a reply"),
        ("greedy", "", "none of these agents is one"),
    ],
)
def test_any_other_file_is_refused_and_left_alone(agent, text, message, tmp_path):
    (file := tmp_path / "file").write_text(text)
    with pytest.raises(ballyhoo.InputError, match=message):
        ballyhoo.evaluate(RULES, agent, "random", games=2, replies=file)
    assert file.read_text() == text


def test_a_report_asks_for_no_more_moves(asked, tmp_path):
    played = ballyhoo.tournament(RULES, [Erratic, Mute], games=4)
    before = len(asked)
    ballyhoo.report(played, tmp_path / "report.html")
    assert len(asked) == before
    assert "leaves out Erratic and Mute" in (tmp_path / "report.html").read_text()


def test_replies_go_in_the_record_and_its_report(tmp_path):
    out, page = io.StringIO(), tmp_path / "game.html"
    record = ballyhoo.watch(RULES, [Hesitant, "optimal"], seed=1, save=tmp_path / "game.json", out=out)
    assert ballyhoo.GameRecord.load(tmp_path / "game.json") == record
    for move in record.moves:
        assert move.replies[1:] == ((f"Let me think. [{move.move}]",) if move.player == 0 else ())
    assert r'Hesitant says: "Hmm <b>\x1b[2J"' in out.getvalue()
    assert ballyhoo.replay(record, report=page, out=out) == record
    assert "It said: Hmm &lt;b&gt;\\x1b[2J\nAsked again, it said: Let me think. [" in page.read_text()


@pytest.mark.parametrize(("seed", "person_opens"), [(0, False), (2, True)])
def test_a_forfeit_ends_a_recorded_game(seed, person_opens, tmp_path):
    out, file, page = io.StringIO(), tmp_path / "game.json", tmp_path / "game.html"
    record = ballyhoo.play(RULES, Mute, seed=seed, save=file, ask=lambda _: "1", out=out)
    assert (record.finished, record.forfeit.player, bool(record.moves)) == (True, 1, person_opens)
    assert "Mute forfeits" in out.getvalue()
    assert "rather not" not in out.getvalue()
    assert ballyhoo.replay(file, report=page, out=out) == record
    assert "Asked again, it said: I would rather not." in page.read_text()


def test_a_resumed_game_keeps_its_replies_and_its_dice():
    def played(lines, **how):
        return ballyhoo.play(
            "step-right-up", Greedy, ask=lambda _: next(lines, "quit"), review=False, out=io.StringIO(), **how
        )

    half = played(iter("1" * 5), seed=3)
    assert any(move.replies for move in half.moves)
    assert played(iter("1" * 99), resume=half) == played(iter("1" * 99), seed=3)


@pytest.mark.slow
def test_a_record_of_very_long_replies_keeps_their_ends(tmp_path):
    class Wordy(Greedy):
        def reply(self, prompt):
            return "\N{GAME DIE}" * 99_000 + "\ud83d" + super().reply(prompt)

    record = ballyhoo.watch("step-right-up", Wordy, seed=1, save=tmp_path / "game.json", out=io.StringIO())
    for move, kept in zip(record.moves, ballyhoo.GameRecord.load(tmp_path / "game.json").moves, strict=True):
        assert move.replies[0].endswith(kept.replies[0])
        assert 10_000 < len(kept.replies[0]) < 99_000


def test_the_stored_samples_still_open(tmp_path):
    samples = Path(__file__).parents[1] / "samples"
    record = ballyhoo.GameRecord.load(samples / "record-format2.json")
    assert record.to_text() == (samples / "record-format2.json").read_text()
    assert record.forfeit.replies == ("pass", "pass")
    (file := tmp_path / "replies.jsonl").write_bytes((samples / "replies-format1.jsonl").read_bytes())
    assert ReplyLog(file).replies["Erratic", None, 0, 1, 0, "b6b9b22430bdb7e3"] == "[hire d6]"


@pytest.mark.parametrize(
    ("sample", "version"), [("replies-0.2.0.jsonl", 1), ("replies-format2.jsonl", 2), ("replies-format3.jsonl", 2)]
)
def test_a_stored_file_goes_on_with_its_own_prompts(sample, version, asked, tmp_path):
    """The call with 6 games made each sample."""
    file = Path(shutil.copy(Path(__file__).parents[1] / "samples" / sample, tmp_path))
    played = ballyhoo.evaluate(RULES, Erratic, "random", games=6, replies=file)
    assert asked == []
    assert any("version 1" in note for note in played.notes) == (version == 1)
    ballyhoo.evaluate(RULES, Erratic, "random", games=12, replies=file)
    in_order = [legal(prompt) == sorted(legal(prompt), key=RULES.action_names.index) for prompt in asked]
    assert asked
    assert all(in_order) == (version == 1)


def test_repeating_the_first_move_is_no_better_than_chance():
    class First(ballyhoo.TextAgent):
        def reply(self, prompt):
            return legal(prompt)[0]

    assert ballyhoo.evaluate(RULES, First, regret=True, games=60).win_regret.per_game.low > 0.1
