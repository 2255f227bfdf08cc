"""Finds the skills that space a preset's ten levels evenly in Elo, and writes them to levels.toml.

    python scripts/calibrate_levels.py kboo oware [--games 200]

Run it when a preset gets its plain network: build, run this, and build again.
"""

import bisect
import itertools
from pathlib import Path

import tomllib

import program

LEVELS = 10
# Strength rises steeply from 0, as a player begins to see the reply.
SKILLS = [0, 0.02, 0.05, 0.1, 0.2, 0.3, *(step / 100 for step in range(37, 101, 7))]
HEADER = "# For each preset, the `skill` of levels 1 to 10. Written by scripts/calibrate_levels.py.\n"


def measure(kboo: program.Kboo, game: str, games: int) -> list[float]:
    """The Elo of each of SKILLS, from matches between neighbours. Quick players get more games."""
    elos = [0.0]
    for weaker, stronger in itertools.pairwise(SKILLS):
        count = games * (1 if stronger > 0.8 else 3 if stronger > 0.65 else 10)
        players = [
            f"champion,skill={skill}" if skill < 1 else f"level={LEVELS}" for skill in (stronger, weaker)
        ]
        step = kboo.json("match", *players, "--game", game, "--games", count, "--seed", 1)["elo"]
        # More skill is never worse, so a step down is noise.
        elos.append(elos[-1] + max(step, 1.0))
    return elos


def skill_at(elos: list[float], elo: float) -> float:
    above = min(bisect.bisect(elos, elo), len(elos) - 1)
    share = (elo - elos[above - 1]) / (elos[above] - elos[above - 1])
    return round(SKILLS[above - 1] + share * (SKILLS[above] - SKILLS[above - 1]), 3)


def main() -> None:
    parser = program.parser(__doc__)
    parser.add_argument("presets", nargs="+")
    parser.add_argument("--games", type=int, default=200, help="the games between the strongest neighbours")
    parser.add_argument("--out", type=Path, default=program.ROOT / "crates/arena/levels.toml")
    options = parser.parse_args()
    levels = tomllib.loads(options.out.read_text()) if options.out.exists() else {}
    for game in options.presets:
        elos = measure(options.kboo, game, options.games)
        levels[game] = [skill_at(elos, elos[-1] * level / (LEVELS - 1)) for level in range(LEVELS)]
        options.out.write_text(HEADER + "".join(f"{name} = {skills}\n" for name, skills in levels.items()))
        print(f"{game}: {elos[-1] / (LEVELS - 1):.0f} Elo a level", flush=True)


if __name__ == "__main__":
    main()
