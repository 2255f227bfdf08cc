"""Players and openings, as the native part takes them."""

import inspect
import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from . import _native
from ._errors import WrongTypeError
from ._native import Network, Position, Rules
from ._search import Searcher
from ._types import Game, Player

MOST_GAMES = 1_000_000
# The simulations for each move of a `Network` that is used as a player.
NETWORK_NODES = 10_000

F = TypeVar("F", bound=Callable[..., Any])
Openings = Sequence[Position | str] | str | os.PathLike[str]


def own_rules(player: Player, if_needed: bool = False) -> Rules | None:
    """The rules of a player's network, if those are known. `if_needed` skips one with `transfer=true`."""
    if isinstance(player, Searcher) and player.game is not None:
        return Rules(player.game)
    network = player.evaluate if isinstance(player, Searcher) else player
    if isinstance(network, Network):
        return Rules(network.rules, "plain")
    return None if callable(player) else _native.Player.rules_of(name_of(player), if_needed)


def rules_for(game: Game | None, players: Sequence[Player]) -> Rules:
    """The rules of `game`, else those of the first network among the players, else Kboo's."""
    own = (own_rules(player, if_needed) for if_needed in (True, False) for player in players)
    named = next(filter(None, own), None) if game is None else game
    if named is None and any(isinstance(player, Searcher) for player in players):
        raise ValueError(
            "nothing says which game the Searcher's function is for, and several have the same shapes; "
            "give `game`, as in `Searcher(evaluate, game='kboo')`"
        )
    return Rules("kboo" if named is None else named)


def name_of(player: object) -> str:
    """What a player is called. For one of the command line's, that is its whole text."""
    if isinstance(player, Searcher):
        return f"{name_of(player.evaluate)},nodes={player.nodes}"
    if isinstance(player, Network):
        return (
            f"{player.path},iteration={player.iteration}"
            if player.path
            else f"network of iteration {player.iteration}"
        )
    if callable(player):
        return str(getattr(player, "__name__", type(player).__name__))
    if not isinstance(player, str | os.PathLike):
        raise WrongTypeError(f"a player is a name, a path, a Network or a function, not {player!r}")
    return str(os.fspath(player))


def entrant(player: Player, rules: Rules) -> "_native._Entrant":
    name = name_of(player)
    if isinstance(player, Searcher):
        return name, player.evaluate, player.nodes, player._rules_in(rules)
    if isinstance(player, Network):
        return name, player, NETWORK_NODES, rules
    if callable(player):
        return name, checked_function(player), None, rules
    named = _native.Player(name, rules)
    return named.name, named, None, rules


def checked_function(player: F) -> F:
    """Refuses a function that wants more than a position, as a batched network does."""
    if not takes(player, 1):
        advice = "If it evaluates positions, `kboo.Searcher(evaluate)` is the player that searches with it"
        raise WrongTypeError(f"the player `{name_of(player)}` must take one position. {advice}")
    return player


def takes(function: Callable[..., Any], count: int) -> bool:
    """Whether a function can be called with so many arguments, as far as that can be told."""
    try:
        inspect.signature(function).bind(*[None] * count)
    except TypeError:
        return False
    except ValueError:
        pass  # Some built-in functions have no signature.
    return True


def opening_positions(
    openings: Openings | None, balanced: bool | None, rules: Rules, games: int, seed: int, threads: int | None
) -> list[Position]:
    """The openings for the pairs of games. By default, only random ones are balanced."""
    given = None if openings is None else _given_openings(openings, rules)
    is_balanced = given is None if balanced is None else bool(balanced)
    found = _native.openings(rules, given, (games + 1) // 2, is_balanced, seed, threads)
    if not found:
        raise ValueError("`balanced`: the search finds none even among the openings")
    return found


def _given_openings(openings: Openings, rules: Rules) -> list[Position]:
    if isinstance(openings, str | os.PathLike):
        return _native.read_openings(rules, openings)
    positions = [each if isinstance(each, Position) else Position(rules, each) for each in openings]
    if not positions:
        raise ValueError("`openings` holds no position")
    for at, position in enumerate(positions):
        if position.rules != rules:
            raise ValueError(f"opening {at} is of {position.rules}, not of {rules}")
        if position.is_over:
            raise ValueError(f"opening {at}: the game is over at {position.text}")
    return positions
