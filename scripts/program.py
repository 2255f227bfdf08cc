"""What the scripts share: their command line, and running the `kboo` program."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1].resolve()
CONFIG = str(ROOT / "configs/kboo.toml")


class Kboo:
    """The program at a path. If it fails, the script ends with its message."""

    def __init__(self, path: str) -> None:
        if not Path(path).is_file():
            raise argparse.ArgumentTypeError(f"{path} is missing; `cargo build --release` makes it")
        self.path = str(Path(path).resolve())
        self.trainer = str(Path(self.path).with_stem("trainer"))

    def text(self, *arguments: object, given: str = "") -> str:
        command = [self.path, *map(str, arguments)]
        ran = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
        if ran.returncode != 0:
            raise SystemExit(ran.stderr.strip())
        return ran.stdout

    def json(self, *arguments: object) -> Any:
        return json.loads(self.text(*arguments, "--json"))


def parser(description: str | None) -> argparse.ArgumentParser:
    """A command line with `--kboo`, which gives a `Kboo`."""
    made = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    made.add_argument("--kboo", type=Kboo, default=str(ROOT / "target/release/kboo"), help="the program")
    return made
