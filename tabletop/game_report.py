"""The report of one game: everyone's chance as it went, the luckiest rolls, and each mistake."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ballyhoo.core.wording import dice_text, does, listed
from ballyhoo.envs.rendering.render import table_text
from ballyhoo.envs.rendering.scene import Scene
from ballyhoo.evaluation.reports.charts import Chances
from ballyhoo.evaluation.reports.page import Page, Section
from ballyhoo.evaluation.stats.tables import Cell, Table
from ballyhoo.solvers.yardstick import WinYardstick
from ballyhoo.tabletop.analysis import Analysis, Mistake, choices_in, mistakes_in
from ballyhoo.tabletop.record import GameRecord

_ROLLS_SHOWN = 5


def chances_chart(analysis: Analysis) -> Chances:
    """Each player's chance over the game, with the mistakes that are more than slips."""
    names, stages = analysis.choices[0].scene.names, [it.scene.view.stage(it.scene) for it in analysis.choices]
    serious = [it.choice for it in mistakes_in(analysis.yardstick, analysis.choices) if it.grade != "slip"]
    marks = [(choice.number - 1, names[choice.scene.mover]) for choice in serious]
    lines = {name: (100 * line).tolist() for name, line in zip(names, analysis.chances.T, strict=True)}
    return Chances("Who was winning", "Chance of winning (%)", lines, marks, stages)


def record_page(record: GameRecord, yardstick: WinYardstick, command: str) -> Page:
    """The page of any record. A game that was forfeited is gone over as far as its last move."""
    if record.forfeit is None:
        return game_page(Analysis(record, yardstick), command)
    sections: Sequence[Section] = ()
    if record.moves:
        sections = game_page(Analysis(replace(record, finished=False, forfeit=None), yardstick), command).sections
    names, offender = [player.name for player in record.players], record.forfeit.player
    table = table_text(Scene(choices_in(record)[1][-1], record.rules, names, offender))
    caption = f"Move {len(record.moves) + 1}, by {names[offender]}: neither reply named a legal move."
    forfeit = Section("The forfeit", exhibits=[(caption, "\n".join([table, *_said(record.forfeit.replies)]))])
    return _page(record, f"{does(names[offender], 'forfeit')}.", [*sections, forfeit], command)


def game_page(analysis: Analysis, command: str) -> Page:
    """The page of a game that nobody forfeited."""
    record, yardstick, names = analysis.record, analysis.yardstick, analysis.choices[0].scene.names
    mistakes, accounts = mistakes_in(yardstick, analysis.choices), [analysis.account(it) for it in range(len(names))]
    parts: list[list[Cell]] = [[part, *(f"{100 * it[part]:+z.1f}" for it in accounts)] for part in accounts[0]]
    how = "Every figure is exact, against perfect play."
    if not yardstick.exact:
        exact_part = f", and exact in {yardstick.exact_part}" if yardstick.exact_part else ""
        how = f"The figures are the expert's estimate from what each mover could see{exact_part}."
    if analysis.truncated:
        how += " Until the last move, the chances are those of a game with no round limit."
    split = (
        "In points, which are hundredths of a win. Each column adds up to the player's last chance less an even share."
    )
    exhibits = [_exhibit(mistake, record) for mistake in sorted(mistakes, key=lambda mistake: mistake.choice.number)]
    sections = [
        Section("The course of the game", f"A shared win counts as its share. {how}", charts=[chances_chart(analysis)]),
        Section("Luck and skill", split, table=Table(["from", *names], parts)),
        Section("The luckiest rolls", table=_luckiest(analysis)),
        Section("Mistakes", "" if mistakes else "Nobody made a mistake.", exhibits=exhibits),
    ]
    finding = _result(analysis)
    if mistakes:
        mover, cost = names[mistakes[0].choice.scene.mover], yardstick.amount(mistakes[0].loss)
        finding += f" The costliest move, by {mover}, gave away {cost}."
    return _page(record, finding, sections, command)


def _page(record: GameRecord, finding: str, sections: Sequence[Section], command: str) -> Page:
    names = [player.name for player in record.players]
    title, sample = f"{record.rules.summary()}: {listed(names)}", f"{len(record.moves)} moves, seed {record.seed}"
    return Page(title, finding, sections, [record.rules], sample, [command], intervals=False)


def _result(analysis: Analysis) -> str:
    if not analysis.record.finished:
        return "The game is unfinished."
    if analysis.truncated:
        return "The game was cut short at the round limit, with no winner."
    names = analysis.choices[0].scene.names
    winners = [name for name, chance in zip(names, analysis.chances[-1], strict=True) if chance]
    return f"{does(winners[0], 'win')}." if len(winners) == 1 else f"The win is shared by {listed(winners)}."


def _luckiest(analysis: Analysis) -> Table:
    moves, names, rows = analysis.record.moves, analysis.choices[0].scene.names, []
    for number in np.argsort(-analysis.luck.max(axis=1), kind="stable")[:_ROLLS_SHOWN]:
        move, luck = moves[number], analysis.luck[number]
        if luck.max() >= analysis.yardstick.least_mistake:
            made = f"{number + 1}. {names[move.player]}: {move.move}"
            rows.append([made, dice_text(move.dice), names[luck.argmax()], f"{100 * luck.max():+.1f}"])
    return Table(["after the move", "the dice", "favoured", "by, in points"], rows, left=3)


def _exhibit(mistake: Mistake, record: GameRecord) -> tuple[str, str]:
    scene, names = mistake.choice.scene, mistake.choice.scene.rules.action_names
    who = f"Move {mistake.choice.number}, a {mistake.grade} by {scene.names[scene.mover]}"
    moves = f"Played: {names[mistake.choice.action]}. Better: {names[mistake.best]}."
    lines = [table_text(scene), moves, *_said(record.moves[mistake.choice.number - 1].replies)]
    return f"{who} ({'exact' if mistake.exact else 'estimated'}): {mistake.words}.", "\n".join(lines)


def _said(replies: Sequence[str]) -> list[str]:
    return [f"{lead}: {reply}" for lead, reply in zip(("It said", "Asked again, it said"), replies, strict=False)]
