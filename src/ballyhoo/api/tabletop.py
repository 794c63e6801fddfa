"""What `ballyhoo play`, `watch`, `replay` and `rules` do, for Python."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from ballyhoo.agents.naming.factory import AgentSpec
from ballyhoo.agents.naming.names import JudgeSpec, judged_by
from ballyhoo.api.specs import make_rules, own_rules
from ballyhoo.configs.config_file import option_words
from ballyhoo.core.errors import InputError, whole_number
from ballyhoo.core.files import File, user_path
from ballyhoo.core.wording import command_line
from ballyhoo.envs.catalog import is_of
from ballyhoo.envs.rendering.render import require_pictures, rules_text
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.text.questions import speaks
from ballyhoo.evaluation.reports.page import check_destination
from ballyhoo.evaluation.text_costs import announce, moves_a_game
from ballyhoo.tabletop.destinations import destination, record_destination
from ballyhoo.tabletop.game_report import record_page
from ballyhoo.tabletop.playthrough import Playthrough
from ballyhoo.tabletop.record import MAX_SEED, GameRecord
from ballyhoo.tabletop.seating import Agents, Seating, is_human, listed_agents, reseat, seat
from ballyhoo.tabletop.terminal.screen import Screen
from ballyhoo.tabletop.terminal.sessions import play_game, replay_game, watch_game
from ballyhoo.tabletop.terminal.show import Show

PLAY_PACE, WATCH_PACE = 0.3, 0.8


def describe_rules(game: str | Rules, **options: Any) -> str:
    """The rules in words.

    Args:
        game: A game's name, or its rules.
        **options: The game's options, and `preset` or `config`.

    Returns:
        The text that `ballyhoo rules` prints.

    Raises:
        InputError: If the game or an option is not valid.
    """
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
    judge: JudgeSpec = None,
    plain: bool = False,
    pace: float | None = None,
    ask: Callable[[str], str] | None = None,
    out: IO[str] | None = None,
    **options: Any,
) -> GameRecord:
    """Play a game at the keyboard. Ctrl-C or `quit` ends it early.

    Args:
        game: A game's name, or its rules. It can be left out with `resume`.
        vs: An agent for each seat that the people leave, or one for all of them. By default `pretrained`.
        people: The names of those at the keyboard. By default there is one, called You.
        seed: Fixes the deal and the dice. By default it is a fresh one.
        save: Keep the record in this file, which is current at every prompt.
        resume: Go on with an unfinished game. Its file is kept current, unless `save` names another.
        review: Show each person's costliest mistakes after the game.
        judge: An expert's run folder, for hints and the review under rules that no shipped expert fits.
        plain: Leave out the flavour: stage names, heckling and patter.
        pace: Seconds to wait after each narrated line. By default only a terminal is paced.
        ask: Takes a prompt and returns a line, in place of `input`.
        out: Where the text goes. By default it is stdout.
        **options: The game's options, and `preset` or `config`.

    Returns:
        The record of the game, as far as it went.

    Raises:
        InputError: If the agents do not fit the seats or the rules, the record cannot be resumed, or `save` names a
            file that is not a finished record.
    """
    screen, specs = Screen(out, ask, pace, PLAY_PACE), listed_agents(vs)
    resumed_file = None if isinstance(resume, GameRecord) else resume
    if resume is not None:
        record = _resumable(resume, game, options, fresh=bool(people) or seed is not None)
        seating, seed = reseat(record, specs), record.seed
        started, done = record.start(), record.moves
        save = resumed_file if save is None else save
    elif game is None:
        raise InputError("Name a game to play, or a record to resume (--resume FILE).")
    else:
        names: list[str | None] = [people] if isinstance(people, str) else [*people] or [None]
        (rules, specs), seed = _table_rules(game, specs, len(names) + len(specs), options, judge), _seed(seed)
        seating, started, done = seat(rules, names, specs, seed), Playthrough(rules, seed), ()
    yardsticks = judged_by(judge, started.rules)
    path = None if save is None else record_destination(save, resumed_file)
    show = Show(started, seating.players, seed, screen, plain)
    _announce_replies(seating, started.rules)
    play_game(show, seating, done, path, save, review, yardsticks)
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
    """Narrate a game between agents, with a learned one's probabilities and a text agent's replies.

    Ctrl-C ends it early.

    Args:
        game: A game's name, or its rules.
        agents: One for each seat, or one for all of them. By default `pretrained`.
        seed: Fixes the deal and the dice. By default it is a fresh one.
        save: Keep the record in this file.
        gif: Save the game as an animation too. Needs the `plots` extra.
        reveal: Show every hand to the audience.
        plain: Leave out the flavour: stage names, heckling and patter.
        pace: Seconds to wait after each narrated line. By default only a terminal is paced.
        out: Where the text goes. By default it is stdout.
        **options: The game's options, and `preset` or `config`.

    Returns:
        The record of the game, as far as it went.

    Raises:
        InputError: If the agents do not fit the seats or the rules, or a file would be overwritten.
    """
    screen, specs = Screen(out, None, pace, WATCH_PACE), listed_agents(agents)
    (rules, specs), seed = _table_rules(game, specs, len(specs), options), _seed(seed)
    seating = seat(rules, (), specs, seed)
    players = [agent for agent in seating.agents if agent is not None]
    if len(players) < rules.players:
        raise InputError("Only agents can be watched. To take a seat yourself, use `ballyhoo play`.")
    path, film = None if save is None else record_destination(save), _gif_destination(rules, gif)
    if path and path == film:
        raise InputError(f"The record and the animation cannot both be {gif}.")
    show = Show(Playthrough(rules, seed), seating.players, seed, screen, plain, reveal)
    _announce_replies(seating, rules)
    watch_game(show, players, seating.notes, path, save)
    _animate(show, film, gif)
    return show.record()


def replay(
    record: File | GameRecord,
    *,
    report: File | None = None,
    judge: JudgeSpec = None,
    gif: File | None = None,
    reveal: bool = False,
    plain: bool = False,
    pace: float | None = None,
    out: IO[str] | None = None,
) -> GameRecord:
    """Narrate a recorded game again. No agent is built.

    Args:
        record: A record, or its file.
        report: Also write a page with each player's chance, the luck and the mistakes. Needs the `plots` extra.
        judge: An expert's run folder, for a report under rules that no shipped expert fits.
        gif: Save the game as an animation too. Needs the `plots` extra.
        reveal: Show every hand to the audience.
        plain: Leave out the flavour: stage names, heckling and patter.
        pace: Seconds to wait after each narrated line. By default only a terminal is paced.
        out: Where the text goes. By default it is stdout.

    Returns:
        The record of what was shown.

    Raises:
        InputError: If the record is damaged, or a report is asked for under rules whose win cannot be valued.
    """
    screen = Screen(out, None, pace, WATCH_PACE)
    source = "RECORD" if isinstance(record, GameRecord) else str(record)
    record = record if isinstance(record, GameRecord) else GameRecord.load(record)
    film, yardsticks = _gif_destination(record.rules, gif), judged_by(judge, record.rules)
    if report is not None:
        check_destination(user_path(report))
        words = [
            "ballyhoo",
            "replay",
            source,
            *option_words(report=report, judge=yardsticks.judge.name if yardsticks.judge else None),
        ]
        record_page(record, yardsticks.find("win"), command_line(words)).write(user_path(report))
    elif judge is not None:
        raise InputError("A replay's judge is for its report, so it needs --report.")
    show = Show(record.start(), record.players, record.seed, screen, plain, reveal)
    replay_game(show, record)
    if report is not None:
        screen.write(f"The report is in {report}")
    _animate(show, film, gif)
    return show.record()


def _table_rules(
    game: str | Rules, agents: Sequence[AgentSpec], seats: int, options: Mapping[str, Any], judge: JudgeSpec = None
) -> tuple[Rules, list[AgentSpec]]:
    """The rules, with room for everyone if the game can grow and its number of players was left open."""
    base, (*opened, _) = own_rules(game, *(None if is_human(agent) else agent for agent in agents), judge)
    specs = [agent if spec is None else spec for spec, agent in zip(opened, agents, strict=True)]
    rules = make_rules(base, **options)
    fixed = "players" in base.model_fields_set | rules.model_fields_set
    grows = seats > rules.players and "players" in type(rules).model_fields and not fixed
    return make_rules(rules, players=seats) if grows else rules, specs


def _seed(seed: int | None) -> int:
    return secrets.randbelow(10**9) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def _resumable(resume: File | GameRecord, game: str | Rules | None, options: dict[str, Any], fresh: bool) -> GameRecord:
    record = resume if isinstance(resume, GameRecord) else GameRecord.load(resume)
    if record.finished:
        raise InputError("That game is over, so it cannot be resumed. `ballyhoo replay` shows it again.")
    if fresh:
        raise InputError("A resumed game keeps its own seed and people. Leave those out.")
    asked = game if isinstance(game, Rules) else record.rules
    if (game is not None and not is_of(record.rules, game)) or make_rules(asked, **options) != record.rules:
        raise InputError(f"That record is of {record.rules.summary()}, and a resumed game keeps its rules.")
    return record


def _gif_destination(rules: Rules, gif: File | None) -> Path | None:
    if gif is None:
        return None
    require_pictures(rules, "An animation")
    from ballyhoo.tabletop.animation import is_ours

    return destination(gif, is_ours, "an animation")


def _animate(show: Show, path: Path | None, given: File | None) -> None:
    if path:
        from ballyhoo.tabletop.animation import save_gif

        save_gif(show.story, path)
        show.screen.write(f"The animation is in {given}")


def _announce_replies(seating: Seating, rules: Rules) -> None:
    names = [player.name for player, agent in zip(seating.players, seating.agents, strict=True) if speaks(agent)]
    if names:
        announce(" and ".join(names), len(names) * moves_a_game(rules))
