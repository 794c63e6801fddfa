"""Situations on a page, and the page of a contrast."""

from collections.abc import Mapping, Sequence

from ballyhoo.agents.learned.policy import Policy
from ballyhoo.evaluation.contrast import Contrast
from ballyhoo.evaluation.reports.charts import Chart
from ballyhoo.evaluation.reports.page import Page, Section
from ballyhoo.evaluation.reports.strategy_card import ENOUGH, StrategyCard
from ballyhoo.evaluation.reports.typical_position import TypicalPosition
from ballyhoo.evaluation.situations.situation import Situation

_DRAWN = 3
HOW_TO_READ = (
    "A card gives the share of each agent's choices that are of one kind, in percent, with the situation outlined. "
    f"A cell with under {ENOUGH} decisions is blank."
)


def situation_section(heading: str, situations: Sequence[Situation], text: str = "", cards: int = 2) -> Section:
    """Some situations in words, with a strategy card for the first few."""
    charts = [StrategyCard.of(situation) for situation in situations[:cards]]
    return Section(heading, f"{text} {HOW_TO_READ}".strip(), [it.sentences() for it in situations], charts)


def contrast_page(found: Contrast, command: str) -> Page:
    """Every situation in a table, and then the leading ones in pictures, with at least one for each direction."""
    leaders = [situations[0] for situations in found.groups().values()]
    sections = [Section("The whole difference", "", table=found.table())]
    for number, situation in enumerate(found.situations, 1):
        if number <= _DRAWN or situation in leaders:
            heading = f"{number}. {situation.better} does better" if found.has_worths else f"{number}. They differ"
            sections.append(
                _pictured(heading, situation, found.unit, found.policies, HOW_TO_READ if number == 1 else "")
            )
    title = f"{found.first} and {found.second} in {found.rules.summary()}"
    return Page(title, found.finding, sections, [found.rules], f"{found.games:,} games each", [command], found.notes)


def _pictured(heading: str, situation: Situation, unit: str, policies: Mapping[str, Policy], advice: str) -> Section:
    charts: list[Chart] = [StrategyCard.of(situation), TypicalPosition.of(situation, unit, policies)]
    saved = [("This position, for ballyhoo.restore", situation.example)] if situation.example else []
    return Section(heading, f"{situation.sentences()} {advice}".strip(), charts=charts, folded=saved)
