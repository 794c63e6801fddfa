"""What a program that follows a release's manual relies on, measured as plain values.

Each function in `KINDS` returns a dict of entries. A release's entries are kept in releases/VERSION.json, and every
later Ballyhoo must still have each of them, with the same value. It may have more.

To pin a new release, add what its manual newly shows to the lists here, and run this with that release installed:
python -m tests.compatibility.pins
"""

import contextlib
import enum
import inspect
import io
import json
import re
import tempfile
import zlib
from operator import attrgetter
from pathlib import Path

import numpy as np
import typer

import ballyhoo
import ballyhoo.authoring
from ballyhoo.cli.main import app, main

RELEASES = Path(__file__).parent / "releases"
WORKED_EXAMPLES = Path(__file__).parents[1] / "envs" / "worked_examples.json"

# What the manual calls, under `ballyhoo.`.
CALLED = """
    action_values agent balance batch copy_for describe_rules env evaluate exploit from_sb3 gym_env make_rules
    multi_seat_env open_spiel_game parallel_env per_player_gae play register_game replay report restore save sb3_env
    snapshot solve solver sweep tournament train train_seeds vector_env watch
    Agent Agent.act Agent.act_batch Agent.act_in_games Agent.end_games Agent.imagine Agent.read
    Batch.step GameRecord.load GameRecord.save Policy.load Policy.save Policy.to_torch
    authoring.Baselines authoring.Feature authoring.Game authoring.Kernel authoring.Presets authoring.draw
    authoring.game_record authoring.jit_inline authoring.roll
    benchmark compare positions read_move register_textarena Policy TextAgent TextAgent.reply TextAgent.reply_batch
"""
# Arguments of those that the manual does not show.
NOT_SHOWN = {"self", "advance"}
# The other names that it shows: for each thing that `attributes` makes, what it reads from it.
READ = {
    "ballyhoo": """
        Game IllegalMoveError IllegalMoveWarning InputError Rules
        circus_divas_v0.env circus_divas_v0.raw_env circus_divas_v0.parallel_env
        step_right_up_v0.env step_right_up_v0.raw_env step_right_up_v0.parallel_env
        authoring.Agent authoring.Record authoring.Rules authoring.Scene authoring.Status.OVER authoring.Tape
        authoring.View.describe authoring.View.turn_lines
    """,
    "env": "rules action_names observation_names state",
    "parallel_env": "rules action_names observation_names state",
    "gym_env": "rules action_names observation_names action_masks set_opponent",
    "vector_env": "rules action_names observation_names call set_opponent",
    "sb3_env": "rules action_names observation_names get_images set_opponent",
    "multi_seat_env": "movers",
    "batch": "rules observations masks players money final_money",
    "make_rules": """
        game version title money_name players action_names observation_names features pack pays_money reward_unit
        layout.size
    """,
    "agent": "rules rng probabilities values policy.command policy.layers policy.activation policy.teacher",
    "solver": "batch_values",
    "solver(win)": "is_exact",
    "solve": "value table rows",
    "evaluate": "results regret win_regret replies finding notes table rows",
    "evaluate.results[0]": "score.text",
    "tournament": "finding standings result table rows",
    "tournament.table()": "markdown latex csv records",
    "balance": "verdicts table rows",
    "sweep": "cells failures finding folder table rows",
    "train": "policy agent evaluation steps run.folder table rows",
    "watch": "rules actions reset_options table rows",
    "snapshot": "table rows",
    "train_seeds": "folder runs figures table rows",
    "exploit": "score exploitability exact exact_by_seat method response policy tried weak_points table rows",
    "evaluate.win_regret": "per_game.text per_game.mean per_game.ci95 by_kind score mistakes exact table rows",
    "evaluate(First).replies['First']": "moves retries forfeits",
    "a learner's task": "rules seed steps progress batch",
    "benchmark": "results folder official relative_regret tasks finding curves rliable to_json table rows",
    "benchmark.tasks['big-top']": "conditions baselines curves regret decisions_to_pass",
    "compare": "first second caveats tasks overall better seeds_needed finding to_json table rows",
    "compare.overall": "first second difference probability_of_improvement decisions_to_pass",
}

TINY = "--steps 1024 --set train.num_games=32 --set train.rollout_steps=16 --set train.eval_games=40"
SMALL = "--set target=20"
HERE = "tests.compatibility.pins"
TWO_ROUNDS = "--set rounds=2 --deals 2"
COMMANDS = [
    f"train circus-divas {TINY} --out run",
    f"train circus-divas {TINY} --seeds 0-1 --jobs 1 --out seeds",
    "report seeds",
    f"exploit circus-divas greedy --steps 1024 --set train.num_games=32 --games 40 {SMALL}",
    f"eval circus-divas greedy --regret --games 40 {SMALL}",
    f"eval step-right-up greedy --regret --games 40 {TWO_ROUNDS}",
    "eval step-right-up greedy --vs random --regret --objective win --luck-adjusted --games 40",
    "eval step-right-up greedy --games 40 --set players=1",
    "tournament circus-divas random greedy --games 40 --jobs 1",
    "tournament step-right-up random greedy --games 40 --jobs 1 --set players=1",
    f"balance circus-divas --games 100 {SMALL}",
    "balance step-right-up --agent heuristic --games 100",
    f"solve circus-divas {SMALL}",
    f"solve step-right-up {TWO_ROUNDS}",
    "sweep circus-divas eval --agent greedy --vs random --grid target=20,30 --games 40 --jobs 1",
    f"exploit circus-divas greedy {SMALL}",
    f"train circus-divas {TINY} {SMALL} --imitate greedy --out pupil",
    f"train circus-divas --learner {HERE}:idle --steps 256 --set train.eval_games=40 {SMALL} --seeds 0-1 --jobs 1 "
    "--out idle",
    "compare idle idle",
    "compare ppo mmd",
    f"benchmark {HERE}:idle --tasks big-top --seeds 0-1 --steps 256 --jobs 1 --out benchmark",
    f"eval circus-divas {HERE}:First --regret --games 4 {SMALL} --replies replies.jsonl",
    "eval circus-divas pupil+sample --vs greedy --games 40 --jobs 1",
]
# What those commands write, where the manual tells a reader to look.
WRITTEN = """
    idle/summary.json idle/learning_curve.png idle/seed-0/metrics.csv replies.jsonl
    benchmark/benchmark.json benchmark/report.html benchmark/charts benchmark/table.md benchmark/table.tex
    benchmark/curves.csv benchmark/rliable.npz benchmark/runs/big-top/seed-0
    runs/sweep-circus-divas-eval/table.csv runs/sweep-circus-divas-eval/report.html
"""
TABLES = {
    "circus-divas": [{}, {"preset": "big-top"}, {"target": 30, "start_money": 25}],
    "step-right-up": [
        {},
        {"preset": "boomtown", "players": 4},
        {"preset": "boomtown-solitaire", "rounds": 5, "allow_debt": True},
        {"players": 3, "refunds_from": "anyone", "start_coins": 30, "keep_employees": False},
    ],
}
# Worked examples with, between them, tantrums, an extra show, shills, staff, refunds, debt and three players.
SCRIPTED = [
    "a second tantrum leaves at once",
    "a tie at the target plays more shows",
    "shills in the pitch and the sale; hiring prices start again each round",
    "two of three players share the win",
    "refunds from anyone count earlier rounds only, and debt is allowed",
]


class First(ballyhoo.TextAgent):
    def reply(self, prompt):
        return re.findall(r"\[.+?\]", prompt)[0]


def idle(task):
    """A learner that spends its budget, and yields the same policy throughout."""
    games, actions = task.batch(64), len(task.rules.action_names)
    while True:
        games.step(games.masks.argmax(axis=1))
        yield ballyhoo.Policy(task.rules, [(np.zeros((actions, task.rules.layout.size)), np.zeros(actions))])


def signatures():
    """How each name in `CALLED` can be called."""
    found = {}
    for path in CALLED.split():
        found |= signature(path, attrgetter(path)(ballyhoo))
    return found


def signature(path, function):
    """A function's required arguments, the name at each position, and each default."""
    found = {}
    parameters = inspect.signature(function).parameters.values()
    named = [it for it in parameters if it.kind in (it.POSITIONAL_OR_KEYWORD, it.KEYWORD_ONLY)]
    shown = [it for it in named if it.name not in NOT_SHOWN]
    if any(it.kind == it.VAR_KEYWORD for it in parameters):
        found[f"{path} takes any keyword"] = True
    found[f"{path} requires"] = [it.name for it in shown if it.default is it.empty]
    for position, parameter in enumerate(shown):
        if parameter.kind == parameter.POSITIONAL_OR_KEYWORD:
            found[f"{path} argument {position}"] = parameter.name
        if parameter.default is not parameter.empty:
            found[f"{path} default of {parameter.name}"] = _default_text(parameter.default)
    return found


def _default_text(value):
    if callable(value):
        return "a function"
    return repr(value.value if isinstance(value, enum.Enum) else value)


def attributes():
    """Whether each name in `READ` is there."""
    game, tiny = "circus-divas", {"steps": 512, "num_games": 32, "rollout_steps": 16, "eval_games": 20}
    factories = "env", "parallel_env", "gym_env", "vector_env", "sb3_env", "multi_seat_env", "batch", "make_rules"
    things = {name: getattr(ballyhoo, name)(game) for name in factories}

    def learner(task):
        things["a learner's task"] = task
        yield from idle(task)

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        things["env"].reset(seed=0)
        evaluation = ballyhoo.evaluate(game, "greedy", regret=True, games=20, target=20)
        tournament = ballyhoo.tournament(game, ["random", "greedy"], games=20)
        benchmark = ballyhoo.benchmark(learner, "benchmark", tasks="big-top", seeds=0, steps=256)
        comparison = ballyhoo.compare("ppo", "mmd")
        spoken = ballyhoo.evaluate(game, First, ["random"], games=2, target=20)
        things |= {
            "ballyhoo": ballyhoo,
            "agent": ballyhoo.agent("pretrained", game),
            "solver": ballyhoo.solver(ballyhoo.make_rules(game, target=20)),
            "solver(win)": ballyhoo.solver("step-right-up", "win"),
            "solve": ballyhoo.solve(game, target=20),
            "evaluate": evaluation,
            "evaluate.results[0]": evaluation.results[0],
            "tournament": tournament,
            "tournament.table()": tournament.table(),
            "balance": ballyhoo.balance(game, "greedy", games=100),
            "sweep": ballyhoo.sweep(game, "eval", {}, agent="greedy", games=20),
            "train": ballyhoo.train(game, recipe=tiny),
            "watch": ballyhoo.watch(game, ["greedy", "random"], seed=0, out=io.StringIO(), target=20),
            "snapshot": ballyhoo.snapshot(things["env"]),
            "train_seeds": ballyhoo.train_seeds(game, "0", "seeds", learner=idle, steps=256, recipe={"eval_games": 0}),
            "exploit": ballyhoo.exploit(game, "greedy", target=5, start_money=4),
            "evaluate.win_regret": evaluation.win_regret,
            "evaluate(First).replies['First']": spoken.replies["First"],
            "benchmark": benchmark,
            "benchmark.tasks['big-top']": benchmark.tasks["big-top"],
            "compare": comparison,
            "compare.overall": comparison.overall,
        }
        return {f"{source}: {path}": _has(things[source], path) for source in READ for path in READ[source].split()}


def _has(thing, path):
    try:
        attrgetter(path)(thing)
    except AttributeError:
        return False
    return True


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
    """The path of every key in each command's JSON and in a row of `positions`, and the files that were written."""
    found = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for command in COMMANDS:
            with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
                main([*command.split(), "--json"])
            found |= {f"{command}: {path}": True for path in _key_paths(json.loads(out.getvalue()))}
        found |= {f"wrote {path}": Path(path).exists() for path in WRITTEN.split()}
    (row,) = ballyhoo.positions("circus-divas", 1, target=20)
    found |= {f"positions: {key}": True for key in row}
    return found


def _key_paths(value, above=""):
    if isinstance(value, list):
        for item in value:
            yield from _key_paths(item, f"{above}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{above}.{key}"
            yield from _key_paths(item, f"{above}.{key}")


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


def observations():
    """Every player's observation at each step of some scripted games, as its entries that are not zero."""
    found = {}
    for example in json.loads(WORKED_EXAMPLES.read_text()):
        if example["name"] not in SCRIPTED:
            continue
        env = ballyhoo.env(example["game"], **example["rules"])
        env.reset(seed=0, options=example["options"])
        lines = [env.metadata["name"], " ".join(env.observation_names)]
        for step in example["steps"]:
            env.step(env.action_names.index(step["action"]))
            for player in env.possible_agents:
                vector = env.observe(player)["observation"]
                lines.append(" ".join(f"{index}:{value:.6g}" for index, value in enumerate(vector) if value))
        found |= {f"{example['name']}, line {number}": line for number, line in enumerate(lines)}
    return found


def seeded_games():
    """Where the first legal move leads from seed 0, which pins the random streams."""
    found = {}
    for game in TABLES:
        games = ballyhoo.batch(game, 4, seed=0)
        for _ in range(100):
            games.step(games.masks.argmax(axis=1))
        found[game] = [*games.final_money.tolist(), *games.money.tolist()]
    return found


KINDS = signatures, attributes, flags, json_keys, baseline_moves, observations, seeded_games


def write_release():
    """Pin the installed Ballyhoo, with a line for each entry. A release's file is never written again."""
    sections = []
    for kind in KINDS:
        lines = [f" {json.dumps(entry)}: {json.dumps(value)}" for entry, value in kind().items()]
        sections.append(f'"{kind.__name__}": {{\n' + ",\n".join(lines) + "\n}")
    with (RELEASES / f"{ballyhoo.__version__}.json").open("x") as file:
        file.write("{\n" + ",\n".join(sections) + "\n}\n")


if __name__ == "__main__":
    write_release()
