"""Times OpenSpiel's oware beside kboo's on one core: environment steps and rollout-MCTS simulations.

    python scripts/benchmark_openspiel.py [--seconds 3] [--kboo target/release/kboo]

Needs `pip install open-spiel`. OpenSpiel's steps are driven from Python, as its users drive them;
its search runs wholly in C++.
"""

import random
import time
from collections.abc import Callable

import pyspiel

import program

SIMULATIONS = 2000
OWARE = "--game", "oware", "--threads", 1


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


def our_simulations(kboo: program.Kboo) -> int:
    """The same search, many times over in one process."""
    searches = 20
    commands = f"ucinewgame\nposition startpos\ngo nodes {SIMULATIONS}\n" * searches
    answer = kboo.text("engine", "--player", "rollouts", *OWARE, given=commands)
    return answer.count(f"nodes {SIMULATIONS} ") * SIMULATIONS


def main() -> None:
    parser = program.parser(__doc__)
    parser.add_argument("--seconds", type=float, default=3, help="how long each figure is measured")
    options = parser.parse_args()
    if options.seconds < 0.001:
        parser.error("--seconds must be 0.001 or more")
    game, kboo, seconds = pyspiel.load_game("oware"), options.kboo, options.seconds

    bench = kboo.json("bench", "--ms", round(1000 * seconds), *OWARE)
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
