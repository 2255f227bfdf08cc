"""Measures the Elo between neighbouring levels, and how well one game tells a player's level.

python scripts/measure_levels.py [--game kboo] [--games 200] [--estimates 10]
"""

import tempfile
from pathlib import Path

import program

HIGHEST_LEVEL = 12
HIGHEST_ESTIMATE = 10
# The estimate does not depend on the judge, so the quickest will do.
JUDGE = "--player", "champion,nodes=0"


def main() -> None:
    parser = program.parser(__doc__)
    parser.add_argument("--game", default="kboo")
    parser.add_argument("--games", type=int, default=200, help="the games between each two neighbours")
    parser.add_argument("--estimates", type=int, default=10, help="of those, the games that are studied")
    options = parser.parse_args()
    kboo, errors = options.kboo, []
    with tempfile.TemporaryDirectory() as folder:
        for level in range(2, HIGHEST_LEVEL + 1):
            file = Path(folder, f"{level}.ogn")
            players = f"level={level}", f"level={level - 1}"
            plan = "--game", options.game, "--games", options.games, "--seed", 100 + level
            match = kboo.json("match", *players, *plan, "--save", file)
            step = f"{match['elo']:+.0f} Elo ({match['elo_low']:+.0f} to {match['elo_high']:+.0f})"
            print(f"level {level} against {level - 1}: {step}", flush=True)
            if level > HIGHEST_ESTIMATE:
                continue
            for number in range(1, min(options.estimates, options.games) + 1):
                sides = kboo.json("study", "game", file, "--number", number, *JUDGE)["players"]
                errors += [abs(side["level"] - int(side["name"][6:])) for side in sides if side["level"]]
    exact, near = (sum(error <= most for error in errors) for most in (0, 1))
    print(f"Of {len(errors)} estimates after one game, {exact} are exact and {near} within one level.")


if __name__ == "__main__":
    main()
