"""The solver with a side fixed, against known values and against the engine."""

import numpy as np
import pytest

import ballyhoo
from ballyhoo.agents.move_chances import as_opponent
from ballyhoo.agents.naming.names import agent_factory
from ballyhoo.agents.optimal import YardstickAgent
from ballyhoo.envs.circus_divas.rules import Action, Phase
from ballyhoo.solvers.circus_divas.hiring import OPENER, OTHER
from ballyhoo.solvers.circus_divas.lookahead import POSITION
from ballyhoo.solvers.circus_divas.response import solve_response
from ballyhoo.solvers.circus_divas.solution import Solution, iterate
from ballyhoo.solvers.circus_divas.tabulation import tabulate
from ballyhoo.solvers.circus_divas.troupes import DIGITS, GATE
from ballyhoo.solvers.responses import Opponent


class Moody(ballyhoo.Agent):
    """Draws its moves, by all that the solver's tables hold and nothing else. It often passes, or spends a win away."""

    def probabilities(self, observations, masks):
        (mine, theirs), troupes = self.read(observations, "money").T, self.read(observations, "troupe").sum(axis=2)
        die, extra = self.read(observations, "tantrum").argmax(axis=1), self.read(observations, "extra_show")
        mood = np.where(extra, 0, mine + 2 * theirs) + die + troupes[:, 0] + 3 * troupes[:, 1]
        weights = np.tile([6.0, 5, 4, 3, 2, 1, 0, 1, 0], (len(masks), 1))
        weights[:, Action.DONE] = np.where(self.read(observations, "phase")[:, 0], 2, 30)
        weights[:, Action.RELEASE] = np.where(mood % 3, 0.05, 9)
        weights *= masks
        return weights / weights.sum(axis=1, keepdims=True)

    def act_batch(self, observations, masks):
        draws = self.rng.random((len(masks), 1))
        return (self.probabilities(observations, masks).cumsum(axis=1) > draws).argmax(axis=1)


class Copycat(ballyhoo.Agent):
    """Hires only after its rival has, and then as well as `heuristic`."""

    def act_batch(self, observations, masks):
        moves = ballyhoo.agent("heuristic", self.rules).act_batch(observations, masks)
        return np.where(self.read(observations, "troupe").any(axis=(1, 2)), moves, Action.DONE)


def solve_and_play(agent, games, **options):
    rules = ballyhoo.make_rules("circus-divas", **options)
    solved = solve_response(rules, as_opponent(agent_factory(agent, rules), rules, 0), exact=True)
    (played,) = ballyhoo.evaluate(rules, YardstickAgent(solved.yardstick, rules), [agent], games=games).results
    return solved.by_seat, played.outcome


def assert_scores(outcome, by_seat):
    for seat, score in enumerate(by_seat):
        assert outcome[f"seat{seat}.score"].share().one_of(20).side_of(score) == 0


@pytest.mark.slow
def test_sweeps_and_the_lookahead_agree_on_a_fixed_sides_tantrums():
    rules = ballyhoo.make_rules("circus-divas", target=8, start_money=6)
    fixed = tabulate(rules, as_opponent(agent_factory(Moody, rules), rules, 0), OTHER)
    solved = Solution(iterate(rules.target, fixed), fixed)
    # An opener who releases a d4 before any other die has rolled is at the start of a round without it, gate in hand.
    troupes = np.array(
        [(opener, other) for opener in range(2, 64, 2) for other in range(0, 64, 2) if not opener & other]
    )
    dollars = np.random.default_rng(0).integers(rules.target, size=troupes.shape)
    positions = np.zeros(len(troupes), POSITION)
    positions["phase"], positions["troupe"] = Phase.TANTRUM, troupes | [1, 0]
    positions["earned"][:, OPENER] = GATE[troupes[:, OPENER]]
    positions["money"] = dollars + positions["earned"]
    solved.action_values(positions, values := np.zeros((len(troupes), len(rules.action_names))))
    assert values[:, Action.RELEASE] == pytest.approx(solved.start[DIGITS[troupes] @ [1, 2], *dollars.T], abs=2e-6)


@pytest.mark.slow
@pytest.mark.parametrize(("agent", "known"), [("greedy", (0.717106, 0.717359)), ("cautious", (0.723324, 0.393169))])
def test_known_values(agent, known):
    by_seat, outcome = solve_and_play(agent, 60_000, target=20)
    assert by_seat == pytest.approx(known, abs=1e-5)
    assert_scores(outcome, by_seat)


@pytest.mark.slow
@pytest.mark.parametrize("agent", [Moody, "random"])
def test_the_engine_gives_the_solved_score_against_an_agent_that_draws_its_moves(agent):
    by_seat, outcome = solve_and_play(agent, 600_000, target=20, start_money=16)
    assert_scores(outcome, by_seat)


@pytest.mark.slow
def test_a_response_that_can_wait_for_ever_hires_if_that_beats_a_draw():
    by_seat, outcome = solve_and_play(Copycat, 120_000, target=20)
    assert min(by_seat) >= 0.5
    assert max(by_seat) > 0.6
    assert_scores(outcome, by_seat)


@pytest.mark.slow
@pytest.mark.parametrize("who", [OPENER, OTHER])
def test_an_agent_that_consults_the_solver_can_be_asked(who):
    """The solver refuses any observation that is not a possible decision."""
    rules = ballyhoo.make_rules("circus-divas", target=8, start_money=6)
    solver, choices = ballyhoo.solver(rules), []

    def seated_at(batch):
        def chances(rows):
            corners = rows[[0, len(rows) // 2, -1]]
            values = solver.batch_values(batch.observations[corners], batch.masks[corners])
            choices.extend(np.isfinite(values).sum(axis=1))
            return batch.masks[rows] / batch.masks[rows].sum(axis=1, keepdims=True)

        return chances

    tabulate(rules, Opponent(seated_at), who)
    assert min(choices) == 2
