"""Train a run from its start or its last checkpoint, to its end or a signal."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat
from threadpoolctl import threadpool_limits

from ballyhoo.agents.builtin import builtin
from ballyhoo.agents.factory import AgentFactory
from ballyhoo.agents.policy import Policy
from ballyhoo.core import progress
from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.interruption import Interrupted, deferred_signals
from ballyhoo.envs.catalog import game_id
from ballyhoo.evaluation.evaluate import conditions
from ballyhoo.training import checkpoint
from ballyhoo.training.arena import GameArena, SelfPlay, Versus
from ballyhoo.training.monitor import Monitor
from ballyhoo.training.ppo import TurnPPO
from ballyhoo.training.run_folder import Run, how_to_resume


def check_device(device: str) -> None:
    """Refuse a torch device that this machine does not have."""
    try:
        if device != "auto":
            torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, NotImplementedError, ImportError):
        raise InputError(f"The device {brief(device)} is not available to torch here. Use cpu, or auto.") from None


def train_run(
    run: Run,
    opponent: AgentFactory | None = None,
    resume: bool = False,
    device: str = "cpu",
    callbacks: Sequence[BaseCallback] = (),
) -> Policy:
    """Train by self-play, or against `opponent`, and fill the run's folder. Raises `Interrupted` after a signal."""
    check_device(device)
    rules, recipe = run.rules, run.recipe
    eval_opponent = opponent or builtin(run.eval_opponent, rules)
    deals, _ = conditions(rules, [eval_opponent], None)
    go_on = how_to_resume(game_id(rules), run.folder)
    with deferred_signals() as signals, run.claim(resume), _threads(recipe.threads):
        arena: GameArena = (
            Versus(rules, recipe.num_games, run.seed, opponent.make, deals)
            if opponent
            else SelfPlay(rules, recipe.num_games, run.seed)
        )
        model = TurnPPO(arena, recipe, run.seed, device)
        metrics = checkpoint.restore(run.folder, model, arena)
        try:
            with (
                _tensorboard_log(run.folder / "tensorboard") as logger,
                progress.task(f"Training {rules.title}", recipe.total_steps) as update,
            ):
                monitor = Monitor(run, arena, eval_opponent, metrics, signals, update)
                model.set_logger(logger)
                remaining = recipe.total_steps - model.num_timesteps
                model.learn(remaining, [monitor, *callbacks], log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
            run.write_metrics(metrics)
        except OSError as error:
            raise OSError(
                error.errno, f"{error.strerror}. The last checkpoint is safe. {go_on}", error.filename
            ) from None
    if signals:
        raise Interrupted(f"Stopped, and saved in {run.folder}. {go_on}", signals[0])
    return monitor.policy()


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
        yield (logger := Logger(str(folder), [TensorBoardOutputFormat(str(folder))]))
    finally:
        with suppress(OSError):
            if logger:
                logger.close()
        for writer in filter(_is_writer, set(threading.enumerate()) - others):
            writer.join(timeout=1)
        threading.excepthook = usual_hook


def _is_writer(thread: threading.Thread | None) -> bool:
    return type(thread).__module__.startswith("tensorboard.")
