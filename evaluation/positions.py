"""Positions with the value of every move, as rows for training: the work of `ballyhoo positions`."""

import copy
import hashlib
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from ballyhoo.agents.naming.builtin import baselines, builtin
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.optimal import player_of
from ballyhoo.core import progress
from ballyhoo.core.errors import InputError, choose, whole_number
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.text.prompts import PROMPT_VERSION, Prompter
from ballyhoo.evaluation.lineup import play_out
from ballyhoo.solvers.yardstick import Yardstick
from ballyhoo.solvers.yardsticks import Yardsticks

MAX_POSITIONS = 100_000
# Positions are drawn from a batch of games at a time: about one from each game, so that few rows share a game.
_GAMES, _OF_EACH_KIND = 256, 64
# Where each hand must be solved, a batch has only this many deals.
_DEALS_TO_SOLVE = 16
# Once this many batches in a row have given fewer rows than that, the game is taken to have run out.
_BARREN_BATCHES = 20
# One position in this many is in the test split.
_TEST_EVERY = 5


def valued_positions(
    yardsticks: Yardsticks, count: int, seed: int, split: str | None
) -> Generator[dict[str, Any], None, None]:
    """`count` different positions, as they are found. Those of a smaller count are the first of a larger one."""
    count, seed = whole_number("count", count, 1, MAX_POSITIONS), whole_number("seed", seed, 0)
    split = None if split is None else choose("split", split, ("train", "test"))
    rules, yardstick = yardsticks.rules, yardsticks.find()
    players = [*(builtin(name, rules) for name in baselines(rules)), player_of(yardsticks, yardstick)]
    tried: set[bytes] = set()
    yields: list[int] = []
    with progress.bar("Valuing", count) as update:
        while (done := sum(yields)) < count:
            if len(yields) >= _BARREN_BATCHES > sum(yields[-_BARREN_BATCHES:]):
                raise InputError(
                    f"Play under these rules gave only {done:,} different positions in which the move matters, "
                    f"not {count:,}. Ask for fewer."
                )
            observations, masks = _decisions(yardstick, players, derive_seed(seed, "positions", len(yields)))
            chosen = _new_of_each_kind(yardstick, observations, masks, tried, split)
            found = list(_rows(yardstick, observations[chosen], masks[chosen]))[: count - done]
            yield from found
            update(len(found))
            yields.append(len(found))


def _decisions(yardstick: Yardstick, players: Sequence[AgentFactory], seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The observations and masks of a batch of games, shuffled. Each seat of each game is drawn from `players`."""
    rules, rng = yardstick.rules, np.random.default_rng(seed)
    batch = Batch(rules, _GAMES, seed, autoreset=False, deals=_DEALS_TO_SOLVE if yardstick.solves_deals else None)
    observations, masks = [], []

    def keep(rows: np.ndarray, actions: np.ndarray) -> None:
        observations.append(batch.observations[rows])
        masks.append(batch.masks[rows])

    places = rng.integers(len(players), size=(_GAMES, rules.players))
    play_out(batch, players, places, np.zeros(_GAMES, np.int64), partial(derive_seed, seed, "agent"), keep)
    order = rng.permutation(sum(map(len, masks)))
    return np.concatenate(observations)[order], np.concatenate(masks)[order]


def _kinds(yardstick: Yardstick, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """Each decision's index in `yardstick.kinds`. It goes by the last legal action, so it hints at no best one."""
    last_legal = masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)
    return np.asarray(yardstick.kinds_of(observations, last_legal, last_legal), np.int64)


def _new_of_each_kind(
    yardstick: Yardstick, observations: np.ndarray, masks: np.ndarray, tried: set[bytes], split: str | None
) -> list[int]:
    """The places of some decisions of the split that are not in `tried`, to which they are added."""
    chosen, room = [], [_OF_EACH_KIND] * len(yardstick.kinds)
    for place, kind in enumerate(_kinds(yardstick, observations, masks).tolist()):
        if not room[kind]:
            continue
        # The split follows from the position alone, so it is the same under every seed.
        key = hashlib.sha256(observations[place].tobytes()).digest()
        own_split = "test" if int.from_bytes(key) % _TEST_EVERY == 0 else "train"
        if key not in tried and split in (None, own_split):
            tried.add(key)
            chosen.append(place)
            room[kind] -= 1
    return chosen


def _rows(yardstick: Yardstick, observations: np.ndarray, masks: np.ndarray) -> Iterator[dict[str, Any]]:
    """A row for each decision in which the move matters, with the kinds in turn."""
    if not len(masks):
        return
    rules, prompter = yardstick.rules, Prompter(yardstick.rules)
    values, exact = yardstick.batch_values(observations, masks), yardstick.is_exact(observations)
    matters = np.nanmax(values, axis=1) - np.nanmin(values, axis=1) > yardstick.least_mistake
    kinds = _kinds(yardstick, observations, masks)
    game = _game_of(rules)
    by_kind = [np.flatnonzero(matters & (kinds == kind)) for kind in range(len(yardstick.kinds))]
    for place in (place for turn in zip_longest(*by_kind) for place in turn if place is not None):
        legal = np.flatnonzero(masks[place])
        yield {
            "prompt_version": PROMPT_VERSION,
            **copy.deepcopy(game),
            "kind": yardstick.kinds[kinds[place]],
            "objective": yardstick.objective,
            "exact": bool(exact[place]),
            "values": {rules.action_names[action]: float(values[place, action]) for action in legal},
            "prompt": prompter.prompt(observations[place], masks[place]),
            "observation": observations[place].tolist(),
            "action_mask": masks[place].tolist(),
            "action_names": list(rules.action_names),
        }


def _game_of(rules: Rules) -> dict[str, Any]:
    """The game and its options, less any list that is at its default. Parquet cannot store an empty table of them."""
    whole, changed = rules.to_dict(), rules.to_dict(changed_only=True)["rules"]
    options = {name: value for name, value in whole["rules"].items() if name in changed or not isinstance(value, list)}
    return whole | {"rules": options}
