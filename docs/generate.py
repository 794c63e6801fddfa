"""Fill in the docs' generated tables from the code: python -m docs.generate"""

import re
from itertools import pairwise
from pathlib import Path

import ballyhoo
from ballyhoo.configs.config_file import Source, preset_names, preset_source
from ballyhoo.core.options import toml_value
from ballyhoo.training.catalog import resolve
from ballyhoo.training.expert.learner import ExpertFit
from benchmarks.pages import GAMES, RESULTS, table

DOCS = Path(__file__).parent
# <!-- table: KIND [GAME] --> ... <!-- end -->
BLOCK = re.compile(r"(<!-- table: (\w+) ?([\w-]*) -->\n).*?(<!-- end -->)", re.DOTALL)


def _default(value):
    return f"`{text}`" if len(text := toml_value(value)) < 40 else f"{len(value)} cards"


def options(game):
    rules = ballyhoo.make_rules(game)
    rows = [
        [f"`{name}`", _default(getattr(rules, name)), rules.allowed(name), field.description]
        for name, field in type(rules).model_fields.items()
    ]
    return table(["Option", "Default", "Range", "Meaning"], rows)


def presets(game):
    rows = [
        [
            f"`{name}`",
            ", ".join(f"`{key} = {toml_value(value)}`" for key, value in layer.rules.items()) or "the defaults",
        ]
        for name in preset_names(game)
        for layer in [preset_source(game, name)]
    ]
    return table(["Preset", "Rules"], rows)


def actions(game):
    names = ballyhoo.make_rules(game).action_names
    return table(["Index", "Action"], [[index, f"`{name}`"] for index, name in enumerate(names)])


def observation(game):
    layout, rows = ballyhoo.make_rules(game).layout, []
    for name, feature in layout.features.items():
        first, last = layout.starts[name], layout.starts[name] + feature.size - 1
        span = "none" if last < first else first if last == first else f"{first} to {last}"
        axes = " by ".join(f"({', '.join(axis) or 'rivals'})" for axis in feature.axes)
        rows.append([span, f"`{name}`", axes, feature.unit, feature.meaning])
    return table(["Index", "Feature", "Entries", "Divided by", "Meaning"], rows)


def _recipes(recipes):
    model = type(recipes[0])
    rows = [
        [f"`{name}`", *(_default(getattr(it, name)) for it in recipes), model.allowed(name), field.description]
        for name, field in model.model_fields.items()
    ]
    return table(["Key", "Circus Divas", "Step Right Up", "Range", "Meaning"], rows)


def recipe(_):
    return _recipes([resolve(game, [])[1] for game in GAMES])


def imitation(_):
    return _recipes([resolve(game, [Source("", train={"imitate": "expert"})])[1] for game in GAMES])


def fitting(_):
    return _recipes([ExpertFit.resolve(game, [])[1] for game in GAMES])


def published(page, heading, *row):
    """The number in results/PAGE.md that is under that heading, in the first row that has all these cells."""
    lines = (RESULTS / f"{page}.md").read_text(encoding="utf-8").splitlines()
    for before, cells in pairwise([cell.strip(" `") for cell in line.split("|")] for line in [*lines, ""]):
        if "---" in cells:
            headings = before
        elif set(row) <= set(cells) and heading in headings:
            return cells[headings.index(heading)].split()[0]
    raise LookupError(f"results/{page}.md has no {heading} for {row}")


def headlines(_):
    def score(page, *row):
        return f"{0.5 - float(published(page, 'Regret [95%]', *row)):.3f}"

    def on_benchmark(learner):
        return float(published("benchmark", learner, "relative regret"))

    def speed(heading, what, peer):
        return " and ".join(published("speed", heading, f"{game}, {what}", peer) for game in GAMES)

    batch = "batch of 4,096", "Pgx `kuhn_poker"
    rows = [
        [
            "Trained for Circus Divas: score against perfect play, of a possible 0.5",
            score("budgets", "circus-divas", "32M"),
        ],
        [
            "Trained for Step Right Up: score against the expert, of an even 0.5",
            score("teaching", "default", "plain PPO"),
        ],
        ["The same, as a pupil of the expert", score("teaching", "default", "--imitate expert")],
        ["The benchmark: relative regret of `ppo`, where `heuristic` has 1", f"{on_benchmark('ppo'):.2f}"],
        ["... and of stock MaskablePPO", f"{on_benchmark('maskable-ppo'):.2f}"],
        ["The batch engine, in the two games: decisions a second", speed("Rate", *batch)],
        ["... as a multiple of Pgx's Kuhn poker", speed("Ratio", *batch)],
    ]
    return table(["Figure", "Measured"], rows)


_MAKERS = options, presets, actions, observation, recipe, imitation, fitting, headlines
TABLES = {make.__name__: make for make in _MAKERS}


def refreshed(text):
    """The page with each generated table up to date."""
    return BLOCK.sub(lambda block: f"{block[1]}{TABLES[block[2]](block[3])}\n{block[4]}", text)


if __name__ == "__main__":
    for page in [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
