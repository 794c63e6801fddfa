"""What `ballyhoo play`, `watch`, `replay` and `rules` do, for Python.

`out` is where the text goes, by default stdout. `pace` is the seconds to wait after each narrated line; left out, only
a terminal is paced. `plain` leaves out the flavour. Ctrl-C ends a game early, and its record so far is returned.
"""

import secrets
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from ballyhoo.envs.catalog import game_name
from ballyhoo.envs.errors import InputError, whole_number
from ballyhoo.envs.files import File
from ballyhoo.envs.narrator import Tone
from ballyhoo.envs.render import require_pictures
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.wording import counted
from ballyhoo.settings import make_rules
from ballyhoo.tabletop.coach import Choice, Coach
from ballyhoo.tabletop.destinations import destination, record_destination
from ballyhoo.tabletop.game import Game
from ballyhoo.tabletop.keyboard import Keyboard
from ballyhoo.tabletop.record import MAX_SEED, GameRecord
from ballyhoo.tabletop.rulebook import rules_text
from ballyhoo.tabletop.screen import LeftError, Screen
from ballyhoo.tabletop.seating import Agents, Seating, listed_agents, reseat, seat, table_rules
from ballyhoo.tabletop.show import Show

__all__ = ["GameRecord", "describe_rules", "play", "replay", "watch"]

PLAY_PACE, WATCH_PACE = 0.3, 0.8
_RECAP_LINES = 8


def describe_rules(game: str | Rules, **options: Any) -> str:
    """The rules in words, as the options, `preset` and `config` make them."""
    return rules_text(make_rules(game, **options))


def play(
    game: str | Rules | None = None,
    vs: Agents = None,
    *,
    people: Sequence[str] | str = (),
    seed: int | None = None,
    save: File | None = None,
    resume: File | GameRecord | None = None,
    review: bool = True,
    plain: bool = False,
    pace: float | None = None,
    ask: Callable[[str], str] | None = None,
    out: IO[str] | None = None,
    **options: Any,
) -> GameRecord:
    """Play a game at the keyboard, and return its record.

    Args:
        vs: An agent for each seat that the people leave, or one for all of them. By default `pretrained`.
        people: The names of those at the keyboard. By default there is one, called You.
        save: Keep the record in this file, which is current at every prompt.
        resume: Go on with an unfinished game. Its file is kept current, unless `save` names another.
        review: Show each person's costliest mistakes after the game.
        ask: Takes a prompt and returns a line, in place of `input`.
    """
    screen, specs = Screen(out, ask, pace, PLAY_PACE), listed_agents(vs)
    resumed_file = None if isinstance(resume, GameRecord) else resume
    if resume is not None:
        record = _resumable(resume, game, options, fresh=bool(people) or seed is not None)
        seating, seed, started, done = reseat(record, specs), record.seed, record.start(), record.actions
        save = resumed_file if save is None else save
    elif game is None:
        raise InputError("Name a game to play, or a record to resume.")
    else:
        names: list[str | None] = [people] if isinstance(people, str) else [*people] or [None]
        rules, seed = table_rules(game, specs, len(names) + len(specs), options), _seed(seed)
        seating, started, done = seat(rules, names, specs, seed), Game(rules, seed), []
    path = None if save is None else record_destination(save, resumed_file)
    show, coach = Show(started, seating.players, seed, screen, plain), Coach(started.rules, seating, screen)
    choices: dict[int, list[Choice]] = defaultdict(list)
    for action in done:
        _move(show, action, choices)
    with _kept(show, path, save):
        show.announce(seating.notes)
        screen.write("Choose moves by number or name. Also: hint, rules, table, help, quit.", "dim")
        if done:
            screen.heading(f"Resumed after {counted(len(done), 'move')}")
            show.skip(_RECAP_LINES)
        _play_on(show, seating, Keyboard(show, coach), choices, path)
    if review and started.over:
        try:
            for place, player in enumerate(seating.players):
                if player.agent is None:
                    coach.review(player.name, choices[place])
        except KeyboardInterrupt:
            screen.write("\nThe review was skipped.")
    return show.record()


def watch(
    game: str | Rules,
    agents: Agents = None,
    *,
    seed: int | None = None,
    save: File | None = None,
    gif: File | None = None,
    reveal: bool = False,
    plain: bool = False,
    pace: float | None = None,
    out: IO[str] | None = None,
    **options: Any,
) -> GameRecord:
    """Narrate a game between agents, with a learned one's probabilities, and return its record.

    Args:
        agents: One for each seat, or one for all of them. By default `pretrained`.
        gif: Save the game as an animation too. Needs the `plots` extra.
        reveal: Show every hand to the audience.
    """
    screen, specs = Screen(out, None, pace, WATCH_PACE), listed_agents(agents)
    rules, seed = table_rules(game, specs, len(specs), options), _seed(seed)
    seating = seat(rules, (), specs, seed)
    players = [agent for agent in seating.agents if agent is not None]
    if len(players) < rules.players:
        raise InputError("Only agents can be watched. To take a seat yourself, use `ballyhoo play`.")
    path, film = None if save is None else record_destination(save), _gif_destination(gif)
    if path and path == film:
        raise InputError(f"The record and the animation cannot both be {gif}.")
    show = Show(Game(rules, seed), seating.players, seed, screen, plain, reveal)
    with _kept(show, path, save):
        show.announce(seating.notes)
        show.catch_up(tables=True)
        while not show.game.over:
            show.show_odds(players[show.game.mover])
            show.move(show.ask(players[show.game.mover]))
            show.catch_up(tables=True)
    _animate(show, film, gif)
    return show.record()


def replay(
    record: File | GameRecord,
    *,
    gif: File | None = None,
    reveal: bool = False,
    plain: bool = False,
    pace: float | None = None,
    out: IO[str] | None = None,
) -> GameRecord:
    """Narrate a recorded game again, and return the record of what was shown. No agent is built."""
    screen = Screen(out, None, pace, WATCH_PACE)
    record, film = record if isinstance(record, GameRecord) else GameRecord.load(record), _gif_destination(gif)
    show = Show(record.start(), record.players, record.seed, screen, plain, reveal)
    with suppress(KeyboardInterrupt):
        show.announce()
        show.catch_up(tables=True)
        for action in record.actions:
            show.move(action)
            show.catch_up(tables=True)
        if not record.finished:
            show.draw(show.scene())
            screen.write(f"The record stops after {counted(len(record.moves), 'move')}. {show.scene().status()}")
    _animate(show, film, gif)
    return show.record()


def _seed(seed: int | None) -> int:
    return secrets.randbelow(10**9) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def _resumable(resume: File | GameRecord, game: str | Rules | None, options: dict[str, Any], fresh: bool) -> GameRecord:
    record = resume if isinstance(resume, GameRecord) else GameRecord.load(resume)
    if record.finished:
        raise InputError("That game is over, so it cannot be resumed. `ballyhoo replay` shows it again.")
    if fresh:
        raise InputError("A resumed game keeps its own seed and people. Leave those out.")
    asked = game if isinstance(game, Rules) else record.rules
    if (isinstance(game, str) and game_name(game) != record.rules.game) or make_rules(asked, **options) != record.rules:
        raise InputError(f"That record is of {record.rules.summary()}, and a resumed game keeps its rules.")
    return record


def _move(show: Show, action: int, choices: dict[int, list[Choice]]) -> None:
    game = show.game
    if show.players[game.mover].agent is None:
        stage = game.rules.part("view").stage(game.scene())
        choices[game.mover].append(Choice(len(game.moves) + 1, stage, game.decision(), action))
    show.move(action)


def _play_on(
    show: Show, seating: Seating, keyboard: Keyboard, choices: dict[int, list[Choice]], path: Path | None
) -> None:
    game, last_mover = show.game, None
    # With no people, as when a watched game is resumed, nothing else would draw the table.
    tables = None not in seating.agents
    while not game.over:
        new_stage = any(line.tone == Tone.HEADING for line in show.catch_up(tables))
        agent, whole_table, last_mover = seating.agents[game.mover], new_stage or game.mover != last_mover, game.mover
        if agent is None and path:
            show.record().save(path)
        _move(show, keyboard.ask(whole_table) if agent is None else show.ask(agent), choices)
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
    over = show.game.over
    if not over:
        show.screen.write(f"Stopped after {counted(len(show.game.moves), 'move')}.")
    if path:
        how = "To see it again: ballyhoo replay" if over else "To go on: ballyhoo play --resume"
        show.screen.write(f"Saved. {how} {shlex.quote(str(given))}")


def _gif_destination(gif: File | None) -> Path | None:
    if gif is None:
        return None
    require_pictures("An animation")
    from ballyhoo.tabletop.animation import is_ours

    return destination(gif, is_ours, "an animation")


def _animate(show: Show, path: Path | None, given: File | None) -> None:
    if path:
        from ballyhoo.tabletop.animation import save_gif

        save_gif(show.story, path)
        show.screen.write(f"The animation is in {given}")
