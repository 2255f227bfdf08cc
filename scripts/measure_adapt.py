"""Measures what `adapt=true` saves from lost Kboo endgames, beside the same player without it.

    kboo tables build --seeds 18 --out kboo.tables
    python scripts/measure_adapt.py kboo.tables [--player champion,tables=kboo.tables] [--positions 400]

The positions are random boards of 12 seeds or more, with banks such that the mover loses by 12 to 22.
The tables serve only to find them, unless the player names them too.
"""

import math
import random
import re
import statistics
import tempfile
from pathlib import Path

import program

HOLES, SEEDS = 12, 48
OPPONENTS = ["alphabeta,depth=2", "alphabeta,depth=4", "rollouts,nodes=200", "champion"]


def lost_positions(kboo: program.Kboo, tables: Path, count: int, seed: int) -> list[str]:
    """South is to move in each."""
    rng, positions = random.Random(seed), list[str]()
    solve = "solve", "--tables", tables, "--position"
    most = kboo.json(*solve, "-".join("0" * (HOLES + 2)) + "-S")["table_seeds"]
    while len(positions) < count:
        seeds = rng.randint(min(12, most), most)
        drawn = rng.choices(range(HOLES), k=seeds)
        board = "-".join(str(drawn.count(hole)) for hole in range(HOLES))
        solution = kboo.json(*solve, f"{board}-0-0-S")
        lead = -rng.randint(12, 22) - solution["margin"]
        south, is_odd = divmod(SEEDS - seeds + lead, 2)
        if solution["best"] and not is_odd and south >= 0 and south - lead <= SEEDS // 2:
            positions.append(f"{board}-{south}-{south - lead}-S")
    return positions


def points(kboo: program.Kboo, player: str, opponent: str, positions: list[str]) -> list[float]:
    """The player's points from each position."""
    with tempfile.TemporaryDirectory() as folder:
        openings, games = Path(folder, "openings.txt"), Path(folder, "games.ogn")
        openings.write_text("\n".join(positions))
        plan = "--openings", openings, "--games", 2 * len(positions), "--seed", 1
        kboo.text("match", player, opponent, *plan, "--save", games)
        # In every second game the opponent has the lost side.
        scores = re.findall(r'\[Result "(\d+)-(\d+)"\]', games.read_text())[::2]
    return [(int(south) > int(north)) + (south == north) / 2 for south, north in scores]


def main() -> None:
    parser = program.parser(__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--player", default="champion")
    parser.add_argument("--opponents", nargs="+", default=OPPONENTS)
    parser.add_argument("--positions", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.positions < 2:
        parser.error("it needs two or more positions")
    positions = lost_positions(options.kboo, options.tables, options.positions, options.seed)
    print(f"{'opponent':<20}  plain  adapt  gain, with its 95% interval")
    for opponent in options.opponents:
        players = options.player, f"{options.player},adapt=true"
        plain, adapted = (points(options.kboo, player, opponent, positions) for player in players)
        gains = [after - before for before, after in zip(plain, adapted, strict=True)]
        error = 1.96 * statistics.stdev(gains) / math.sqrt(len(gains))
        means = "  ".join(f"{statistics.mean(scores):.3f}" for scores in (plain, adapted))
        print(f"{opponent:<20}  {means}  {statistics.mean(gains):+.3f} ± {error:.3f}", flush=True)


if __name__ == "__main__":
    main()
