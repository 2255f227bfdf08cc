"""The trainer as a function."""

import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _native
from ._contests import rate
from ._errors import WrongTypeError
from ._native import Network, Position, Rules
from ._search import Searcher

# The seconds between two lines of progress.
PROGRESS_PERIOD = 10.0


class Iteration(dict[str, Any]):
    """An iteration's line of `metrics.jsonl`, as a dict."""

    network: Network
    """The network after that iteration."""


@dataclass(frozen=True, kw_only=True)
class TrainResult:
    """How a call of `train` ended. Its run is saved either way."""

    dir: Path
    finished: bool
    """Whether the run has reached its limit, and was not stopped by the callback."""
    metrics: dict[str, Any]
    """The last iteration's. They have its `elo`, also after a stop, unless `rating.share` is 0."""
    network: Network


def train(
    config: str | os.PathLike[str] | Mapping[str, Any],
    callback: Callable[[Iteration], object] | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    quiet: bool = False,
    allow_programs: bool = False,
) -> TrainResult:
    """Starts or resumes a run, as `trainer` does. `config` is a file, or a dict of its tables.

    A dict without `run.dir` gets a new folder. A file may name another program as its opponent only with
    `allow_programs`.

    `callback` is called after each iteration, and stops the run by returning `False`. An exception or
    Ctrl-C is raised once the run is saved. `overrides` has keys such as `"run.minutes"`. Unless `quiet`,
    progress is printed every few seconds.
    """
    if not isinstance(config, str | os.PathLike | Mapping):
        raise WrongTypeError(f"`config` must be a path or a dict of tables, not {config!r}")
    if not (callback is None or callable(callback)):
        raise WrongTypeError(f"`callback` must be a function, not {callback!r}")
    if not isinstance(overrides, Mapping | None):
        raise WrongTypeError(f"`overrides` must be a dict, such as {{'run.minutes': 1}}, not {overrides!r}")
    file, tables = (None, config) if isinstance(config, Mapping) else (config, {})
    settings = dict([*_flat(tables), *_flat(overrides or {})])
    notices: list[str] = []
    printer = _Printer()

    def notify(notice: str) -> None:
        if notice not in notices:
            notices.append(notice)
            warnings.warn(notice, stacklevel=3)

    def on_iteration(metrics: dict[str, Any], network: Network, progress: float) -> bool:
        for warning in metrics.get("warnings", []):
            notify(warning)
        if not quiet:
            printer.show(metrics, progress)
        iteration = Iteration(metrics)
        iteration.network = network
        answer = callback(iteration) if callback else None
        # A comparison of numpy's or PyTorch's gives a bool of that library.
        return getattr(answer, "tolist", lambda: answer)() is not False

    ended = _native.train(file, settings, allow_programs, notify, on_iteration)
    folder, finished, metrics, network, rated_at = ended
    if rated_at is not None and "elo" not in metrics and not finished:
        rating = rate(Searcher(network, rated_at), seed=metrics["iteration"])
        metrics |= {"elo": rating.elo, "elo_low": rating.elo_low, "elo_high": rating.elo_high}
        metrics |= {"elo_error": (rating.elo_high - rating.elo_low) / 2}
        metrics |= {"elo_scale": rating.scale, "elo_games": rating.games}
    for warning in metrics.get("warnings", []):
        if warning not in notices:
            warnings.warn(warning, stacklevel=2)
    return TrainResult(dir=Path(folder), finished=finished, metrics=metrics, network=network)


def _flat(tables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each whole dotted key with its value. The table `game` may also be a preset's name, or `Rules`.

    `None` unsets an optional key, as `false` does in a file.
    """
    for name, value in tables.items():
        key = f"{prefix}{name}"
        if key == "game" and not isinstance(value, Mapping):
            value = Rules(value).table
        if isinstance(value, Mapping):
            yield from _flat(value, f"{key}.")
        elif value is None and _native.is_optional(key):
            yield key, False
        else:
            yield key.replace(".lambda_", ".lambda"), value.text if isinstance(value, Position) else value


class _Printer:
    """Prints a line now and then. It goes through `sys.stderr`, which a notebook shows."""

    def __init__(self) -> None:
        self.due = 0.0
        self.strength = ""

    def show(self, metrics: dict[str, Any], progress: float) -> None:
        if "elo" in metrics:
            self.strength = f", Elo {metrics['elo']:.0f} ± {metrics['elo_error']:.0f}"
        if time.monotonic() >= self.due or progress >= 1:
            self.due = time.monotonic() + PROGRESS_PERIOD
            counts = f"iteration {metrics['iteration']}, {metrics['games']} games"
            print(f"{min(progress, 1):4.0%}  {counts}{self.strength}", file=sys.stderr, flush=True)
