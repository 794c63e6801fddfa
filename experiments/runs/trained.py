"""A run that has trained, for a reader."""

from dataclasses import dataclass
from typing import Any

from ballyhoo.agents.learned.policy import Policy
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.evaluation.conditions import deal_notes
from ballyhoo.evaluation.results import Evaluation
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.seeds import figures_table
from ballyhoo.evaluation.stats.tables import Table
from ballyhoo.experiments.runs.table import cost_json, play_notes, taught
from ballyhoo.solvers.expert import ValueNetworks
from ballyhoo.training.run.folder import Run


@dataclass(frozen=True, repr=False)
class Trained(Shown):
    """A run that has trained.

    Attributes:
        run: Its `folder`, `rules`, `recipe` and `seed`.
        agent: What it learned, to enter in any match. None if that was not stored, and the run had finished before.
        evaluation: Its results against the baselines, if it played them now.
        steps: The decisions that it really made. A callback may stop it short, and a function may pass its budget.
        kept: Whether it had finished before, so that nothing was trained.
    """

    run: Run
    agent: AgentFactory | None
    evaluation: Evaluation | None
    steps: int
    kept: bool = False

    @property
    def policy(self) -> Policy | ValueNetworks | None:
        """Its policy or expert; or None if its learner's agent is not one that can be stored."""
        return self.agent.stored if self.agent else None

    def table(self) -> Table:
        """Its results against the baselines, if it played them."""
        return self.evaluation.table() if self.evaluation else figures_table(self.run.final_figures(), "mean [95%]")

    def blocks(self) -> list[str | Table]:
        """Paragraphs and tables for a reader, in order."""
        run = self.run
        head = f"Trained {run.origin.name} for" if run.origin.name else "Trained for"
        sentences = [f"{head} {self.steps:,} steps. The run is in {taught(run.folder, run)}.", *play_notes([run])]
        if self.policy is None:
            sentences.append("Its agent is not a `ballyhoo.Policy`, so it is not stored.")
        if self.evaluation:
            # Its notes state the other uses of a fixed set.
            sentences += deal_notes([run.read_evaluation()], ["training_deals"])
            return [" ".join(sentences), *self.evaluation.blocks(by_seat=False)]
        sentences += deal_notes([run.read_evaluation()])
        return [" ".join(sentences), self.table()] if self.table().rows else [" ".join(sentences)]

    def to_json(self) -> dict[str, Any]:
        """What `train --json` prints."""
        run = self.run
        facts = {"folder": str(run.folder), "train_seed": run.seed, "steps": self.steps}
        facts |= {"teacher": run.teacher} if run.teacher else {}
        return facts | (self.evaluation.to_json() if self.evaluation else run.read_evaluation()) | cost_json([run])
