"""Find the best response to a frozen agent: with the game's solver where that applies, and else by a search."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import ceil

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.learned.policy import Policy
from ballyhoo.agents.learned.stored import stored_agent
from ballyhoo.agents.move_chances import as_opponent
from ballyhoo.agents.naming.builtin import available, baselines
from ballyhoo.agents.naming.factory import AgentFactory, without_sample
from ballyhoo.agents.naming.identity import identity_of
from ballyhoo.agents.naming.names import policy_of
from ballyhoo.agents.optimal import YardstickAgent, player_of
from ballyhoo.core import progress
from ballyhoo.core.errors import InputError
from ballyhoo.envs.adapters.opponents.actors import remembers
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.evaluate import evaluate
from ballyhoo.evaluation.gaps import GapWatcher
from ballyhoo.evaluation.match import CHUNK, Match, versus
from ballyhoo.evaluation.race import Entry, race
from ballyhoo.evaluation.results import Evaluation
from ballyhoo.evaluation.situations.decisions import MOST_GAMES
from ballyhoo.evaluation.situations.situation import mistakes_in
from ballyhoo.experiments.exploitability import Exploit, WeakPoint
from ballyhoo.experiments.runs.plan import RunPlan
from ballyhoo.solvers.responses import Responses
from ballyhoo.solvers.yardstick import Yardstick
from ballyhoo.solvers.yardsticks import Yardsticks, exact_solver

GAMES = 200_000
# On top of the game's recipe. The opponent's replies are worked out a few games at a time, so a wide batch is quicker.
RECIPE = {"steps": 12_000_000, "num_games": 4096, "rollout_steps": 16}
# Valuing moves is slow. So this many games go with an exact score; and a measured score
# gets more only until its interval reaches about this far on each side.
_FEW_GAMES, _NARROW_ENOUGH = 24_000, 7e-5


def can_solve(rules: Rules, agent: AgentFactory) -> bool:
    """Whether `solve_for` applies: the game has such a solver, it takes these rules, and the agent has no memory."""
    return load_game(rules).has(Responses) and bool(_exact_win_yardstick(rules)) and not remembers(agent.make(rules, 0))


def solve_for(rules: Rules, agent: AgentFactory, games: int, seed: int) -> Exploit:
    """Solve for the best response. Unless that is exact, compare it with the known agents, and measure the best."""
    part, yardsticks = load_game(rules).part(Responses), Yardsticks(rules)
    few = min(games, _FEW_GAMES)
    solver, built = exact_solver(rules), agent.make(rules, 0)
    if type(built) is YardstickAgent and type(built.yardstick) is type(solver) and built.yardstick.rules == rules:
        # Perfect play is the best response to itself.
        response, value = player_of(yardsticks, solver), float(solver.openings(None, 1, seed).values[0])
        found = Exploit(_final_match(rules, response, agent, few, seed), (value, 1 - value))
    else:
        # An agent that has a fast path still makes the moves of its class.
        exact = type(built) in part.exact_against and bool(getattr(built, "fast_path", None))
        solved = part.solve(rules, as_opponent(agent, rules, seed), exact)
        response = AgentFactory("the solved response", partial(_solved_agent, solved.yardstick), memoryless=True)
        if exact:
            found = Exploit(_final_match(rules, response, agent, few, seed), solved.by_seat)
        else:
            tried = _race(rules, [response, *_known_agents(rules, agent)], agent, games, seed)
            note = f"The solver's tables leave out {part.leaves_out}, which {agent.name} may use, so it was measured."
            found = Exploit(_measure(rules, tried[0], agent, games, seed), tried=tried, notes=[note])
    lineup, watched = versus(rules, agent, found.response), min(games, MOST_GAMES)
    with progress.bar("Looking for mistakes", watched) as update:
        match = Match(rules, lineup, watched, derive_seed(seed, "weak"), watchers=[partial(GapWatcher, solver)])
        situations = mistakes_in(match.play(update).decisions, agent.name, solver.tolerance)
    return replace(found, weak_points=[WeakPoint.of(situation) for situation in situations])


def search_for(
    rules: Rules, agent: AgentFactory, games: int, seed: int, plan_from: Callable[[AgentFactory | None], RunPlan]
) -> Exploit:
    """Play the known agents, train on from the best that is a policy, and measure the best of them all.

    Args:
        rules: The rules of every game.
        agent: The frozen agent.
        games: The most games in the final match, and in each response's matches before it.
        seed: Fixes all the games.
        plan_from: Gives the run that trains against the agent, starting from that policy or from nothing.
    """
    # Bad settings are refused before any game.
    fresh = plan_from(None)
    fresh.run.check_unused()
    known = _race(rules, _known_agents(rules, agent), agent, games, seed)
    plan, began = _warm_start(fresh, [entry.agent for entry in known], plan_from)
    trained = plan.execute()
    assert isinstance(trained.policy, Policy)
    finalists = _race(rules, [known[0].agent, stored_agent("the trained response", trained.policy)], agent, games, seed)
    notes = [f"A response was trained for {trained.steps:,} steps, starting from {began}"]
    if can_solve(rules, agent):
        notes.append("Without --steps, --out or any other setting of training, the response is solved for.")
    played = _measure(rules, finalists[0], agent, games, seed)
    return Exploit(played, tried=[*finalists, *known[1:]], policy=trained.policy, steps=trained.steps, notes=notes)


def _warm_start(
    fresh: RunPlan, best_first: Sequence[AgentFactory], plan_from: Callable[[AgentFactory], RunPlan]
) -> tuple[RunPlan, str]:
    """The run that starts from the best policy, unless the user's settings rule that out; and its start in words."""
    if chosen := getattr(fresh.run.recipe, "init", ""):
        return fresh, f"{chosen}."
    start = next((agent for agent in best_first if policy_of(agent)), None)
    if start is None:
        return fresh, "nothing, as no known agent is a policy."
    name = without_sample(start.name) or start.name
    try:
        return plan_from(replace(start, name=name)), f"{name}."
    except InputError:
        return fresh, f"nothing, as the settings ask for another network than that of {name}."


def _known_agents(rules: Rules, agent: AgentFactory) -> list[AgentFactory]:
    """The built-in agents that play to win, likeliest winner first; and the agent itself, if it is not among them."""
    known = [found for name in ("expert", "pretrained", *baselines(rules)[::-1]) if (found := available(name, rules))]
    identity = identity_of(agent, rules)
    if identity is None or identity not in (identity_of(each, rules) for each in known):
        known.append(replace(agent, stands_for="the agent itself"))
    return known


def _race(rules: Rules, responses: Sequence[AgentFactory], agent: AgentFactory, games: int, seed: int) -> list[Entry]:
    return race(rules, responses, agent, games, derive_seed(seed, "race"), _exact_win_yardstick(rules))


def _measure(rules: Rules, winner: Entry, agent: AgentFactory, games: int, seed: int) -> Evaluation:
    """The winner's score on fresh games. The race shows how many it needs, so stopping adds no bias."""
    margin = (winner.score.high - winner.score.low) / 2
    needed = CHUNK * ceil(winner.games * (margin / _NARROW_ENOUGH) ** 2 / CHUNK)
    return _final_match(rules, winner.agent, agent, min(games, max(needed, _FEW_GAMES)), seed)


def _final_match(rules: Rules, response: AgentFactory, agent: AgentFactory, games: int, seed: int) -> Evaluation:
    return evaluate(rules, response, [agent], games, seed, luck_adjusted=bool(_exact_win_yardstick(rules)))


def _exact_win_yardstick(rules: Rules) -> Yardstick | None:
    """The yardstick of the win, if it is exact. An expert could take out luck too, but slowly for so many games."""
    yardsticks = Yardsticks(rules)
    if not yardsticks.has("win"):
        return None
    yardstick = yardsticks.find("win")
    return yardstick if yardstick.exact else None


def _solved_agent(yardstick: Yardstick, rules: Rules, seed: int) -> Agent:
    if rules != yardstick.rules:
        raise InputError(
            f"This response was solved for {yardstick.rules.summary()}, and cannot play {rules.summary()}."
        )
    return YardstickAgent(yardstick, rules, seed)
