"""What an environment raises when it is used before its first reset."""

from typing import Any, NoReturn

from gymnasium.error import ResetNeeded

from ballyhoo.core.errors import InputError


class ResetFirstError(InputError, AssertionError, ResetNeeded):
    """PettingZoo's environments raise the second of these kinds, and Gymnasium's the third."""

    def __init__(self, method: str) -> None:
        super().__init__(method)

    def __str__(self) -> str:
        return f"reset() needs to be called before {self.args[0]}(). Call reset() first."


class SetByReset:
    """Stands in for an attribute until a reset sets it."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: Any, owner: type) -> NoReturn:
        raise AttributeError(f"{self._name} cannot be accessed before reset")
