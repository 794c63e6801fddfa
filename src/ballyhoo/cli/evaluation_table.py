"""An evaluation as tables and sentences."""

from ballyhoo.cli.output import print_table, say
from ballyhoo.evaluation.evaluate import Evaluation, Result
from ballyhoo.evaluation.regret import Regret

_ENDINGS = ("win", "draw", "loss", "truncation")


def print_evaluation(evaluation: Evaluation, by_seat: bool = True) -> None:
    """Print the results against each opponent, and say in words what they show."""
    rules, results = evaluation.rules, evaluation.results
    say(f"{evaluation.agent} in {rules.summary()}: {evaluation.games:,} games a match, seed {evaluation.seed}.\n")
    if rules.players == 1:
        rows = [[r.opponent, r.money.text(), r.opponent_money.text(), r.margin.text()] for r in results]
        print_table(["against", f"agent's {rules.money_name}", "theirs", "difference"], rows)
    else:
        headings = ["against", "score [95%]", "wins", "draws", "losses", "trunc.", rules.money_name]
        print_table(headings, [row for result in results for row in _rows(result, by_seat)])
    say()
    for result in results:
        say(_sentence(result))
    if evaluation.regret:
        _print_regret(evaluation.regret)
    for note in evaluation.notes:
        say(f"Note: {note}")


def _rows(result: Result, by_seat: bool) -> list[list[str]]:
    seats = {f"  seat {seat + 1}": f"seat{seat}." for seat in range(result.rules.players * by_seat)}
    return [
        [
            label,
            result.outcome[f"{prefix}score"].share().text(),
            *(f"{result.outcome[prefix + ending].total:,.0f}" for ending in _ENDINGS),
            f"{result.outcome[f'{prefix}money'].mean:.2f}",
        ]
        for label, prefix in {result.opponent: "", **seats}.items()
        if result.outcome[f"{prefix}score"].count
    ]


def _sentence(result: Result) -> str:
    if result.verdict != "within noise":
        return f"It is {result.verdict} than {result.opponent}."
    level = f"an equal share, {1 / result.rules.players:.3g}" if result.score else "no difference"
    return f"The difference from {result.opponent} is within noise: the interval includes {level}."


def _print_regret(regret: Regret) -> None:
    unit = "score" if regret.score else regret.rules.money_name
    say(f"\nRegret: the {unit} that its moves gave away in a game against optimal, with the luck taken out.\n")
    rows = [[kind, loss.text(5)] for kind, loss in {**regret.by_kind, "all": regret.per_game}.items()]
    print_table(["decision", f"{unit} lost [95%]"], rows)
    if regret.score:
        say(f"\nThat is a score of {regret.score.text(4)} against perfect play.")
    elif regret.share_of_profit:
        say(f"\nIts share of optimal profit is {regret.share_of_profit.text(4)}.")
    else:
        say("\nOptimal play makes no profit under these rules, so there is no share of it to give.")
    say("Its costliest mistakes:" if regret.mistakes else "It made no mistakes.")
    for _, mistake in regret.mistakes:
        say(f"  - {mistake}")
