"""The fitting of an expert, as a learner."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import RunRecipe
from ballyhoo.core.errors import InputError
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.expert import EXPERT_FILE, Expert, Experts
from ballyhoo.training.expert.recipe import ExpertRecipe
from ballyhoo.training.learner import Learner, Setting, Trainer, require_training


@dataclass(frozen=True)
class ExpertFit(Learner):
    kind = "expert"
    recipe_class = ExpertRecipe
    weights_file = EXPERT_FILE
    # An expert is slow to play, and is itself a yardstick.
    curve_games = 1200
    shows_regret = False

    recipe: ExpertRecipe

    @classmethod
    def resolve(cls, game: str, sources: Sequence[Source]) -> tuple[Rules, RunRecipe]:
        if load_game(game).has(Experts):
            sources = [Source("", train=dict(load_game(game).part(Experts).recipe)), *sources]
        return super().resolve(game, sources)

    @classmethod
    def checked(cls, rules: Rules, recipe: ExpertRecipe, sources: Sequence[Source], folder: Path) -> Self:
        Expert.of(rules)
        require_training()
        return cls(rules, recipe, {})

    @classmethod
    def flags_for(cls, name: str) -> list[str]:
        return ["--expert"]

    @classmethod
    def check_learns_alone(cls, sources: Sequence[Source]) -> None:
        raise InputError("An expert is what the benchmark measures by, so it is not an entry.")

    @contextmanager
    def start(self, setting: Setting) -> Iterator[Trainer]:
        from ballyhoo.agents.learned.modules import torch_threads
        from ballyhoo.training.expert.fitting import Fitter

        with torch_threads(self.recipe.threads):
            yield Fitter(self.rules, self.recipe, setting)
