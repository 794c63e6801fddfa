import numpy as np
import pytest
import torch

from ballyhoo import per_player_gae
from ballyhoo.training.network.rollout import sample
from ballyhoo.training.ppo.losses import LOSSES, loss_gradient


@pytest.mark.parametrize("share_known", [1, 0.7])
def test_the_gradient_is_that_of_the_textbook_loss(share_known):
    rng = np.random.default_rng(0)
    masks = (rng.random((200, 6)) < 0.5).astype(np.int8)
    actions = rng.integers(0, 6, 200)
    masks[np.arange(200), actions] = 1
    outputs, (old, advantages, returns) = rng.normal(size=(200, 7)).astype("f4"), rng.normal(size=(3, 200)).astype("f4")
    losses, known = np.zeros(1, LOSSES), rng.random(200) < share_known
    gradient = loss_gradient(outputs, known, masks, actions, old - 1, advantages, returns, 0.2, 0.3, 0.5, losses)

    tensor = torch.tensor(outputs, requires_grad=True)
    policy = torch.distributions.Categorical(logits=tensor[:, :-1].masked_fill(torch.tensor(masks == 0), -1e9))
    ratio, gain = (policy.log_prob(torch.tensor(actions)) - torch.tensor(old - 1)).exp(), torch.tensor(advantages)
    surrogate = torch.minimum(ratio * gain, ratio.clamp(0.8, 1.2) * gain)
    squares = (tensor[:, -1] - torch.tensor(returns)) ** 2
    ((-surrogate - 0.3 * policy.entropy() + 0.5 * squares) * torch.tensor(known)).mean().backward()
    np.testing.assert_allclose(gradient, tensor.grad, atol=1e-6, rtol=1e-4)
    for name, terms in {"policy_loss": -surrogate, "value_loss": squares, "entropy": policy.entropy()}.items():
        assert losses[name][0] == pytest.approx(terms[known].sum().item(), rel=1e-4)


def draw(logits, mask, draws):
    outputs, masks = (
        np.tile(np.array([*logits, 0], "f4"), (len(draws), 1)),
        np.tile(np.array(mask, "i1"), (len(draws), 1)),
    )
    actions, log_probs = np.zeros(len(draws), np.int64), np.zeros(len(draws), "f4")
    sample(outputs, masks, draws, actions, log_probs)
    return actions, log_probs


def test_sampling_follows_the_masked_softmax():
    actions, log_probs = draw([0, 9, np.log(3), 9], [1, 0, 1, 0], (np.arange(400) + 0.5) / 400)
    assert np.bincount(actions).tolist() == [100, 0, 300]
    np.testing.assert_allclose(np.exp(log_probs), np.where(actions == 0, 0.25, 0.75), rtol=1e-6)


def test_extreme_logits_with_one_legal_action_stay_finite_and_legal():
    actions, log_probs = draw([1e38, -1e38, 1e38], [0, 1, 0], np.array([0, 0.999999]))
    assert (actions.tolist(), log_probs.tolist()) == ([1, 1], [0, 0])


def test_advantages_follow_each_players_own_decisions():
    # Player 0 moves, then 1, then 0, then 1, whose move ends the game in 0's favour. Then a new game starts.
    movers = np.array([0, 1, 0, 1, 1, 0, 0], "i1")[:, None]
    values = np.array([0.1, -0.2, 0.4, -0.6, 0.3, 0.0, 0.25], "f4")[:, None]
    rewards, dones = np.zeros((6, 1, 2), "f4"), np.arange(6)[:, None] == 3
    rewards[3, 0] = [1, -1]
    advantages, known = per_player_gae(values, movers, rewards, dones, 1.0, 0.5)
    assert known[:, 0].tolist() == [True, True, True, True, False, True]
    np.testing.assert_allclose(advantages[:, 0], [0.3 + 0.5 * 0.6, -0.4 + 0.5 * -0.4, 0.6, -0.4, 0, 0.25], atol=1e-6)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"values": np.zeros((4, 3))}, "shaped"),
        ({"movers": np.full((5, 3), 2)}, "from 0 to 1"),
        ({"gamma": 2}, "gamma"),
    ],
)
def test_advantages_refuse_what_does_not_fit(change, fault):
    given = {"values": np.zeros((5, 3)), "movers": np.zeros((5, 3), int), "rewards": np.zeros((4, 3, 2))}
    with pytest.raises(ValueError, match=fault):
        per_player_gae(**given | {"dones": np.zeros((4, 3)), "gamma": 1, "gae_lambda": 0.5} | change)
