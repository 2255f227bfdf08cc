"""Plays random games in OpenSpiel, and checks that kboo agrees after every move.

    python scripts/compare_openspiel.py [--games 2000] [--seed 1] [--kboo target/release/kboo]

Needs `pip install open-spiel`. Exits with 1 at the first difference.
"""

import random
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyspiel

import program

LETTERS = ("ABCDEF", "abcdef")
# OpenSpiel's oware ends a game after this many moves; kboo's has no such limit.
OWARE_MOVE_LIMIT = 1000
# The beginnings of this many games go into one file of records.
GAMES_PER_CALL = 50

# Twelve holes in hole order, then South's bank and North's.
Board = list[int]


def oware_board(state: pyspiel.State) -> Board:
    _, banks, holes = state.observation_string(0).split("|")
    return [int(count) for count in holes.split() + banks.split()]


def kalah_board(state: pyspiel.State) -> Board:
    # OpenSpiel's cell 0 is North's bank and cell 7 South's.
    cells = [int(count) for count in state.observation_tensor(0)[:14]]
    return cells[1:7] + cells[8:14] + [cells[7], cells[0]]


@dataclass(frozen=True)
class Peer:
    """A game as OpenSpiel has it."""

    name: str
    board: Callable[[pyspiel.State], Board]
    # The number, from 0, of the mover's hole that an action lifts.
    hole: Callable[[int], int]


PEERS = {
    "oware": Peer("oware", oware_board, lambda action: action),
    "kalah": Peer("mancala", kalah_board, lambda action: (action - 1) % 7),
}


def expectation(peer: Peer, state: pyspiel.State) -> dict[str, Any]:
    """What `kboo replay --json` should say of a state."""
    board = peer.board(state)
    if state.is_terminal():
        # OpenSpiel may have moved the last seeds to the banks, so only the counts compare.
        score = [sum(board[:6]) + board[12], sum(board[6:12]) + board[13]]
        if (score[0] > score[1]) - (score[0] < score[1]) != state.returns()[0]:
            sys.exit(f"OpenSpiel names another winner than the counts {score}")
        return {"over": True, "legal": "", "score": score}
    mover = state.current_player()
    legal = sorted(LETTERS[mover][peer.hole(action)] for action in state.legal_actions())
    position = "-".join([*map(str, board), "SN"[mover]])
    return {"over": False, "legal": "".join(legal), "position": position}


def random_game(peer: Peer, rng: random.Random) -> list[dict[str, Any]]:
    """The expectation after each move of a random game."""
    state = pyspiel.load_game(peer.name).new_initial_state()
    moves, expected = "", []
    while not state.is_terminal() and len(moves) < OWARE_MOVE_LIMIT - 1:
        action = rng.choice(state.legal_actions())
        moves += LETTERS[state.current_player()][peer.hole(action)]
        state.apply_action(action)
        expected.append({"moves": moves, **expectation(peer, state)})
    return expected


def replay(kboo: program.Kboo, preset: str, games: list[str]) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        records = Path(folder, "games.ogn")
        records.write_text("".join(f'[Variant "{preset}"]\n\n{" ".join(moves)} *\n\n' for moves in games))
        replayed: list[dict[str, Any]] = kboo.json("replay", records)["games"]
    return replayed


def compare(kboo: program.Kboo, preset: str, games: int, rng: random.Random) -> int:
    """Gives the number of moves compared."""
    compared = 0
    for done in range(0, games, GAMES_PER_CALL):
        count = min(GAMES_PER_CALL, games - done)
        expected = [step for _ in range(count) for step in random_game(PEERS[preset], rng)]
        found = replay(kboo, preset, [step["moves"] for step in expected])
        for theirs, ours in zip(expected, found, strict=True):
            if any(ours[key] != value for key, value in theirs.items()):
                sys.exit(f"{preset} differs:\n  OpenSpiel {theirs}\n  kboo      {ours}")
        compared += len(expected)
    return compared


def main() -> None:
    parser = program.parser(__doc__)
    parser.add_argument("--games", type=int, default=2000, help="random games of each preset")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    for preset in PEERS:
        moves = compare(arguments.kboo, preset, arguments.games, random.Random(arguments.seed))
        print(f"{preset}: {arguments.games} games and {moves} moves agree")


if __name__ == "__main__":
    main()
