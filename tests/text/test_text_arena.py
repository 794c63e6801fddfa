"""TextArena's own loop and wrappers. Nothing here may build its word games or hosted agents, which go online."""

import random

import pytest

import ballyhoo
from tests.text.speakers import Greedy, is_retry

pytestmark = pytest.mark.integration


@pytest.fixture
def arena():
    import textarena

    assert {"Ballyhoo-CircusDivas-v0", "Ballyhoo-StepRightUp-v0"} <= set(ballyhoo.register_textarena())
    return textarena


@pytest.mark.parametrize(
    ("game", "name", "options"),
    [
        ("circus-divas", "CircusDivas", {}),
        *(("step-right-up", "StepRightUp", {"players": players}) for players in (1, 2, 5)),
    ],
)
def test_its_loop_gives_our_prompts_and_our_rewards(game, name, options, arena):
    env, ours = arena.make(f"Ballyhoo-{name}-v0"), ballyhoo.env(game, observation="text", **options)
    speaker, generator = Greedy(ours.rules), random.getstate()
    for seed in range(4):
        env.reset(num_players=ours.rules.players, seed=seed)
        ours.reset(seed=seed)
        done, paid = False, dict.fromkeys(range(ours.rules.players), 0)
        while not done:
            player, prompt = env.get_observation()
            assert (f"player_{player}", prompt) == (ours.agent_selection, ours.last()[0])
            done, _ = env.step(action=speaker.reply(prompt))
            ours.step(speaker.reply(prompt))
            paid = {seat: total + ours.rewards[f"player_{seat}"] for seat, total in paid.items()}
        assert env.close()[0] == paid
        assert all(ours.terminations.values())
    assert random.getstate() == generator


@pytest.mark.parametrize(
    "wrapper",
    [
        "LLMObservationWrapper",
        "GameBoardObservationWrapper",
        "GameMessagesObservationWrapper",
        "GameMessagesAndCurrentBoardObservationWrapper",
    ],
)
def test_through_its_wrappers_a_reply_is_private_and_gets_one_retry(wrapper, arena):
    env = getattr(arena.wrappers, wrapper)(arena.make("Ballyhoo-CircusDivas-v0-raw", target=20))
    env = arena.wrappers.ClipCharactersActionWrapper(arena.wrappers.ActionFormattingWrapper(env))
    env.reset(num_players=2, seed=0)
    first, _ = env.get_observation()
    env.step("My secret plan: [done]")
    second, prompt = env.get_observation()
    assert (second, "secret" in prompt, "$20 or more" in prompt) == (1 - first, False, True)
    assert env.step("Hm") == (False, {})
    assert is_retry(env.get_observation()[1])
    assert env.step("Hm") == (True, {})
    rewards, info = env.close()
    assert (rewards, info[second]["invalid_move"], info[first]["invalid_move"]) == ({first: 1, second: -1}, True, False)


def test_its_renderer_draws_the_table(arena, capsys):
    env = arena.wrappers.SimpleRenderWrapper(arena.make("Ballyhoo-CircusDivas-v0"))
    env.reset(num_players=2, seed=0)
    env.step("[hire d4]")
    assert "troupe: d4" in capsys.readouterr().out


@pytest.mark.parametrize(("name", "options"), [("CircusDivas", {}), ("StepRightUp", {"players": 2})])
def test_a_wrong_number_of_players_is_refused(name, options, arena):
    with pytest.raises(ballyhoo.InputError, match="num_players=2, not 3"):
        arena.make(f"Ballyhoo-{name}-v0", **options).reset(num_players=3)
