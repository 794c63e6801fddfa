"""Play one seat through the Gymnasium API, with random legal moves. The opponent is part of the environment.

python examples/gymnasium_single.py
"""

import gymnasium


def main(games=20, seed=0):
    # The `ballyhoo:` prefix has Gymnasium import the package, which registers the id.
    env = gymnasium.make("ballyhoo:ballyhoo/CircusDivas-v0", opponent="heuristic", on_illegal="raise")
    env.action_space.seed(seed)
    returns = []
    for game in range(games):
        _observation, info = env.reset(seed=seed + game)
        total, done = 0.0, False
        while not done:
            action = env.action_space.sample(info["action_mask"])
            _observation, reward, terminated, truncated, info = env.step(action)
            total += reward
            done = terminated or truncated
        returns.append(total)
    print(f"Random moves won {sum(total > 0 for total in returns)} of {games} games against heuristic.")
    return returns


if __name__ == "__main__":
    main()
