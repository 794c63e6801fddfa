"""`ballyhoo tournament`"""

from typing import Annotated

import typer

from ballyhoo.cli import arguments as shared


def command(
    game: shared.Game,
    agents: Annotated[
        list[str], typer.Argument(metavar="AGENT...", help=f"Two or more. {shared.AGENT_HELP}", show_default=False)
    ],
    games: shared.Games = "20000",
    deals: shared.Deals = None,
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    report: shared.Report = None,
    charts: shared.Charts = None,
    no_solver: shared.NoSolver = False,
    preset: shared.Preset = None,
    config: shared.Config = None,
    assignments: shared.Assignments = None,
    output: shared.Format = None,
    as_json: shared.Json = False,
) -> None:
    """Play every pairing of agents, and rate them on the Elo scale.

    Every pairing gets the same deals and dice, with seats rotated. The first stored policy brings its own rules.
    """
    from ballyhoo.api.evaluation import tournament
    from ballyhoo.api.specs import own_rules
    from ballyhoo.cli.output import only_json, print_json, progress_bar
    from ballyhoo.cli.results import Reporter, print_blocks
    from ballyhoo.evaluation.match import MAX_GAMES
    from ballyhoo.evaluation.tournament import pairings

    kind, reporter = shared.format_from(output, as_json), Reporter(report, charts, not no_solver)
    base, players = own_rules(game, *agents)
    rules = shared.rules_from(base, preset, config, assignments)
    count = shared.count_from("--games", games, 1, MAX_GAMES)
    with only_json(kind != "table"), progress_bar("Playing", count * len(pairings(rules, len(agents)))) as advance:
        played = tournament(
            rules, players, games=count, seed=seed, deals=deals, jobs=jobs, scheduler=scheduler, advance=advance
        )
    if kind == "json":
        print_json(played.to_json())
    else:
        print_blocks(played.blocks(), kind)
    reporter.write(played)
