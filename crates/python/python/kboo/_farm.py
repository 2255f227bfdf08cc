"""Has Ray play an iteration's games. Ray schedules the tasks, and repeats those whose node died."""

import atexit
import contextlib
import logging
import os
import socket
import sys
import threading
from itertools import pairwise
from typing import Any

from . import _native

# The trainer looks for Ctrl-C so often.
WAIT_SECONDS = 0.1
# The cluster's cores are counted again so often, since nodes come and go.
COUNT_SECONDS = 5.0
KNOCK_SECONDS = 5.0
RETRIES = 10


def _play(order: bytes, first: int, end: int) -> bytes:
    return _native.fill_order(order, first, end)


def _knock(address: str) -> None:
    """Fails at once where nothing listens; Ray would go on trying for many minutes."""
    host, _, port = address.rpartition("/")[2].rpartition(":")
    if port.isdecimal():
        try:
            socket.create_connection((host.strip("[]"), int(port)), KNOCK_SECONDS).close()
        except (OSError, OverflowError) as error:
            raise ValueError(
                f"no Ray answers at {address} ({error}); `ray start --head` starts one"
            ) from error
    elif address != "auto":
        raise ValueError(f"--address must be HOST:PORT or auto, not `{address}`")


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
        if address is not None:
            _knock(address)
        local: dict[str, Any] = {} if address else {"num_cpus": threads, "include_dashboard": False}
        try:
            ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **local)
        except (ray.exceptions.RayError, ConnectionError, ValueError) as error:
            raise RuntimeError(f"cannot use Ray at {address or 'this machine'}: {error}") from error
        self._ray = ray
        self._task = ray.remote(num_cpus=1, max_retries=RETRIES)(_play)
        self._parts: list[Any] = []
        self._cores = -1
        self._count_cores()
        self._ending = threading.Event()
        atexit.register(self._ending.set)
        threading.Thread(target=self._keep_counting, daemon=True).start()

    def start(self, order: bytes, games: int) -> None:
        """Begins the games of an order, in a task for each core."""
        parts, stored = max(1, min(games, self._cores)), self._ray.put(order)
        cuts = [games * part // parts for part in range(parts + 1)]
        self._parts = [self._task.remote(stored, first, end) for first, end in pairwise(cuts)]

    def wait(self) -> bytes | None:
        """The games in order, if they are done within a moment."""
        errors = self._ray.exceptions
        try:
            return b"".join(self._ray.get(self._parts, timeout=WAIT_SECONDS))
        except errors.GetTimeoutError:
            return None
        except errors.RayTaskError as error:
            raise RuntimeError(f"a task failed: {error.cause}") from error
        except errors.RayError as error:
            raise RuntimeError(f"the cluster failed; is kboo installed on every node? {error}") from error

    def _count_cores(self) -> None:
        cores = int(self._ray.cluster_resources().get("CPU", 0))
        if cores != self._cores:
            print(f"Cores in the cluster: {cores}{'' if cores else '; waiting for a node'}.", file=sys.stderr)
        self._cores = cores

    def _keep_counting(self) -> None:
        """On a thread of its own, since the question waits for ever once the head is gone."""
        with contextlib.suppress(self._ray.exceptions.RayError):
            while not self._ending.wait(COUNT_SECONDS):
                self._count_cores()
