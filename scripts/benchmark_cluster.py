"""Times the trainer on a local Ray cluster beside the native one, and an empty Ray task.

    python scripts/benchmark_cluster.py [--seconds 20] [--set selfplay.games=400]

Needs `pip install .[ray]`. Games a second are those of the whole loop, learning included, in the
last three quarters of a run; before them the workers start and build their endgame tables.
"""

import json
import logging
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import program


def games_per_second(command: list[str], settings: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        words = [word for setting in [f"run.dir={folder}/run", *settings] for word in ("--set", setting)]
        ran = subprocess.run(
            [*command, "--config", program.CONFIG, *words], capture_output=True, text=True, check=False
        )
        if ran.returncode != 0:
            raise SystemExit(ran.stderr.strip())
        lines = [json.loads(line) for line in Path(folder, "run/metrics.jsonl").read_text().splitlines()]
    first, last = lines[len(lines) // 4], lines[-1]
    if first is last:
        raise SystemExit("the run had one iteration; give more --seconds")
    return float((last["games"] - first["games"]) / (last["seconds"] - first["seconds"]))


def task_overhead() -> str:
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    import ray

    ray.init("local", include_dashboard=False, logging_level=logging.ERROR)
    task: Any = ray.remote(lambda _: b"")
    order, count = ray.put(bytes(300_000)), 2000
    ray.get([task.remote(order) for _ in range(count)])
    started = time.perf_counter()
    for _ in range(count):
        ray.get(task.remote(order))
    middle, spent = time.perf_counter(), time.process_time()
    ray.get([task.remote(order) for _ in range(count)])
    alone, driver = 1000 * (middle - started) / count, 1000 * (time.process_time() - spent) / count
    return f"an empty task takes {alone:.2f} ms alone; among many, {driver:.2f} ms of the sender's processor"


def main() -> None:
    parser = program.parser(__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="the length of each run")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    settings = [f"run.minutes={options.seconds / 60}", *options.set]
    for _ in range(options.rounds):
        native = games_per_second([options.kboo.trainer], settings)
        on_ray = games_per_second([sys.executable, "-m", "kboo.cluster"], settings)
        print(
            f"games a second: native {native:,.0f}, Ray {on_ray:,.0f}, ratio {on_ray / native:.2f}",
            flush=True,
        )
    print(task_overhead())


if __name__ == "__main__":
    main()
