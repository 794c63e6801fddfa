"""The recipe of a learner that is a function."""

from typing import Any, ClassVar

from pydantic import ConfigDict, Field

from ballyhoo.agents.naming.factory import names_code
from ballyhoo.configs.recipe import LEARNER, RunRecipe
from ballyhoo.core.errors import fold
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

    @property
    def arguments(self) -> dict[str, Any]:
        """The keyword arguments for the function."""
        return dict(self.model_extra or {})

    def code_to_import(self) -> dict[str, str]:
        return {LEARNER: self.learner} if names_code(self.learner) else {}
