"""Imitation of a teacher, as a learner."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ballyhoo.agents.learned.own_network import NetworkClass
from ballyhoo.agents.learned.policy import POLICY_FILE, Policy
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.configs.config_file import Source, preset_source
from ballyhoo.configs.settings import given_object, merged_recipe, refuse_code_from_files
from ballyhoo.core.errors import InputError
from ballyhoo.envs.rules import Rules
from ballyhoo.training.frozen_agents import agent_or_copy, keep_copy
from ballyhoo.training.imitation.recipe import ImitationRecipe
from ballyhoo.training.learner import Input, Learner, Setting, Trainer, require_training
from ballyhoo.training.network.choice import asks_for_layers, check_device, check_slots, own_network, tried_network
from ballyhoo.training.ppo.settings import ppo_settings
from ballyhoo.training.text_partners import announce_size, check_size

TEACHER_FILE = "teacher.safetensors"
# A pupil gets this many decisions for each of the gradient steps of PPO's recipe, and so takes somewhat less time.
_LESSONS_A_GRADIENT_STEP = 300


@dataclass(frozen=True)
class Imitation(Learner):
    kind = "imitation"
    recipe_class = ImitationRecipe
    weights_file = POLICY_FILE
    implied_by = "imitate"
    extras = ("device",)

    recipe: ImitationRecipe
    teacher: AgentFactory
    network: NetworkClass | None
    device: str

    @classmethod
    def resolve(cls, game: str, sources: Sequence[Source]) -> tuple[Rules, ImitationRecipe]:
        """A pupil's recipe starts from the one that PPO would have under the same preset."""
        # A preset's table is PPO's, so it has been taken out of these sources.
        for_ppo = [preset_source(game, it.preset) if it.is_preset else replace(it, train={}) for it in sources]
        rules, usual = ppo_settings(game, for_ppo, follows_budget=False)
        has_own_layers = any(source.sets("layers") or source.sets("network") for source in sources)
        start = {
            "steps": _LESSONS_A_GRADIENT_STEP * -(-usual.steps * usual.epochs // usual.minibatch),
            "layers": usual.layers,
            "slot_units": 0 if has_own_layers else usual.slot_units,
            "eval_games": usual.eval_games,
        }
        recipe, origins = merged_recipe(ImitationRecipe, [Source("", train=start), *sources])
        refuse_code_from_files(recipe, origins)
        check_slots(rules, recipe)
        return rules, recipe

    @classmethod
    def checked(cls, rules: Rules, recipe: ImitationRecipe, sources: Sequence[Source], folder: Path) -> Self:
        teacher = agent_or_copy(given_object(sources, "imitate", recipe.imitate), rules, folder / TEACHER_FILE)
        check_size([teacher], rules, recipe, sources)
        require_training()
        inputs = {"teacher": Input.of_agent(teacher, rules)}
        if network := own_network(recipe, sources):
            if asks_for_layers(sources):
                raise InputError("train.layers cannot change your own network. Leave it out.")
            inputs["network"] = tried_network(network, rules, recipe)
        return cls(rules, recipe, inputs, teacher, network, given_object(sources, "device", "cpu"))

    @classmethod
    def check_learns_alone(cls, sources: Sequence[Source]) -> None:
        raise InputError("An entry in the benchmark learns from its own play, without a teacher.")

    @contextmanager
    def start(self, setting: Setting) -> Iterator[Trainer]:
        from ballyhoo.training.imitation.pupil import Pupil
        from ballyhoo.training.network.passes import libraries_on_one_thread

        self.check_can_start()
        announce_size(self.partners, self.rules, self.recipe.total_steps)
        with libraries_on_one_thread():
            yield Pupil(self, setting)

    def check_can_start(self) -> None:
        check_device(self.device)

    @property
    def users_code(self) -> Sequence[NetworkClass]:
        return [self.network] if self.network else []

    def keep_inputs(self, folder: Path) -> None:
        keep_copy(self.teacher, folder / TEACHER_FILE)

    @property
    def partners(self) -> Sequence[AgentFactory]:
        return [self.teacher]

    def agent_of(self, weights: Policy) -> Policy:
        return weights.with_network(self.network) if self.network else weights
