"""A search for good settings with Optuna. Trials whose curves fall behind are stopped early.

pip install . optuna
python examples/optuna_search.py [--trials 20] [--game kboo]
"""

import argparse
import tempfile
from pathlib import Path

import optuna

import kboo

# Trials are rated at different iterations, so they are compared at the end of each of so many parts of a run.
PARTS = 4


def objective(trial: optuna.Trial, game: kboo.Rules, simulations: int, folder: Path) -> float:
    """Trains with the trial's settings, and gives the Elo. All runs of a game are rated on one scale."""
    config = {
        "game": game,
        # A limit of simulations is fair however busy the machine is.
        "run": {"simulations": simulations, "seed": trial.number, "dir": folder / f"trial-{trial.number}"},
        "learner": {"learning_rate": trial.suggest_float("learner.learning_rate", 1e-3, 3e-2, log=True)},
        "selfplay": {
            "simulations": trial.suggest_int("selfplay.simulations", 4, 64, log=True),
            "lambda": trial.suggest_float("selfplay.lambda", 0.5, 1.0),
        },
        "rating": {"share": 0.15},
    }
    parts_done = 0

    def report(iteration: kboo.Iteration) -> bool:
        nonlocal parts_done
        part = PARTS * iteration["simulations"] // simulations
        if "elo" not in iteration or part <= parts_done:
            return True
        parts_done = part
        trial.report(iteration["elo"], part)
        return not trial.should_prune()

    result = kboo.train(config, report, quiet=True)
    if not result.finished:
        raise optuna.TrialPruned
    return float(result.metrics["elo"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--game", default="kboo", help="a preset, or a file with a [game] table")
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--simulations", type=int, default=10_000_000, help="for each trial's self-play")
    options = parser.parse_args()
    sampler, pruner = optuna.samplers.TPESampler(seed=1), optuna.pruners.MedianPruner(n_startup_trials=3)
    study = optuna.create_study(direction="maximize", sampler=sampler, pruner=pruner)
    with tempfile.TemporaryDirectory() as folder:
        game = kboo.Rules(options.game)
        study.optimize(
            lambda trial: objective(trial, game, options.simulations, Path(folder)), options.trials
        )
    sets = " ".join(f"--set {key}={value:.3g}" for key, value in study.best_params.items())
    print(f"The best trial reached Elo {study.best_value:.0f}, with {sets}")
    print("The best of many trials has had luck too. Check it against the defaults with `trainer --sweep`.")


if __name__ == "__main__":
    main()
