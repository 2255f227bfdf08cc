"""The process that has Ray play the games. Ray schedules the tasks, and repeats those whose node died."""

import contextlib
import logging
import multiprocessing
import os
import secrets
import signal
import socket
import subprocess
import sys
import threading
import time
from itertools import pairwise
from multiprocessing.connection import Connection
from typing import Any

from . import _native

# It looks so often whether the trainer still wants the games.
WAIT_SECONDS = 0.1
# The cluster's cores are counted again so often, since nodes come and go.
COUNT_SECONDS = 5.0
KNOCK_SECONDS = 5.0
PROBE_SECONDS = 45.0
# When the trainer has died, there is so long to leave in order, which stops a local cluster whole.
ORPHAN_SECONDS = 30.0
RETRIES = 10
# Earlier versions ignore `RAY_AUTH_MODE=token`, and leave a cluster open to all who can reach it.
OLDEST_RAY = (2, 52)


def serve(trainer: Connection, address: str | None, may_be_open: bool, threads: int) -> None:
    """Answers once when connected, then each job with its games. An error is the last answer."""
    # Ray prints its news on standard output, which is for the trainer's result alone.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with contextlib.suppress(EOFError, BrokenPipeError, ConnectionResetError):
        try:
            cluster = _Cluster(address, may_be_open, threads)
            # The trainer answers this one; Ray's handler would print it as a crash.
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            trainer.send(b"")
            while True:
                job, games = trainer.recv()
                trainer.send(cluster.play(job, games, trainer))
        except (ValueError, RuntimeError) as error:
            trainer.send(error)


def no_ray_at(address: str, reason: object) -> ValueError:
    """The error for an address at which no cluster can be reached."""
    return ValueError(f"no Ray answers at {address} ({reason}); `ray start --head` starts one")


def check_version(version: str) -> None:
    """Refuses a Ray that has no token authentication."""
    if tuple(map(int, version.split(".")[:2])) < OLDEST_RAY:
        oldest = ".".join(map(str, OLDEST_RAY))
        raise ValueError(
            f"Ray {version} has no token authentication, so anybody who reaches a cluster's port could run "
            f"code on it; `pip install 'ray>={oldest}'` on every node"
        )


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        time.sleep(ORPHAN_SECONDS)
        os._exit(1)


def _play(job: bytes, first: int, end: int) -> bytes:
    return _native.play_job(job, first, end)


def _knock(address: str) -> None:
    """Fails at once where nothing listens."""
    host, _, port = address.rpartition(":")
    if port.isdecimal() and "/" not in host:
        try:
            socket.create_connection((host.strip("[]"), int(port)), KNOCK_SECONDS).close()
        except (OSError, OverflowError) as error:
            raise no_ray_at(address, error) from error
    elif address != "auto":
        raise ValueError(f"--address must be HOST:PORT or auto, not `{address}`")


def _is_open(address: str) -> bool:
    """Whether a cluster lets in a process without a token. Ray reads its mode once, so a child tries."""
    attempt = "import sys, ray; ray.init(sys.argv[1])"
    environment = os.environ | {"RAY_AUTH_MODE": "disabled", "RAY_NUM_REDIS_GET_RETRIES": "1"}
    try:
        tried = subprocess.run(
            [sys.executable, "-c", attempt, address],
            env=environment,
            capture_output=True,
            timeout=PROBE_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise no_ray_at(address, f"waited {PROBE_SECONDS:.0f} s") from error
    return tried.returncode == 0


def _settings(address: str | None, may_be_open: bool) -> dict[str, str]:
    """The variables that Ray needs for this cluster. One that is open is refused, unless it may be."""
    if address is None:
        # Despite its name, on every system the last one keeps a new cluster on loopback.
        token = secrets.token_hex(32)
        return {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": token, "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    _knock(address)
    if not _is_open(address):
        return {"RAY_AUTH_MODE": os.environ.get("RAY_AUTH_MODE", "token")}
    if not may_be_open:
        raise ValueError(
            f"the Ray cluster at {address} asks for no token, so anybody who reaches its port can run code "
            "on it; start every node with RAY_AUTH_MODE=token, or add --allow-open-cluster"
        )
    return {"RAY_AUTH_MODE": "disabled"}


class _Cluster:
    def __init__(self, address: str | None, may_be_open: bool, threads: int) -> None:
        # Ray reads these when it is imported.
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        os.environ.update(_settings(address, may_be_open))
        try:
            import ray.exceptions
        except ImportError as error:
            raise ValueError("self-play on a cluster needs Ray: `pip install ray`") from error
        check_version(ray.__version__)
        local: dict[str, Any] = {} if address else {"num_cpus": threads, "include_dashboard": False}
        try:
            ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **local)
        except Exception as error:
            raise RuntimeError(f"cannot use Ray at {address or 'this machine'}: {error}") from error
        self._ray = ray
        self._task = ray.remote(num_cpus=1, max_retries=RETRIES)(_play)
        self._cores = -1
        self._count_cores()

    def play(self, job: bytes, games: int, trainer: Connection) -> bytes:
        """The games of a job, played in a task for each core. `EOFError` if the trainer has left."""
        errors = self._ray.exceptions
        try:
            parts, stored = max(1, min(games, self._cores)), self._ray.put(job)
            cuts = [games * part // parts for part in range(parts + 1)]
            tasks = [self._task.remote(stored, first, end) for first, end in pairwise(cuts)]
            while not trainer.poll():
                if time.monotonic() >= self._count_at:
                    self._count_cores()
                with contextlib.suppress(errors.GetTimeoutError):
                    return b"".join(self._ray.get(tasks, timeout=WAIT_SECONDS))
        except errors.RayTaskError as error:
            raise RuntimeError(f"a task failed: {error.cause}") from error
        except (errors.RayError, OSError) as error:
            raise RuntimeError(f"the cluster failed; is it up, with kboo on every node? {error}") from error
        raise EOFError

    def _count_cores(self) -> None:
        cores = int(self._ray.cluster_resources().get("CPU", 0))
        if cores != self._cores:
            news = f"Cores in the cluster: {cores}{'' if cores else '; waiting for a node'}.\n"
            # A run goes on when nobody reads its log.
            with contextlib.suppress(OSError):
                os.write(sys.stderr.fileno(), news.encode())
        self._cores, self._count_at = cores, time.monotonic() + COUNT_SECONDS
