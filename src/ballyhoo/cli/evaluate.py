"""`ballyhoo eval`"""

from typing import Annotated

import typer

from ballyhoo.cli import arguments as shared


def command(
    game: shared.Game,
    agent: shared.Agent,
    vs: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,...", help="A match against each, who takes all the other seats. [default: the baselines]"
        ),
    ] = None,
    regret: Annotated[bool, typer.Option("--regret", help="Play `optimal`, and price every move exactly.")] = False,
    deals: shared.Deals = None,
    games: shared.Games = "20000",
    seed: shared.Seed = 0,
    report: shared.Report = None,
    charts: shared.Charts = None,
    no_solver: shared.NoSolver = False,
    preset: shared.Preset = None,
    config: shared.Config = None,
    assignments: shared.Assignments = None,
    as_json: shared.Json = False,
) -> None:
    """Score an agent against others, with seats rotated.

    Seat 1 moves first. A run folder or a policy file brings its own rules.
    """
    from ballyhoo.api.evaluation import evaluate
    from ballyhoo.api.specs import own_rules
    from ballyhoo.cli.evaluation_table import print_evaluation
    from ballyhoo.cli.output import only_json, print_json, progress_bar
    from ballyhoo.cli.results import Reporter
    from ballyhoo.evaluation.evaluate import opponents_of
    from ballyhoo.evaluation.match import MAX_GAMES

    base, (player,) = own_rules(game, agent)
    rules = shared.rules_from(base, preset, config, assignments)
    opponents = opponents_of(rules, None if vs is None else shared.names_from("--vs", vs), regret)
    count = shared.count_from("--games", games, 1, MAX_GAMES)
    reporter = Reporter(report, charts, not no_solver)
    with only_json(as_json), progress_bar("Playing", count * (len(opponents) + (rules.players == 1))) as advance:
        evaluation = evaluate(
            rules, player, opponents, games=count, seed=seed, deals=deals, regret=regret, advance=advance
        )
    if as_json:
        print_json(evaluation.to_json())
    else:
        print_evaluation(evaluation)
    reporter.write(evaluation)
