"""Kboo and its mancala family: environments, search, self-play, training and ratings.

Importing it registers `Kboo-v0` with Gymnasium. The names in `__all__` are the public ones.
"""

from typing import TYPE_CHECKING, Any

import gymnasium

from . import _native
from ._contests import ErrorRate, Mistake, Rating, Standing, SuiteScore, rate, score_suite, tournament
from ._gym import KbooEnv
from ._match import MatchResult, match
from ._native import Network, Position, Rules, Tables, presets, write_checkpoint
from ._search import Searcher, SearchResult, search
from ._selfplay import SelfPlayData, self_play
from ._training import Iteration, TrainResult, train
from ._types import Evaluate, Game, Player
from ._vector import KbooVectorEnv

if TYPE_CHECKING:
    from pettingzoo import AECEnv

__all__ = [
    "ErrorRate",
    "Evaluate",
    "Game",
    "Iteration",
    "KbooEnv",
    "KbooVectorEnv",
    "MatchResult",
    "Mistake",
    "Network",
    "Player",
    "Position",
    "Rating",
    "Rules",
    "SearchResult",
    "Searcher",
    "SelfPlayData",
    "Standing",
    "SuiteScore",
    "Tables",
    "TrainResult",
    "aec_env",
    "match",
    "presets",
    "rate",
    "score_suite",
    "search",
    "self_play",
    "tournament",
    "train",
    "write_checkpoint",
]
__version__ = _native.VERSION

# Without wrappers, `action_masks` is within reach and a step costs no more than the game does.
gymnasium.register(
    "Kboo-v0",
    entry_point="kboo:KbooEnv",
    vector_entry_point="kboo:KbooVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)


def aec_env(
    game: Game = "kboo",
    *,
    illegal: str = "raise",
    opening_moves: int = 0,
    max_episode_steps: int | None = None,
    render_mode: str | None = None,
    reward: str = "win",
    inputs: str | None = None,
) -> "AECEnv[str, Any, int | None]":
    """The game for PettingZoo: `player_0` is South and `player_1` North."""
    from ._aec import KbooAecEnv  # PettingZoo is slow to import

    return KbooAecEnv(Rules(game, inputs), illegal, opening_moves, max_episode_steps, render_mode, reward)
