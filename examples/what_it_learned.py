"""The three largest things that an agent does better than `heuristic`.

python examples/what_it_learned.py [GAME] [AGENT] [GAMES]
"""

import sys

import ballyhoo


def main(game: str = "step-right-up", agent: str = "pretrained", games: str = "3000") -> None:
    found = ballyhoo.contrast(game, agent, "heuristic", int(games))
    print(found.finding)
    for situation in [it for it in found.situations if it.better == found.first][:3]:
        print(f"  - {situation.sentences()}")


if __name__ == "__main__":
    main(*sys.argv[1:4])
