"""On its way out: use `Yardsticks`."""

from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.expert import Experts, ValueNetworks
from ballyhoo.solvers.yardstick import Yardstick
from ballyhoo.solvers.yardsticks import Yardsticks


def solver_for(rules: Rules) -> Yardstick:
    return Yardsticks(rules).solver


def win_solver(rules: Rules, judge: ValueNetworks | None = None) -> Yardstick:
    return Yardsticks(rules, judge)["win"]


def has_expert(rules: Rules) -> bool:
    return load_game(rules).has(Experts) and rules.players > 1


def needs_expert(rules: Rules) -> bool:
    return has_expert(rules) and not rules.pays_money
