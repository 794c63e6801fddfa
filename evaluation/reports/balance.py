"""The report of a balance study."""

from ballyhoo.evaluation.balance.results import Balance
from ballyhoo.evaluation.reports.charts import Dots
from ballyhoo.evaluation.reports.page import Page, Section


def balance_page(study: Balance, command: str) -> Page:
    """The verdicts, and then the seats, the choices and the cards."""
    seats = {f"seat {place}": seat for place, seat in enumerate(study.seats, 1)}
    charts = [Dots("Each seat's edge", "Score (dashed: an equal share)", seats, 1 / len(seats))] if seats else []
    sections = [
        Section("Verdicts", study.played_by, study.verdicts),
        Section("The shape of a game", "Seat 1 moves first." * bool(seats), charts=charts, table=study.game_table()),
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
