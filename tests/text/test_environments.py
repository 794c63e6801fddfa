import copy
import pickle

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import ballyhoo
from ballyhoo.envs.engine.record import FORFEIT
from tests.envs.adapters.zoo_checkers import api_test, parallel_api_test
from tests.envs.tables import both_games
from tests.plugins.pig_versions import both_versions  # noqa: F401
from tests.text.speakers import Greedy, Mute, is_retry, legal


def started(game="circus-divas", **options):
    env = ballyhoo.env(game, observation="text", **options)
    env.reset(seed=0, options={"first": 0})
    return env


@pytest.mark.filterwarnings("ignore:Observation is not a NumPy array", "ignore:.* space for each agent probably")
@pytest.mark.parametrize("game", ["circus-divas", "step-right-up", "pig"])
def test_the_libraries_accept_them(game):
    api_test(ballyhoo.env(game, observation="text"), 20)
    parallel_api_test(ballyhoo.parallel_env(game, observation="text"), 20)
    check_env(ballyhoo.gym_env(game, observation="text"), skip_render_check=True)


@both_games
def test_replies_play_the_game_that_actions_do(game):
    text, plain = (ballyhoo.gym_env(game, opponent="random", observation=it) for it in ("text", "vector"))
    speaker, greedy = Greedy(text.rules), ballyhoo.agent("greedy", plain)
    text = gymnasium.make(text.spec)
    for seed in range(5):
        (prompt, _), (vector, info), over = text.reset(seed=seed), plain.reset(seed=seed), False
        while not over:
            prompt, *ours, _ = text.step(speaker.reply(prompt))
            vector, *theirs, info = plain.step(greedy.act({"observation": vector, **info}))
            assert ours == theirs
            over = any(ours[1:])
        assert prompt.endswith("The game is over.\n\nYou have no move to make.")


@pytest.mark.parametrize(
    ("reply", "why"),
    [("[console]", "console is not legal now"), ("Hm", "no legal move"), ("x" * 10**6 + "[done]", "than 100,000")],
    ids=["illegal", "none", "long"],
)
def test_a_bad_reply_gets_one_retry_for_each_move(reply, why):
    env = started()
    for move in ("hire d4", "done"):
        before = env.last()[0]
        env.step(reply)
        prompt, reward, terminated, _, info = env.last()
        assert (env.agent_selection, reward, terminated, info["retry"]) == ("player_0", 0, False, 1)
        assert why in prompt
        assert legal(prompt) == legal(before)
        assert not is_retry(env.observe("player_1"))
        env.step(move)
    assert (env.agent_selection, env.infos["player_0"]["money"], env.infos["player_1"]["retry"]) == ("player_1", 6, 0)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("game", ["circus-divas", "step-right-up", "pig"])
def test_a_second_bad_reply_forfeits(game, clone):
    env = started(game)
    env.step("no")
    twin = clone(env)
    twin.step("no")
    assert (twin.rewards, twin.infos["player_0"]["illegal_move"]) == ({"player_0": -1, "player_1": 1}, 1)
    env.reset()
    assert not is_retry(env.last()[0])


@pytest.mark.parametrize(("options", "cost"), [({}, -1), ({"preset": "solitaire"}, -3)])
def test_one_seat_retries_and_forfeits(options, cost):
    env = ballyhoo.gym_env("step-right-up", observation="text", **options)
    env.reset(seed=0)
    (prompt, *first, info), (_, *second, last_info) = env.step("no"), env.step("no")
    assert (is_retry(prompt), first, info["retry"]) == (True, [0, False, False], 1)
    assert (second, last_info["illegal_move"], last_info["retry"]) == ([cost, True, False], 1, 0)


def test_a_retry_pays_nothing_again():
    env = started("step-right-up", preset="solitaire")
    env.reset(seed=1)
    speaker, total = Greedy(env.rules), 0
    while not env.terminations["player_0"]:
        for reply in ("no", speaker.reply(env.last()[0])):
            env.step(reply)
            total += env.rewards["player_0"]
    assert total == env.infos["player_0"]["money"] - 3 != 0


@pytest.mark.parametrize(("action", "error"), [("no", ballyhoo.IllegalMoveError), (6, ballyhoo.InputError)])
def test_a_refused_action_changes_nothing(action, error):
    env = started(on_illegal="raise")
    before = env.last()[0]
    for _ in range(3):
        with pytest.raises(error, match="reply"):
            env.step(action)
    assert env.last()[0] == before


def test_a_text_agent_forfeits_in_an_ordinary_environment():
    env = ballyhoo.env("circus-divas")
    env.reset(options={"first": 0})
    with pytest.warns(ballyhoo.IllegalMoveWarning):
        env.step(Mute(env.rules).act(env.observe("player_0")))
    assert env.rewards["player_0"] == -1


def test_a_plug_in_gets_a_prompt_from_its_features_and_can_be_forfeited():
    env = started("pig-v1")
    assert "banks the total" in env.last()[0]
    assert "score (Points banked): me 7, rival 7\nturn_total (Points at stake in this turn): 0\n" in env.last()[0]
    played = ballyhoo.evaluate("pig", Mute, "random", games=4)
    assert (played.results[0].score.mean, played.replies["Mute"].forfeits) == (0, 4)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded:DeprecationWarning")
@pytest.mark.parametrize(
    ("mode", "settings"),
    [(None, {}), ("async", {}), ("async", {"copy": False}), ("async", {"context": "spawn"})],
    ids=["default", "shared memory", "uncopied", "spawned"],
)
def test_every_vector_gives_the_prompts_of_the_synchronous_one(mode, settings):
    def prompts(*how):
        envs = gymnasium.make_vec("ballyhoo:ballyhoo/CircusDivas-v0", 2, *how, observation="text", max_episode_steps=3)
        seen = [envs.reset(seed=0)[0][:]]
        seen += [envs.step((reply, "[done]"))[0][:] for reply in ("[hire d4]", "[\u96c7 \U0001f3b2]", "[done]", "", "")]
        envs.close()
        return seen

    expected = prompts("sync")
    assert prompts(mode, settings) == expected
    assert len(set(expected)) > 3


@pytest.mark.parametrize("game", ["circus-divas", "pig"])
def test_an_opponent_forfeits_with_no_illegal_move(game):
    env = ballyhoo.gym_env(game, opponent=Mute, on_illegal="raise")
    _, info = env.reset(seed=0, options={"first": 1})
    assert env.step(int(info["action_mask"].argmax()))[1:3] == (1, True)
    envs = ballyhoo.vector_env(game, 8, opponent=Mute, on_illegal="raise")
    envs.reset(seed=0)
    assert set(envs.unwrapped.seat.batch.records["forfeited"]) == {-1, 1}


def test_a_forfeit_is_not_in_the_action_space():
    games = ballyhoo.batch("circus-divas", 1, seed=0)
    with pytest.raises(ballyhoo.InputError, match="outside the action space"):
        games.step([FORFEIT])
