"""A game's random streams, and its tape: scripted rolls going in, events coming out."""

import hashlib
import secrets
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ballyhoo.core.errors import InputError, as_list, brief, whole_number
from ballyhoo.envs.engine.compiling import Record, jit_inline
from ballyhoo.envs.rules import Rules

EVENT = np.dtype([("kind", "i4"), ("player", "i4"), ("subject", "i4"), ("amount", "i4")], align=True)
# The kind of event that every game has: `subject` is the die's sides and `amount` its face.
DIE_ROLLED = 0

# SplitMix64 (Steele, Lea and Flood, 2014).
_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_MIX_A = np.uint64(0xBF58476D1CE4E5B9)
_MIX_B = np.uint64(0x94D049BB133111EB)
_SEATS = 0x5EA75EA75EA75EA7


# One seed for all the games of a batch, or a list with a seed or None for each.
Seeds = int | Sequence[int | None] | None


class Tape(NamedTuple):
    """What a kernel's `act` passes on to `roll`. Both arrays are empty unless a game is scripted or recorded.

    Attributes:
        rolls: The scripted faces, which are used before any is drawn at random.
        events: Where the events of a step are written.
    """

    rolls: np.ndarray
    events: np.ndarray


def derive_seed(*parts: int | str) -> int:
    """A 63-bit seed that depends on all of `parts`. Different parts give unrelated seeds."""
    text = "/".join(part if isinstance(part, str) else f"{int(part):x}" for part in parts)
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "little") >> 1


def seed_or_fresh(seed: int | None) -> int:
    """A user's seed, once checked, or a fresh one for None."""
    return secrets.randbits(63) if seed is None else whole_number("seed", seed, 0)


def seeds_by_game(seed: Seeds, games: int) -> list[Any] | None:
    """Each game's seed or None, once checked, if `seed` is a list."""
    if not isinstance(seed, list | tuple | range) and not (isinstance(seed, np.ndarray) and seed.ndim):
        return None
    return [None if each is None else whole_number("seed", each, 0) for each in as_list("The seeds", seed, games)]


@jit_inline
def mix(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * _MIX_A
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_B
    return bits ^ (bits >> np.uint64(31))


@jit_inline
def _below(state: np.uint64, count: int) -> int:
    return int(np.int64(((mix(state) >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32)))


@jit_inline
def _stream(key: int, stream: int, episode: int) -> np.uint64:
    return mix(mix(np.uint64(key) + np.uint64(stream) * _GAMMA) + np.uint64(episode) * _GAMMA)


@jit_inline
def open_streams(game: Record, key: int, deals: int) -> None:
    """Start the streams of the game's episode. With `deals` above 0, the deal is one of a fixed set of that many."""
    game.dice_stream = _stream(key, game.stream, game.episode)
    if deals:
        game.deal_stream = _stream(~key, (game.stream + game.episode) % deals, 0)
    else:
        game.deal_stream = _stream(~key, game.stream, game.episode)


@jit_inline
def seat_draw(key: int, stream: int, episode: int, seat: int) -> float:
    """A number from 0 to 1 for one seat of one game, apart from its deal and dice."""
    return (_stream(key ^ _SEATS, stream, 8 * episode + seat) >> np.uint64(11)) * 2.0**-53


@jit_inline
def draw(game: Record, count: int) -> int:
    """Draw a number from the deal's stream, as for shuffling cards or choosing who goes first.

    Args:
        game: The game's record.
        count: How many outcomes there are.

    Returns:
        A number from 0 to `count` - 1, each as likely as any other.
    """
    game.deal_stream += _GAMMA
    return _below(game.deal_stream, count)


@jit_inline
def note(game: Record, tape: Tape, kind: int, subject: int, amount: int) -> None:
    """Record something that the player to move did or suffered."""
    if len(tape.events):
        if game.events < len(tape.events):
            event = tape.events[game.events]
            event.kind = kind
            event.player = game.player
            event.subject = subject
            event.amount = amount
        game.events += 1


@jit_inline
def roll(game: Record, tape: Tape, sides: int) -> int:
    """Roll a die: the next scripted face if there is one, or else from the dice stream.

    Args:
        game: The game's record.
        tape: The tape that `act` was given.
        sides: How many sides the die has, at most 20.

    Returns:
        The face, from 1 to `sides`.
    """
    if len(tape.rolls) and game.scripted:
        face = tape.rolls[len(tape.rolls) - game.scripted]
        if face > sides:
            if not game.misroll:
                game.misroll = game.scripted
                game.misrolled_sides = sides
            face = sides
        game.scripted -= 1
    else:
        game.dice_stream += _GAMMA
        face = 1 + _below(game.dice_stream, sides)
    note(game, tape, DIE_ROLLED, sides, face)
    return face


MOST_SIDES = 20


def read_script(rules: Rules, games: np.ndarray, options: Mapping[str, Any]) -> np.ndarray | None:
    """Apply `options` to the records of games just dealt, and return the scripted rolls, if any.

    Options that are not ours are ignored, as PettingZoo requires.
    """
    if not isinstance(options, Mapping):
        raise InputError(f"options must be a dict, not {brief(options)}.")
    if options.get("first") is not None:
        games["first"] = games["player"] = whole_number("first", options["first"], 0, rules.players - 1)
    rules.apply_script(games, options)
    if options.get("rolls") is None:
        return None
    rolls = [
        whole_number(f"Scripted roll {place}", face, 1, MOST_SIDES)
        for place, face in enumerate(as_list("rolls", options["rolls"]), 1)
    ]
    games["scripted"] = len(rolls)
    return np.array(rolls, np.int64)
