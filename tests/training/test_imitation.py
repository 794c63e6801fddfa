import io
import json
import signal

import numpy as np
import pytest
import torch

import ballyhoo
from ballyhoo.agents.naming.names import agent_factory
from ballyhoo.core.interruption import Interrupted
from ballyhoo.training.imitation import pupil
from ballyhoo.training.imitation.teacher import Teacher
from tests.training.networks import Plain

SHORT = {"num_games": 128, "rollout_steps": 16, "minibatch": 256, "epochs": 2, "eval_games": 0}
QUICK_GAME = {"target": 20}


def teach(out, teacher="greedy", steps=4096, recipe=(), **more):
    recipe = SHORT | dict(recipe)
    return ballyhoo.train("circus-divas", out, imitate=teacher, steps=steps, recipe=recipe, **QUICK_GAME, **more)


def positions(rules, player):
    games, agent, seen = ballyhoo.batch(rules, 200, seed=9), ballyhoo.agent(player, rules), []
    for _ in range(20):
        seen.append((games.observations.copy(), games.masks.copy()))
        games.step(agent.act_batch(*seen[-1]))
    return map(np.concatenate, zip(*seen, strict=True))


def test_the_gradient_is_that_of_the_stated_loss():
    rng = np.random.default_rng(0)
    outputs, returns = rng.normal(size=(50, 6)).astype(np.float32), rng.normal(size=50).astype(np.float32)
    masks, known = (rng.random((50, 5)) < 0.6).astype(np.int8), rng.random(50) < 0.5
    regrets = (rng.random((50, 5)) * (rng.random((50, 5)) < 0.7)).astype(np.float32)
    masks[:, 0], regrets[:, 0] = 1, 0
    found = pupil.lesson_gradient(outputs, masks, regrets, returns, known, 2.0, 0.3, 1.5, np.zeros(1, pupil.LOSSES))

    given = torch.tensor(outputs, requires_grad=True)
    probs = given[:, :-1].masked_fill(torch.tensor(masks == 0), -torch.inf).softmax(1)
    errors = (given[:, -1] - torch.tensor(returns)) * torch.tensor(known)
    expected, of_best = ((probs * torch.tensor(it)).sum(1) for it in (regrets, regrets == 0))
    (2.0 * expected - 0.3 * of_best.log() + 1.5 * errors**2).mean().backward()
    np.testing.assert_allclose(found, given.grad.numpy(), atol=1e-6)


def test_a_pupil_of_a_scripted_agent_makes_its_moves(tmp_path):
    trained = teach(tmp_path, steps=40_000)
    rules = trained.run.rules
    observations, masks = positions(rules, "greedy")
    moves = (ballyhoo.agent(it, rules).act_batch(observations, masks) for it in (trained.policy, "greedy"))
    assert np.mean(next(moves) == next(moves)) > 0.95


def test_a_pupil_of_the_solver_learns_its_moves_and_values(tmp_path):
    trained = teach(tmp_path, "optimal", 60_000)
    rules = trained.run.rules
    pupils, greedys = (ballyhoo.evaluate(rules, it, regret=True, games=600).regret for it in (trained.policy, "greedy"))
    assert pupils.per_game.high < greedys.per_game.low / 3
    observations, masks = positions(rules, "heuristic")
    chances = np.nanmax(ballyhoo.solver(rules).batch_values(observations, masks), axis=1)
    assert np.abs(trained.policy.values(observations) * 0.5 + 0.5 - chances).mean() < 0.06


@pytest.mark.parametrize(("options", "teacher"), [({"players": 1}, "optimal"), ({"players": 4}, "expert")])
def test_a_teachers_values_are_the_rewards_still_to_come(options, teacher):
    games = ballyhoo.batch("step-right-up", 600, seed=1, deals=3, **options)
    advisor, rows = Teacher(agent_factory(teacher, games.rules), games), np.arange(600)
    first, expected, paid, live = games.players.copy(), advisor.advise().returns, np.zeros(600), np.ones(600, bool)
    while live.any():
        games.step(advisor.advise().moves)
        paid += games.rewards[rows, first] * live / games.rules.reward_unit
        live &= ~games.done
    assert abs((paid - expected).mean()) < 3.5 * (paid - expected).std() / 600**0.5


def test_values_for_another_objective_are_not_taken_for_the_reward():
    games = ballyhoo.batch("step-right-up", 4, seed=1, deals=1)
    assert Teacher(agent_factory("optimal", games.rules), games).advise().returns is None


def test_a_teacher_with_a_memory_has_one_seat_of_a_game():
    heard = []

    class Spy(ballyhoo.Agent):
        def act_in_games(self, observations, masks, ids):
            heard.append((id(self), games.players[0]))
            return masks.argmax(axis=1)

    games = ballyhoo.batch("step-right-up", 1, seed=0)
    advisor = Teacher(agent_factory(Spy, games.rules), games)
    for _ in range(30):
        games.step(advisor.advise().moves)
    assert len(set(heard)) == len({agent for agent, _ in heard}) == 2


def test_a_stopped_pupil_resumes_to_the_same_policy(tmp_path):
    class Fickle(ballyhoo.Agent):
        identity, calls = "1", 0

        def act_batch(self, observations, masks):
            Fickle.calls += 1
            if Fickle.calls == 40:
                signal.raise_signal(signal.SIGTERM)
            return (self.rng.random(masks.shape) * masks).argmax(axis=1)

    with pytest.raises(Interrupted):
        teach(tmp_path / "broken", Fickle, 8192)
    resumed = ballyhoo.train("circus-divas", tmp_path / "broken", resume=True, imitate=Fickle)
    whole = teach(tmp_path / "whole", Fickle, 8192)
    assert np.array_equal(resumed.policy.layers[0][0], whole.policy.layers[0][0])


def test_a_taught_policy_says_so_wherever_it_is_named_and_so_do_its_heirs(tmp_path):
    trained = teach(tmp_path / "pupil")
    heir = ballyhoo.train(trained.run.rules, tmp_path / "heir", init=tmp_path / "pupil", steps=2048, recipe=SHORT)
    for run in trained, heir:
        assert ballyhoo.Policy.load(run.run.folder).teacher == "greedy"
        assert "taught by greedy" in run.blocks()[0]
        assert run.to_json()["teacher"] == "greedy"
    matches = ballyhoo.evaluate("circus-divas", "random", [tmp_path / "heir"], games=10, **QUICK_GAME)
    rated = ballyhoo.tournament("circus-divas", [tmp_path / "pupil", "random"], games=10)
    curves = ballyhoo.report(tmp_path / "pupil", tmp_path / "curves.html")
    settings = {"imitate": "greedy", "recipe": SHORT | {"steps": 1}, **QUICK_GAME}
    swept = ballyhoo.sweep("circus-divas", "train", {"train.epochs": [1]}, tmp_path / "sweep", **settings)
    ballyhoo.watch(
        "circus-divas", [tmp_path / "pupil", "random"], pace=0, save=tmp_path / "game.json", out=io.StringIO()
    )
    assert "(taught)" in (tmp_path / "game.json").read_text()
    for result in matches, rated, curves, swept:
        assert "taught by greedy" in json.dumps(result.to_json())


def test_your_own_network_can_be_taught(tmp_path):
    teach(tmp_path, network=Plain)
    assert ballyhoo.agent(tmp_path, ballyhoo.make_rules("circus-divas", **QUICK_GAME), network=Plain).policy.teacher


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"teacher": "nobody"}, "nobody"),
        ({"opponent": "random"}, "Leave out --opponent"),
        ({"init": "pretrained"}, "Leave out --init"),
        ({"learner": "mmd"}, "Leave out --imitate"),
        ({"expert": True}, "Leave out --imitate"),
        ({"recipe": {"clip_range": 0.1}}, "clip_range"),
    ],
)
def test_what_a_pupil_cannot_use_is_refused(tmp_path, more, message):
    with pytest.raises(ballyhoo.InputError, match=message):
        teach(tmp_path / "run", **more)
    assert not (tmp_path / "run").exists()


def test_a_file_cannot_name_a_teachers_code_and_the_benchmark_takes_no_teacher(tmp_path):
    (tmp_path / "taught.toml").write_text('[train]\nimitate = "mine:Agent"')
    with pytest.raises(ballyhoo.InputError, match="--imitate mine:Agent"):
        ballyhoo.train("circus-divas", tmp_path / "run", config=tmp_path / "taught.toml")
    with pytest.raises(ballyhoo.InputError, match="without a teacher"):
        ballyhoo.benchmark("ppo", tmp_path / "entry", recipe={"imitate": "expert"})


@pytest.mark.parametrize("settings", [{"preset": "boomtown"}, {"hire_prices": [1, 2, 3, 4, 5]}])
def test_a_pupil_has_the_network_of_the_recipe_that_suits_its_rules(tmp_path, settings):
    trained = ballyhoo.train("step-right-up", tmp_path, imitate="greedy", steps=1, recipe=SHORT, **settings)
    assert (trained.run.recipe.layers, trained.run.recipe.slot_units) == ((96, 64, 64), 0.4)
