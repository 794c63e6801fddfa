"""The policies that ship with Ballyhoo. Each file's header holds its rules and the command that made it."""

from functools import cache
from pathlib import Path

from ballyhoo.agents.policy import Policy
from ballyhoo.envs.errors import InputError, fold
from ballyhoo.envs.rules import Rules


def folder(game: str) -> Path:
    """Where a game's policies are, each named after its preset."""
    return Path(__file__).parent / fold(game) / "pretrained"


@cache
def shipped(game: str) -> dict[str, Policy]:
    """A game's policies, by preset."""
    return {path.stem: Policy.load(path) for path in sorted(folder(game).glob("*.safetensors"))}


def pretrained_policy(rules: Rules) -> Policy:
    """Of the policies that can play these rules, the one whose own rules differ in the fewest options."""
    policies, wanted = shipped(rules.game).values(), rules.model_dump()
    if able := [policy for policy in policies if policy.fits(rules)]:
        # In a tie, the plainer policy wins: it leans on nothing that these rules may lack.
        return min(
            able,
            key=lambda policy: (
                sum(value != wanted[name] for name, value in policy.rules.model_dump().items()),
                len(policy.rules.changed()),
            ),
        )
    raise InputError(
        f"No pretrained agent can play {rules.summary()}, since its observations differ from those of "
        f"{'; '.join(policy.rules.summary() for policy in policies)}. Make one with `ballyhoo train`."
    )
