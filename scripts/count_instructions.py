"""Counts the ARM instructions of a forward pass for each variant of the kernel, from a trace of qemu."""

import argparse
import os
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "target/aarch64-unknown-linux-gnu/release/examples/forward"


def counts(trace: Iterable[str]) -> Iterator[int]:
    """The instructions that were run before each call of `getpid`, since the last one."""
    sizes: dict[int, int] = {}
    block, count = -1, 0
    for line in trace:
        if line.startswith("Trace"):
            count += sizes[int(line.split("/")[1], 16)]
        elif line.startswith("IN:"):
            block = -1
        elif line.startswith("0x"):
            if block < 0:
                block = int(line.partition(":")[0], 16)
                sizes[block] = 0
            sizes[block] += 1
        elif "getpid(" in line:
            yield count
            count = 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    checkpoint = parser.parse_args().checkpoint
    build = ["aarch64", "build", "--release", "--package", "kboo-net", "--example", "forward"]
    subprocess.run([ROOT / "scripts/cross", *build], check=True)
    traced = subprocess.Popen(
        ["qemu-aarch64", "-d", "in_asm,exec,nochain,strace", PROGRAM, checkpoint],
        env={**os.environ, "QEMU_LD_PREFIX": "/usr/aarch64-linux-gnu"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    assert traced.stdout is not None and traced.stderr is not None
    found = list(counts(traced.stderr))[1::2]
    for line, count in zip(traced.stdout, found, strict=True):
        variant, positions = line.split()
        print(f"{variant:10}{count / int(positions):8.0f}  {count / found[0]:.2f} of the first")
    raise SystemExit(traced.wait())


if __name__ == "__main__":
    main()
