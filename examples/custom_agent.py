"""Write an agent and enter it in a tournament. Run this file, or from this folder:

ballyhoo tournament circus-divas custom_agent:Saver random greedy heuristic
"""

import ballyhoo


class Saver(ballyhoo.Agent):
    """Hires the biggest performer it can until it has half of the target, then saves. It always consoles."""

    def act(self, observation):
        seen = dict(zip(self.rules.observation_names, observation["observation"], strict=True))
        legal = [
            name for name, allowed in zip(self.rules.action_names, observation["action_mask"], strict=True) if allowed
        ]
        hires = [name for name in legal if name.startswith("hire")]
        if hires and seen["money.me"] < 0.5:
            choice = hires[-1]
        else:
            choice = next(name for name in ("console", "done", "release") if name in legal)
        return self.rules.action_names.index(choice)


def main(games=1000):
    played = ballyhoo.tournament("circus-divas", [Saver, "random", "greedy", "heuristic"], games=games)
    print(played.table().markdown())
    print(played.finding)
    return played


if __name__ == "__main__":
    main()
