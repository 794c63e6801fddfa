"""A situation's typical position: the table, and each move's value beside the agents' choices."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ballyhoo.agents.learned.agent import LearnedAgent
from ballyhoo.agents.learned.policy import Policy
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.rendering.canvas import Pictures, picture
from ballyhoo.envs.rendering.render import table_text
from ballyhoo.envs.rendering.scene import Scene
from ballyhoo.evaluation.reports.charts import COLOURS, Chart, label
from ballyhoo.evaluation.situations.situation import BEST_PLAY, Situation
from ballyhoo.evaluation.stats.tables import Cell, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import SubFigure


@dataclass(frozen=True)
class TypicalPosition(Chart):
    """`axis` says what the values are.

    Attributes:
        values: By each legal move's name, its value, which is NaN if none is known.
        choices: For each agent, a mark for each move: its choice, and any probability that it gives the move.
    """

    scene: Scene
    values: Mapping[str, float]
    choices: Mapping[str, Mapping[str, str]]

    @classmethod
    def of(cls, situation: Situation, unit: str, policies: Mapping[str, Policy]) -> TypicalPosition:
        """As the mover sees it. `policies` has those of the agents that can give their probabilities."""
        batch, seen, row = situation.position, situation.differences, situation.typical
        rules, mover, legal = batch.rules, int(batch.players[0]), np.flatnonzero(batch.masks[0]).tolist()
        rivals = iter(["Rival"] if rules.players == 2 else [f"Rival {place}" for place in range(1, rules.players)])
        scene = Scene(
            batch.records[0], rules, ["Mover" if it == mover else next(rivals) for it in range(rules.players)], mover
        )
        names = {action: scene.view.label(scene, action) for action in legal}
        if len(set(names.values())) < len(names):
            names = {action: rules.action_names[action] for action in legal}
        made = {situation.worse: seen.decisions.actions[row], situation.better: seen.others[row]}
        choices = {}
        for agent, chosen in made.items():
            marks = {action: "\u2713" if action == chosen else "" for action in legal}
            if agent in policies:
                chances = LearnedAgent(policies[agent], rules).probabilities(batch.observations, batch.masks)[0]
                marks = {action: f"{mark} {chances[action]:.0%}".strip() for action, mark in marks.items()}
            choices[agent] = {names[action]: mark for action, mark in marks.items()}
        values = {names[action]: float(seen.decisions.values[row, action]) for action in legal}
        return cls("A typical position", unit, scene, values, choices)

    def height_if(self, narrow: bool) -> float:
        moves = 0.6 + 0.24 * len(self.values)
        return 0.4 + (self._scene_height(3.6) + moves if narrow else max(self._scene_height(3.9), moves))

    def _scene_height(self, width: float) -> float:
        if not load_game(self.scene.rules).has(Pictures):
            return 0.2 * len(table_text(self.scene).splitlines())
        image = picture(self.scene)
        return width * image.height / image.width

    def draw_in(self, figure: SubFigure, narrow: bool) -> dict[str, object]:
        if narrow:
            scene, moves = figure.subplots(2, 1, height_ratios=[self._scene_height(3.6), 0.3 + 0.24 * len(self.values)])
        else:
            scene, moves = figure.subplots(1, 2, width_ratios=[4, 3])
        scene.axis("off")
        if load_game(self.scene.rules).has(Pictures):
            scene.imshow(np.asarray(picture(self.scene)), interpolation="none")
        else:
            scene.text(0, 0.5, table_text(self.scene), family="monospace", fontsize=8, va="center")
        return self.draw(moves, 1 if narrow else (0.3 + 0.24 * len(self.values)) / (self.height_if(narrow) - 0.5))

    def draw(self, axes: Axes, height: float = 1) -> dict[str, object]:
        """The table of moves, with the best one in colour, in this share of the axes' height."""
        from matplotlib.transforms import Bbox

        shown = self.table()
        headings = [label(heading, 12) for heading in shown.headings]
        cells = [[label(cell, 18) for cell in row] for row in shown.texts()]
        widths = [2 + max(len(line[column]) for line in [headings, *cells]) for column in range(len(headings))]
        axes.axis("off")
        drawn = axes.table(
            cells,
            colLabels=headings,
            colWidths=[width / sum(widths) for width in widths],
            bbox=Bbox.from_bounds(0, (1 - height) / 2, 1, height),
            edges="B",
            cellLoc="center",
        )
        drawn.auto_set_font_size(False)
        best = np.fmax.reduce(list(self.values.values()))
        for (row, _), cell in drawn.get_celld().items():
            is_best = row > 0 and list(self.values.values())[row - 1] == best
            cell.set(edgecolor="#bbbbbb", linewidth=0.6)
            cell.set_text_props(
                fontsize=7.5,
                fontweight="bold" if row == 0 or is_best else "normal",
                color=COLOURS[0] if is_best else "black",
            )
        return {}

    def table(self) -> Table:
        agents = [agent for agent in self.choices if agent != BEST_PLAY]
        has_values = not np.isnan(list(self.values.values())).all()
        rows: list[list[Cell]] = [
            [move, *([value] if has_values else []), *(self.choices[agent][move] for agent in agents)]
            for move, value in self.values.items()
        ]
        return Table(["move", *([self.axis] if has_values else []), *agents], rows)
