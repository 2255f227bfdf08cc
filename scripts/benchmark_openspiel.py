"""Times OpenSpiel's oware beside kboo's on one core: environment steps and rollout-MCTS simulations.

    python scripts/benchmark_openspiel.py [--seconds 3] [--kboo target/release/kboo]

Needs `pip install open-spiel`. OpenSpiel's steps are driven from Python, as its users drive them;
its search runs wholly in C++.
"""

import argparse
import json
import random
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import pyspiel

SIMULATIONS = 2000


def rate(seconds: float, work: Callable[[], int]) -> float:
    """Repeats `work`, which says how much it did, and gives the amount a second."""
    started, done = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < seconds:
        done += work()
    return done / elapsed


def their_steps(game: pyspiel.Game) -> int:
    """Plays a random game, fetching the observation and the mask at each step."""
    state = game.new_initial_state()
    while not state.is_terminal():
        state.observation_tensor()
        state.legal_actions_mask()
        state.apply_action(random.choice(state.legal_actions()))
    return len(state.history())


def their_simulations(game: pyspiel.Game) -> int:
    """Searches the start with one random playout for each simulation."""
    seed = random.randrange(2**31)
    bot = pyspiel.MCTSBot(
        game, pyspiel.RandomRolloutEvaluator(1, seed), 2.0, SIMULATIONS, 1000, False, seed, False
    )
    return int(bot.mcts_search(game.new_initial_state()).explore_count)


def our_simulations(kboo: Path) -> int:
    """The same search, many times over in one process."""
    searches = 20
    commands = f"ucinewgame\nposition startpos\ngo nodes {SIMULATIONS}\n" * searches
    answer = run(kboo, ["engine", "--player", "rollouts"], commands)
    return answer.count(f"nodes {SIMULATIONS} ") * SIMULATIONS


def run(kboo: Path, arguments: list[str], text: str = "") -> str:
    command = [str(kboo), *arguments, "--game", "oware", "--threads", "1"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seconds", type=float, default=3, help="how long each figure is measured")
    parser.add_argument("--kboo", type=Path, default=Path(__file__).parents[1] / "target/release/kboo")
    options = parser.parse_args()
    if not options.kboo.is_file() or options.seconds < 0.001:
        parser.error(f"it needs a positive time, and {options.kboo} from `cargo build --release`")
    game, kboo, seconds = pyspiel.load_game("oware"), options.kboo, options.seconds

    bench = json.loads(run(kboo, ["bench", "--json", "--ms", str(round(1000 * seconds))]))
    rows = {
        "environment steps": (rate(seconds, lambda: their_steps(game)), bench["env_steps_per_s"]),
        "rollout simulations": (
            rate(seconds, lambda: their_simulations(game)),
            rate(seconds, lambda: our_simulations(kboo)),
        ),
    }
    print(f"{'a second':<20}{'OpenSpiel':>12}{'kboo':>14}{'ratio':>8}")
    for name, (theirs, ours) in rows.items():
        print(f"{name:<20}{theirs:>12,.0f}{ours:>14,.0f}{ours / theirs:>8.1f}")


if __name__ == "__main__":
    main()
