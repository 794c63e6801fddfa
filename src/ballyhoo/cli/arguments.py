"""The arguments that commands share."""

import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from ballyhoo.core.errors import InputError, choose
from ballyhoo.envs.catalog import game_ids

AGENT_HELP = (
    "A built-in name, a run folder, a policy file, an SB3 zip, module:Class or RUN@module:Class. POLICY+sample draws."
)

Game = Annotated[str, typer.Argument(metavar="GAME", help=" or ".join(game_ids()), show_default=False)]
Agent = Annotated[str, typer.Argument(metavar="AGENT", help=AGENT_HELP, show_default=False)]
Preset = Annotated[str | None, typer.Option(metavar="NAME", help="Start from a preset, such as big-top or boomtown.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file with [rules] and [train].")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="OPTION=VALUE", help="Set a rule, or train.KEY. Repeatable; overrides the others."),
]
Seed = Annotated[int, typer.Option(metavar="N", help="On the CPU, the same seed gives the same result.")]
Games = Annotated[str, typer.Option(metavar="N", help="Games in each match, such as 5000 or 100k.")]
Deals = Annotated[
    int | None, typer.Option(metavar="N", help="Play a fixed set of this many deals. [default: 300 with `optimal`]")
]
Device = Annotated[
    str, typer.Option(metavar="NAME", help="The torch device. Only on the CPU does a seed fix the policy.")
]
Network = Annotated[
    str | None, typer.Option(metavar="module:Class", help="Train this torch module, not the stock one.")
]
Init = Annotated[
    str | None, typer.Option(metavar="AGENT", help="Start from pretrained, a run folder, a policy file or an SB3 zip.")
]
Imitate = Annotated[str | None, typer.Option(metavar="AGENT", help="Learn from this teacher, and not by PPO.")]
LEARNER_HELP = "ppo, another reference learner such as mmd, or your own as module:function."
Learner = Annotated[str | None, typer.Option(metavar="NAME", help=f"{LEARNER_HELP} [default: ppo]")]
Entrant = Annotated[str, typer.Argument(metavar="LEARNER", help=LEARNER_HELP, show_default=False)]
Tasks = Annotated[str | None, typer.Option(metavar="A,B,...", help="Only these tasks. [default: all six]")]
Budget = Annotated[str | None, typer.Option(metavar="N", help="Decisions in each run. [default: 2M]")]
OwnSettings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="train.KEY=VALUE", help="A setting of the learner's own. Repeatable."),
]
Name = Annotated[str | None, typer.Option(metavar="TEXT", help="The learner's label in every table and chart.")]
Resume = Annotated[
    bool, typer.Option("--resume", help="Keep the folder's runs of your own code, which you vouch has not changed.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document, and nothing else, on stdout.")]
Format = Annotated[
    str | None, typer.Option("--format", metavar="KIND", help="table, json, csv or markdown. [default: table]")
]
Report = Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a self-contained page with charts.")]
Charts = Annotated[Path | None, typer.Option(metavar="DIR", help="Save each of the report's charts here, as files.")]
NoSolver = Annotated[bool, typer.Option("--no-solver", help="Leave regret out of the report, which saves a solve.")]
LuckAdjusted = Annotated[bool, typer.Option("--luck-adjusted", help="Take the dice out of each score.")]
Judge = Annotated[str | None, typer.Option(metavar="DIR", help="An expert from `train --expert`, to value positions.")]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Local processes. [default: one for each core]")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster, as in tcp://127.0.0.1:8786.")
]


TableSeed = Annotated[int | None, typer.Option(metavar="N", help="The same seed gives the same deal and dice.")]
Save = Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the game's record, as JSON.")]
Gif = Annotated[Path | None, typer.Option(metavar="FILE", help="Save an animation. Needs the plots extra.")]
Reveal = Annotated[bool, typer.Option("--reveal", help="Show every hand.")]
Plain = Annotated[bool, typer.Option("--plain", help="Only the facts: no stage names, heckling or patter.")]
Pace = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="The wait after each line; 0 for none, as in a pipe.")
]


def format_from(name: str | None, as_json: bool, *more: str) -> str:
    """The output format that `--format` and `--json` give. A command may have `more` than the usual ones."""
    kinds = "table", "json", "csv", "markdown", "md", *more
    chosen = choose("format", name or ("json" if as_json else "table"), kinds)
    if as_json and chosen != "json":
        raise InputError(f"Give --json or --format {chosen}, not both.")
    return "markdown" if chosen == "md" else chosen


def names_from(option: str, text: str | None) -> list[str] | None:
    """The names in a comma-separated list."""
    if text is None:
        return None
    if names := [name.strip() for name in text.split(",") if name.strip()]:
        return names
    raise InputError(f"{option} needs at least one agent, as in {option} random,heuristic.")


def recipe_from(assignments: list[str] | None) -> dict[str, Any]:
    """The settings that `--set` gives a learner on the benchmark's tasks."""
    from ballyhoo.configs.config_file import assignment_source

    recipe: dict[str, Any] = {}
    for source in map(assignment_source, assignments or ()):
        if source.rules:
            raise InputError("The benchmark's tasks fix their rules. A learner's own setting is --set train.KEY=VALUE.")
        recipe |= source.train
    return recipe


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that takes `**settings` the options `--preset`, `--config` and `--set`.

    They reach it as the keywords `preset` and `config`, which the public functions take.
    """
    *own, last = inspect.signature(command).parameters.values()
    if last.name != "settings":
        return command

    def run(preset: Preset = None, config: Config = None, assignments: Assignments = None, **given: Any) -> None:
        from ballyhoo.configs.settings import Flags

        # `--steps` goes with them, so that an error in it can name the flag.
        command(**given, preset=preset, config=Flags(config, assignments or (), given.get("steps")))

    # Typer reads a command's options from its signature. `--format` and `--json` come last in the help.
    *settings, _ = inspect.signature(run).parameters.values()
    formats = [option for option in own if option.name in ("kind", "as_json")]
    others = [option for option in own if option not in formats]
    run.__signature__ = inspect.Signature([*others, *settings, *formats])  # type: ignore[attr-defined]
    run.__annotations__ |= command.__annotations__
    run.__doc__ = command.__doc__
    return run


def count_from(text: str | None) -> Any:
    """A count as people type it, such as `100k` or `1e5`. The function that takes it refuses anything else."""
    from ballyhoo.core.options import read_count

    # A negative count is read too, so that its error can give the range.
    if text is not None and re.fullmatch(r"-?\d{1,28}", text):
        return int(text)
    return read_count(text)
