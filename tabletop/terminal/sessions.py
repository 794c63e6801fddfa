"""The course of a game that is played, watched or replayed. `path` keeps its record, and was `given` so by the user."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ballyhoo.agents.agent import Agent
from ballyhoo.core.files import File
from ballyhoo.core.wording import command_line, counted
from ballyhoo.envs.engine.record import FORFEIT
from ballyhoo.envs.rendering.narrator import Tone
from ballyhoo.solvers.yardsticks import Yardsticks
from ballyhoo.tabletop.coach import Coach
from ballyhoo.tabletop.playthrough import Move
from ballyhoo.tabletop.record import GameRecord
from ballyhoo.tabletop.seating import Seating
from ballyhoo.tabletop.terminal.keyboard import Keyboard
from ballyhoo.tabletop.terminal.screen import LeftError
from ballyhoo.tabletop.terminal.show import Show

_RECAP_LINES = 8


def play_game(
    show: Show,
    seating: Seating,
    done: Sequence[Move],
    path: Path | None,
    given: File | None,
    review: bool,
    yardsticks: Yardsticks,
) -> None:
    """Play on from the moves `done`, and then review each person's moves, unless an agent forfeited.

    A text agent's replies go in the record but not on the screen, since they may speak of its hand.
    """
    screen, coach = show.screen, Coach(yardsticks, seating)
    for move in done:
        show.move(show.game.rules.action_names.index(move.move), move.replies)
    with _kept(show, path, given):
        show.announce(seating.notes)
        screen.write("Choose moves by number or name. Also: hint, rules, table, help, quit.", "dim")
        if done:
            screen.heading(f"Resumed after {counted(len(done), 'move')}")
            show.skip(_RECAP_LINES)
        _play_on(show, seating, Keyboard(show, coach), path)
    if review and show.game.over and not show.game.forfeited:
        try:
            for place, player in enumerate(seating.players):
                if player.agent is None:
                    screen.heading(f"Review: {player.name}")
                    screen.tell(coach.review(show.record(), place))
        except KeyboardInterrupt:
            screen.write("\nThe review was skipped.")


def watch_game(
    show: Show, players: Sequence[Agent], notes: Sequence[str], path: Path | None, given: File | None
) -> None:
    """Let the agents play it out."""
    with _kept(show, path, given):
        show.announce(notes)
        show.catch_up(tables=True)
        while not show.game.over:
            show.show_odds(players[show.game.mover])
            _act_out(show, *show.ask(players[show.game.mover]))


def replay_game(show: Show, record: GameRecord) -> None:
    """Tell a recorded game again."""
    with suppress(KeyboardInterrupt):
        show.announce()
        show.catch_up(tables=True)
        for action, move in zip(record.actions, record.moves, strict=True):
            _act_out(show, action, move.replies)
        if record.forfeit:
            _act_out(show, FORFEIT, record.forfeit.replies)
        if not record.finished:
            show.draw(show.scene())
            show.screen.write(f"The record stops after {counted(len(record.moves), 'move')}. {show.scene().status()}")


def _act_out(show: Show, action: int, replies: Sequence[str]) -> None:
    """Play a move for an audience. It is played first, so that Ctrl-C in a pause loses no reply."""
    speaker = show.names[show.game.mover]
    show.move(action, replies)
    show.show_replies(speaker, replies)
    show.catch_up(tables=True)


def _play_on(show: Show, seating: Seating, keyboard: Keyboard, path: Path | None) -> None:
    game, last_mover = show.game, None
    # With no people, as when a watched game is resumed, nothing else would draw the table.
    tables = None not in seating.agents
    while not game.over:
        new_stage = any(line.tone == Tone.HEADING for line in show.catch_up(tables))
        agent, whole_table, last_mover = seating.agents[game.mover], new_stage or game.mover != last_mover, game.mover
        if agent is None and path:
            show.record().save(path)
        if agent is None:
            show.move(keyboard.ask(whole_table))
        else:
            show.move(*show.ask(agent))
    show.catch_up(tables)


@contextmanager
def _kept(show: Show, path: Path | None, given: File | None) -> Iterator[None]:
    """However the game stops, its record is saved."""
    try:
        yield
    except KeyboardInterrupt:
        show.screen.write()
    except LeftError:
        pass
    finally:
        if path:
            show.record().save(path)
    show.leave()
    over = show.game.over
    if not over:
        show.screen.write(f"Stopped after {counted(len(show.game.moves), 'move')}.")
    if path:
        how = "To see it again: ballyhoo replay" if over else "To go on: ballyhoo play --resume"
        show.screen.write(f"Saved. {how} {command_line([str(given)])}")
