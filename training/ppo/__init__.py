"""Masked PPO, the default learner. `TurnPPO` loads on first use, since a run is planned and read without torch."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs={"algorithm": ["TurnPPO"]})
