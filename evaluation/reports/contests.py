"""The reports of an evaluation, a tournament and a balance study."""

from itertools import permutations

from ballyhoo.evaluation.balance.results import Balance
from ballyhoo.evaluation.regret import Regret
from ballyhoo.evaluation.reports.charts import Dots, Grid
from ballyhoo.evaluation.reports.page import Page, Section
from ballyhoo.evaluation.reports.regrets import differences
from ballyhoo.evaluation.reports.situations import situation_section
from ballyhoo.evaluation.results import Evaluation
from ballyhoo.evaluation.standings import Tournament
from ballyhoo.evaluation.stats.differences import regret_finding
from ballyhoo.evaluation.stats.tables import Cell, Table
from ballyhoo.solvers.yardstick import OBJECTIVES


def standings_chart(played: Tournament, title: str = "Standings") -> Dots:
    """A tournament's main chart."""
    axis, digits = (played.measure.capitalize(), 2) if played.solitaire else ("Rating (Elo scale)", 0)
    return Dots(title, axis, played.standings, digits=digits)


def tournament_page(played: Tournament, command: str, regret: bool = True) -> Page:
    """A tournament's page. Each agent plays a few more games, to show how they differ."""
    rules, names = played.rules, list(played.standings)
    cells = {pair: played.result(*pair) for pair in permutations(names, 2)}
    axis = f"Row's extra {rules.money_name}" if played.solitaire else "Row's score against column"
    charts = [standings_chart(played), Grid("Head to head", axis, names, cells, played.level)]
    ranked = sorted(played.entrants, key=lambda entrant: names.index(entrant.name))
    seen, regrets = differences(played.yardsticks, ranked, played.games, played.seed, played.deals, regret)
    sections = [Section("Who wins", played.legend, charts=charts, table=played.table()), *seen]
    title = f"Tournament: {rules.summary()}"
    finding = _led_by_regret(played.finding, played.too_close, regrets)
    return Page(title, finding, sections, [rules], played.sample, [command], played.notes)


def evaluation_page(evaluation: Evaluation, command: str, regret: bool = True) -> Page:
    """An evaluation's page. Each agent plays a few more games, to show how they differ."""
    rules, results = evaluation.rules, evaluation.results
    figures = {result.opponent: result.headline for result in results}
    axis, level = ("Score", 1 / rules.players) if rules.players > 1 else (f"Extra {rules.money_name}", 0)
    if results[0].adjusted:
        axis += ", luck-adjusted"
    charts = [Dots("Result against each opponent", f"{axis} (dashed: level)", figures, level)]
    rows: list[list[Cell]] = [
        [result.opponent, result.verdict, figures[result.opponent], result.money, result.opponent_money]
        for result in results
    ]
    table = Table(["against", "it is", axis.lower(), f"its {rules.money_name}", "theirs"], rows, left=2)
    # The agent is contrasted with its strongest opponent.
    agent, *opponents = evaluation.entrants
    ranked = sorted(opponents, key=lambda it: figures[it.name].mean)
    entrants = list({entrant.name: entrant for entrant in [agent, *ranked]}.values())
    asked = [objective for objective in OBJECTIVES if objective in evaluation.regrets]
    seen, regrets = differences(
        evaluation.yardsticks, entrants, evaluation.games, evaluation.seed, evaluation.deals, regret, asked
    )
    sections = [Section("Who wins", charts=charts, table=table)]
    for objective in asked:
        measured = evaluation.regrets[objective]
        text = f"{measured.explanation} {measured.against_its_judge}".strip()
        sections.append(Section(f"The regret of {evaluation.agent}, in {measured.unit}", text, table=measured.table()))
    sections += seen
    own_regret = evaluation.regrets[asked[0]] if asked else regrets.get(evaluation.agent)
    if own_regret and own_regret.situations:
        sections.append(situation_section(f"Where {evaluation.agent} loses most", own_regret.situations))
    title = f"{evaluation.entrants[0].label} in {rules.summary()}"
    sample = f"{evaluation.games:,} games a match, seed {evaluation.seed}"
    is_close = all(result.verdict == "within noise" for result in results)
    finding = _led_by_regret(evaluation.finding, list(regrets) if is_close else [], regrets)
    return Page(title, finding, sections, [rules], sample, [command], evaluation.notes)


def balance_page(study: Balance, command: str) -> Page:
    """The verdicts, and then the seats, the choices and the cards."""
    seats = {f"seat {place}": seat for place, seat in enumerate(study.seats, 1)}
    charts = [Dots("Each seat's edge", "Score (dashed: an equal share)", seats, 1 / len(seats))] if seats else []
    sections = [
        Section("Verdicts", study.played_by, study.verdicts),
        Section("The shape of a game", "Seat 1 moves first." if seats else "", charts=charts, table=study.game_table()),
    ]
    for kind, worths, method, table in (
        ("choice", study.choices, study.choices_method, study.choices_table()),
        ("card", study.cards, study.cards_method, study.cards_table()),
    ):
        if losses := {worth.name: study.loss(worth) for worth in worths}:
            chart = Dots(f"What each {kind} is worth", f"{study.unit_name.capitalize()} lost without it", losses, 0)
            sections.append(Section(f"{kind.capitalize()}s", method, charts=[chart], table=table))
    title = f"Balance: {study.rules.summary()}"
    return Page(title, study.finding, sections, [study.rules], study.sample, [command], study.notes)


def _led_by_regret(finding: str, too_close: list[str], regrets: dict[str, Regret]) -> str:
    """The finding, after any gap in regret among agents that their scores could not tell apart."""
    gap = regret_finding({name: regrets[name].per_game for name in too_close if name in regrets})
    return f"{gap} {finding}".strip()
