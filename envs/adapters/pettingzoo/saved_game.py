"""A live game as a JSON document: its rules, its position, and the state of its dice."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.options import Options, Real, Whole
from ballyhoo.envs.adapters.pettingzoo.aec import GameEnv
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.position import Position, Positions, demand

FORMAT = 1
Bits = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]


class Chance(Options):
    """What fixes the dice to come, and the games after this one. JSON readers round big numbers, so two are hex."""

    key: Bits
    dice: Bits
    stream: Whole = Field(ge=0, le=2**53)
    episode: Whole = Field(ge=0, le=2**53)
    scripted_rolls: tuple[Annotated[Whole, Field(ge=1, le=20)], ...]


class Unclaimed(Options):
    """The reward that `last()` has yet to report to each player."""

    rewards: tuple[Annotated[Real, Field(ge=-1e7, le=1e7)], ...]


def position_of(batch: Batch, row: int = 0) -> Position:
    """One game's position."""
    return load_game(batch.rules).part(Positions).model.read(batch.records[row], batch.rules)


def saved_document(batch: Batch, unclaimed: list[float]) -> dict[str, Any]:
    """The document for a batch of one."""
    game = batch.records[0]
    chance = Chance(
        key=f"{batch.key:016x}",
        dice=f"{game['dice_stream']:016x}",
        stream=game["stream"],
        episode=game["episode"],
        scripted_rolls=batch.rolls_to_come(0),
    )
    return {
        "format": FORMAT,
        **batch.rules.to_dict(),
        "position": position_of(batch).model_dump(mode="json"),
        "chance": chance.model_dump(mode="json"),
        "unclaimed": {"rewards": unclaimed},
    }


def load_document(document: dict[str, Any], env: GameEnv) -> None:
    """Put a saved game in an environment that has its rules."""
    rules, batch = env.rules, env.batch
    for name in ("position", "chance", "unclaimed"):
        if not isinstance(document.get(name), dict):
            raise InputError(f"Its {name} should be a table, not {brief(document.get(name))}.")
    position = load_game(rules).part(Positions).model.parse(document["position"])
    chance, unclaimed = Chance.parse(document["chance"]), Unclaimed.parse(document["unclaimed"])
    games: np.ndarray = np.zeros(1, batch.records.dtype)
    position.write(games[0], rules)
    games["dice_stream"], games["stream"], games["episode"] = int(chance.dice, 16), chance.stream, chance.episode
    batch.adopt(games, int(chance.key, 16) % 2**63, chance.scripted_rolls)
    for player in range(rules.players):
        seen = batch.view(0, player)[0]
        outside = np.flatnonzero((seen < rules.layout.low) | (seen > rules.layout.high))
        demand(
            not len(outside), f"{', '.join(rules.observation_names[index] for index in outside[:3])} is out of range"
        )
    demand(position.status != "live" or batch.masks[0].sum() > 1, "the mover has no choice to make")
    demand(len(unclaimed.rewards) == rules.players, "each player has one unclaimed reward")
    env.take_over(unclaimed.rewards)
