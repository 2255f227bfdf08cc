"""Times the Python environments beside OpenSpiel's oware loop, on one core.

    python scripts/benchmark_python.py [--seconds 1] [--rounds 5]

Needs `pip install . open-spiel`. Every loop plays oware at random, and is given the observation and
the mask at each step. The loops take turns, and each figure is the median of its rounds.
"""

import argparse
import random
import statistics
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import pyspiel

import kboo
from benchmark_openspiel import rate, their_steps


def single(opponent: str | None) -> Callable[[], int]:
    env: Any = gymnasium.make("kboo:Kboo-v0", game="oware", opponent=opponent)

    def play() -> int:
        env.reset()
        steps, is_over = 0, False
        while not is_over:
            _, _, is_over, _, _ = env.step(random.choice(env.legal_actions()))
            steps += 1
        return steps

    return play


def vector(games: int, opponent: Any, in_numpy: bool = False) -> Callable[[], int]:
    envs: Any = gymnasium.make_vec("kboo:Kboo-v0", num_envs=games, game="oware", opponent=opponent)
    rng, info = np.random.default_rng(), envs.reset()[1]

    def step() -> int:
        nonlocal info
        if in_numpy:
            actions = (info["action_mask"] * (1 + rng.random(info["action_mask"].shape, np.float32))).argmax(
                1
            )
        else:
            actions = envs.sample_actions()
        _, _, terminated, _, info = envs.step(actions)
        # The reset that follows an ended game is no move.
        return games - int(np.count_nonzero(terminated))

    return step


def against_search(is_batched: bool) -> Callable[[], int]:
    """256 games against a search of 16 simulations around a small numpy network."""
    rng = np.random.default_rng(0)
    size = len(kboo.Position(game="oware").observation())
    hidden, out = (rng.normal(0, 0.1, shape).astype(np.float32) for shape in ((size, 128), (128, 7)))

    def evaluate(observations: Any, _masks: Any) -> tuple[Any, Any]:
        outputs = np.maximum(observations.astype(np.float32) @ hidden, 0) @ out
        return outputs[:, :6], np.tanh(outputs[:, 6])

    searcher = kboo.Searcher(evaluate, nodes=16, game="oware")
    # Inside a function it is asked about one game after another.
    return vector(256, searcher if is_batched else lambda position: searcher(position))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=1, help="the length of a round")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if options.seconds < 0.001 or options.rounds < 1:
        parser.error("--seconds must be 0.001 or more, and --rounds 1 or more")
    game = pyspiel.load_game("oware")
    loops: dict[str, Callable[[], int]] = {
        "OpenSpiel": lambda: their_steps(game),
        "single, both seats": single(None),
        "single, with random's reply": single("random"),
        "256 games, both seats": vector(256, None),
        "256 games, with random's reply": vector(256, "random"),
        "256 games, both, drawn in numpy": vector(256, None, in_numpy=True),
        "1,024 games, both seats": vector(1024, None),
        "256 games, with a Searcher's reply": against_search(True),
        "the same, asked game by game": against_search(False),
    }
    rounds = [[rate(options.seconds, loop) for loop in loops.values()] for _ in range(options.rounds)]
    speeds = [statistics.median(column) for column in zip(*rounds, strict=True)]
    for name, speed in zip(loops, speeds, strict=True):
        print(f"{name:<36}{speed:>12,.0f} steps/s{speed / speeds[0]:>7.1f} x")


if __name__ == "__main__":
    main()
