"""Positions: read, save, restore and copy a live game, and draw many with the values of their moves."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, overload

import numpy as np

from ballyhoo.agents.naming.names import JudgeSpec, judged_by
from ballyhoo.api.specs import make_rules, own_rules
from ballyhoo.core.errors import InputError, choose, whole_number
from ballyhoo.core.files import File, check_format, parse_json, write_atomically
from ballyhoo.envs.adapters.pettingzoo.aec import GameEnv
from ballyhoo.envs.adapters.pettingzoo.saved_game import FORMAT, load_document, position_of, saved_document
from ballyhoo.envs.catalog import rules_from_dict
from ballyhoo.envs.engine.batch import Batch, OnIllegal
from ballyhoo.envs.engine.chance import derive_seed, seed_or_fresh
from ballyhoo.envs.rendering.render import player_names
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.positions import valued_positions
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.tables import Table
from ballyhoo.factories import engine_of
from ballyhoo.tabletop.destinations import destination

MAX_SAVED_SIZE = 2**20


class Snapshot(Shown, dict[str, Any]):
    """A dict of plain values, and `str` prints it as one."""

    def table(self) -> Table:
        """The values, for a reader.

        Returns:
            A row for each value, or for each of a player's.
        """
        return Table(["field", "value"], [list(row) for name, it in self.items() for row in _fields(name, it)], left=2)

    def _gist(self) -> str:
        plain = (name for name, value in self.items() if isinstance(value, str | int) or name == "money")
        return ", ".join(f"{name} {self[name]}" for name in plain)

    def __str__(self) -> str:
        return str(dict(self))


def _fields(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and value and all(isinstance(it, dict) for it in value):
        pairs = [(f"{name}[{place}].{key}", it) for place, item in enumerate(value) for key, it in item.items()]
    else:
        pairs = [(name, value)]
    for field, it in pairs:
        yield field, it if isinstance(it, str) else json.dumps(it, ensure_ascii=False)


def snapshot(env: Any, viewer: str | int | None = None, row: int = 0) -> Snapshot:
    """A position as plain, readable values.

    Args:
        env: Any of our environments, or a batch.
        viewer: A player, by name or number, to give only what they may know. By default nothing is hidden.
        row: Which game of a batch.

    Returns:
        A dict of the position's fields.

    Raises:
        InputError: If there is no such player or row, or the game has no readable positions.
    """
    batch = engine_of(env)
    position = position_of(batch, whole_number("row", row, 0, batch.num_games - 1))
    return Snapshot(
        position.model_dump(mode="json") if viewer is None else position.seen_by(_seat(batch, viewer), batch.rules)
    )


def save(env: Any) -> str:
    """A game as text, for `restore`.

    Args:
        env: An environment of one game.

    Returns:
        JSON that holds the hidden cards and the dice to come.

    Raises:
        InputError: If `env` has several games, or the game has no readable positions.
    """
    batch = engine_of(env)
    if batch.num_games != 1:
        raise InputError(f"save takes an environment of one game, not of {batch.num_games}.")
    inner = getattr(env, "unwrapped", env)
    unclaimed = inner.unclaimed() if isinstance(inner, GameEnv) else [0.0] * batch.rules.players
    return json.dumps(saved_document(batch, unclaimed), indent=1)


def restore(saved: str | bytes, *, render_mode: str | None = None, on_illegal: OnIllegal = "forfeit") -> GameEnv:
    """Go on from a saved game, exactly as the original would.

    Args:
        saved: What `save` returned.
        render_mode: `ansi`, `human` or `rgb_array`.
        on_illegal: A masked-out action `forfeit`s the game with a warning, or `raise`s and changes nothing.

    Returns:
        An AEC environment at that position. Do not reset it first.

    Raises:
        InputError: If the text is over 1 MiB, is not a saved game, or holds an impossible position.
    """
    if not isinstance(saved, str | bytes) or len(saved) > MAX_SAVED_SIZE:
        raise InputError("restore takes the text that `save` returned, up to a limit of 1 MiB.")
    document = parse_json(saved.lstrip("\ufeff") if isinstance(saved, str) else saved, "The saved game")
    check_format(document.get("format"), FORMAT, "The saved game")
    try:
        env = GameEnv(rules_from_dict(document), render_mode, on_illegal)
        load_document(document, env)
    except InputError as error:
        raise InputError(f"The saved game cannot be restored. {error}") from None
    return env


@overload
def copy_for(env: Any, viewer: str | int, seed: int | None = None, *, row: int = 0) -> GameEnv: ...
@overload
def copy_for(env: Any, viewer: str | int, seed: int | None = None, *, num_games: int, row: int = 0) -> Batch: ...
def copy_for(
    env: Any, viewer: str | int, seed: int | None = None, *, num_games: int | None = None, row: int = 0
) -> GameEnv | Batch:
    """A copy of a live game in which the dice to come, and the cards that `viewer` cannot see, are drawn afresh.

    Args:
        env: Any of our environments, or a batch.
        viewer: A player, by name or number.
        seed: The copy depends only on this and on what the viewer knows. By default it is a fresh one.
        num_games: Make this many independent copies.
        row: Which game of a batch.

    Returns:
        An AEC environment or, with `num_games`, a batch without autoreset.

    Raises:
        InputError: If there is no such player or row, or the game has no readable positions.
    """
    source = engine_of(env)
    rules, seat = source.rules, _seat(source, viewer)
    seed = derive_seed(seed_or_fresh(seed), "copy")
    copy = GameEnv(rules, on_illegal=source.on_illegal) if num_games is None else None  # type: ignore[arg-type]
    batch = copy.batch if copy else Batch(rules, num_games or 0, autoreset=False)
    batch.reset(seed)
    # The position goes into newly dealt records, so nothing of the original's streams or script comes along.
    position, games = position_of(source, whole_number("row", row, 0, source.num_games - 1)), batch.records.copy()
    position.write(games[0], rules)
    streams = [name for name in games.dtype.names or () if name.endswith("stream")]
    games[:] = games[0]
    games[streams] = batch.records[streams]
    position.redraw_hidden(games, rules, seat, np.random.default_rng(seed))
    batch.put(np.arange(len(games)), games)
    if copy:
        copy.take_over()
    return copy or batch


def positions(
    game: str | Rules,
    count: int,
    seed: int = 0,
    *,
    split: str | None = None,
    out: File | None = None,
    judge: JudgeSpec = None,
    **options: Any,
) -> list[dict[str, Any]]:
    """Positions with the value of every legal move, for supervised learning or for verifiable rewards.

    They come from play of mixed strength, and take the kinds of decision in turn. No two are alike, and none is a
    position in which all moves are equal.

    Args:
        game: A game's name, or its rules.
        count: How many, up to 100,000. Those of a smaller count are the first of a larger one.
        seed: The same seed gives the same rows. Their games are none that a match plays.
        split: `train` or `test`. No position is in both, whatever the seeds. By default they come from both.
        out: Also write them to this file, as JSON Lines. It may replace only an earlier file of positions.
        judge: An expert's run folder, to value the win. Given a game's name, it brings its own rules.
        **options: The game's options, and `preset` or `config`.

    Returns:
        A dict for each, with the `prompt`, the `observation`, the `values` by move name, and whether those are `exact`.
        A value is the mover's share of the win, or their final coins if the rules reward coins.

    Raises:
        InputError: If these rules have no yardstick or too few positions, or `out` cannot be written.
    """
    rows: list[dict[str, Any]] = []
    stream_positions(rows.append, game, count, seed, split, out, judge, **options)
    return rows


def stream_positions(
    take: Callable[[dict[str, Any]], object],
    game: str | Rules,
    count: int,
    seed: int,
    split: str | None,
    out: File | None,
    judge: JudgeSpec,
    /,
    **options: Any,
) -> None:
    """As `positions`, but it hands each row to `take` and keeps none."""
    base, (judge,) = own_rules(game, judge)
    rules = make_rules(base, **options)
    if judge is not None and rules.pays_money:
        raise InputError(f"A judge gives the chance of winning, but these rules reward {rules.money_name}.")
    path = None if out is None else destination(out, _holds_positions, "a file of positions")
    rows = valued_positions(judged_by(judge, rules), count, seed, split)

    def lines() -> Iterator[str]:
        for row in rows:
            take(row)
            yield json.dumps(row) + "\n"

    with closing(rows):
        if path:
            write_atomically(path, lines())
        else:
            for row in rows:
                take(row)


def _holds_positions(path: Path) -> bool:
    start = b'{"prompt_version": '
    with path.open("rb") as file:
        return file.read(len(start)) == start


def _seat(batch: Batch, viewer: str | int) -> int:
    names = player_names(batch.rules)
    if isinstance(viewer, str):
        return names.index(choose("player", viewer, names))
    return whole_number("viewer", viewer, 0, len(names) - 1)
