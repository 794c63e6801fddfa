"""Self-play PPO in TorchRL, through its PettingZoo wrapper. Needs the `integrations` extra.

python examples/torchrl_ppo.py
"""

import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import ExplorationType, MarlGroupMapType, PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss

import ballyhoo

OBSERVATION = ("observation", "observation")


def build(rules):
    """One actor and one critic serve every seat, since observations are relative to the viewer."""
    size, actions = len(rules.observation_names), len(rules.action_names)
    actor = ProbabilisticActor(
        TensorDictModule(MLP(size, actions, num_cells=[64, 64]), [OBSERVATION], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        default_interaction_type=ExplorationType.RANDOM,
        return_log_prob=True,
    )
    return actor, ValueOperator(MLP(size, 1, num_cells=[64, 64]), [OBSERVATION])


@torch.no_grad()
def play(env, actor, critic):
    """The decisions of one game, each with the return of the player who made it."""

    def act(step):
        actor(step["agents"])
        return step

    game = env.rollout(100_000, act, trust_policy=True)
    seats = game["agents"]
    # Each seat has its own column, so a reward that arrives on another's move still reaches the right player.
    seats["value_target"] = game["next", "agents", "reward"].flip(0).cumsum(0).flip(0)
    seats["advantage"] = seats["value_target"] - critic(seats)["state_value"]
    # The wrapper observes every seat at every step; its `mask` marks the one that moved.
    return seats[seats["mask"]]


def train(rules, actor, critic, updates=20, games=8, seed=0):
    """Returns the decisions that it learned from."""
    env = PettingZooWrapper(
        ballyhoo.env(rules, on_illegal="raise"),
        group_map=MarlGroupMapType.ALL_IN_ONE_GROUP,
        use_mask=True,
        categorical_actions=True,
        seed=seed,
    )
    ppo = ClipPPOLoss(actor, critic, normalize_advantage=True)
    optimiser = torch.optim.Adam(ppo.parameters(), lr=1e-3)
    played = []
    for update in range(updates):
        played.append(decisions := torch.cat([play(env, actor, critic) for _ in range(games)]))
        for _ in range(4):
            losses = ppo(decisions)
            optimiser.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimiser.step()
        print(f"update {update + 1}: {len(decisions)} decisions, critic's loss {losses['loss_critic'].item():.3f}")
    return torch.cat(played)


if __name__ == "__main__":
    torch.manual_seed(0)
    short_game = ballyhoo.make_rules("circus-divas", target=30)
    train(short_game, *build(short_game))
