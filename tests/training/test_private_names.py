"""The private names of torch and Stable-Baselines3 that the learner uses. A failure here names the one that went."""

import inspect

import pytest
from matplotlib.figure import Figure as Drawing
from stable_baselines3.common import logger
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import VecEnv
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.utils.tensorboard import SummaryWriter

from ballyhoo.training.sb3.tensorboard_log import tensorboard_logger

USED = {
    OnPolicyAlgorithm: """
        _setup_model _setup_lr_schedule _wrap_env _excluded_save_params _update_current_progress_remaining
        _current_progress_remaining _total_timesteps _n_updates _init_setup_model
    """,
    BasePolicy: "_predict _get_constructor_parameters",
    VecEnv: "_seeds _options _reset_seeds _reset_options",
    logger.TensorBoardOutputFormat: "_is_closed",
    SummaryWriter: "_get_file_writer",
}


@pytest.mark.parametrize(("owner", "name"), [(owner, name) for owner, names in USED.items() for name in names.split()])
def test_the_library_still_has(owner, name):
    source = "".join(
        inspect.getsource(it) for it in owner.__mro__ if it.__module__ not in ("builtins", "abc", "typing")
    )
    assert f"self.{name}" in source or f"def {name}(" in source or f"{name}: bool" in source


def test_tensorboard_reads_what_is_logged_with_no_thread(tmp_path):
    log = tensorboard_logger(tmp_path / "log")
    assert not (tmp_path / "log").exists()
    for step in 10, 20:
        log.record("loss", step / 2)
        log.record("picture", logger.Figure(Drawing(figsize=(1, 1)), close=False))
        log.dump(step)
    events = EventAccumulator(str(tmp_path / "log")).Reload()
    assert [(event.step, event.value) for event in events.Scalars("loss")] == [(10, 5), (20, 10)]
    assert events.Tags()["images"] == ["picture"]
