"""The trainer's side of self-play on Ray.

Ray ends a process that has lost its node without raising anything, and some of its calls never return once
the head is gone. So only a child process talks to Ray, and the trainer can always save its run.
"""

import atexit
import multiprocessing
import signal

from . import _driver

# The trainer looks for Ctrl-C so often.
WAIT_SECONDS = 0.1
# Ray tries for many minutes to reach a head that does not answer.
CONNECT_SECONDS = 60.0
# The child has so long to leave the cluster in order.
LEAVE_SECONDS = 10.0
LOST = "the Ray cluster is gone, or this machine's node of it; start it again, and the same command goes on"


class RayWorkers:
    """The cluster at `address`, or a new one of `threads` cores on this machine.

    Unless it `may_be_open`, a cluster that asks for no token is refused.
    """

    def __init__(self, address: str | None, may_be_open: bool, threads: int) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._child = context.Process(target=_driver.serve, args=(theirs, address, may_be_open, threads))
        # Ctrl-C is for the trainer alone; the child inherits being deaf to it.
        before = signal.signal(signal.SIGINT, signal.SIG_IGN)
        self._child.start()
        signal.signal(signal.SIGINT, before)
        theirs.close()
        atexit.register(self._leave)
        if address is not None and not self._pipe.poll(CONNECT_SECONDS):
            self._child.kill()
            raise _driver.no_ray_at(address, f"waited {CONNECT_SECONDS:.0f} s")
        self._answer()

    def start(self, job: bytes, games: int) -> None:
        """Begins the games of a job."""
        try:
            self._pipe.send((job, games))
        except OSError as error:
            raise RuntimeError(LOST) from error

    def wait(self) -> bytes | None:
        """The games in order, if they are done within a moment."""
        return self._answer() if self._pipe.poll(WAIT_SECONDS) else None

    def _answer(self) -> bytes:
        try:
            answer: bytes | Exception = self._pipe.recv()
        except (EOFError, OSError) as error:
            raise RuntimeError(LOST) from error
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _leave(self) -> None:
        self._pipe.close()
        self._child.join(LEAVE_SECONDS)
        self._child.kill()
