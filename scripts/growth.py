"""Measures time, memory and disk at a usual size and at ten times that, and the refusals past each limit.

    python scripts/growth.py [--iterations 300]

Linux only. Time is processor time, so that a busy machine changes little.
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import program

REFUSAL_MEGABYTES, REFUSAL_SECONDS = 1000, 5


@dataclass
class Cost:
    seconds: float
    megabytes: float
    status: int
    said: str


def cost(command: list[str], folder: Path, given: Path = Path(os.devnull)) -> Cost:
    with tempfile.TemporaryFile("w+") as errors, given.open() as lines:
        child = subprocess.Popen(command, cwd=folder, stdin=lines, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, child.returncode, errors.read())


def train(kboo: program.Kboo, settings: str, config: str = program.CONFIG) -> list[str]:
    return [
        kboo.trainer,
        "--config",
        config,
        *(word for each in settings.split() for word in ("--set", each)),
    ]


def grow(kboo: program.Kboo, folder: Path, iterations: int) -> None:
    kboo.text("match", "random", "random", "--games", 3000, "--seed", 1, "--save", folder / "games.ogn")
    for times in (1, 10):
        (folder / f"{times}.ogn").write_text(((folder / "games.ogn").read_text() + "\n") * times)
    run = "run.threads=1 run.table_boards=0 run.dir=run"
    cases: dict[str, Callable[[int], list[str]]] = {
        f"{iterations} iterations": lambda times: train(kboo, f"{run} run.iterations={iterations * times}"),
        "50 games an iteration": lambda times: train(
            kboo, f"{run} run.iterations=40 selfplay.games={50 * times}"
        ),
        "2 million simulations": lambda times: [
            kboo.path,
            "analyze",
            "--threads=1",
            f"--player=champion,nodes={2_000_000 * times}",
        ],
        "3,000 records": lambda times: [kboo.path, "replay", f"{times}.ogn"],
    }
    for name, command in cases.items():
        for times in (1, 10):
            found = cost(command(times), folder)
            if found.status != 0:
                raise SystemExit(found.said)
            disk = sum(path.stat().st_size for path in folder.glob("run/**/*") if path.is_file()) / 2**20
            shutil.rmtree(folder / "run", ignore_errors=True)
            figures = f"{found.seconds:7.1f} s{found.megabytes:6.0f} MB of memory{disk:6.1f} MB of run folder"
            print(f"{name:<24}x {times:<3}{figures}", flush=True)


def refuse(kboo: program.Kboo, folder: Path) -> None:
    with (folder / "huge").open("wb") as huge:
        huge.truncate(8 << 30)
    (folder / "deep.toml").write_text(f"[network]\nhidden = {'[' * 100_000}{']' * 100_000}\n")
    (folder / "deep.ogn").write_text("A " + "(" * 1_000_000)
    settings = """network.hidden=[4096] network.hidden=[8,8,8,8,8,8,8,8,8] selfplay.simulations=1e9
        selfplay.games=1e9 learner.batch=1e9 run.threads=100000 replay.positions=1e12 run.init_from=huge"""
    words = """replay huge;replay /dev/zero;replay deep.ogn;analyze --player huge;analyze --game ./huge;engine
        ;analyze --player champion,tables=huge;analyze --player champion,nodes=99999999999
        ;analyze --threads 60000
        ;match random random --openings huge;match random random --games 99999999999
        ;tables build --seeds 48 --out big.tables"""
    commands = [train(kboo, f"run.dir=run {setting}") for setting in settings.split()]
    commands += [train(kboo, "run.dir=run", config) for config in ("huge", "deep.toml", "/dev/zero")]
    commands += [[kboo.path, *line.split()] for line in words.split(";")]
    costs = [cost(command, folder, folder / "huge") for command in commands]
    for command, found in zip(commands, costs, strict=True):
        is_quick = found.seconds < REFUSAL_SECONDS and found.megabytes < REFUSAL_MEGABYTES
        if found.status not in (1, 2) or not is_quick:
            raise SystemExit(f"{command} was not refused quickly: {found}")
    worst = (
        f"{max(found.seconds for found in costs):.2f} s and {max(found.megabytes for found in costs):.0f} MB"
    )
    print(f"{len(costs)} inputs past a limit were refused, in at most {worst}")


def main() -> None:
    parser = program.parser(__doc__)
    parser.add_argument("--iterations", type=int, default=300, help="the usual length of a run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        refuse(options.kboo, Path(folder))
        grow(options.kboo, Path(folder), options.iterations)


if __name__ == "__main__":
    main()
