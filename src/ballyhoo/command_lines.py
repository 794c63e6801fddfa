"""The command that repeats a result, with no config file of the user's in it."""

import shlex
from collections.abc import Sequence
from contextlib import suppress

from ballyhoo.configs.config_file import Layer, toml_value
from ballyhoo.envs.errors import InputError
from ballyhoo.envs.rules import Rules
from ballyhoo.naming import stored_policy


def layer_words(layers: Sequence[Layer]) -> list[str]:
    """Layers of settings as `--preset` and `--set` options."""
    words = []
    for layer in layers:
        if layer.source.startswith("preset "):
            words += ["--preset", layer.source.removeprefix("preset ")]
            continue
        settings = {**layer.rules, **{f"train.{key}": value for key, value in layer.train.items()}}
        for key, value in settings.items():
            words += ["--set", f"{key}={toml_value(value)}"]
    return words


def option_words(**options: object) -> list[str]:
    """`--name value` for each option that is not None."""
    return [word for name, value in options.items() if value is not None for word in (f"--{name}", str(value))]


def command_line(verb: str, rules: Rules, words: Sequence[str], agents: Sequence[str] = ()) -> str:
    """A stored policy among `agents` brings its own rules, so the command also sets those that it would change."""
    names = set(rules.changed())
    for agent in agents:
        with suppress(InputError):
            names |= set(policy.rules.changed()) if (policy := stored_policy(agent)) else set()
    options = {name: value for name, value in rules.stored()["rules"].items() if name in names}
    return shlex.join(["ballyhoo", verb, rules.game, *words, *layer_words([Layer("", options)])])
