"""The trainer's self-play, as data for a learner of your own."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import WrongTypeError
from ._native import Network, Position, Rules, Tables
from ._players import entrant, takes
from ._types import MOST_THREADS, Evaluate, Game, Player, config_keys, native_seed, whole

MOST_GAMES = 20_000
# Each game under way needs a process of an outside engine.
MOST_ENGINES = 16


@dataclass(frozen=True, kw_only=True, eq=False)
class SelfPlayData:
    """A row for each position after the random openings, game by game and move by move."""

    observations: NDArray[np.int8]
    masks: NDArray[np.bool_]
    policies: NDArray[np.float32]
    """The trainer's policy targets."""
    values: NDArray[np.float32]
    """The trainer's value targets, for the movers."""
    margins: NDArray[np.int64]
    """By how many points each mover won the game."""
    actions: NDArray[np.int64]
    movers: NDArray[np.int64]
    games: NDArray[np.int64]
    """The number of each row's game."""
    simulations: int = 0
    """The simulations that all games took, without an opponent's."""
    positions: Sequence[Position] = field(default=(), repr=False)
    """Each row's position, with the moves that led to it."""


class RowPositions(Sequence[Position]):
    """The positions of the rows. All at once could fill the memory, so each is made when it is asked for."""

    def __init__(
        self, lines: list[tuple[Position, bytes]], plies: NDArray[np.int64], games: NDArray[np.int64]
    ) -> None:
        self._lines, self._plies, self._games = lines, plies, games.copy()

    def __len__(self) -> int:
        return len(self._games)

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, slice) or np.ndim(rows) > 0:
            return [self[row] for row in np.arange(len(self))[rows]]
        start, actions = self._lines[self._games[rows]]
        return functools.reduce(Position.child, actions[: self._plies[rows]], start)

    def __iter__(self) -> Iterator[Position]:
        ends = np.searchsorted(self._games, range(len(self._lines)), side="right")
        for (position, actions), plies in zip(self._lines, np.split(self._plies, ends), strict=False):
            for made, ply in itertools.pairwise([0, *plies.tolist()]):
                position = functools.reduce(Position.child, actions[made:ply], position)
                yield position


def self_play(
    network: Evaluate | Network,
    games: int = 100,
    *,
    game: Game | None = None,
    inputs: str | None = None,
    start: Position | str | None = None,
    opponent: Player | Sequence[Player] = "self",
    batch_size: int = 1024,
    seed: int | None = None,
    threads: int | None = None,
    tables: Tables | None = None,
    **settings: float | bool | str,
) -> SelfPlayData:
    """Plays as the trainer does. `settings` are keys of a config's [selfplay], such as `simulations`.

    `network` is a `Network` or a batched function of your own.
    A `Network` plays on `threads` threads. A function is called on this thread, with a position from each
    of up to `batch_size` games.

    The rows show the observation that a `Network` reads, and for a function that of `game` or `start`.
    `inputs` asks for `"plain"`, `"rich"` or `"pairs"` instead.

    Games begin at `start`, if that is given. With an `opponent`, or a list from which each game draws one,
    the network searches that one's positions too, so both seats give rows.
    """
    if not callable(network) or not (isinstance(network, Network) or takes(network, 2)):
        raise WrongTypeError(
            f"`network` must be a Network, or a function of observations and masks, not {network!r}"
        )
    if "nodes" in settings:
        raise ValueError("unknown key `nodes`; in self-play that is `simulations`")
    if game is None:
        game = next((each.rules for each in (network, start) if isinstance(each, Network | Position)), "kboo")
    rules = Rules(game, inputs)
    if inputs is None and isinstance(network, Network):
        rules = Rules(rules, network.rules.inputs)
    opponents = [entrant(player, rules) for player in _opponents(opponent)]
    venue = {
        "rules": rules,
        "start": start if start is None or isinstance(start, Position) else Position(rules, start),
        "opponents": opponents,
        "tables": tables,
        "seed": native_seed(seed),
    }
    keys = {"games": whole("games", games, 1, MOST_GAMES), **config_keys(settings)}
    batch_size = whole("batch_size", batch_size, 1, MOST_GAMES)
    if any(name.split(",")[0].strip().lower() == "uci" for name, *_ in opponents):
        batch_size = min(batch_size, MOST_ENGINES)
    threads = None if threads is None else whole("threads", threads, 1, MOST_THREADS)
    data = _native.self_play(network, keys, venue, threads, batch_size)
    data["positions"] = RowPositions(data["positions"][0], data["positions"][1], data["games"])
    return SelfPlayData(**data)


def _opponents(opponent: Player | Sequence[Player]) -> list[Player]:
    if isinstance(opponent, str):
        word = opponent.strip().lower()
        if word == "league":
            raise ValueError("`opponent`: a league is your past networks, so give those as a list of players")
        return [] if word == "self" else [opponent]
    return list(opponent) if isinstance(opponent, Sequence) else [opponent]
