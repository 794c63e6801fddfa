"""The contrast of two agents, by name."""

import os
from dataclasses import replace
from typing import Any

from ballyhoo.agents.naming.factory import SAMPLE, AgentSpec, without_sample
from ballyhoo.agents.naming.names import JudgeSpec, agent_factory, judged_by
from ballyhoo.api.specs import make_rules, own_rules
from ballyhoo.configs.config_file import option_words
from ballyhoo.core.errors import InputError, whole_number
from ballyhoo.core.files import File, user_path
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation import contrast as contrasting
from ballyhoo.evaluation.contrast import Contrast, Side
from ballyhoo.experiments.runs.table import run_folders_in
from ballyhoo.experiments.seeds import TrainedSeeds, seed_runs


def contrast(
    game: str | Rules,
    first: AgentSpec | TrainedSeeds,
    second: AgentSpec | TrainedSeeds,
    games: int | None = None,
    seed: int = 0,
    *,
    deals: int | None = None,
    judge: JudgeSpec = None,
    replies: File | None = None,
    **options: Any,
) -> Contrast:
    """Find the few situations in which one agent does better than another, and what each is worth.

    Args:
        game: A game's name, or its rules. Given a name, a stored policy brings its own rules.
        first: Any agent, or a folder of seeds.
        second: Another. With `expert`, the situations are the first's mistakes.
        games: Games that each plays. By default it is 6,000; fewer for more players, and 100 with a text agent.
        seed: Fixes the deals, the dice and the agents' own choices.
        deals: Deal from a fixed set of this many. By default it is 300 if a solver must solve each hand.
        judge: An expert's run folder, to value the moves.
        replies: Keep each `TextAgent`'s replies in this file, and use any that it holds in place of asking again.
        **options: The game's options, and `preset` or `config`.

    Returns:
        The `difference` between them, and the `situations` that make up most of it. `ballyhoo.report` draws them.

    Raises:
        InputError: If an agent cannot play these rules, or makes an illegal move.
    """
    whole_number("seed", seed, 0)
    specs = [_each_agent(side) for side in (first, second)]
    rules = make_rules(own_rules(game, specs[0][0], specs[1][0], judge)[0], **options)
    sides = []
    for given, own in zip((first, second), specs, strict=True):
        agents = [agent_factory(spec, rules) for spec in own]
        name = agents[0].name if own == [given] else str(getattr(given, "folder", given))
        sides.append(Side(name, agents))
    names = [side.name for side in sides]
    if names[0] == names[1]:
        sides[1] = replace(sides[1], name=f"{names[1]} #2")
    yardsticks, notes = judged_by(judge, rules), []
    try:
        yardstick = yardsticks.find()
    except InputError as error:
        yardstick, notes = None, [str(error)]
    found = contrasting.contrast(yardsticks, yardstick, sides, games, seed, deals, replies)
    words = option_words(games=found.games, seed=seed, deals=deals, judge=yardsticks.judge and yardsticks.judge.name)
    return replace(found, notes=[*found.notes, *notes], words=[*names, *words])


def _each_agent(side: Any) -> list[Any]:
    """The runs of a folder of seeds, each named as the folder was; or else the one agent."""
    side = side.folder if isinstance(side, TrainedSeeds) else side
    if not isinstance(side, str | os.PathLike):
        return [side]
    name = without_sample(str(side)) or str(side)
    folder, at, network = name.rpartition("@") if "@" in name and ":" in name else (name, "", "")
    runs = seed_runs(user_path(folder)) if folder and os.path.isdir(user_path(folder)) else []  # noqa: PTH112
    if folder and not runs and (within := set(run_folders_in(user_path(folder))) - {user_path(folder)}):
        raise InputError(
            f"{folder} holds runs of several settings. Name one run or one folder of seeds, as in {min(within)}."
        )
    is_sampled = name != str(side)
    return [
        f"{run.folder}{at}{network}{SAMPLE if is_sampled or run.description().draws_moves else ''}" for run in runs
    ] or [side]
