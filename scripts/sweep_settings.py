"""Sweeps each setting that changes the algorithm, at equal simulations, and prints the table of the manual.

    python scripts/sweep_settings.py out/settings [--simulations 2e7] [--games 400]

Each line is a value's lead over the first value of its sweep, which is the default. A stopped call goes on
where it was.
"""

import json
import subprocess
from pathlib import Path
from typing import Any

from program import CONFIG, parser


def sweeps(records: Path) -> list[list[str]]:
    """The options of each sweep."""
    return [
        ["--sweep", "network.blocks=0,1,4"],
        ["--sweep", "network.value=lead,scalar,wdl"],
        ["--sweep", "network.margin=false,true"],
        ["--sweep", "selfplay.reward=shaped,win,margin"],
        ["--sweep", "learner.optimizer=muon,adamw,sgd", "--sweep", "learner.learning_rate=0.004,0.03"],
        ["--sweep", "learner.schedule=linear,cosine,step,constant"],
        ["--sweep", "selfplay.gumbel_target=plain,paper", "--sweep", "selfplay.gumbel_scale=0.3,0.1"],
        ["--sweep", "selfplay.tree_reuse=true,false"],
        ["--sweep", "selfplay.proofs=true,false"],
        ["--sweep", "selfplay.first_play=position,zero"],
        ["--sweep", 'selfplay.opponent=self,league,greedy,"champion,nodes=16"'],
        ["--sweep", "game.start=false,2-2-2-2-2-2-2-2-2-2-2-2-12-12-S"],
        ["--sweep", f"replay.records=false,{records}"],
    ]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("--simulations", default="2e7", help="of each run")
    arguments.add_argument("--games", default="400", help="between every two runs of a sweep")
    options = arguments.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    records = options.folder / "games.ogn"
    if not records.exists():
        match = ["match", "champion,nodes=64", "champion,nodes=64", "--games", "2000", "--seed", "1"]
        options.kboo.text(*match, "--save", records)
    print("| Setting | Elo |\n|-|-|")
    for words in sweeps(records):
        folder = options.folder / words[1].split("=")[0]
        run = ["--set", f"run.dir={folder}", "--set", f"run.simulations={options.simulations}"]
        ranking = ["--games", options.games, "--think", "nodes=32"]
        command = [options.kboo.trainer, "--config", CONFIG, *run, *words, *ranking]
        if status := subprocess.run(command, check=False, stdout=subprocess.DEVNULL).returncode:
            raise SystemExit(status)
        report(json.loads((folder / "sweep.json").read_text()))


def report(sweep: dict[str, list[dict[str, Any]]]) -> None:
    default = sweep["settings"][0]["setting"]
    for lead in sweep["differences"]:
        if default in (lead["first"], lead["second"]):
            other, sign = (lead["second"], -1) if lead["first"] == default else (lead["first"], 1)
            print(
                f"| `{other}` | {sign * lead['elo']:+.0f} ± {lead['elo_high'] - lead['elo']:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
