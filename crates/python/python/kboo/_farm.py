"""Has Ray play an iteration's games. Ray schedules the tasks, and repeats those whose node died."""

import logging
import os
import sys
import time
from itertools import pairwise
from typing import Any

from . import _native

# The trainer looks for Ctrl-C so often.
WAIT_SECONDS = 0.1
# The cluster's cores are counted again so often, since nodes come and go.
COUNT_SECONDS = 5.0
RETRIES = 10


def _play(order: bytes, first: int, end: int) -> bytes:
    return _native.fill_order(order, first, end)


class RayFarm:
    """The cluster at `address`, or a new one of `threads` cores on this machine."""

    def __init__(self, address: str | None, threads: int) -> None:
        # Ray reads these when it is imported.
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        if address is None:
            # Despite its name, on every system this keeps a new cluster on loopback.
            os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        try:
            import ray
        except ImportError as error:
            raise ValueError("self-play on a cluster needs Ray: `pip install ray`") from error
        local: dict[str, Any] = {"num_cpus": threads, "include_dashboard": False}
        try:
            ray.init(
                address or "local",
                logging_level=logging.ERROR,
                log_to_driver=False,
                **({} if address else local),
            )
        except ray.exceptions.RayError as error:
            raise RuntimeError(f"Ray refused the connection: {error}") from error
        except (ConnectionError, ValueError) as error:
            where = (
                f"no Ray answers at {address}; `ray start --head` starts one"
                if address
                else "Ray did not start"
            )
            raise RuntimeError(f"{where} ({error})") from error
        self._ray = ray
        self._task = ray.remote(num_cpus=1, max_retries=RETRIES)(_play)
        self._parts: list[Any] = []
        self._cores = -1
        self._counted = -COUNT_SECONDS

    def start(self, order: bytes, games: int) -> None:
        """Begins the games of an order, in a task for each core."""
        parts, stored = max(1, min(games, self._count_cores())), self._ray.put(order)
        cuts = [games * part // parts for part in range(parts + 1)]
        self._parts = [self._task.remote(stored, first, end) for first, end in pairwise(cuts)]

    def wait(self) -> bytes | None:
        """The games in order, if they are done within a moment."""
        errors = self._ray.exceptions
        try:
            return b"".join(self._ray.get(self._parts, timeout=WAIT_SECONDS))
        except errors.GetTimeoutError:
            self._count_cores()
            return None
        except errors.RayTaskError as error:
            raise RuntimeError(f"a task failed: {error.cause}") from error
        except errors.RayError as error:
            raise RuntimeError(f"the cluster failed; is kboo installed on every node? {error}") from error

    def _count_cores(self) -> int:
        if time.monotonic() - self._counted >= COUNT_SECONDS:
            cores, self._counted = int(self._ray.cluster_resources().get("CPU", 0)), time.monotonic()
            if cores != self._cores:
                waiting = "" if cores else "; waiting for a node to join"
                print(f"Cores in the cluster: {cores}{waiting}.", file=sys.stderr)
            self._cores = cores
        return self._cores
