"""Masked DQN in Tianshou, in one seat against a scripted opponent. Needs the `integrations` extra.

python examples/tianshou_dqn.py
"""

import gymnasium
import torch
from gymnasium import spaces
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

import ballyhoo


class WithMask(gymnasium.ObservationWrapper):
    """Puts the legal actions where Tianshou looks for them."""

    def __init__(self, env):
        super().__init__(env)
        mask = spaces.Box(0, 1, (len(env.action_names),), bool)
        self.observation_space = spaces.Dict(obs=env.observation_space, mask=mask)

    def observation(self, observation):
        return {"obs": observation, "mask": self.unwrapped.action_masks()}


def build(rules):
    size, actions = len(rules.observation_names), len(rules.action_names)
    network = Net(state_shape=size, action_shape=actions, hidden_sizes=[64, 64])
    policy = DiscreteQLearningPolicy(model=network, action_space=spaces.Discrete(actions), eps_training=0.2)
    optimiser = AdamOptimizerFactory(lr=1e-3)
    return DQN(policy=policy, optim=optimiser, gamma=1.0, n_step_return_horizon=8, target_update_freq=100)


def train(rules, dqn, rounds=40, steps=512, seed=0):
    """Returns the replay buffer."""
    envs = DummyVectorEnv([lambda: WithMask(ballyhoo.gym_env(rules, opponent="greedy", on_illegal="raise"))] * 8)
    envs.seed(seed)
    collector = Collector(dqn, envs, VectorReplayBuffer(20_000, len(envs)), exploration_noise=True)
    collector.reset()
    with policy_within_training_step(dqn.policy):
        for number in range(rounds):
            returns = collector.collect(n_step=steps).returns
            losses = [dqn.update(collector.buffer, sample_size=128).loss for _ in range(steps // 16)]
            print(f"round {number + 1}: won {(returns > 0).sum()} of {len(returns)} games, loss {losses[-1]:.3f}")
    return collector.buffer


if __name__ == "__main__":
    torch.manual_seed(0)
    short_game = ballyhoo.make_rules("circus-divas", target=30)
    train(short_game, build(short_game))
