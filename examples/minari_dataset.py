"""Write an agent's games as a Minari dataset, with their masks, and read it back with its environment.

python minari_dataset.py [GAME] [AGENT]

It goes in Minari's own folder, or in MINARI_DATASETS_PATH.
"""

import sys

import minari
import numpy as np
from minari.data_collector import EpisodeBuffer

import ballyhoo


def episode(env, agent, seed):
    """One game. It has one more observation and mask than it has actions."""
    observation, info = env.reset(seed=seed)
    observations, masks, steps, over = [observation], [info["action_mask"]], [], False
    # An agent with a memory tells its games apart by their ids. Any other ignores them.
    ids = np.array([seed])
    while not over:
        action = agent.act_in_games(observation[None], info["action_mask"][None], ids)[0]
        observation, reward, terminated, truncated, info = env.step(action)
        observations.append(observation)
        masks.append(info["action_mask"])
        steps.append((action, reward, terminated, truncated))
        over = terminated or truncated
    agent.end_games(ids)
    columns = zip(("actions", "rewards", "terminations", "truncations"), zip(*steps, strict=True), strict=True)
    return EpisodeBuffer(
        seed=seed,
        observations=np.array(observations),
        infos={"action_mask": np.array(masks)},
        **{name: np.array(column) for name, column in columns},
    )


def main(game="circus-divas", agent="pretrained", games=100, dataset_id="ballyhoo/games-v0"):
    env = ballyhoo.gym_env(game, opponent="heuristic")
    player = ballyhoo.agent(agent, env, seed=0)
    minari.create_dataset_from_buffers(
        dataset_id,
        [episode(env, player, seed) for seed in range(games)],
        env=env,
        eval_env=env,
        algorithm_name=agent,
        description=f"{agent} against heuristic in {game}",
    )

    dataset = minari.load_dataset(dataset_id)
    mean = np.mean([it.rewards.sum() for it in dataset])
    print(
        f"{dataset.total_steps:,} steps of {dataset.recover_environment().spec.id}, with a mean return of {mean:+.2f}"
    )
    return dataset


if __name__ == "__main__":
    main(*sys.argv[1:3])
