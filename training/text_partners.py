"""Training with a text agent as the teacher or an opponent. Its replies cost money, so the run keeps to its steps."""

from collections.abc import Sequence

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import NetworkRecipe
from ballyhoo.core.errors import InputError
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.conditions import is_text_agent
from ballyhoo.evaluation.text_costs import announce

# Steps are rounded up to whole rollouts, which may make them this many times what was asked for.
_MOST_ROUNDING = 1.1


def check_size(
    partners: Sequence[AgentFactory], rules: Rules, recipe: NetworkRecipe, sources: Sequence[Source]
) -> None:
    """Refuse a run that would ask a text agent at more steps than the user asked for."""
    if not (names := _text_names(partners, rules)):
        return
    if not any(source.sets("steps") for source in sources if not source.is_preset):
        raise InputError(f"{names} would be asked for a reply at each of {recipe.steps:,} steps. Give --steps.")
    if recipe.total_steps > _MOST_ROUNDING * recipe.steps:
        raise InputError(
            f"{names} would be asked at {recipe.total_steps:,} steps, not {recipe.steps:,}, since a rollout has "
            f"{recipe.rollout_size:,}. Lower train.num_games or train.rollout_steps, or give that many --steps."
        )


def announce_size(partners: Sequence[AgentFactory], rules: Rules, replies: int) -> None:
    """Say what the whole run needs, if any of the partners is a text agent."""
    if names := _text_names(partners, rules):
        announce(names, replies, "Training keeps no file of them.")


def _text_names(partners: Sequence[AgentFactory], rules: Rules) -> str:
    return " and ".join(partner.name for partner in partners if is_text_agent(partner, rules))
