"""Every `kboo` and `trainer` command in the manual's shell blocks, run at a small size.

The commands of a page run in order, in a folder of their own. The programs are those of the installed wheel,
or those in the folder that `KBOO_PROGRAMS` names.
"""

import os
import re
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(os.environ.get("KBOO_PROGRAMS") or Path(sys.executable).parent).resolve()
ENVIRONMENT = {**os.environ, "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}

# Lines that start with these are skipped. Any other line runs, so a new kind of line cannot go untested.
OTHER_PROGRAMS = {"aalina", "auale", "cargo", "export", "pip", "python", "ray"}
# The files of the checkout that commands name.
SHIPPED = ["checkpoints/kboo.safetensors", "crates/arena/references/kboo/strong.safetensors"]

# Each pattern is replaced in every command, in this order.
SHRINKING = [
    (r"run\.minutes=([\d.]+)", lambda found: f"run.minutes={float(found[1]) / 1000}"),
    (r"run\.(iterations|simulations)=\S+", "run.iterations=2"),
    # A run that names no limit gets one. A run's own config.toml has it already.
    (r"^trainer(?!.*(run\.minutes|run\.iterations|/config\.toml))", "trainer --set run.iterations=2"),
    (r"^(trainer .*) --seeds \d+", r"\1 --seeds 2"),
    (r"(--sweep '[^']*?\],\[[^]]*\])[^']*", r"\1"),
    (r"^(kboo tables .*--seeds) \d+", r"\1 9"),
    (r"(--vary \w+=\w+,\w+)\S*", r"\1"),
    (r"\b(nodes|ms)=\d+", r"\1=4"),
    (r"--(games|count) \d+", r"--\1 4"),
    (r"--(ms|solver-ms) \d+", r"--\1 20"),
    ("aalina service", "kboo engine --game oware"),
]
# What a command gets in addition, unless it has that option.
SMALL_OPTIONS = {
    r"trainer .*--sweep": ["--games 4", "--think nodes=4"],
    r"kboo (match|rate|tournament|study (openings|rules|style))": ["--games 4"],
    r"kboo (exploit|study (openings|rules)|solve(?!.*--proof))": ["--ms 20"],
    r"kboo study rules": ["--seconds 0"],
    r"kboo (analyze|study (openings|game))": ["--player champion,nodes=16"],
    r"kboo serve": ["--port 0"],
}
# What a person types in `kboo play`. B is legal at the start of every game.
TYPED = "B\nquit\n"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def commands(page):
    lines = [line for block in blocks(page, "sh") for line in block.replace("\\\n", " ").splitlines()]
    lines = [re.sub(r"^cargo run --release --bin (\w+) --", r"\1", line) for line in lines]
    return [line for line in lines if line.split()[0] not in OTHER_PROGRAMS]


def shrunk(command):
    for pattern, replacement in SHRINKING:
        command = re.sub(pattern, replacement, command)
    for pattern, options in SMALL_OPTIONS.items():
        if re.match(pattern, command):
            command = " ".join([command, *(each for each in options if each.split()[0] not in command)])
    return command


def run(command, folder):
    options = {"cwd": folder, "env": ENVIRONMENT, "capture_output": True, "text": True}
    done = subprocess.run(command, shell=True, check=False, input=TYPED, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"


def serve(command, folder):
    options = {"cwd": folder, "env": ENVIRONMENT, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(f"exec {command}", shell=True, **options) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())
            assert address, command
            without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with without_proxy.open(address[0], timeout=60) as answer:
                assert answer.status == 200
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """What the pages assume: the shipped files, and the run of the README's first command."""
    folder = tmp_path_factory.mktemp("checkout")
    shutil.copytree(ROOT / "configs", folder / "configs")
    for name in SHIPPED:
        (folder / name).parent.mkdir(parents=True)
        shutil.copy(ROOT / name, folder / name)
    run(shrunk("trainer --config configs/kboo.toml"), folder)
    return folder


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if commands(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_commands_of_a_page_run(page, checkout, tmp_path):
    shutil.copytree(checkout, tmp_path, dirs_exist_ok=True)
    if page.parent == ROOT:
        shutil.rmtree(tmp_path / "checkpoints/kboo")
    for name, text in re.findall(
        r"Save\s+it\s+as\s+`(\S+)`:\s+```toml\n(.*?)```", page.read_text(), re.DOTALL
    ):
        (tmp_path / name).write_text(text)
    for command in map(shrunk, commands(page)):
        (serve if command.startswith("kboo serve") else run)(command, tmp_path)
