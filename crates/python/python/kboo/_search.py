"""kboo's tree search with a network of your own."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._native import Network, Position, Rules, Tables
from ._types import Evaluate, Game, config_keys, native_seed

# Where textbook PUCT for play differs from the search of self-play.
AS_A_PLAYER = {"gumbel": False, "exploration": 1.25, "first_play_penalty": 0.1}
OF_WHOLE_GAMES = ["games", "opponent", "league_size", "league_every", "tree_reuse", "lambda"]
OF_WHOLE_GAMES += ["opening_moves", "opening_tries", "exploit"]
ALL_MOVES = 100_000
USUAL_NODES = 100
# A player searches so many simulations together, at most.
NODES_AT_ONCE = 1_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class SearchResult:
    """What the searches found, a row for each position."""

    actions: NDArray[np.int64]
    """The actions to play, which are the best unless the settings ask for a draw by chance."""
    values: NDArray[np.float32]
    """The values of the best actions for the movers, from -1 to 1."""
    policies: NDArray[np.float32]
    """The policy targets. Under PUCT they are the shares of the visits, unless the position is solved."""
    visits: NDArray[np.int64]
    """The simulations that went through each action."""
    priors: NDArray[np.float32]
    """Each action's share before the search, with any noise."""
    q_values: NDArray[np.float32]
    """Each action's value for the mover. It is NaN for one that is illegal or was never tried."""


def search(
    positions: Sequence[Position],
    evaluate: Evaluate | Network,
    nodes: int = USUAL_NODES,
    *,
    noise: float = 0.0,
    noise_concentration: float = 1.0,
    seed: int | None = None,
    tables: Tables | None = None,
    **settings: Any,
) -> SearchResult:
    """Searches every position for `nodes` simulations, with one call of `evaluate` for all at each.

    A `Network` can stand in for the function. `noise` is the share of Dirichlet noise, drawn from `seed`,
    in the priors of each root.

    `settings` are keys of a config's [selfplay]. Their defaults here are
    those of play: textbook PUCT, and the best move found. With `temperature` or `sampled_moves` it is drawn.
    """
    if not (0 <= noise <= 1 and 0.01 <= noise_concentration <= 1000):
        raise ValueError("`noise` must be from 0 to 1, and `noise_concentration` from 0.01 to 1000")
    keys = config_keys(settings)
    if "simulations" in keys:
        raise ValueError("unknown key `simulations`; in `search` that is `nodes`")
    if nodes == 0:
        raise ValueError("`nodes` must be 1 or more, not 0")
    for key in OF_WHOLE_GAMES:
        if keys.pop(key, None) is not None:
            warnings.warn(f"`{key}` has no effect, since `search` plays no whole games.", stacklevel=2)
    if noise and keys.get("gumbel"):
        warnings.warn("`noise` has no effect, since `gumbel` is true.", stacklevel=2)
    keys = {**AS_A_PLAYER, "sampled_moves": ALL_MOVES if "temperature" in keys else 0, **keys}
    found = _native.search(
        list(positions),
        evaluate,
        nodes,
        (noise, noise_concentration),
        keys,
        tables,
        native_seed(seed),
        player=None,
    )
    return SearchResult(**found)


@dataclass(frozen=True)
class Searcher:
    """A player that searches with your network. In a match, many games share each call of `evaluate`.

    With 0 `nodes` it plays the bare policy. `game` is what a function was trained for, with the
    observation that it reads. It is then the default game of this player's matches, and any other is
    refused. Without it, the match must name one.
    """

    evaluate: Evaluate | Network
    nodes: int = USUAL_NODES
    game: Game | None = field(default=None, kw_only=True)

    def __call__(self, position: Position) -> int:
        return self._choose_all([position])[0]

    def _choose_all(self, positions: list[Position]) -> list[int]:
        rules = self._rules_in(positions[0].rules)
        if isinstance(self.evaluate, Network):
            return self.evaluate._choose_all(positions, self.nodes)
        keys, actions = {**AS_A_PLAYER, "sampled_moves": 0}, []
        size = max(1, NODES_AT_ONCE // max(1, self.nodes))
        for first in range(0, len(positions), size):
            some = positions[first : first + size]
            found = _native.search(some, self.evaluate, self.nodes, (0, 1), keys, None, 0, player=rules)
            actions += found["actions"].tolist()
        return actions

    def _rules_in(self, rules: Rules) -> Rules:
        """The rules of a game, with the observation that its function reads. Another game is refused."""
        own = rules if self.game is None else Rules(self.game)
        if own != rules:
            raise ValueError(f"this Searcher is for {own}, but the game is {rules}")
        return own
