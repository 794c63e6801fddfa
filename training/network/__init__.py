"""What the learners that use torch share: networks, their passes and optimisers, and their checkpoints."""

import lazy_loader

# A stored `TurnPPO` zip names its policy's class as `ballyhoo.training.network.Network`.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs={"stock": ["Network"]})
