"""Tournaments, ratings and suites, for any players."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from . import _native
from ._errors import WrongTypeError
from ._players import MOST_GAMES, Openings, entrant, opening_positions, own_rules, rules_for
from ._types import Game, Player, native_seed, whole

MOST_PLAYERS = 200


@dataclass(frozen=True, kw_only=True)
class Standing:
    """How a player did in a tournament. The mean of all players is at 0, and the bounds are of 95%."""

    player: str
    elo: float
    elo_low: float
    elo_high: float
    score: float
    """Its share of the points in its games."""
    forfeits: int
    """The games that an outside engine lost by a fault."""


@dataclass(frozen=True, kw_only=True)
class Rating:
    """A player's Elo above `greedy`, with the bounds of its 95% interval."""

    elo: float
    elo_low: float
    elo_high: float
    scale: str
    """Ratings can be compared only if this name is the same."""
    games: int


@dataclass(frozen=True, kw_only=True)
class ErrorRate:
    """How often a player's move loses a win or a draw, with the bounds of that rate's 95% interval."""

    positions: int
    errors: int
    error_rate: float
    error_rate_low: float
    error_rate_high: float
    chance_rate: float
    """The error rate of random moves."""


@dataclass(frozen=True, kw_only=True)
class Mistake:
    """A move that loses a win or a draw."""

    position: str
    """The position's text, as `Position(game, text)` takes it."""
    played: str
    """The letter of the player's move."""
    best: str
    """The letters of the moves that keep the result."""


@dataclass(frozen=True, kw_only=True)
class SuiteScore(ErrorRate):
    """A player's errors in a whole suite."""

    by_seeds: dict[int, ErrorRate] = field(repr=False, hash=False)
    """Those in the positions with each number of seeds on the board."""
    mistakes: list[Mistake] = field(repr=False, hash=False)


def tournament(
    players: Sequence[Player] | Mapping[str, Player],
    games: int = 100,
    *,
    game: Game | None = None,
    seed: int | None = None,
    openings: Openings | None = None,
    balanced: bool | None = None,
    threads: int | None = None,
) -> list[Standing]:
    """Plays `games` games between every two players, and gives their standings in the order given.

    A dict gives the players names of your own. The other arguments are those of `match`.
    """
    if isinstance(players, str | os.PathLike):
        raise WrongTypeError(f"`players` must be a list or a dict of players, not {players!r}")
    entered = list(players.values() if isinstance(players, Mapping) else players)
    if not 2 <= len(entered) <= MOST_PLAYERS:
        raise ValueError(f"a tournament has 2 to {MOST_PLAYERS} players, not {len(entered)}")
    rules, games, seed = rules_for(game, entered), whole("games", games, 1, MOST_GAMES), native_seed(seed)
    entrants = [entrant(player, rules) for player in entered]
    names = list(players) if isinstance(players, Mapping) else [name for name, *_ in entrants]
    starts = opening_positions(openings, balanced, rules, games, seed, threads)
    rows = _native.tournament(entrants, rules, games, starts, seed, threads)
    return [Standing(player=name, **row) for name, row in zip(names, rows, strict=True)]


def rate(
    player: Player,
    games: int = 200,
    *,
    game: Game | None = None,
    seed: int | None = None,
    ladder: str | os.PathLike[str] | None = None,
    threads: int | None = None,
) -> Rating:
    """Rates a player on the scale of the training curves, by about so many games.

    The scale is the game's, unless the run folder `ladder`, or else the player's own run, has a ladder.
    """
    rules, games = (
        rules_for(game, [player, *([ladder] if ladder else [])]),
        whole("games", games, 2, MOST_GAMES),
    )
    return Rating(**_native.rate(entrant(player, rules), rules, games, ladder, native_seed(seed), threads))


def score_suite(
    suite: str | os.PathLike[str],
    player: Player,
    *,
    game: Game | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> SuiteScore:
    """Asks a player for its move in each position of a suite's file, or of `"kboo"`, the one that ships."""
    rules = own_rules(player, if_needed=True) if game is None else game
    fields = _native.score_suite(suite, lambda its: entrant(player, its), rules, native_seed(seed), threads)
    fields["by_seeds"] = {group.pop("seeds"): ErrorRate(**group) for group in fields["by_seeds"]}
    fields["mistakes"] = [Mistake(**mistake) for mistake in fields["mistakes"]]
    return SuiteScore(**fields)
