"""The PettingZoo parallel form."""

import pytest

import ballyhoo
from tests.envs.playing import habitual_move, returns
from tests.envs.tables import every_table


@every_table
def test_it_plays_the_aec_game_and_ignores_all_but_the_mover(game, options):
    aec, env = ballyhoo.env(game, **options), ballyhoo.parallel_env(game, on_illegal="raise", **options)
    aec.reset(seed=3)
    observations, infos = env.reset(seed=3)
    totals = dict.fromkeys(env.agents, 0.0)
    while env.agents:
        [active] = {info["active_agent"] for info in infos.values()}
        mover = env.possible_agents[active]
        assert [agent for agent, seen in observations.items() if seen["action_mask"].any()] == [mover]
        actions = dict.fromkeys(env.agents, 0) | {mover: habitual_move(*observations[mover].values())}
        observations, rewards, _, _, infos = env.step(actions)
        totals = {agent: total + rewards[agent] for agent, total in totals.items()}
    assert totals == returns(aec)
    assert env.state().tolist() == aec.state().tolist()


def test_the_active_agent_stays_out_of_the_inner_infos():
    env = ballyhoo.parallel_env("circus-divas")
    _, infos = env.reset(options={"first": 1})
    assert infos["player_0"]["active_agent"] == 1
    assert "active_agent" not in env.aec_env.infos["player_0"]


def test_the_movers_action_is_required():
    env = ballyhoo.parallel_env("circus-divas")
    env.reset(options={"first": 1})
    with pytest.raises(ballyhoo.InputError, match="none for player_1"):
        env.step({"player_0": 0})
