"""Play one game through the PettingZoo AEC API: two scripted agents and one that moves at random.

python examples/pettingzoo_loop.py
"""

import ballyhoo


def main(seed=0):
    env = ballyhoo.env("step-right-up", players=3, on_illegal="raise")
    agents = {"player_0": ballyhoo.agent("heuristic", env, seed), "player_1": ballyhoo.agent("greedy", env, seed)}
    env.action_space("player_2").seed(seed)
    returns = dict.fromkeys(env.possible_agents, 0.0)

    env.reset(seed=seed)
    for player in env.agent_iter():
        # The reward is all that this player has earned since their own last move.
        observation, reward, terminated, truncated, info = env.last()
        returns[player] += reward
        if terminated or truncated:
            print(f"{player} ends with {info['money']} coins and a return of {returns[player]:+.2f}")
            action = None
        elif player in agents:
            action = agents[player].act(observation)
        else:
            action = env.action_space(player).sample(observation["action_mask"])
        env.step(action)
    return returns


if __name__ == "__main__":
    main()
