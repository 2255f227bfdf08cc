"""The trainer, with self-play on Ray: `python -m kboo.cluster --config FILE [--address A]`."""

import sys

from . import _farm, _native

__all__: list[str] = []

if __name__ == "__main__":
    sys.exit(_native.cluster_main(sys.executable, sys.argv[1:], _farm.RayFarm))
