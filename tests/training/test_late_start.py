import numpy as np
import pytest

import ballyhoo
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.settings import sources_of
from ballyhoo.experiments.runs.planning import agent_source
from ballyhoo.training.arena import SelfPlay
from ballyhoo.training.ppo.learner import Ppo


@pytest.mark.parametrize("options", [{}, {"players": 6, "refunds_from": "anyone"}, {"rounds": 4}])
def test_late_games_are_positions_of_the_second_round_and_play_to_an_end(options):
    arena = SelfPlay(ballyhoo.make_rules("step-right-up", **options), 50, seed=0)
    games, player, rules = arena.batch, ballyhoo.agent("greedy", arena.rules), arena.rules
    arena.begin_rollout(0, 1.0, late_start=True)
    while games.records["episode"].min() < 2:
        _, _, done, _ = arena.step(player.act_batch(games.observations, games.masks))
        late = games.records[done]
        assert (late["round"] == 1).all()
        assert (np.count_nonzero(late["hand"][:, : rules.players], axis=3) == rules.rounds - 1).all()
        played = late["played"][:, : rules.players, 1].max(axis=2)
        assert (late["refund_faces"][:, : rules.players] & played == played).all()
        if len(late):
            # It refuses any observation that real play could not give.
            player.imagine(games.observations[done])


@pytest.mark.parametrize(("game", "options"), [("circus-divas", {}), ("step-right-up", {"rounds": 2})])
def test_rules_with_no_late_start_refuse_it(tmp_path, game, options):
    with pytest.raises(ballyhoo.InputError, match="late_start"):
        ballyhoo.train(game, tmp_path / "run", recipe={"late_start": True, "head_start": 0.5}, **options)
    assert not (tmp_path / "run").exists()


def test_boomtown_with_two_rounds_trains_without_one(tmp_path):
    recipe = {"num_games": 16, "rollout_steps": 8, "eval_games": 0}
    trained = ballyhoo.train("step-right-up", tmp_path, preset="boomtown", rounds=2, steps=1, recipe=recipe)
    assert not trained.run.recipe.late_start


@pytest.mark.parametrize("opponent", ["expert", "self,expert"])
def test_an_opponent_that_opens_gets_positions_that_it_can_read(tmp_path, opponent):
    recipe = {"num_games": 32, "rollout_steps": 128, "eval_games": 0}
    trained = ballyhoo.train("step-right-up", tmp_path, preset="boomtown", opponent=opponent, steps=1, recipe=recipe)
    assert trained.run.recipe.late_start
    assert trained.steps == 32 * 128


def test_the_coin_solver_is_never_given_a_head_start(tmp_path):
    rules = ballyhoo.make_rules("step-right-up", preset="boomtown")
    preset, own = sources_of(rules, "boomtown"), [Source("", train={"head_start": 0.5})]

    def checked(sources):
        return Ppo.checked(
            *Ppo.resolve(rules.game, sources), [*sources, agent_source("opponent", "optimal")], tmp_path
        ).recipe

    assert (checked(preset).head_start, checked(preset).late_start) == (0, False)
    with pytest.raises(ballyhoo.InputError, match="optimal cannot play from a head start"):
        checked(preset + own)
