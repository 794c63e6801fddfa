"""Does the example's rollout agent improve on its base policy? python -m benchmarks.rollouts"""

import ballyhoo
from ballyhoo.core.threads import on_one_thread
from benchmarks.pages import publish, table
from benchmarks.training_runs import in_processes
from examples.lookahead import Rollout

SEED = 12
# The game, its preset, the base policy, and the games to play.
MATCHES = [
    ("circus-divas", "big-top", "pretrained", 1000),
    ("circus-divas", "big-top", "heuristic", 1000),
    ("step-right-up", "default", "pretrained", 1000),
    ("step-right-up", "default", "heuristic", 1000),
]


def row(game, preset, base, games):
    planner, adjust = type("Rollout", (Rollout,), {"base": base}), game == "step-right-up"
    asked = {"games": games, "seed": SEED, "preset": preset, "luck_adjusted": adjust}
    (result,) = on_one_thread(lambda: ballyhoo.evaluate(game, planner, [base], **asked)).results
    adjusted = result.adjusted.text(4) if adjust else ""
    return [f"`{game} {preset}`", f"`{base}`", f"{games:,}", result.score.text(4), adjusted, result.verdict]


if __name__ == "__main__":
    rows = in_processes(row, *zip(*MATCHES, strict=True))
    publish(
        "rollouts",
        "Rollouts on a base policy",
        "python -m benchmarks.rollouts",
        f"[The example's agent](../examples/lookahead.py), with {Rollout.copies} imagined games for each legal move, "
        f"against its own base policy. The seed is {SEED}, and intervals are 95%. A gain is a lower bound on what the "
        "base leaves to be gained. No gain shows only that so few rollouts cannot find it.",
        table(["Rules", "Base", "Games", "Score against the base", "Luck-adjusted", "Verdict"], rows),
    )
