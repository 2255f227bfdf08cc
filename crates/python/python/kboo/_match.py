"""Matches."""

from dataclasses import dataclass

from . import _native
from ._players import MOST_GAMES, Openings, entrant, opening_positions, rules_for
from ._types import MOST_THREADS, Game, Player, native_seed, whole


@dataclass(frozen=True, kw_only=True)
class MatchResult:
    """A match from the first player's side. A draw is half a point; the bounds are of 95% intervals."""

    games: int
    wins: int
    draws: int
    losses: int
    score: float
    score_low: float
    score_high: float
    elo: float
    elo_low: float
    elo_high: float
    distinct_games: int
    seat_decided_pairs: int = 0


def match(
    first: Player,
    second: Player,
    game: Game | None = None,
    *,
    games: int = 100,
    seed: int | None = None,
    openings: Openings | None = None,
    balanced: bool | None = None,
    threads: int | None = None,
) -> MatchResult:
    """Plays each opening from both seats, as `kboo match` does.

    The game is by default that of a checkpoint, or Kboo.
    `openings` are positions, or the path of a file with one on each line; by default they are random.
    With `balanced`, only those are played that a search finds even. That is the default for random ones.
    Named players and networks think on `threads` threads, by default one for each core. Functions are
    called on this thread.
    """
    rules, games, seed = (
        rules_for(game, [first, second]),
        whole("games", games, 1, MOST_GAMES),
        native_seed(seed),
    )
    threads = None if threads is None else whole("threads", threads, 1, MOST_THREADS)
    entrants, starts = (
        [entrant(first, rules), entrant(second, rules)],
        opening_positions(openings, balanced, rules, games, seed, threads),
    )
    summary = _native.play_match(entrants, rules, games, starts, seed, threads)
    return MatchResult(**{name: summary[name] for name in MatchResult.__annotations__})
