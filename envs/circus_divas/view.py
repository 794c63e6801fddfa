"""Circus Divas as text: the table, and the moves on offer."""

from typing import NamedTuple

from ballyhoo.core.wording import does
from ballyhoo.envs.circus_divas.rules import DICE, SIDES, Action, CircusDivasRules, Phase
from ballyhoo.envs.rendering.scene import Scene, View

CircusScene = Scene[CircusDivasRules]
# The owner of those who are for hire, after the two players.
POOL = 2
_BAR = 20


class Performer(NamedTuple):
    """A narrator's `Scene.props` are all of these."""

    owner: int
    die: int  # its place in SIDES
    name: str = ""
    face: int = 0  # tonight's roll, if it has rolled

    def __str__(self) -> str:
        return f"{self.name} ({DICE[self.die]})" if self.name else f"the {DICE[self.die]}"


def performers(scene: CircusScene, owner: int) -> list[Performer]:
    """A player's troupe, or the POOL, smallest die first."""
    if scene.props is not None:
        return [performer for performer in scene.props if performer.owner == owner]
    counts = scene.game["pool"] if owner == POOL else scene.game["troupe"][owner]
    return [Performer(owner, die) for die, count in enumerate(counts) for _ in range(count)]


def stage(scene: CircusScene) -> str:
    now = f"Round {scene.game['round']}" if scene.game["round"] else "Opening hires"
    return f"{now}{' (extra show)' if scene.game['extra_show'] else ''}, first to ${scene.rules.target}"


def table_lines(scene: CircusScene) -> list[str]:
    """The table, a line at a time. Nothing is hidden, so every viewer sees the same."""
    lines, width = [], max(map(len, scene.names))
    for player, name in enumerate(scene.names):
        filled = min(_BAR * scene.money(player) // scene.rules.target, _BAR)
        opener = "  opener" if player == scene.game["first"] else ""
        lines.append(f"{name:<{width}}  ${scene.money(player):<4} |{'#' * filled:.<{_BAR}}|{opener}")
        lines.append(f"  troupe: {_billing(scene, player)}")
    return [*lines, f"For hire: {_billing(scene, POOL)}"]


def pending(scene: CircusScene) -> str:
    mover = scene.names[scene.mover]
    if scene.game["phase"] == Phase.TANTRUM:
        return f"A {DICE[scene.game['die']]} is having a tantrum. {mover} must choose."
    return f"{does(mover, 'be')} hiring {'first' if scene.game['phase'] == Phase.HIRING_FIRST else 'second'}."


def _billing(scene: CircusScene, owner: int) -> str:
    """Names are for a troupe small enough to read."""
    troupe = performers(scene, owner)
    if owner != POOL and 0 < len(troupe) <= len(DICE) and troupe[0].name:
        return ", ".join(map(str, troupe))
    counts = [sum(performer.die == die for performer in troupe) for die in range(len(DICE))]
    return " ".join(die if n == 1 else f"{n}x{die}" for die, n in zip(DICE, counts, strict=True) if n) or "nobody"


def describe(scene: CircusScene, action: int) -> str:
    if action == Action.DONE:
        return f"keep your ${scene.money(scene.mover)}"
    die = scene.game["die"]
    if action == Action.CONSOLE:
        return f"keep the {DICE[die]}; anyone else who rolls a 1 tonight walks out"
    if action == Action.RELEASE:
        return f"send the {DICE[die]} to the pool, where anyone can hire it for ${SIDES[die]}"
    return " ".join([f"${SIDES[action]:<2}", *nicknames(scene, action)[1:]]).strip()


def nicknames(scene: CircusScene, action: int) -> list[str]:
    if action >= Action.DONE:
        return [{Action.DONE: "pass", Action.CONSOLE: "keep", Action.RELEASE: "fire"}[Action(action)]]
    names = [star.name for star in performers(scene, POOL) if star.die == action and star.name]
    return [DICE[action], *names[:1]]


def why_not(scene: CircusScene, action: int) -> str:
    if scene.game["phase"] == Phase.TANTRUM:
        return "the tantrum comes first, so console or release"
    if action > Action.DONE:
        return "nobody is having a tantrum"
    if not scene.game["pool"][action]:
        return f"there is no {DICE[action]} in the pool"
    return f"a {DICE[action]} costs ${SIDES[action]}, and there is only ${scene.money(scene.mover)} to spend"


VIEW = View(stage, table_lines, pending=pending, describe=describe, nicknames=nicknames, why_not=why_not)
