"""The scripts that measure and plot run as their help says, at a small size."""

import re
import subprocess
import sys
from pathlib import Path

import tomllib

ROOT = Path(__file__).parents[2]


def run(*command):
    ran = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def script(name, *arguments):
    return run(sys.executable, ROOT / f"scripts/{name}.py", *arguments)


def test_the_benchmark_gives_both_sides_figures():
    out = script("benchmark_openspiel", "--seconds", 0.05)
    for row in "environment steps", "rollout simulations":
        assert re.search(rf"{row} +[1-9][\d,]+ +[1-9][\d,]+ ", out), out


def test_calibrated_skills_rise_from_0_to_1(tmp_path):
    script("calibrate_levels", "ayo", "--games", 4, "--out", tmp_path / "levels.toml")
    skills = tomllib.loads((tmp_path / "levels.toml").read_text())["ayo"]
    assert (len(skills), skills[0], skills[-1]) == (10, 0, 1) and skills == sorted(skills)


def test_levels_are_measured():
    out = script("measure_levels", "--game", "kalah", "--games", 2, "--estimates", 1)
    assert "level 10 against 9" in out and "Of 18 estimates" in out


def test_lost_positions_stay_lost_against_tables(tmp_path):
    tables = tmp_path / "tables"
    run(ROOT / "target/release/kboo", "tables", "build", "--seeds", 10, "--out", tables)
    players = "--player", "champion,nodes=100", "--opponents", f"champion,tables={tables}", "random"
    _, perfect, careless = script("measure_adapt", tables, "--positions", 20, *players).splitlines()
    assert perfect.split()[1:3] == ["0.000", "0.000"] and float(careless.split()[2]) > 0.2


def test_proofs_are_counted(tmp_path):
    tables = tmp_path / "tables"
    run(ROOT / "target/release/kboo", "tables", "build", "--game", "oware", "--seeds", 7, "--out", tables)
    player = f"{ROOT}/crates/arena/references/oware/strong.safetensors,nodes=20"
    games = tables, "--game", "oware", "--player", player, "--games", 20
    decided, covered = map(int, re.findall(r"\d+", script("measure_proofs", *games)))
    assert decided > 0.9 * covered > 0
    everything = script("measure_proofs", *games, "--seeds", 2, 4, "--positions", 3, "--ms", 600_000)
    assert everything.splitlines()[-1].split()[:3] == ["all", "3", "3"]
