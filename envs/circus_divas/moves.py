"""The moves of Circus Divas, explained to the person who must choose one."""

from ballyhoo.envs.circus_divas.rules import DICE, SIDES, Action, Phase
from ballyhoo.envs.circus_divas.view import POOL, CircusScene, performers


def has_secrets(scene: CircusScene) -> bool:
    """Whether players hold anything that the others may not see."""
    return False


def is_secret(scene: CircusScene) -> bool:
    """Whether the choices at hand would give that away."""
    return False


def describe(scene: CircusScene, action: int) -> str:
    """What a legal move does."""
    if action == Action.DONE:
        return f"keep your ${scene.money(scene.mover)}"
    die = scene.game["die"]
    if action == Action.CONSOLE:
        return f"keep the {DICE[die]}; anyone else who rolls a 1 tonight walks out"
    if action == Action.RELEASE:
        return f"send the {DICE[die]} to the pool, where anyone can hire it for ${SIDES[die]}"
    return " ".join([f"${SIDES[action]:<2}", *nicknames(scene, action)[1:]]).strip()


def nicknames(scene: CircusScene, action: int) -> list[str]:
    """What else a person may call a move."""
    if action >= Action.DONE:
        return [("pass", "keep", "fire")[action - Action.DONE]]
    names = [star.name for star in performers(scene, POOL) if star.die == action and star.name]
    return [DICE[action], *names[:1]]


def why_not(scene: CircusScene, action: int) -> str:
    """Why a move is illegal now."""
    if scene.game["phase"] == Phase.TANTRUM:
        return "the tantrum comes first, so console or release"
    if action > Action.DONE:
        return "nobody is having a tantrum"
    if not scene.game["pool"][action]:
        return f"there is no {DICE[action]} in the pool"
    return f"a {DICE[action]} costs ${SIDES[action]}, and there is only ${scene.money(scene.mover)} to spend"
