"""What a release promises to keep. To pin new names and flags: python -m tests.compatibility.pins"""

import inspect
import json
from pathlib import Path

import typer

import ballyhoo
from ballyhoo.cli.main import app

PINS = Path(__file__).parent / "pins.json"
EXAMPLES = json.loads(next((Path(__file__).parents[1] / "envs").glob("worked*examples.json")).read_text())
# Between them: tantrums, an extra show, shills, staff, refunds, debt and three players.
SCRIPTED = (1, 5, 12, 13, 14)


def public_names():
    """Each public name with its arguments in order, and each command with its flags."""
    names = {name: getattr(ballyhoo, name) for name in ballyhoo.__all__}
    errors = {name for name, it in names.items() if isinstance(it, type) and issubclass(it, BaseException)}
    callables = {name: it for name, it in names.items() if callable(it) and name not in errors}
    arguments = {
        name: list(inspect.signature(callables[name]).parameters) if name in callables else [] for name in names
    }
    commands = typer.main.get_command(app).commands
    return arguments | {
        f"ballyhoo {name}": [flag for it in command.params for flag in it.opts] for name, command in commands.items()
    }


def observations(example):
    """Every player's observation at each step of a scripted game, as its entries that are not zero."""
    env = ballyhoo.env(example["game"], **example["rules"])
    env.reset(seed=0, options=example["options"])
    lines = [env.metadata["name"], " ".join(env.observation_names)]
    for step in example["steps"]:
        env.step(env.action_names.index(step["action"]))
        for player in env.possible_agents:
            vector = env.observe(player)["observation"]
            lines.append(" ".join(f"{index}:{value:.6g}" for index, value in enumerate(vector) if value))
    return lines


def seeded_money(game):
    """Where the first legal move leads from seed 0, which pins the random streams."""
    games = ballyhoo.batch(game, 4, seed=0)
    for _ in range(100):
        games.step(games.masks.argmax(axis=1))
    return games.final_money.tolist() + games.money.tolist() + [games.records["episode"].tolist()]


if __name__ == "__main__":
    PINS.write_text(json.dumps(json.loads(PINS.read_text()) | {"names": public_names()}, indent=1) + "\n")
