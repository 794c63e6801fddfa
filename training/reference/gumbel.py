"""Gumbel AlphaZero (Danihelka and others, 2022) for games of chance, with a few simulations a move.

The search draws some candidate moves without replacement, tries each, and goes on with the better half until one is
left. A simulation imagines the unseen cards and the dice afresh, makes the move, and asks the network for the value of
what follows. With so few simulations a chance node never repeats, so the tree is one move deep. The policy learns to
match its own logits plus the values found, and the value learns from lambda-returns.

Two candidates take two simulations a move, which is the paper's smallest search. Four take six, and eight fourteen.

The paper rescales the values found to span 0 to 1. Here they keep their own scale, since the dice make most small gaps
noise. The agent that is measured is the policy alone, with no search.

    ballyhoo benchmark gumbel
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import nn

import ballyhoo

ROLLOUT, WIDTH = 16, 64
ILLEGAL = np.float32(-1e4)


class Network(nn.Module):
    """A logit for each action, and a value for each player: the mover, and then the others in turn."""

    def __init__(self, rules: ballyhoo.Rules) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(rules.layout.size, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.actor, self.critic = nn.Linear(WIDTH, len(rules.action_names)), nn.Linear(WIDTH, rules.players)

    def hidden(self, observations: torch.Tensor) -> torch.Tensor:
        return self.second(self.first(observations).relu_()).relu_()

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        hidden = self.hidden(observations)
        return self.actor(hidden), self.critic(hidden)


class Search(ballyhoo.Agent):
    """`scale` turns a difference in value into one in logits."""

    def __init__(self, rules: ballyhoo.Rules, seed: int, network: Network, scale: float, candidates: int) -> None:
        super().__init__(rules, seed)
        self.network, self.scale, self.candidates = network, scale, candidates

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return self.search(observations, masks)[0]

    @torch.no_grad()
    def search(self, observations: np.ndarray, masks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The moves to make, the logits of the improved policy, and the network's values."""
        logits, values = (output.numpy() for output in self.network(torch.tensor(observations)))
        logits, rows = np.where(masks != 0, logits, ILLEGAL), np.arange(len(masks))[:, None]
        # Less the logarithm of an exponential number is plus a Gumbel one.
        drawn = logits - np.log(self.rng.standard_exponential(logits.shape, np.float32) + np.float32(1e-30))
        candidates = np.argsort(-drawn, axis=1)[:, : self.candidates]
        totals, visits = np.zeros(candidates.shape, np.float32), np.zeros(candidates.shape, np.float32)
        count = candidates.shape[1]
        while count > 1:
            is_legal = masks[rows, candidates[:, :count]] != 0
            totals[:, :count] += self.simulate(observations, candidates[:, :count], is_legal)
            visits[:, :count] += is_legal
            scores = drawn[rows, candidates] + self.scale * totals / np.maximum(visits, 1)
            # Those that were dropped stay behind those that were tried again.
            scores[:, count:] = -np.inf
            order = np.argsort(-scores, axis=1, kind="stable")
            candidates, totals, visits = candidates[rows, order], totals[rows, order], visits[rows, order]
            count = (count + 1) // 2
        # A move that was not tried is taken to be worth the mean of those that were, by the policy's own weights.
        found = totals / np.maximum(visits, 1)
        weights = np.exp(logits[rows, candidates] - logits.max(axis=1, keepdims=True)) * (visits > 0) + 1e-30
        usual = (weights * found).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
        logits[rows, candidates] += self.scale * (found - usual) * (visits > 0)
        return candidates[:, 0], logits, values

    def simulate(self, observations: np.ndarray, moves: np.ndarray, is_legal: np.ndarray) -> np.ndarray:
        """The searcher's return after each legal one of these moves. The moves of a position meet the same luck."""
        games, returns = self.imagine(observations), np.zeros(moves.shape, np.float32)
        start = games.records.copy()
        for place in range(moves.shape[1]):
            rows = np.flatnonzero(is_legal[:, place])
            if place > 0:
                games.put(rows, start.take(rows))
            games.step(moves[rows, place], rows)
            values = self.network.critic(self.network.hidden(torch.from_numpy(games.observations[rows]))).numpy()
            # The searcher is player 0 of an imagined game, and the values start from whoever is now to move.
            ahead = values[np.arange(len(rows)), -games.players[rows]] * ~games.done[rows]
            returns[rows, place] = games.rewards[rows, 0] / self.rules.reward_unit + ahead
        return returns


def gumbel(
    task: Any,
    learning_rate: float = 0.00403,
    scale: float = 2.85,
    num_games: int = 512,
    minibatch: int = 1024,
    epochs: int = 3,
    td_lambda: float = 0.516,
    value_weight: float = 5.75,
    candidates: int = 2,
) -> Iterator[ballyhoo.Policy]:
    rules, games = task.rules, task.batch(num_games)
    torch.manual_seed(task.seed)
    network = Network(rules)
    search = Search(rules, task.seed, network, scale, candidates)
    optimizer = torch.optim.Adam(network.parameters(), learning_rate, fused=True)

    # By (step, game). Those with one more step also hold the position after the last move.
    observations = np.zeros((ROLLOUT, *games.observations.shape), np.float32)
    legal, improved = np.zeros((ROLLOUT, *games.masks.shape), bool), np.zeros((ROLLOUT, *games.masks.shape), np.float32)
    values, rewards = np.zeros((2, ROLLOUT + 1, num_games, rules.players), np.float32)
    movers, dones = np.zeros((ROLLOUT + 1, num_games, 1), int), np.zeros((ROLLOUT, num_games, 1), bool)
    seats = np.arange(rules.players)

    while True:
        optimizer.param_groups[0]["lr"] = learning_rate * (1 - task.progress)
        for step in range(ROLLOUT):
            observations[step], legal[step], movers[step, :, 0] = games.observations, games.masks, games.players
            actions, improved[step], values[step] = search.search(games.observations, games.masks)
            games.step(actions)
            rewards[step], dones[step, :, 0] = games.rewards / rules.reward_unit, games.done
        values[-1], movers[-1, :, 0] = network(torch.tensor(games.observations))[1].numpy(force=True), games.players

        # Returns are worked out by seat, and then turned to start from each mover, as the network's values do.
        by_seat = np.take_along_axis(values, (seats - movers) % rules.players, axis=2)
        returns = by_seat.copy()
        for step in reversed(range(ROLLOUT)):
            ahead = (1 - td_lambda) * by_seat[step + 1] + td_lambda * returns[step + 1]
            returns[step] = rewards[step] + ahead * ~dones[step]
        returns = np.take_along_axis(returns, (seats + movers) % rules.players, axis=2)
        columns = observations, legal, improved, returns
        seen, allowed, target_logits, targets = (torch.from_numpy(column).flatten(0, 1) for column in columns)

        for _ in range(epochs):
            # Neighbours in a rollout come from different games, so a slice is as good as a shuffle.
            for start in search.rng.permutation(range(0, ROLLOUT * num_games, minibatch)):
                rows = slice(start, start + minibatch)
                logits, value = network(seen[rows])
                log_probs = logits.masked_fill(~allowed[rows], float(ILLEGAL)).log_softmax(dim=1)
                cross_entropy = -(target_logits[rows].softmax(dim=1) * log_probs).sum(dim=1)
                optimizer.zero_grad()
                (cross_entropy.mean() + value_weight * ((value - targets[rows]) ** 2).mean()).backward()
                optimizer.step()

        layers = network.first, network.second, network.actor
        yield ballyhoo.Policy(rules, [(it.weight.numpy(force=True), it.bias.numpy(force=True)) for it in layers])
