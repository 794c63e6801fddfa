import shlex

import numpy as np
import pytest

import ballyhoo
from ballyhoo.cli.main import main
from ballyhoo.solvers.expert import ValueNetworks
from tests.solvers import winning

GAME = "step-right-up"
SMALL = {"rollout_size": 600, "eval_games": 0, "checkpoint_seconds": 0}


@pytest.mark.parametrize("case", winning.LAST_TURN, ids=lambda case: str(case["seed"]))
def test_the_last_turn_is_exact(case):
    assert winning.last_turn_error(case) < 1e-5


@pytest.mark.slow
def test_a_fitted_expert_finds_the_values_of_a_game_small_enough_to_solve(tmp_path):
    ballyhoo.train(GAME, tmp_path, expert=True, steps="720k", recipe={"eval_games": 0}, rounds=2, open_hands=True)
    for case in winning.TWO_ROUNDS:
        assert winning.opening_value(case, tmp_path) == pytest.approx(case["win"], abs=0.01)


@pytest.mark.parametrize("preset", ["default", "boomtown"])
@pytest.mark.parametrize("players", range(2, 7))
def test_a_shipped_expert_gives_the_openers_an_even_share_on_average(preset, players):
    games = ballyhoo.batch(GAME, 60, seed=0, preset=preset, players=players)
    values = ballyhoo.solver(games, "win").batch_values(games.observations, games.masks)
    assert np.nanmax(values, axis=1).mean() == pytest.approx(1 / players, abs=0.04)


def test_the_expert_beats_the_heuristic():
    assert ballyhoo.evaluate(GAME, "expert", "heuristic", games=600, luck_adjusted=True).results[0].adjusted.low > 0.52


def test_values_do_not_depend_on_the_rest_of_the_batch_or_on_what_came_before():
    games = ballyhoo.batch(GAME, 40, seed=1, preset="boomtown", players=3)
    solver, agent, seen = ballyhoo.solver(games, "win"), ballyhoo.agent("random", games, seed=0), []
    for _ in range(40):
        seen.append((games.observations.copy(), games.masks.copy()))
        games.step(agent.act_batch(*seen[-1]))
    together = [solver.batch_values(*decisions) for decisions in seen]
    for (observations, masks), values in zip(seen[::-1], together[::-1], strict=True):
        np.testing.assert_array_equal(solver.batch_values(observations[7:8], masks[7:8]), values[7:8])


@pytest.mark.parametrize(("game", "options"), [("circus-divas", {"target": 20}), (GAME, {"reward": "coins"})])
def test_where_optimal_plays_for_the_reward_it_is_the_expert(game, options):
    rules = ballyhoo.make_rules(game, **options)
    assert ballyhoo.agent("expert", rules).yardstick is ballyhoo.agent("optimal", rules).yardstick


def test_unfitted_rules_are_refused_with_a_command_that_fits_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rules = ballyhoo.make_rules(GAME, rounds=2, hire_prices=[1, 2, 3, 4, 5])
    with pytest.raises(ballyhoo.InputError, match="No expert is fitted") as refusal:
        ballyhoo.agent("expert", rules)
    with pytest.raises(ballyhoo.InputError, match="No expert is fitted"):
        ballyhoo.action_values(ballyhoo.batch(rules), "win")
    command = shlex.split(str(refusal.value).partition(": ballyhoo ")[2])
    with pytest.raises(SystemExit, match="0"):
        main([*command, "--steps", "7200", "--set", "train.eval_games=10"])
    assert ballyhoo.evaluate(GAME, "runs/expert", "random", games=100).rules == rules
    assert not ballyhoo.evaluate(rules, "greedy", regret=True, objective="win", judge="runs/expert", games=20).regret
    with pytest.raises(ballyhoo.InputError, match="cannot judge or play"):
        ballyhoo.agent("runs/expert", ballyhoo.make_rules(rules, start_coins=4))


def test_a_resumed_fit_is_the_unbroken_one(tmp_path):
    def fit(folder, seed):
        return ballyhoo.train(GAME, tmp_path / folder, expert=True, seed=seed, steps=1800, recipe=SMALL, rounds=2)

    whole = fit("run", 0).policy.checksum
    assert fit("other", 1).policy.checksum != whole
    with pytest.MonkeyPatch.context() as patch:
        from ballyhoo.training.expert.fitting import Fitter

        improve = Fitter.improve
        patch.setattr(Fitter, "improve", lambda self: improve(self) if self.steps < 1200 else 1 / 0)
        with pytest.raises(ZeroDivisionError):
            fit("broken", 0)
    assert ValueNetworks.load(tmp_path / "broken").checksum != whole
    assert ballyhoo.train(GAME, tmp_path / "broken", resume=True).policy.checksum == whole


@pytest.mark.parametrize("size", [0, 50, 5000])
def test_a_damaged_expert_is_refused(size, tmp_path):
    ballyhoo.solver(GAME, "win").networks.save(path := tmp_path / "expert.safetensors")
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(ballyhoo.InputError, match=r"expert\.safetensors"):
        ballyhoo.agent(path, GAME)
