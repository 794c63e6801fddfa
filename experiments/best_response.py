"""How much a frozen agent can be exploited: a policy trained against it alone."""

from dataclasses import dataclass
from typing import Any

from ballyhoo.agents.policy import Policy
from ballyhoo.agents.stored import stored_agent
from ballyhoo.core.errors import InputError
from ballyhoo.evaluation.evaluate import evaluate
from ballyhoo.evaluation.results import Evaluation
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.tables import Table
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.experiments.runs import RunPlan

GAMES = 200_000
# On top of the game's recipe. The opponent's replies are worked out a few games at a time, so a wide batch is quicker.
RECIPE = {"steps": 12_000_000, "num_games": 4096, "rollout_steps": 16}
LOWER_BOUND = "This is a lower bound: a longer or better search could find a stronger reply."


@dataclass(frozen=True, repr=False)
class Exploit(Shown):
    """A best response to a frozen agent, and how it did against that agent in games that it never trained on."""

    policy: Policy
    steps: int
    evaluation: Evaluation

    @property
    def score(self) -> Estimate:
        """The response's score, which is a lower bound on what the best possible reply would get."""
        return self.evaluation.results[0].outcome["score"].share()

    def table(self) -> Table:
        return self.evaluation.table()

    def blocks(self) -> list[str]:
        """All of it for a reader, as paragraphs."""
        played = self.evaluation
        verdicts = (
            "It found no weakness.",
            "That is within noise of an equal share.",
            "So the agent can be exploited.",
        )
        return [
            f"In {played.rules.summary()}, a response trained for {self.steps:,} steps scores {self.score.text(4)} "
            f"against {played.results[0].opponent} (95% interval over {played.games:,} games, seed {played.seed}).",
            f"{verdicts[self.score.side_of(1 / played.rules.players) + 1]} {LOWER_BOUND}",
            *(f"Note: {note}" for note in played.notes),
        ]

    def to_json(self) -> dict[str, Any]:
        figures = {"score": self.score.mean, "ci95": self.score.ci95, "lower_bound": True, "steps": self.steps}
        return self.evaluation.to_json() | {"agent": self.evaluation.results[0].opponent} | figures


def respond(plan: RunPlan, games: int) -> Exploit:
    """Train against the plan's opponent, and play it."""
    rules, total = plan.run.rules, plan.run.recipe.total_steps
    if (opponent := plan.learner.scored_against) is None:
        raise InputError(
            "`self`, `past` or a pool is not a frozen agent. Name a built-in agent, a run folder or a policy file."
        )
    policy = plan.execute().policy
    assert isinstance(policy, Policy)
    played = evaluate(rules, stored_agent("the response", policy), [opponent], games, plan.run.seed)
    return Exploit(policy, total, played)
