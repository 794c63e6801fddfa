"""A game and a training run that take only a moment."""

import ballyhoo

RULES = ballyhoo.make_rules("circus-divas", target=20)
TINY = {"recipe": {"steps": 512, "num_games": 64, "rollout_steps": 8, "layers": [8], "eval_games": 0}}
