"""Simple ways to play the environments in a test."""

import zlib

import numpy as np

import ballyhoo


def random_moves(masks, rng):
    """A legal action for each row of masks, or for a single mask."""
    return np.where(masks, rng.random(np.shape(masks)), -1).argmax(axis=-1)


def habitual_move(observation, mask):
    """A legal action that looks random but follows from the observation alone."""
    legal = np.flatnonzero(mask)
    return int(legal[zlib.crc32(observation.tobytes()) % len(legal)])


def habitual_moves(observations, masks):
    return np.array([habitual_move(*pair) for pair in zip(observations, masks, strict=True)], np.int64)


class Habitual(ballyhoo.Agent):
    """Plays a position the same way in every adapter, whatever its seed and batch."""

    def act_batch(self, observations, masks):
        return habitual_moves(observations, masks)


class FirstLegal(ballyhoo.Agent):
    def act_batch(self, observations, masks):
        return masks.argmax(axis=1)


# With FirstLegal as the opener, player_0 never has a choice: the rival hires the only d4 and rolls its way to $5.
SHUT_OUT = {"game": "circus-divas", "opponent": FirstLegal, "start_money": 4, "target": 5}
SHUT_OUT_SCRIPT = {"first": 1, "rolls": [4]}


def legal_names(env):
    """The legal actions of an AEC environment's mover."""
    return [env.action_names[action] for action in np.flatnonzero(env.observe(env.agent_selection)["action_mask"])]


def take(env, *names):
    for name in names:
        env.step(env.action_names.index(name))


def turns(env):
    """Play an AEC game habitually, and yield the agent and all of `last()` in plain values before each step."""
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, info = env.last()
        yield agent, seen["observation"].tolist(), seen["action_mask"].tolist(), reward, terminated, truncated, info
        env.step(None if terminated or truncated else habitual_move(seen["observation"], seen["action_mask"]))


def returns(env):
    """Each agent's total reward from playing an AEC game out."""
    totals = dict.fromkeys(env.possible_agents, 0.0)
    for agent, _, _, reward, *_ in turns(env):
        totals[agent] += reward
    return totals
