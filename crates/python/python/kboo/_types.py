"""The kinds of argument that several parts take, and their checks."""

import operator
import os
import secrets
from collections.abc import Callable, Hashable, Mapping
from typing import Any, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import WrongTypeError
from ._native import Position, Rules

T = TypeVar("T")
MOST_THREADS = 1024

Game = str | os.PathLike[str] | Mapping[str, Any] | Rules
"""A preset's name, a TOML file with a [game] table, that table, a checkpoint or a run folder."""

Player = str | os.PathLike[str] | Callable[[Position], SupportsIndex]
"""A player as the command line names it, a `Network`, or any function from a position to an action."""

Evaluate = Callable[[NDArray[np.int8], NDArray[np.bool_]], tuple[ArrayLike, ArrayLike]]
"""From observations and masks to logits `[batch, actions]` and the movers' values `[batch]`."""

Step = tuple[NDArray[np.int8], NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]
"""What a vector environment's `step` gives."""


def whole(name: str, number: SupportsIndex, low: int, high: int) -> int:
    """A whole number that must lie in a range."""
    if not hasattr(number, "__index__"):
        raise WrongTypeError(f"`{name}` must be a whole number, not {number!r}")
    if not low <= operator.index(number) <= high:
        raise ValueError(f"`{name}` must be from {low} to {high}, not {number}")
    return operator.index(number)


def choice(name: str, given: Any, meanings: Mapping[Any, T]) -> T:
    """The meaning of one of a few words."""
    key = given.strip().lower() if isinstance(given, str) else given
    if not isinstance(key, Hashable) or key not in meanings:
        raise ValueError(f"`{name}` must be one of {list(meanings)}, not {given!r}")
    return meanings[key]


def native_seed(seed: SupportsIndex | None) -> int:
    """Any seed, as the 64 bits that the native part takes; for None, a new one."""
    return secrets.randbits(64) if seed is None else whole("seed", seed, 0, 2**1024) % 2**64


def config_keys(arguments: Mapping[str, T]) -> dict[str, T]:
    """Keyword arguments as keys of [selfplay]. Python reserves `lambda`, so that is written `lambda_`."""
    if "lambda_" in arguments and "lambda" in arguments:
        raise ValueError("`lambda_` is given twice")
    return {"lambda" if key == "lambda_" else key: value for key, value in arguments.items()}
