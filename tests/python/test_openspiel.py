"""Oware and Kalah agree with OpenSpiel, move for move."""

import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts/compare_openspiel.py"


def test_two_thousand_random_games_of_each_agree():
    ran = subprocess.run([sys.executable, SCRIPT], capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
    assert "oware: 2000 games" in ran.stdout and "kalah: 2000 games" in ran.stdout
