"""A yardstick has its own copy of a game's rules, so it can value a variant only if the variant plays the same."""

from ballyhoo.core.errors import InputError
from ballyhoo.envs.catalog import game_id, load_game
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.yardstick import Yardstick


def check_written_for(kind: type[Yardstick], rules: Rules) -> None:
    """Refuse a game that borrows this kind of yardstick from another, and differs from it in play."""
    if game_id(rules) != kind.game and (difference := _difference(rules, kind.game)):
        raise InputError(
            f"{game_id(rules)} borrows the {'solver' if kind.exact else 'expert'} of {kind.game}, but has another "
            f"{difference}, so the values would be those of the wrong game. Leave that part out of its Game."
        )


def _difference(rules: Rules, original_id: str) -> str | None:
    original = load_game(original_id)
    if load_game(rules).kernel != original.kernel:
        return "kernel"
    options = rules.model_dump(include=set(original.rules.model_fields))
    try:
        same_options = original.rules.parse(options)
    except InputError:
        return "range of options"
    if same_options.pack().tobytes() != rules.pack().tobytes() or same_options.players != rules.players:
        return "meaning for its options"
    if same_options.features() != rules.features() or same_options.action_names != rules.action_names:
        return "observation or list of actions"
    return None
