"""Is one learner better than another?"""

from dataclasses import dataclass
from functools import cached_property
from math import exp, inf, isfinite, sinh
from typing import Any

from ballyhoo.core.wording import listed
from ballyhoo.evaluation.stats.differences import chance_of_less, mean_of
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.evaluation.stats.verdicts import LogMean, Verdict
from ballyhoo.experiments.benchmark.protocol import LEAST_RELATIVE_REGRET, PROTOCOL
from ballyhoo.experiments.benchmark.relative import relative_seeds
from ballyhoo.experiments.benchmark.results import Results

# The logarithm of a ratio that is as good as infinite.
_HUGE = 100


@dataclass(frozen=True)
class Difference:
    """Two learners on one task, or overall.

    Attributes:
        first: The first one's regret, or overall its relative regret.
        second: The second one's regret.
        difference: The first less the second, so it is below 0 where the first is better.
        probability_of_improvement: The chance that a run of the first has less regret than a run of the second.
        decisions_to_pass: The decisions that each needed to pass `heuristic`, or None if it did not.
    """

    first: Estimate
    second: Estimate
    difference: Estimate
    probability_of_improvement: Estimate
    decisions_to_pass: tuple[int | None, int | None]

    def to_json(self) -> dict[str, Any]:
        return {
            "difference": self.difference.mean,
            "ci95": self.difference.ci95,
            **self.first.to_json("first"),
            **self.second.to_json("second"),
            **self.probability_of_improvement.to_json("probability_of_improvement"),
            "decisions_to_pass_heuristic": dict(zip(("first", "second"), self.decisions_to_pass, strict=True)),
        }


@dataclass(frozen=True)
class Pair:
    """Two learners' results on the same tasks. Every interval is across their seeds.

    Attributes:
        first: The results of the first.
        second: The results of the second.
        among: How many pairs are judged at once.
    """

    first: Results
    second: Results
    among: int = 1

    @property
    def tasks(self) -> dict[str, Difference]:
        """By the task's name."""
        found = {}
        for name, one in self.first.tasks.items():
            other = self.second.tasks[name]
            difference = (mean_of(one.finals) - mean_of(other.finals)).estimate()
            chance = chance_of_less([(one.finals, other.finals)])
            passing = one.decisions_to_pass, other.decisions_to_pass
            found[name] = Difference(one.regret, other.regret, difference, chance, passing)
        return found

    @property
    def overall(self) -> Difference:
        """In relative regret. Its interval excludes 0 just when the verdict is that they differ."""
        first, second, gap = self.first, self.second, self._log_ratio
        middle = exp((first.log_relative_regret().value + second.log_relative_regret().value) / 2)

        def as_difference(log_ratio: float) -> float:
            """Between two figures with that ratio, whose geometric mean is `middle`."""
            return 2 * middle * sinh(max(min(log_ratio, _HUGE), -_HUGE) / 2) if isfinite(log_ratio) else log_ratio

        mean = first.relative_regret.mean - second.relative_regret.mean
        difference = Estimate(mean, as_difference(gap.low), as_difference(gap.high))
        chance = chance_of_less([(task.finals, second.tasks[name].finals) for name, task in first.tasks.items()])
        passing = first.decisions_to_pass, second.decisions_to_pass
        return Difference(first.relative_regret, second.relative_regret, difference, chance, passing)

    @property
    def ratio(self) -> Estimate:
        """The first's relative regret over the second's, with the interval by which they are judged."""
        return _exponential(self._log_ratio)

    @property
    def better(self) -> str | None:
        """`first` or `second`; or None if these seeds cannot tell."""
        return {-1: "first", 0: None, 1: "second"}[int(self._verdict.sign)]

    @property
    def seeds_needed(self) -> int | None:
        """If it cannot tell: about how many seeds of each would, four times in five, were the gap as it seems."""
        if self.better:
            return None
        return int(self._verdict.seeds_to_tell) if self._log_ratio.ci95 else len(PROTOCOL.seeds)

    @property
    def ahead(self) -> tuple[list[str], list[str]]:
        """The tasks on which the first has the lower mean regret, and those on which the second has."""
        gaps = {name: task.regret.mean - self.second.tasks[name].regret.mean for name, task in self.first.tasks.items()}
        return [name for name, gap in gaps.items() if gap < 0], [name for name, gap in gaps.items() if gap > 0]

    @property
    def rests_on(self) -> list[str]:
        """If one is better on several tasks together, each task without which these seeds would not say so."""
        names, verdict = list(self.first.tasks), self._verdict
        if not self.better or len(names) == 1:
            return []
        others = {name: [place for place, other in enumerate(names) if other != name] for name in names}
        return [name for name in names if verdict.only(others[name]).sign != verdict.sign]

    @property
    def finding(self) -> str:
        """The answer, and how far it holds from task to task."""
        sentences = [self._answer]
        if self.rests_on:
            which = self.rests_on[0] if len(self.rests_on) == 1 else f"any one of {listed(self.rests_on)}"
            sentences.append(f"That does not survive leaving out {which}.")
        elif self.better and len(self.first.tasks) > 1:
            sentences.append("That survives leaving out any one task.")
        firsts, seconds = self.ahead
        if firsts and seconds:
            sentences.append(
                f"The tasks disagree: {self.first.learner} has the lower mean in {listed(firsts)}, and "
                f"{self.second.learner} in {listed(seconds)}."
            )
        return " ".join(sentences)

    def to_json(self) -> dict[str, Any]:
        return {
            "first": self.first.learner,
            "second": self.second.learner,
            "finding": self.finding,
            "better": self.better,
            "seeds_needed": self.seeds_needed,
            "tasks_disagree": all(self.ahead),
            "rests_on": self.rests_on,
            "overall": self.overall.to_json() | self.ratio.to_json("ratio"),
            "tasks": {name: task.to_json() for name, task in self.tasks.items()},
        }

    @property
    def _answer(self) -> str:
        first, second, gap = self.first.learner, self.second.learner, self._log_ratio
        if self.better == "second":
            first, second, gap = second, first, gap.taken_from(0)
        ratio = _exponential(gap)
        if self.better:
            digits = 2 if ratio.mean >= 0.05 else 4
            return f"{first} is better than {second}: it has {ratio.text(digits)} times the regret."
        if not ratio.ci95:
            return f"So few seeds cannot tell {first} from {second}: run about {self.seeds_needed:,} seeds of each."
        return (
            f"These seeds cannot tell {first} from {second}: the first has {ratio.text(2)} times the regret, and "
            f"a gap of {exp(self._verdict.gap_to_tell) - 1:.0%} would take about {self.seeds_needed:,} seeds of each."
        )

    @cached_property
    def _verdict(self) -> Verdict:
        first, second = (
            LogMean.of([relative_seeds(side.tasks[name]) for name in self.first.tasks], LEAST_RELATIVE_REGRET)
            for side in (self.first, self.second)
        )
        return Verdict(first, second, self.among)

    @property
    def _log_ratio(self) -> Estimate:
        low, high = self._verdict.interval
        return Estimate(float(self._verdict.gap), float(low), float(high))


def _exponential(logarithm: Estimate) -> Estimate:
    if logarithm.high > _HUGE:
        return Estimate(exp(logarithm.mean), -inf, inf)
    return Estimate(exp(logarithm.mean), exp(logarithm.low), exp(logarithm.high))
