"""What a program can rely on in a release: signatures, flags, JSON keys and the baselines' moves.

To pin a release, run this with that release installed: python -m tests.compatibility.release NAME
It writes releases/NAME.json, which is never written again.
"""

import contextlib
import enum
import inspect
import io
import json
import sys
import tempfile
import zlib
from importlib import import_module
from pathlib import Path

import typer

import ballyhoo
from ballyhoo.cli.main import app, main

RELEASES = Path(__file__).parent / "releases"
MODULES = ["ballyhoo.factories"]
MODULES += [f"ballyhoo.training.{name}" for name in ("ppo", "arena", "network", "recipe", "maskable_example")]
TINY = "--steps 1024 --set train.num_games=32 --set train.rollout_steps=16 --set train.eval_games=40"
SMALL = "--set target=20"
TWO_ROUNDS = "--set rounds=2 --deals 2"
COMMANDS = [
    f"train circus-divas {TINY} --out run",
    f"train circus-divas {TINY} --seeds 0-1 --jobs 1 --out seeds",
    "report seeds",
    "exploit circus-divas greedy --steps 1024 --set train.num_games=32 --games 40",
    f"eval circus-divas greedy --regret --games 40 {SMALL}",
    f"eval step-right-up greedy --regret --games 40 {TWO_ROUNDS}",
    "eval step-right-up greedy --games 40 --set players=1",
    "tournament circus-divas random greedy --games 40 --jobs 1",
    "tournament step-right-up random greedy --games 40 --jobs 1 --set players=1",
    f"balance circus-divas --games 100 {SMALL}",
    "balance step-right-up --agent heuristic --games 100",
    f"solve circus-divas {SMALL}",
    f"solve step-right-up {TWO_ROUNDS}",
    "sweep circus-divas eval --agent greedy --vs random --grid target=20,30 --games 40 --jobs 1",
]
TABLES = {
    "circus-divas": [{}, {"preset": "big-top"}, {"target": 30, "start_money": 25}],
    "step-right-up": [
        {},
        {"preset": "boomtown", "players": 4},
        {"preset": "boomtown-solitaire", "rounds": 5, "allow_debt": True},
        {"players": 3, "refunds_from": "anyone", "start_coins": 30, "keep_employees": False},
    ],
}


def signature(function):
    """Each parameter's name, kind and default."""
    return [[it.name, it.kind.name, _default(it.default)] for it in inspect.signature(function).parameters.values()]


def _default(value):
    if value is inspect.Parameter.empty:
        return "required"
    if callable(value):
        return value.__name__ if isinstance(value, type) else "a function"
    return repr(value.value if isinstance(value, enum.Enum) else value)


def members(thing):
    """Our own public attributes of a class or an object: a signature for a method, and None for the rest."""
    kind = thing if isinstance(thing, type) else type(thing)
    ours = [each for each in kind.__mro__ if each.__module__.startswith("ballyhoo")]
    names = {name for each in ours for name in vars(each)} | set(getattr(kind, "model_fields", ()))
    names |= set() if thing is kind else set(vars(thing))
    found = {name: inspect.getattr_static(kind, name, None) for name in sorted(names) if not name.startswith("_")}
    return {
        name: signature(getattr(kind, name)) if inspect.isfunction(it) or isinstance(it, classmethod) else None
        for name, it in found.items()
    }


def described(path, thing):
    """What can be called on a public name."""
    takes_arguments = callable(thing) and not (isinstance(thing, type) and issubclass(thing, BaseException))
    found = {path: signature(thing) if takes_arguments else None}
    return found | {f"{path}.{name}": it for name, it in (members(thing) if isinstance(thing, type) else {}).items()}


def resolved(path):
    """The object at a dotted path, however much of it is a module's."""
    module = next((module for module in MODULES if path.startswith(f"{module}.")), "ballyhoo")
    return getattr(import_module(module), path.removeprefix(f"{module}."))


def public_paths():
    paths = [f"ballyhoo.{name}" for name in ballyhoo.__all__]
    for module in map(import_module, MODULES):
        own = [
            name
            for name, it in vars(module).items()
            if getattr(it, "__module__", None) == module.__name__ or f"\n{name} = " in inspect.getsource(module)
        ]
        paths += [f"{module.__name__}.{name}" for name in own if not name.startswith("_")]
    return paths


def interface(paths):
    return {key: it for path in paths for key, it in described(path, resolved(path)).items()}


def returned():
    """The members of what the public functions return."""
    game, tiny = "circus-divas", {"steps": 512, "num_games": 32, "rollout_steps": 16, "eval_games": 20}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        evaluation = ballyhoo.evaluate(game, "greedy", regret=True, games=20, target=20)
        trained = ballyhoo.train(game, recipe=tiny)
        things = {
            **{name: getattr(ballyhoo, name)(game) for name in ("env", "parallel_env", "gym_env", "vector_env")},
            **{name: getattr(ballyhoo, name)(game) for name in ("sb3_env", "batch", "make_rules", "solver")},
            "make_rules(step-right-up)": ballyhoo.make_rules("step-right-up"),
            "agent": ballyhoo.agent("pretrained", game),
            "evaluate": evaluation,
            "evaluate.results": evaluation.results[0],
            "evaluate.results.score": evaluation.results[0].score,
            "evaluate.regret": evaluation.regret,
            "tournament": ballyhoo.tournament(game, ["random", "greedy"], games=20),
            "balance": ballyhoo.balance(game, "greedy", games=100),
            "solve": ballyhoo.solve(game, target=20),
            "sweep": ballyhoo.sweep(game, "eval", {}, agent="greedy", games=20),
            "train": trained,
            "train.run": trained.run,
            "train_seeds": ballyhoo.train_seeds(game, recipe=tiny),
            "exploit": ballyhoo.exploit(game, "greedy", recipe=tiny, games=20),
            "report": ballyhoo.report(trained, "report.html"),
        }
    return {f"{source}: {name}": it for source, thing in things.items() for name, it in members(thing).items()}


def flags():
    """Each command's arguments by position, and its options by flag, with their defaults."""
    found = {}
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [it for it in command.params if it.param_type_name == "argument"]
        for it in command.params:
            keys = [str(arguments.index(it))] if it in arguments else [*it.opts, *it.secondary_opts]
            found |= {f"{name} {key}": [str(it.default), it.required, it.multiple, it.nargs] for key in keys}
    return found


def json_keys():
    """The path of every key in each command's JSON."""
    found = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for command in COMMANDS:
            with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
                main([*command.split(), "--json"])
            found[command] = sorted(set(_paths(json.loads(out.getvalue()))))
    return found


def _paths(value, above=""):
    if isinstance(value, list):
        for item in value:
            yield from _paths(item, f"{above}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{above}.{key}"
            yield from _paths(item, f"{above}.{key}")


def baseline_moves():
    """A checksum of each baseline's moves, in the positions that it and a random player reach between them."""
    found = {}
    for game, tables in TABLES.items():
        for options in tables:
            for name in ("random", "greedy", "cautious", "heuristic"):
                games, checksum = ballyhoo.batch(game, 200, seed=0, **options), 0
                agent, wanderer = ballyhoo.agent(name, games, seed=1), ballyhoo.agent("random", games, seed=2)
                for step in range(150):
                    actions = agent.act_batch(games.observations, games.masks)
                    checksum = zlib.crc32(actions.astype("u1").tobytes(), checksum)
                    games.step(actions if step % 3 else wanderer.act_batch(games.observations, games.masks))
                found[f"{name} in {game} {json.dumps(options)}"] = checksum
    return found


if __name__ == "__main__":
    pinned = {
        "paths": dict.fromkeys(public_paths()),
        "interface": interface(public_paths()),
        "returned": returned(),
        "flags": flags(),
        "json": json_keys(),
        "moves": baseline_moves(),
    }
    # A line for each entry, so that the file can be read.
    parts = (
        f'"{part}": {{\n' + ",\n".join(f" {json.dumps(key)}: {json.dumps(it)}" for key, it in entries.items()) + "\n}"
        for part, entries in pinned.items()
    )
    with (RELEASES / f"{sys.argv[1]}.json").open("x") as file:
        file.write("{\n" + ",\n".join(parts) + "\n}\n")
