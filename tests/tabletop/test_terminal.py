"""Whole games through a real pseudo-terminal, read as a terminal would draw them."""

import os
import re
import signal
import sys

import pexpect
import pyte
import pytest

from ballyhoo import GameRecord
from ballyhoo.tabletop.playthrough import Playthrough

PROMPT = r"(Ann|Bo|You|cards|them)> "


class Terminal:
    """80 columns, with scrollback. It has no second screen, so whatever the program does not wipe stays visible."""

    def __init__(self, folder, words, **environment):
        kept = {key: value for key, value in os.environ.items() if key not in ("NO_COLOR", "COLUMNS", "LINES")}
        self.child = pexpect.spawn(
            sys.executable,
            ["-m", "ballyhoo", *words.split(), "--pace", "0", "--save", "game.json"],
            cwd=folder,
            env=kept | {"TERM": "xterm"} | environment,
            dimensions=(24, 80),
            timeout=300,
            # A shell that runs the tests in the background has them ignore Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.child.delaybeforesend = None
        self.screen = pyte.HistoryScreen(80, 24, history=10_000)
        self.stream, self.raw, self.file = pyte.ByteStream(self.screen), b"", folder / "game.json"

    def wait(self):
        """Read up to the next prompt and return it, or None once the program has left cleanly."""
        ended = self.child.expect([PROMPT, pexpect.EOF])
        self.fresh = self.child.before + (b"" if ended else self.child.after)
        self.raw += self.fresh
        self.stream.feed(self.fresh)
        if ended:
            self.child.close()
            assert self.child.exitstatus == 0, self.raw
            assert b"Traceback" not in self.raw
        return None if ended else self.child.match[1].decode()

    @property
    def text(self):
        """All that scrolling can bring into view."""
        gone = ["".join(row[column].data for column in range(80)) for row in self.screen.history.top]
        return "\n".join([*gone, *self.screen.display])

    def hidden_words(self):
        """Each player's unplayed cards, by the record that is saved before every prompt."""
        record = GameRecord.load(self.file)
        game = Playthrough(record.rules, record.seed)
        for action in record.actions:
            game.play(action)
        held = game.batch.records[0]["hand"]
        return {
            player.name: {
                card["word"]
                for deck, cards in enumerate(record.deal["hands"][seat].values())
                for slot, card in enumerate(cards)
                if held[seat, deck, slot]
            }
            for seat, player in enumerate(record.players)
        }, record.players[game.mover].name


def words_in(text):
    return set(re.findall(r"[A-Z][a-z]+", text))


def test_a_whole_game_of_circus_divas(tmp_path):
    terminal = Terminal(tmp_path, "play circus-divas --vs heuristic --seed 1 --set target=30")
    lines = iter(["rules", "  HIRE d20", "hint"])
    while terminal.wait():
        terminal.child.sendline(next(lines, "1"))
    for expected in ("Meltdown Games", "a d20 costs $20", "Exact chance of winning", "Final money", "Review: You"):
        assert expected in terminal.text
    assert b"\x1b[32m" in terminal.raw
    assert GameRecord.load(terminal.file).finished


def test_a_whole_game_of_step_right_up_with_no_colour_and_no_unicode(tmp_path):
    words = "play step-right-up --vs heuristic,random --preset boomtown --seed 1 --no-review"
    terminal = Terminal(tmp_path, words, NO_COLOR="1", PYTHONIOENCODING="ascii", LC_ALL="C")
    while terminal.wait():
        hidden, _ = terminal.hidden_words()
        assert not words_in(terminal.text) & (hidden["Heuristic"] | hidden["Random"])
        assert hidden["You"] <= words_in(terminal.text)
        terminal.child.sendline("1")
    assert "Final coins" in terminal.text
    assert terminal.raw.isascii()
    assert not re.search(rb"\x1b\[[\d;]*m", terminal.raw)
    assert max(map(len, re.sub(rb"\x1b\[\?\d+[hl]", b"", terminal.raw).splitlines())) <= 80


def test_people_at_one_keyboard_never_see_each_others_cards(tmp_path):
    terminal = Terminal(tmp_path, "play step-right-up --people Ann,Bo --vs heuristic --seed 2 --no-review")
    peeked, looks = False, 0
    while prompt := terminal.wait():
        hidden, mover = terminal.hidden_words()
        private = terminal.raw.rfind(b"\x1b[?1049h") > terminal.raw.rfind(b"\x1b[?1049l")
        visible = words_in(terminal.text) | words_in(terminal.fresh.decode())
        for name, cards in hidden.items():
            if private and name == mover:
                assert cards <= visible
                looks += 1
            else:
                assert not cards & visible, terminal.text
        peek = prompt == mover and not private and not peeked
        peeked |= peek
        terminal.child.sendline("hand" if peek else "1" if prompt == mover else "")
    assert looks == 2 * 2 * 2 + 1
    assert GameRecord.load(terminal.file).finished


@pytest.mark.parametrize("leave", ["sendintr", "sendeof"])
def test_leaving_with_a_hand_on_screen_wipes_it_and_keeps_the_record(leave, tmp_path):
    terminal = Terminal(tmp_path, "play step-right-up --people Ann,Bo --seed 2")
    for line in ("", "1"):
        terminal.wait()
        terminal.child.sendline(line)
    terminal.wait()
    # A key that comes between the prompt and the wait for it can go unnoticed.
    terminal.child.delaybeforesend = 0.3
    terminal.child.send("")
    getattr(terminal.child, leave)()
    assert terminal.wait() is None
    assert not words_in(terminal.text) & set().union(*terminal.hidden_words()[0].values())
    assert "--resume game.json" in terminal.text
    assert len(GameRecord.load(terminal.file).moves) == 1


def test_an_enter_typed_ahead_does_not_turn_over_the_cards(tmp_path):
    terminal = Terminal(tmp_path, "play step-right-up --people Ann,Bo --seed 2")
    terminal.child.sendline("")
    assert terminal.wait() == "cards"
    terminal.child.sendline("quit")
    assert terminal.wait() is None
    assert b"nouns:" not in terminal.raw
