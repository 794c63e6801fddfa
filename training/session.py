"""Train a run from its start or its last checkpoint, to its end or a signal."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat
from threadpoolctl import threadpool_limits

from ballyhoo.agents.builtin import builtin, identity_of, usual_opponent
from ballyhoo.agents.policy import Policy
from ballyhoo.configs.recipe import ExpertRecipe
from ballyhoo.core import progress
from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.interruption import Interrupted, deferred_signals
from ballyhoo.core.versions import software, versions
from ballyhoo.envs.adapters.actors import remembers
from ballyhoo.envs.catalog import game_id
from ballyhoo.solvers.expert import ValueNetworks
from ballyhoo.training import checkpoint
from ballyhoo.training.fitting import Fitter
from ballyhoo.training.inputs import Inputs
from ballyhoo.training.monitor import Monitor
from ballyhoo.training.ppo_learner import PpoLearner
from ballyhoo.training.run_folder import INIT, Run, how_to_resume


def check_device(device: str) -> None:
    """Refuse a torch device that this machine does not have."""
    try:
        if device != "auto":
            torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, NotImplementedError, ImportError):
        raise InputError(f"The device {brief(device)} is not available to torch here. Use cpu, or auto.") from None


def train_run(
    run: Run, inputs: Inputs, resume: bool = False, device: str = "cpu", callbacks: Any = ()
) -> tuple[Policy | ValueNetworks, int]:
    """Train, and fill the run's folder. Raises `Interrupted` after a signal.

    Returns what was learned, and the steps played.
    """
    check_device(device)
    rules, recipe, go_on = run.rules, run.recipe, how_to_resume(game_id(run.rules), run.folder)
    rival = inputs.opponents.only or builtin(usual_opponent(rules), rules)
    identity = run.identity() | inputs.versions(rules)
    if isinstance(recipe, ExpertRecipe) and callbacks:
        raise InputError("Callbacks are for PPO. An expert is not fitted by Stable-Baselines3.")
    with deferred_signals() as signals, run.claim(resume), _threads(recipe.threads):
        kept, kept_until = run.kept_policy()
        if inputs.network and isinstance(kept, Policy):
            kept = kept.with_network(inputs.network)
        if inputs.init:
            inputs.init.save(run.folder / INIT)
        learner: checkpoint.Learner = (
            Fitter(rules, recipe, run.seed)
            if isinstance(recipe, ExpertRecipe)
            else PpoLearner(run, recipe, inputs, device, callbacks)
        )
        metrics = checkpoint.restore(run.folder, learner, identity)
        if learner.steps > recipe.total_steps:
            raise InputError(
                f"{run.folder} has trained for {learner.steps:,} steps. To go on, give --steps above that."
            )
        if kept and learner.steps < kept_until == recipe.total_steps:
            return kept, kept_until
        _say_what_resuming_cannot_keep(run, inputs, learner.steps, kept_until)
        monitor, bar = (
            Monitor(run, learner, rival, metrics, kept_until),
            progress.task(f"Training {rules.title}", recipe.total_steps),
        )
        try:
            with _tensorboard_log(run.folder / "tensorboard") as logger, bar as update:

                def between_rollouts() -> bool:
                    monitor.measure_if_due(logger)
                    update(completed=learner.steps, status=monitor.status)
                    monitor.save(identity, if_due=True)
                    return not signals

                played = learner.learn(between_rollouts, logger)
                monitor.measure_if_due(logger)
                monitor.save(identity)
        except OSError as error:
            raise OSError(
                error.errno, f"{error.strerror}. The last checkpoint is safe. {go_on}", error.filename
            ) from None
    if signals:
        raise Interrupted(f"Stopped, and saved in {run.folder}. {go_on}", signals[0])
    held = learner.steps < (recipe.total_steps if 0 < kept_until == run.finished_at else kept_until)
    return (kept, kept_until) if kept and held else (monitor.trained(), played)


def _say_what_resuming_cannot_keep(run: Run, inputs: Inputs, steps: int, kept_until: int) -> None:
    if steps < kept_until:
        warnings.warn(
            f"{run.folder} has no checkpoint after step {steps:,}, so training goes over its steps again from there. "
            f"Its policy, from step {kept_until:,}, is kept until it is passed.",
            stacklevel=2,
        )
    elif not steps and run.policy_path.exists() and run.kept_policy()[0] is None:
        warnings.warn(
            f"{run.policy_path} is damaged and there is no checkpoint, so training starts again.", stacklevel=2
        )
    if 0 < steps < run.recipe.total_steps:
        then, now = run.read_versions(), versions()
        if changed := {name: number for name, number in then.items() if now.get(name, number) != number}:
            warnings.warn(
                f"{run.folder} began with {software(changed)}, so its result may not be that of an unbroken run.",
                stacklevel=2,
            )
        for opponent in inputs.opponents.agents:
            if identity_of(opponent, run.rules) is None:
                warnings.warn(
                    f"The opponent {opponent.name} has no `identity`, so it is taken on trust that it has not changed.",
                    stacklevel=2,
                )
            if remembers(opponent.make(run.rules, 0)):
                warnings.warn(f"The opponent {opponent.name} has forgotten the games in progress.", stacklevel=2)


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        with threadpool_limits(count, "blas"):
            yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def _tensorboard_log(folder: Path) -> Iterator[Logger]:
    """A logger into that folder. A failed write is raised by the next call to it, and prints nothing."""
    usual_hook, others = threading.excepthook, set(threading.enumerate())

    # TensorBoard's thread hands its error to the caller, but dies of it as well, with a traceback.
    def hook(death: threading.ExceptHookArgs) -> None:
        if not (_is_writer(death.thread) and isinstance(death.exc_value, OSError)):
            usual_hook(death)

    threading.excepthook, logger = hook, None
    try:
        try:
            logger = Logger(str(folder), [TensorBoardOutputFormat(str(folder))])
        except UnicodeEncodeError:
            warnings.warn(
                "TensorBoard cannot use a path that is not UTF-8, so this run has no log of it.", stacklevel=2
            )
            logger = Logger(str(folder), [])
        yield logger
    finally:
        with suppress(OSError):
            if logger:
                logger.close()
        for writer in filter(_is_writer, set(threading.enumerate()) - others):
            writer.join(timeout=1)
        threading.excepthook = usual_hook


def _is_writer(thread: threading.Thread | None) -> bool:
    return type(thread).__module__.startswith("tensorboard.")
