"""The record of a game, and its JSON file. Loading one replays it, and runs nothing that it names."""

import json
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator

from ballyhoo.core.errors import InputError, as_list, brief, choose, whole_number
from ballyhoo.core.files import File, check_format, parse_json, read_text, user_path, write_atomically
from ballyhoo.core.options import Options
from ballyhoo.core.wording import counted, dice_text, listed
from ballyhoo.envs.catalog import rules_from_dict
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.text.replies import MAX_REPLY
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.tables import Table
from ballyhoo.tabletop.playthrough import Forfeit, Move, Playthrough

# Format 2 adds what text agents said. A record with none of that is still written as format 1.
FORMAT = 2
KIND = "ballyhoo game record"
MAX_BYTES = 16 * 2**20
MAX_NAME = 20
MAX_SEED = 2**63 - 1

Entry = TypeVar("Entry", bound=Options)


def _name(name: str) -> str:
    name = unicodedata.normalize("NFC", name).strip()
    if not 1 <= len(name) <= MAX_NAME or not name.isprintable():
        raise ValueError(f"should be 1 to {MAX_NAME} printable characters, not {brief(name)}")
    return name


class Player(Options):
    """Who has a seat.

    Attributes:
        name: What the narration calls them, in up to 20 characters.
        agent: The agent as it was named, or None for a person.
    """

    name: Annotated[str, AfterValidator(_name)]
    agent: str | None


@dataclass(frozen=True, repr=False)
class GameRecord(Shown):
    """All that is needed to show a game again, or to go on with it.

    Attributes:
        rules: The rules of the game.
        players: By seat, each with a `name` and an `agent`.
        seed: Fixes the flavour, and the dice and the agents' choices that are still to come.
        deal: The `reset` options that start the game: `first`, and `hands` if there are cards.
        moves: Each with its `player`, its `move` by name, the `dice` and the `money` after it, and a text agent's
            `replies`.
        finished: Whether the game is over.
        forfeit: If a text agent forfeited after the last move: its `player` and its `replies`.
    """

    rules: Rules
    players: tuple[Player, ...]
    seed: int
    deal: dict[str, Any]
    moves: tuple[Move, ...]
    finished: bool
    forfeit: Forfeit | None = None

    @property
    def actions(self) -> list[int]:
        """The moves, by index."""
        return [self.rules.action_names.index(move.move) for move in self.moves]

    @property
    def reset_options(self) -> dict[str, Any]:
        """The options for `env.reset` that make `actions` play this game again."""
        return self.deal | {"rolls": [face for move in self.moves for face in move.dice]}

    def start(self) -> Playthrough:
        """This game before its first move.

        If the seed still gives these dice, it goes on giving them, so that quitting and resuming changes no roll.

        Returns:
            A game in which `actions` get the recorded dice.
        """
        trial, steps = Playthrough(self.rules, self.seed), zip(self.actions, self.moves, strict=True)
        # Each move is legal as long as all before it have matched.
        if trial.deal == self.deal and all(trial.play(action, move.replies) == move for action, move in steps):
            return Playthrough(self.rules, self.seed)
        return Playthrough(self.rules, derive_seed(self.seed, "resumed", len(self.moves)), self.reset_options)

    def table(self) -> Table:
        """The moves, for a reader.

        Returns:
            A row for each move, with everyone's money after it.
        """
        names = [player.name for player in self.players]
        rows: list[list[Any]] = [[names[it.player], it.move, dice_text(it.dice), *it.money] for it in self.moves]
        purses = [f"{self.rules.money_name} {seat}: {name}" for seat, name in enumerate(names)]
        return Table(["player", "move", "dice", *purses], rows, left=3)

    def _gist(self) -> str:
        players, moves = listed(player.name for player in self.players), counted(len(self.moves), "move")
        if self.forfeit:
            moves += f", and a forfeit by {self.players[self.forfeit.player].name}"
        elif not self.finished:
            moves += ", unfinished"
        return f"{self.rules.summary()}, played by {players}: {moves}."

    def to_text(self) -> str:
        """The text of the file. If replies would take it past 16 MiB, each keeps only its end.

        Returns:
            JSON, with a line for each move.
        """
        text, longest = self._json(), MAX_REPLY
        while len(text) > MAX_BYTES and longest > 1:
            longest //= 2
            moves = (it.model_copy(update={"replies": _ends(it.replies, longest)}) for it in self.moves)
            text = replace(self, moves=tuple(moves))._json()
        return text

    def _json(self) -> str:
        has_replies = self.forfeit is not None or any(move.replies for move in self.moves)
        head = {
            "kind": KIND,
            "format": 2 if has_replies else 1,
            **self.rules.to_dict(changed_only=True),
            "seed": self.seed,
            "finished": self.finished,
        }
        head |= {"players": [player.model_dump() for player in self.players], "deal": self.deal}
        if self.forfeit:
            head["forfeit"] = self.forfeit.model_dump()
        lines = [f" {json.dumps(key)}: {json.dumps(value)}," for key, value in head.items()]
        checked = zip(self.moves, _checks(self.rules, self.deal, self.moves), strict=True)
        entries = (move.model_dump(exclude_defaults=True) | {"check": check} for move, check in checked)
        moves = ",\n".join(f"  {json.dumps(entry)}" for entry in entries)
        return "\n".join(["{", *lines, ' "moves": [', moves, " ]", "}\n"])

    def save(self, path: File) -> None:
        """Write the file, in one step.

        Args:
            path: The file, which is replaced if it exists.

        Raises:
            OSError: If it cannot be written.
        """
        write_atomically(user_path(path), self.to_text())

    @classmethod
    def load(cls, path: File) -> "GameRecord":
        """Read a record, and play it through to check it.

        Args:
            path: A file that `save` wrote.

        Raises:
            InputError: If the file is not a record that this Ballyhoo reads. It names the first move that does not fit.
        """
        source, document = f"The game record {path}", read_document(path)
        check_format(document.get("format"), FORMAT, source)
        try:
            return _replayed(document)
        except InputError as error:
            raise InputError(f"{source} cannot be used. {error}") from None


def read_document(path: File) -> dict[str, Any]:
    """Read a file that says that it is a game record, and check no more than that.

    Args:
        path: The file.

    Returns:
        Its JSON object.

    Raises:
        InputError: If it cannot be read, or is something else.
    """
    text = read_text(user_path(path), "game record", MAX_BYTES)
    document = parse_json(text, f"The game record {path}")
    if document.get("kind") != KIND:
        raise InputError(f"{path} is not a game record. `ballyhoo play --save FILE` writes one.")
    return document


def _ends(replies: Sequence[str], length: int) -> tuple[str, ...]:
    return tuple(reply[-length:] for reply in replies)


def _checks(rules: Rules, deal: dict[str, Any], moves: Sequence[Move]) -> Iterator[str]:
    """A running checksum, which shows up even an edit that leaves a possible game."""
    total = zlib.crc32(json.dumps([rules.to_dict(changed_only=True), deal], sort_keys=True).encode())
    for move in moves:
        total = zlib.crc32(json.dumps([move.player, move.move, move.dice, move.money]).encode(), total)
        yield f"{total:08x}"


def _entry(model: type[Entry], value: Any) -> Entry:
    if not isinstance(value, dict):
        raise InputError(f"it should be an object with {', '.join(model.model_fields)}, not {brief(value)}.")
    return model.parse({key: item for key, item in value.items() if key != "check"})


def _players(document: dict[str, Any], rules: Rules) -> tuple[Player, ...]:
    entries = as_list("players", document.get("players"), rules.players)
    try:
        return tuple(_entry(Player, entry) for entry in entries)
    except InputError as error:
        raise InputError(f"In its players, {error}") from None


def _readable_moves(entries: list[Any]) -> tuple[list[Move], InputError | None]:
    """The moves before the first that cannot be read, and why it cannot. An earlier one may yet prove not to fit."""
    moves = []
    for entry in entries:
        try:
            moves.append(_entry(Move, entry))
        except InputError as error:
            return moves, error
    return moves, None


def _replayed(document: dict[str, Any]) -> GameRecord:
    rules, deal, finished = rules_from_dict(document), document.get("deal"), document.get("finished")
    players, seed = _players(document, rules), whole_number("seed", document.get("seed"), 0, MAX_SEED)
    if not isinstance(deal, dict):
        raise InputError(f"Its deal should be an object, not {brief(deal)}.")
    if not isinstance(finished, bool):
        raise InputError(f"finished should be true or false, not {brief(finished)}.")
    entries = as_list("moves", document.get("moves"))
    moves, unreadable = _readable_moves(entries)
    game = Playthrough(rules, seed, deal | {"rolls": [face for move in moves for face in move.dice]})
    if game.deal != deal:
        raise InputError("Its deal is not one that these rules can give.")
    try:
        for number, check in enumerate(_checks(rules, game.deal, moves), 1):
            _repeat(game, moves[number - 1], [player.name for player in players])
            if entries[number - 1].get("check") != check:
                suspects = "it, the rules or the deal" if number == 1 else "it"
                raise InputError(f"{suspects} changed after the game was saved.")
        number = len(moves) + 1
        if unreadable:
            raise unreadable
        if document.get("forfeit") is not None:
            _repeat_forfeit(game, _entry(Forfeit, document["forfeit"]))
        if finished and not game.over:
            raise InputError("it is missing, though the record says that the game was finished.")
    except InputError as error:
        raise InputError(f"Move {number} does not fit: {error}") from None
    if game.over and not finished:
        raise InputError(f"Move {len(moves)} does not fit: it ends a game that the record says is unfinished.")
    return GameRecord(rules, players, seed, game.deal, tuple(game.moves), finished, game.forfeited)


def _check_turn(game: Playthrough, player: int) -> None:
    if game.over:
        raise InputError("the game was already over.")
    if player != game.mover:
        raise InputError(f"it is by player {brief(player)}, but player {game.mover} was to move.")


def _repeat_forfeit(game: Playthrough, forfeit: Forfeit) -> None:
    _check_turn(game, forfeit.player)
    game.forfeit(forfeit.replies)


def _repeat(game: Playthrough, move: Move, names: Sequence[str]) -> None:
    """Play a recorded move, or say what is wrong with it."""
    _check_turn(game, move.player)
    action = game.rules.action_names.index(choose("move", move.move, game.rules.action_names))
    if action not in game.decision().legal:
        reason = game.scene().view.why_not(game.scene(names), action)
        raise InputError(f"{brief(move.move)} was not legal: {reason}.")
    played = game.play(action, move.replies)
    if played.dice != move.dice:
        raise InputError(f"it lists {counted(len(move.dice), 'die', 'dice')}, but leads to {len(played.dice)}.")
    if played.money != move.money:
        raise InputError(f"it leaves the money at {list(played.money)}, not {brief(list(move.money))}.")
