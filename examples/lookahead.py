"""A rollout agent. It tries each legal move in many imagined games, and lets a base policy finish them.

Run this file, or from this folder:

ballyhoo tournament step-right-up lookahead:Rollout heuristic random --games 200
"""

import numpy as np

import ballyhoo


class Rollout(ballyhoo.Agent):
    base = "heuristic"
    copies = 128
    #: It leaves the base policy's move only for one that did better by this many standard errors.
    doubt = 1.5

    def __init__(self, rules, seed=None):
        super().__init__(rules, seed)
        self.policy = ballyhoo.agent(self.base, rules, seed)

    def act_batch(self, observations, masks):
        # A few dozen positions at a time keep the imagined games small.
        starts = range(0, len(masks), 32)
        return np.concatenate([self.improve(observations[it : it + 32], masks[it : it + 32]) for it in starts])

    def improve(self, observations, masks):
        usual, rows = self.policy.act_batch(observations, masks), np.arange(len(masks))
        returns, seed = np.full((*masks.shape, self.copies), np.nan), int(self.rng.integers(2**63))
        # Each position's legal moves first. One seed for them all gives them the same luck.
        ranked, counts = np.argsort(masks == 0, axis=1, kind="stable"), masks.sum(axis=1)
        for rank in range(counts.max()):
            live, moves = counts > rank, ranked[:, rank]
            returns[live, moves[live]] = self.play_out(observations, moves, live, seed)[live]
        gains = returns - returns[rows, usual][:, None]
        sure_gain = np.nan_to_num(gains.mean(axis=2) - self.doubt * gains.std(axis=2) / self.copies**0.5)
        return np.where(sure_gain.max(axis=1) > 0, sure_gain.argmax(axis=1), usual)

    def play_out(self, observations, moves, wanted, seed):
        """(N, copies) our return after these moves. In imagined games we are player 0."""
        games = self.imagine(observations, self.copies, seed)
        rows, returns = np.flatnonzero(wanted.repeat(self.copies)), np.zeros(games.num_games)
        actions = moves.repeat(self.copies)[rows]
        while len(rows):
            games.step(actions, rows)
            returns[rows] += games.rewards[rows, 0]
            rows = rows[~games.done[rows]]
            actions = self.policy.act_batch(games.observations[rows], games.masks[rows])
        return returns.reshape(-1, self.copies)


def main(games=200):
    played = ballyhoo.tournament("step-right-up", [Rollout, "heuristic", "random"], games=games)
    print(played.table().markdown())
    return played


if __name__ == "__main__":
    main()
