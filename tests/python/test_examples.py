"""The examples and the manual's Python, run as written."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def output(*words, cwd=ROOT):
    return subprocess.run(
        [sys.executable, *words], cwd=cwd, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def test_maskable_ppo_beats_random_nine_times_in_ten():
    printed = output("examples/maskable_ppo.py")
    assert float(re.search(r"against random +wins ([\d.]+)%", printed)[1]) >= 90
    assert "against level=1" in printed


def test_the_numpy_example_prints_both_passes():
    assert re.fullmatch(r"numpy: \[.*\nkboo:  \[.*\n", output("examples/numpy_forward.py"))


def test_the_manual_runs(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert blocks
    for block in blocks:
        output("-c", block, cwd=tmp_path)


def test_the_benchmark_runs():
    assert output("scripts/benchmark_python.py", "--seconds", "0.01", "--rounds", "1").count("steps/s") == 7
