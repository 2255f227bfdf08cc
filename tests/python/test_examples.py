"""The examples and the manual's Python, run as written."""

import re
import subprocess
import sys
from collections import deque
from pathlib import Path

import nbclient
import nbformat
import torch

import alphazero_torch
import kboo
import selfplay_ppo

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
    assert output("scripts/benchmark_python.py", "--seconds", "0.01", "--rounds", "1").count("steps/s") == 9


def test_alphazero_in_pytorch_is_short_and_learns():
    assert len(Path(alphazero_torch.__file__).read_text().splitlines()) < 120
    printed = output("examples/alphazero_torch.py", "--minutes", "0.01", "--games", "4")
    assert "on the scale kboo-1" in printed and "against level=4: score" in printed

    # The example stops by the clock, so what it learns is checked on a fixed number of its iterations.
    alphazero_torch.torch.manual_seed(1)
    network, replay = alphazero_torch.Network(kboo.Rules()), deque(maxlen=4)
    optimizer = alphazero_torch.torch.optim.AdamW(network.parameters(), alphazero_torch.LEARNING_RATE)
    for seed in range(8):
        replay.append(kboo.self_play(network.evaluate, 200, simulations=16, seed=seed))
        alphazero_torch.learn(network, optimizer, replay)
    assert kboo.match(kboo.Searcher(network.evaluate, 16), "greedy", "kboo", games=100, seed=1).score > 0.85


def test_the_benchmark_of_self_play_runs():
    assert output("scripts/benchmark_self_play.py", "--rounds", "1").count("simulations/s") == 4


def test_ppo_gives_each_return_the_sign_of_its_mover_and_learns():
    # South moves twice, and then North makes the move that wins. A new game follows.
    rewards, signs = torch.tensor([[0.0], [0], [1], [0]]), torch.tensor([[1.0], [-1], [0], [-1]])
    returns = selfplay_ppo.lambda_returns(rewards, signs, torch.zeros(4, 1), torch.tensor([0.5]), 1)
    assert returns.flatten().tolist() == [-1, -1, 1, -0.5]
    printed = output("examples/selfplay_ppo.py", "--steps", "300000")
    assert float(re.search(r"at 0 simulations, against greedy: score ([\d.]+)", printed)[1]) > 0.6


def test_the_search_with_optuna_names_its_best_settings():
    printed = output("examples/optuna_search.py", "--trials", "5", "--simulations", "1000000")
    assert re.search(r"reached Elo \d+, with --set learner.learning_rate=", printed)


def test_the_notebook_runs_and_its_network_learns(tmp_path):
    notebook = nbformat.read(ROOT / "examples/tiny_board_to_alphazero.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path)
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", [])]
    kinds = [kind for each in outputs for kind in each.get("data", {})]
    assert kinds.count("image/svg+xml") == 2 and kinds.count("image/png") == 5
    printed = "".join(each.get("text", "") for each in outputs)
    before, after = map(int, re.search(r"went from (\d+)% to (\d+)%", printed).groups())
    assert after > before + 15
