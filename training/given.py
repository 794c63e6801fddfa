"""What a caller gave beside a recipe, as names or as objects. A recipe and a run's folder hold only the names."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ballyhoo.agents.learned.own_network import NetworkClass
from ballyhoo.agents.naming.factory import AgentSpec
from ballyhoo.agents.naming.pools import PoolSpec, name_of, pool_text
from ballyhoo.configs.config_file import Source
from ballyhoo.core.errors import InputError
from ballyhoo.core.importing import import_name

# Given a task, it plays, learns, and yields its agent from time to time.
LearnerFunction = Callable[..., Iterable[Any]]


@dataclass(frozen=True)
class Given:
    """Each is None if it was left to the recipe."""

    opponent: PoolSpec | None = None
    network: NetworkClass | str | None = None
    init: AgentSpec | None = None
    learner: LearnerFunction | str | None = None
    imitate: AgentSpec | None = None

    def sources(self) -> list[Source]:
        """Their names, as the flags that would give them."""
        namers: dict[str, Callable[[Any], str]] = {
            "opponent": pool_text,
            "network": _code_name,
            "init": name_of,
            "learner": _code_name,
            "imitate": name_of,
        }
        sources = []
        for key, namer in namers.items():
            value = getattr(self, key)
            if isinstance(value, str) and not value:
                raise InputError(f"--{key} needs a name.")
            if value is not None:
                sources.append(Source(f"--{key}", train={key: namer(value)}))
        return sources


def _code_name(code: object) -> str:
    return code if isinstance(code, str) else import_name(code)
