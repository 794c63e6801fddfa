"""The pictures of docs/perfect-play.md: python -m benchmarks.perfect_play"""

import numpy as np
from matplotlib.figure import Figure

import ballyhoo
from ballyhoo.agents.naming.names import agent_factory
from ballyhoo.envs.circus_divas.rules import DICE, Action
from ballyhoo.envs.step_right_up.rules import Move, Phase
from ballyhoo.evaluation.match import Match, Watcher
from benchmarks.pages import ROOT

GAMES = 24_000
DEALS = 300
# A cell of a picture needs this many decisions.
ENOUGH = 30


class Decisions:
    """Every decision of `optimal` in GAMES games against itself, with the action values."""

    def __init__(self, rules):
        seen, solver = [], ballyhoo.solver(rules)

        class Collector(Watcher):
            def see(self, rows, actions):
                observations = self.batch.observations[rows]
                seen.append((observations, actions, solver.batch_values(observations, self.batch.masks[rows])))

        lineup = [agent_factory("optimal", rules)] * rules.players
        Match(rules, lineup, GAMES, deals=DEALS if rules.has_deal else None, watchers=[Collector]).play()
        self.rules = rules
        self.observations, self.actions, self.values = map(np.concatenate, zip(*seen, strict=True))

    def __getitem__(self, feature):
        return self.rules.layout.read(self.observations, feature)


def grid(axes, chosen, happened, rows, columns, row_labels, column_labels):
    """A table, in colour, of how often something happened among the chosen decisions."""
    shape = len(row_labels), len(column_labels)
    inside = chosen & (rows < shape[0]) & (columns < shape[1])
    counts, hits = np.zeros(shape), np.zeros(shape)
    np.add.at(counts, (rows[inside], columns[inside]), 1)
    np.add.at(hits, (rows[inside], columns[inside]), happened[inside])
    shares = np.where(counts >= ENOUGH, hits / np.maximum(counts, 1), np.nan)
    axes.imshow(shares, cmap="Blues", vmin=-0.15, vmax=1.1, origin="lower", aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        if not np.isnan(share):
            colour = "white" if share > 0.55 else "black"
            axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", fontsize=8, color=colour)
    axes.set_xticks(range(shape[1]), column_labels)
    axes.set_yticks(range(shape[0]), row_labels)


def picture(name, title, draw, decisions, size, panels=1):
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(title)
    draw(figure.subplots(1, panels, sharey=True), decisions)
    figure.savefig(ROOT / "docs" / "images" / f"perfect-{name}.png", dpi=100)


def hiring(axes, seen):
    tens, labels = seen["money"] // 10, [f"{10 * ten}+" for ten in range(13)]
    grid(axes, seen["phase"][:, 2] == 0, seen.actions < Action.DONE, tens[:, 1], tens[:, 0], labels, labels)
    axes.set(xlabel="My dollars", ylabel="The rival's dollars")


def consoling(axes, seen):
    star = seen["tantrum"].argmax(axis=1)
    to_come = (seen["troupe"][:, 0] * (np.arange(len(DICE)) > star[:, None])).sum(axis=1)
    stakes = np.abs(seen.values[:, Action.CONSOLE] - seen.values[:, Action.RELEASE]) > 1e-4
    grid(axes, stakes, seen.actions == Action.CONSOLE, to_come, star, range(5), DICE)
    axes.set(xlabel="Who is having the tantrum", ylabel="My performers yet to roll")


def rolling(panels, seen):
    roll = 2 * seen.rules.rounds + Move.ROLL
    choice = (seen["phase"][:, Phase.PITCH] == 1) & ~np.isnan(seen.values[:, roll]) & ~seen["staff"][:, 0].any(axis=1)
    for number, axes in enumerate(panels):
        chosen = choice & (seen["round"][:, number] == 1)
        grid(axes, chosen, seen.actions == roll, seen["police"], seen["customers"], range(3), range(10))
        axes.set(title=f"Round {number + 1}", xlabel="Customers")
    panels[0].set_ylabel("Police")


def employees(panels, tables):
    for axes, (name, seen) in zip(panels, tables.items(), strict=True):
        hires = seen.values[:, -4:-1]
        first = (seen["phase"][:, Phase.HIRING] == 1) & (seen["round"][:, 0] == 1) & (seen["hired"] == 0)
        gains, coins = hires[first].max(axis=1) - seen.values[first, -1], seen["coins"][first, 0]
        purses = [purse for purse in np.unique(coins) if (coins == purse).sum() >= ENOUGH]
        axes.boxplot([gains[coins == purse] for purse in purses], tick_labels=purses, whis=(0, 100))
        axes.axhline(0, color="grey", linewidth=1)
        axes.set(title=name, xlabel="Coins after round 1")
    panels[0].set_ylabel("Expected coins gained by hiring")


if __name__ == "__main__":
    circus = ballyhoo.make_rules("circus-divas")
    sellers = [ballyhoo.make_rules("step-right-up", preset=name) for name in ("solitaire", "boomtown-solitaire")]
    (ROOT / "docs" / "images").mkdir(exist_ok=True)
    shows, (plain, boomtown) = Decisions(circus), map(Decisions, sellers)
    picture("hiring", "Perfect play hires (% of chances)", hiring, shows, (7, 4.6))
    picture("consoling", "Perfect play consoles (% of tantrums where it matters)", consoling, shows, (7, 3.2))
    picture("rolling", "The coin-maximiser rolls again (% of chances)", rolling, plain, (10, 2.8), 3)
    prices = {"The designer's prices": plain, "boomtown": boomtown}
    picture("employees", "The best hiring against none, over hands", employees, prices, (8, 3.6), 2)
