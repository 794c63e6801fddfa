"""The arguments that commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ballyhoo.core.errors import InputError, choose, whole_number
from ballyhoo.envs.catalog import game_id, game_ids

if TYPE_CHECKING:
    from ballyhoo.configs.config_file import Layer
    from ballyhoo.envs.rules import Rules

AGENT_HELP = "A built-in name, a run folder, a policy file, an SB3 zip or module:Class."

Game = Annotated[str, typer.Argument(metavar="GAME", help=" or ".join(game_ids()), show_default=False)]
Agent = Annotated[str, typer.Argument(metavar="AGENT", help=AGENT_HELP, show_default=False)]
Preset = Annotated[str | None, typer.Option(metavar="NAME", help="Start from a preset, such as big-top or boomtown.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file with [rules] and [train].")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="OPTION=VALUE", help="Set a rule, or train.KEY. Repeatable; overrides the others."),
]
Seed = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same result.")]
Games = Annotated[str, typer.Option(metavar="N", help="Games in each match, such as 5000 or 100k.")]
Deals = Annotated[
    int | None, typer.Option(metavar="N", help="Deal from a seeded pool of this many. [default: 300 with `optimal`]")
]
Device = Annotated[str, typer.Option(metavar="NAME", help="The torch device.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document, and nothing else, on stdout.")]
Format = Annotated[
    str | None, typer.Option("--format", metavar="KIND", help="table, json, csv or markdown. [default: table]")
]
Report = Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a self-contained page with charts.")]
Charts = Annotated[Path | None, typer.Option(metavar="DIR", help="Save the report's charts here, as SVG and PNG.")]
NoSolver = Annotated[bool, typer.Option("--no-solver", help="Leave regret out of the report, which saves a solve.")]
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


def format_from(name: str | None, as_json: bool) -> str:
    """The output format that `--format` and `--json` give."""
    chosen = choose("format", name or ("json" if as_json else "table"), ("table", "json", "csv", "markdown", "md"))
    if as_json and chosen != "json":
        raise InputError(f"Give --json or --format {chosen}, not both.")
    return "markdown" if chosen == "md" else chosen


def rules_from(game: "str | Rules", preset: str | None, config: Path | None, assignments: list[str] | None) -> "Rules":
    """The rules that the shared options give, on top of these rules or the game's defaults."""
    from ballyhoo.configs.settings import resolve_rules

    return resolve_rules(game_id(game), layers_from(game, preset, config, assignments))


def layers_from(
    game: "str | Rules",
    preset: str | None,
    config: Path | None,
    assignments: list[str] | None,
    steps: str | None = None,
) -> "list[Layer]":
    """The layers of settings that the shared options give, and then `--steps`."""
    from ballyhoo.configs.config_file import Layer
    from ballyhoo.configs.settings import layers_of

    layers = layers_of(game, preset, config, assignments or ())
    return layers if steps is None else [*layers, Layer("--steps", train={"steps": steps})]


def count_from(name: str, text: str, low: int, high: int) -> int:
    """A count as people type it, such as `100k` or `1e5`."""
    from ballyhoo.core.options import read_count

    return whole_number(
        name, int(text) if text.removeprefix("-").isdecimal() and len(text) < 30 else read_count(text), low, high
    )


def names_from(option: str, text: str) -> list[str]:
    """The names in a comma-separated list."""
    if names := [name.strip() for name in text.split(",") if name.strip()]:
        return names
    raise InputError(f"{option} needs at least one agent, as in {option} random,heuristic.")
