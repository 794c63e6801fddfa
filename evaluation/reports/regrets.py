"""For the report of an evaluation or a tournament: a few more games with each agent, to show how they differ."""

from collections.abc import Sequence

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.optimal import player_of
from ballyhoo.core.errors import InputError
from ballyhoo.core.wording import listed
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.evaluation.contrast import Side, contrast, contrast_of
from ballyhoo.evaluation.regret import USUAL_GAMES, Regret, measure_regret, regret_yardsticks
from ballyhoo.evaluation.reports.charts import Bars
from ballyhoo.evaluation.reports.page import Section
from ballyhoo.evaluation.reports.situations import situation_section
from ballyhoo.evaluation.stats.tables import Table
from ballyhoo.evaluation.text_matches import TextEntrant
from ballyhoo.solvers.yardstick import Yardstick
from ballyhoo.solvers.yardsticks import Yardsticks

# Each hand must be solved, so moves are valued on only this many.
_HANDS = 60


def differences(
    yardsticks: Yardsticks,
    entrants: Sequence[AgentFactory],
    games: int,
    seed: int,
    deals: int | None,
    with_regret: bool,
    solved_for: Sequence[str] = (),
) -> tuple[list[Section], dict[str, Regret]]:
    """Sections on the contrast of the first two agents and on everyone's regret; and those regrets, by name.

    `solved_for` has the objectives whose regret the user asked for. Any other is measured only if its solve is quick.
    Text agents are left out, since their games may cost money.
    """
    rules, games, left_out = yardsticks.rules, min(games, USUAL_GAMES), ""
    if speakers := [entrant.name for entrant in entrants if isinstance(entrant, TextEntrant)]:
        left_out = f" A report plays no games with a text agent, so this leaves out {listed(speakers)}."
        entrants = [entrant for entrant in entrants if not isinstance(entrant, TextEntrant)]
    # The first deals of a fixed set are the same whatever its size, so any that the match solved are used again.
    few_deals = min(_HANDS // rules.players, deals or _HANDS)
    yardstick, why_not = None, "Regret was not measured."
    if with_regret and entrants:
        yardstick, why_not = _yardstick(yardsticks, few_deals, solved_for)
    regrets, pair = {}, [Side(entrant.name, [entrant]) for entrant in entrants[:2]]
    if yardstick is None:
        found = contrast(yardsticks, None, pair, games, seed, deals) if len(pair) == 2 else None
        regret_section = Section("Where they go wrong", why_not + left_out)
    else:
        own_deals = few_deals if yardstick.solves_deals else None
        for entrant in entrants:
            # An instance may already have played this very match, for `--regret`.
            own_seed = seed if entrant.instance is None else derive_seed(seed, "report")
            regrets[entrant.name] = measure_regret(yardsticks, yardstick.objective, entrant, games, own_seed, own_deals)
        played = [Side(side.name, side.agents, [regrets[side.name].outcome]) for side in pair]
        found = contrast_of(rules, yardstick, played, seed) if len(pair) == 2 else None
        rival = player_of(yardsticks, yardstick).name
        sample = f"Each agent played {games:,} games" + (f" against {rival}" if rules.players > 1 else "")
        sample += f", from a fixed set of {own_deals:,} deals." if own_deals else "."
        sample += f" {rival} {yardstick.note}." if yardstick.note else ""
        regret_section = _by_kind(regrets, sample + left_out)
    if found is None or not found.situations:
        return [regret_section], regrets
    heading = f"How {found.first} and {found.second} differ"
    return [situation_section(heading, found.situations, " ".join(found.notes)), regret_section], regrets


def _yardstick(yardsticks: Yardsticks, deals: int, solved_for: Sequence[str]) -> tuple[Yardstick | None, str]:
    """The yardstick for a report; or none, and why."""
    try:
        yardstick = regret_yardsticks(yardsticks, solved_for[0] if solved_for else None)[0][0]
    except InputError as error:
        return None, f"Regret cannot be measured. {error}"
    if solved_for or yardstick.is_ready or yardstick.is_quick(deals):
        return yardstick, ""
    return None, "Regret was not measured, since these rules need a long solve. `ballyhoo eval --regret` asks for it."


def _by_kind(regrets: dict[str, Regret], sample: str) -> Section:
    first = next(iter(regrets.values()))
    unit, source = first.unit, first.method
    losses = {name: regret.by_kind for name, regret in regrets.items()}
    kinds = list(dict.fromkeys(kind for by_kind in losses.values() for kind in by_kind))
    chart = Bars("Regret by kind of decision", f"{unit.capitalize()} lost a game", kinds, losses, digits=4)
    text = f"Regret is what an agent's moves give away in {unit}, by {source}. {sample}"
    if not first.exact:
        text = (
            "Regret is an even share less an agent's luck-adjusted score among experts. Its split by decision is "
            f"{source}, and the expert's error makes up the difference. {sample}"
        )
        for name, regret in regrets.items():
            if regret.per_game.side_of(0) < 0:
                text += f" {name} beats its judge."
    totals = Table(["agent", "regret a game"], [[name, each.per_game] for name, each in regrets.items()], digits=4)
    return Section("Where they go wrong", text, charts=[chart], table=totals)
