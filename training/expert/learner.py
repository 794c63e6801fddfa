"""The fitting of an expert, as a learner."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import ExpertRecipe
from ballyhoo.configs.settings import resolve_other
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.expert import EXPERT_FILE, Expert, Experts
from ballyhoo.training.given import Given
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
    def resolve(cls, game: str, sources: Sequence[Source]) -> tuple[Rules, ExpertRecipe]:
        if load_game(game).has(Experts):
            sources = [Source("", train=dict(load_game(game).part(Experts).recipe)), *sources]
        return resolve_other(ExpertRecipe, cls.kind, game, sources)

    @classmethod
    def checked(cls, rules: Rules, recipe: ExpertRecipe, given: Given, sources: Sequence[Source], folder: Path) -> Self:
        Expert.of(rules)
        require_training()
        return cls(rules, recipe)

    @contextmanager
    def start(self, setting: Setting) -> Iterator[Trainer]:
        from ballyhoo.agents.learned.modules import torch_threads
        from ballyhoo.training.expert.fitting import Fitter

        with torch_threads(self.recipe.threads):
            yield Fitter(self.rules, self.recipe, setting)
