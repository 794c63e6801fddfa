"""Options: validated groups of them, with errors that say what would be right, and their values as text."""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Any, Literal, Self, get_args, get_origin

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic_core import ErrorDetails, to_jsonable_python

from ballyhoo.core.errors import InputError, UnknownOptionError, brief, choose, unknown


def _plain_number(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        raise ValueError(f"should be a number, not {str(value).lower()}")
    return value.item() if isinstance(value, np.generic) else value


def _listed(value: Any) -> Any:
    """Lists as people type them on a command line: `1,2,4`, or a lone `5`."""
    if isinstance(value, str):
        return [part.strip() for part in value.strip("[]() ").split(",") if part.strip()]
    if isinstance(value, np.ndarray):
        return value.tolist()
    return [value] if isinstance(value, int) else value


def read_count(value: Any) -> Any:
    """Counts as people type them, such as `2M`, `2e6`, `2_000_000` or `2,000,000`. Anything else is left as it is."""
    if not isinstance(value, str):
        return _plain_number(value)
    text = value.strip().lower().replace("_", "")
    if re.fullmatch(r"\d{1,3}(,\d{3})+", text):
        text = text.replace(",", "")
    if match := re.fullmatch(r"(\d{1,20}(?:\.\d{1,20})?(?:e\+?\d{1,2})?) ?([kmb]?)", text):
        number = Decimal(match[1]) * {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}[match[2]]
        return int(number) if number == int(number) else value
    return value


Count = Annotated[int, BeforeValidator(read_count)]
Whole = Annotated[int, BeforeValidator(_plain_number)]
Real = Annotated[float, BeforeValidator(_plain_number)]
Listed = BeforeValidator(_listed)
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class OptionError(InputError):
    """A bad value. `option` names it, or is empty if the fault lies between options."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


class Options(BaseModel):
    """An immutable group of options. Build one with `parse`, which raises `InputError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def own_name(cls, key: str) -> str:
        """The option that `key` spells."""
        try:
            return choose("option", key, cls.model_fields)
        except InputError as error:
            raise UnknownOptionError(str(error), key) from None

    @classmethod
    def spell(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """`values` under the options' own names; keys may be in any case, with `-` for `_`."""
        spelt: dict[str, Any] = {}
        for key, value in values.items():
            name = cls.own_name(key)
            if name in spelt:
                raise InputError(f"The option {name} is given twice. Keep one.")
            spelt[name] = value
        return spelt

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`; options left out take their defaults."""
        try:
            return cls.model_validate(cls.spell(values))
        except ValidationError as error:
            problem = error.errors()[0]
            option = str(problem["loc"][0]) if problem["loc"] else ""
            raise OptionError(str(cls._explain(problem)), option) from None

    def changed(self) -> dict[str, Any]:
        """The options that differ from their defaults, as plain values."""
        return self.model_dump(mode="json", exclude_defaults=True)

    @classmethod
    def span(cls, name: str) -> tuple[Any, Any]:
        """The least and the greatest value of a numeric option, each None if it has none."""
        limits = cls.model_fields[name].metadata
        low = next((limit.ge for limit in limits if hasattr(limit, "ge")), None)
        high = next((limit.le for limit in limits if hasattr(limit, "le")), None)
        return low, high

    @classmethod
    def allowed(cls, name: str) -> str:
        """An option's range or choices in words, or nothing if it is neither a number nor a choice."""
        annotation = cls.model_fields[name].annotation
        if get_origin(annotation) is Literal:
            return " or ".join(get_args(annotation))
        low, high = cls.span(name)
        return "" if low is None else f"{low:,} to {high:,}"

    @classmethod
    def _explain(cls, problem: ErrorDetails) -> InputError:
        place = ", ".join(f"item {part + 1}" if isinstance(part, int) else part for part in problem["loc"])
        context, given = problem.get("ctx", {}), brief(problem["input"])
        match problem["type"]:
            case "value_error":
                return InputError(f"{place}: {context['error']}." if place else f"{context['error']}.")
            case "greater_than_equal" | "less_than_equal":
                nearest = context.get("ge", context.get("le"))
                low, high = cls.span(place) if place in cls.model_fields else (None, None)
                span = f"at {'least' if 'ge' in context else 'most'} {nearest:,}"
                if low is not None and high is not None:
                    span = f"from {low:,} to {high:,}"
                return InputError(f"{place} must be {span}, not {given}. The nearest valid value is {nearest:,}.")
            case "literal_error" if place in cls.model_fields and cls.allowed(place):
                return unknown(place, problem["input"], get_args(cls.model_fields[place].annotation))
            case "missing":
                return InputError(f"{place} is missing.")
            case "tuple_type":
                return InputError(f"{place} should be a list, not {given}.")
            case "too_long":
                return InputError(f"{place} can have at most {context['max_length']}, not {context['actual_length']}.")
            case "too_short":
                return InputError(f"{place} needs at least {context['min_length']}, not {context['actual_length']}.")
        # pydantic says, for example, "Input should be a valid integer, unable to parse string as an integer".
        requirement = problem["msg"].removeprefix("Input ").partition(", unable")[0]
        return InputError(f"{place}: {requirement}, not {given}.")


def plain_value(value: Any) -> Any:
    """A setting's value in the types of JSON, whatever a Python caller gave."""

    def unusual(other: Any) -> Any:
        return other.tolist() if hasattr(other, "tolist") else str(other)

    return to_jsonable_python(value, inf_nan_mode="strings", fallback=unusual)


def toml_value(value: Any) -> str:
    """A setting's value as TOML on one line."""
    value = plain_value(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def value_text(value: Any) -> str:
    """A setting's value as a user would type it."""
    return value if isinstance(value, str) else toml_value(value)


def settings_text(settings: dict[str, Any]) -> str:
    """As in `target=30, dice_sets=2`."""
    return ", ".join(f"{name}={value_text(value)}" for name, value in settings.items())
