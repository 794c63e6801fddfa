"""How much a frozen agent can be exploited: what `ballyhoo exploit` does, for Python."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ballyhoo.agents.learned import learned
from ballyhoo.agents.policy import Policy
from ballyhoo.configs.config_file import Layer
from ballyhoo.envs.catalog import game_name
from ballyhoo.envs.errors import InputError, whole_number
from ballyhoo.evaluation.evaluate import Evaluation, evaluate
from ballyhoo.evaluation.match import MAX_GAMES
from ballyhoo.evaluation.tally import Estimate
from ballyhoo.naming import AgentSpec
from ballyhoo.runs import keyword_layers, plan_run
from ballyhoo.settings import layers_of, own_rules, resolve

GAMES = 200_000
# On top of the game's recipe. The opponent's replies are worked out a few games at a time, so a wide batch is quicker.
RECIPE = {"steps": 12_000_000, "num_games": 4096, "rollout_steps": 16}
LOWER_BOUND = "This is a lower bound: a longer or better search could find a stronger reply."


@dataclass(frozen=True)
class Exploit:
    """A best response to a frozen agent, and how it did against that agent in games that it never trained on."""

    policy: Policy
    steps: int
    evaluation: Evaluation

    @property
    def score(self) -> Estimate:
        """The response's score, which is a lower bound on what the best possible reply would get."""
        return self.evaluation.results[0].outcome["score"].share()

    def to_json(self) -> dict[str, Any]:
        figures = {"score": self.score.mean, "ci95": self.score.ci95, "lower_bound": True, "steps": self.steps}
        return self.evaluation.to_json() | {"agent": self.evaluation.results[0].opponent} | figures


def respond(
    game: str,
    agent: AgentSpec,
    preset: str | None,
    layers: Sequence[Layer],
    out: str | Path | None = None,
    seed: int = 0,
    games: int = GAMES,
    device: str = "cpu",
    progress: Callable[[float, dict[str, float]], object] = lambda share_done, metrics: None,
) -> Exploit:
    """`exploit`, with the settings that follow the preset given as layers."""
    game = game_name(game)
    whole_number("games", games, 1, MAX_GAMES)
    own = Layer("", own_rules(game, agent).changed())
    layers = [own, *layers_of(game, preset), Layer("", train=RECIPE), *layers, Layer("", train={"eval_games": 0})]
    rules, recipe = resolve(game, layers)
    if rules.players == 1:
        raise InputError("Solitaire has no opponent to exploit. `ballyhoo eval --regret` measures a solitaire agent.")
    if rules.pays_money:
        raise InputError("A best response plays to win, so it needs the `win` reward. Add --set reward=win.")
    with tempfile.TemporaryDirectory() as scratch:
        plan = plan_run(game, layers, scratch if out is None else out, seed, agent, device=device)
        if plan.opponent is None:
            raise InputError("`self` is not a frozen agent. Name a built-in agent, a run folder or a policy file.")
        policy = plan.carry_out(lambda steps, metrics: progress(steps / recipe.total_steps, metrics)).policy
    evaluation = evaluate(rules, learned("the response", policy, rules), [plan.opponent], games, seed)
    return Exploit(policy, recipe.total_steps, evaluation)


def exploit(
    game: str,
    agent: AgentSpec,
    *,
    steps: int | str | None = None,
    games: int = GAMES,
    seed: int = 0,
    out: str | Path | None = None,
    device: str = "cpu",
    recipe: Mapping[str, Any] | None = None,
    preset: str | None = None,
    config: str | Path | None = None,
    **options: Any,
) -> Exploit:
    """Train a best response to `agent`, which takes all the other seats, and score it. Needs the `train` extra.

    The response's run folder is kept only if `out` names one.
    """
    layers = keyword_layers(game, None, config, options, recipe, steps)
    return respond(game, agent, preset, layers, out, seed, games, device)
