"""A look-ahead agent. It tries each legal move in many copies of the live game, and lets the heuristic finish them.

The copies are from its own seat: their dice and hidden cards are drawn afresh, so it cannot see the future.
"""

import numpy as np

import ballyhoo


def best_move(env, seed, copies=200):
    me = env.possible_agents.index(env.agent_selection)
    finisher = ballyhoo.agent("heuristic", env)
    returns = {}
    for move in np.flatnonzero(env.observe(env.agent_selection)["action_mask"]):
        # One seed for all moves gives them the same luck.
        games = ballyhoo.copy_for(env, me, seed, num_games=copies)
        actions, returns[move] = np.full(copies, move), 0.0
        while not games.done.all():
            games.step(actions)
            returns[move] += games.rewards[:, me].mean()
            actions = finisher.act_batch(games.observations, games.masks)
    return max(returns, key=returns.get)


def main(games=10):
    env = ballyhoo.env("step-right-up")
    rival = ballyhoo.agent("random", env, seed=0)
    total = 0
    for seed in range(games):
        env.reset(seed=seed)
        for turn, player in enumerate(env.agent_iter()):
            observation, reward, terminated, truncated, _ = env.last()
            total += reward * (player == "player_0")
            if terminated or truncated:
                env.step(None)
            else:
                env.step(best_move(env, turn) if player == "player_0" else rival.act(observation))
    print(f"Mean reward against random: {total / games:+.2f}")


if __name__ == "__main__":
    main()
