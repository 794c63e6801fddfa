"""The recipe of a learner that is a function."""

import os
from math import isfinite
from typing import Any, ClassVar

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from ballyhoo.agents.naming.factory import names_code
from ballyhoo.configs.recipe import LEARNER, RunRecipe
from ballyhoo.core.errors import brief, fold
from ballyhoo.core.options import Count, Whole


class FunctionRecipe(RunRecipe):
    """How to run a learner that is a function. Any other key is one of the function's own keyword arguments."""

    model_config = ConfigDict(extra="allow")

    learner: str = Field(description="A reference learner's name, or `module:function`")
    steps: Count = Field(4_000_000, ge=1, le=10**12, description="The budget of decisions")
    threads: Whole = Field(1, ge=1, le=256, description="CPU threads")
    eval_games: Count = Field(20_000, ge=0, le=10**9, description="Games against each baseline at the end; 0 for none")

    code_keys = (LEARNER,)
    rollout_size: ClassVar[int] = 1
    checkpoint_seconds: ClassVar[float] = 0.0

    @classmethod
    def own_name(cls, key: str) -> str:
        return fold(key) if fold(key) in cls.model_fields else key

    @model_validator(mode="before")
    @classmethod
    def _with_plain_values(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {key: value if key in cls.model_fields else _storable(key, value) for key, value in values.items()}

    @property
    def arguments(self) -> dict[str, Any]:
        """The keyword arguments for the function."""
        return dict(self.model_extra or {})

    def code_to_import(self) -> dict[str, str]:
        return {LEARNER: self.learner} if names_code(self.learner) else {}


def _storable(key: str, value: Any, may_be_none: bool = True) -> Any:
    """A keyword's value in Python's own types, if `run.json` and `config.toml` can give it back as it is."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        items = [_storable(key, item, may_be_none=False) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, dict) and all(isinstance(name, str) for name in value):
        return {name: _storable(key, item, may_be_none=False) for name, item in value.items()}
    is_number = isinstance(value, int) or (isinstance(value, float) and isfinite(value))
    if is_number or isinstance(value, str | os.PathLike) or (value is None and may_be_none):
        return value
    raise ValueError(
        f"{key} has {brief(value)}, which a recipe cannot store. A setting is text, a finite number, or a list or a "
        f"table of those. Give anything else as functools.partial(learner, {key}=...)"
    )
