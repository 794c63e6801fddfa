"""A complete, commented config file."""

import textwrap

from ballyhoo.configs.config_file import FORMAT, toml_value
from ballyhoo.envs.options import Options
from ballyhoo.envs.rules import Rules
from ballyhoo.training.recipe import Recipe


def config_text(rules: Rules, recipe: Recipe) -> str:
    """TOML that sets every option to its present value. It is plain ASCII, so any shell can redirect it."""
    head = f"# {rules.title}. Use it with --config FILE. Any line can be left out.\nformat = {FORMAT}\n"
    text = "\n".join([f'{head}game = "{rules.game}"\n', _table("rules", rules), _table("train", recipe)])
    return "".join(char if char.isascii() else f"\\U{ord(char):08X}" for char in text)


def _table(name: str, options: Options) -> str:
    lines = [f"[{name}]"]
    for key, field in type(options).model_fields.items():
        value, allowed = getattr(options, key), options.allowed(key)
        lines += textwrap.wrap(
            f"{field.description}{f' ({allowed})' if allowed else ''}.",
            100,
            initial_indent="# ",
            subsequent_indent="# ",
        )
        text = toml_value(value)
        if len(text) > 80 and isinstance(value, tuple):
            text = "[\n" + "".join(f"    {toml_value(item)},\n" for item in value) + "]"
        lines.append(f"{key} = {text}\n")
    return "\n".join(lines)
