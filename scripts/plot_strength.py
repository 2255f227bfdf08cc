"""Plots a run's Elo against its training time, from a tournament among the networks of its history.

    python scripts/plot_strength.py checkpoints/kboo docs/strength.svg [--games 200]

Needs `pip install matplotlib`. The networks get 200 simulations, and their mean is at 0.
"""

import json
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.ticker import NullFormatter, ScalarFormatter

import program

SIMULATIONS = 200


def pick_players(run: Path) -> dict[str, float]:
    """The newest network, and earlier ones at about every halving of time, each with its seconds."""
    lines = [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]
    kept = {int(path.stem) for path in (run / "history").glob("*.safetensors")} | {lines[-1]["iteration"]}
    players, latest = {}, float("inf")
    for line in reversed(lines):
        if line["iteration"] in kept and line["seconds"] <= latest:
            players[f"{run},iteration={line['iteration']},nodes={SIMULATIONS}"] = line["seconds"]
            latest = 0.55 * line["seconds"]
    return players


def main() -> None:
    parser = program.parser(__doc__)
    parser.add_argument("run", type=Path, help="a run folder")
    parser.add_argument("picture", type=Path, help="the file to write, such as strength.svg")
    parser.add_argument("--games", type=int, default=200, help="the games between each two players")
    options = parser.parse_args()
    if not (options.run / "metrics.jsonl").is_file():
        parser.error(f"{options.run} is no run folder")

    players = pick_players(options.run)
    standings = options.kboo.json("tournament", *players, "--games", options.games, "--seed", 1)
    rows = {row["player"]: row for row in standings}
    elos = [rows[player]["elo"] for player in players]
    errors = [rows[player]["elo_high"] - rows[player]["elo"] for player in players]
    for seconds, elo, half in zip(players.values(), elos, errors, strict=True):
        print(f"{seconds:8.1f} s  {elo:+5.0f} ± {half:.0f}")

    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(6.4, 3.4), layout="constrained")
    axes.errorbar(list(players.values()), elos, yerr=errors, marker="o", capsize=3)
    axes.set(xscale="log", xlabel="seconds of training", ylabel="Elo")
    axes.set_xticks([float(f"{seconds:.2g}") for seconds in players.values()])
    axes.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    axes.grid(alpha=0.3)
    figure.savefig(options.picture)


if __name__ == "__main__":
    main()
