"""What the three environments share: their settings, their games and their opponent."""

import copy
import os
import random
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from . import _native
from ._errors import WrongTypeError
from ._native import Position, Rules
from ._picture import picture
from ._players import own_rules
from ._types import Game, Player, choice, native_seed, whole

RENDER_MODES = ["human", "ansi", "rgb_array"]
MOST_GAMES = 1_000_000


class CopiesItsGames:
    """Makes a shallow copy of an environment independent too."""

    def __copy__(self) -> Any:
        return copy.deepcopy(self)


def rules_of(game: Game | None, opponent: Player | None, inputs: str | None) -> Rules:
    """The rules of `game`, else those of the opponent's network, else Kboo's."""
    if game is None:
        own = own_rules(opponent) if callable(opponent) or isinstance(opponent, str | os.PathLike) else None
        game = "kboo" if own is None else Rules(own, "plain")
    return Rules(game, inputs)


class Games:
    """Some games of the same rules."""

    def __init__(
        self,
        count: int,
        game: Game,
        opponent: Player | None,
        seat: str | int,
        illegal: str,
        opening_moves: int,
        max_steps: int | None,
        render_mode: str | None,
        reward: str,
    ) -> None:
        self.rules = Rules(game)
        self.render_mode = choice("render_mode", render_mode, {mode: mode for mode in [None, *RENDER_MODES]})
        self.opponent = _seated(opponent, self.rules)
        entropy = random.Random()
        self.slots = _native.Slots(
            self.rules,
            [entropy.getrandbits(64) for _ in range(whole("num_envs", count, 1, MOST_GAMES))],
            (
                choice("seat", seat, {"south": 0, "north": 1, 0: 0, 1: 1, "random": None}),
                opponent is not None,
                choice("illegal", illegal, {"raise": False, "lose": True}),
            ),
            whole("opening_moves", opening_moves, 0, 10_000),
            None if max_steps in (None, -1) else whole("max_episode_steps", max_steps or 0, 1, 2**63),
            choice("reward", reward, {name: name for name in ("win", "shaped", "margin")}),
        )

    def set_opponent(self, opponent: Player) -> None:
        """Lets another opponent take over in the games under way."""
        if opponent is None or not self.slots.has_opponent:
            raise ValueError("only an environment that was made with an opponent can get another")
        self.opponent = _seated(opponent, self.rules)

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(0, 1, (self.rules.observation_size,), np.int8)

    def action_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(self.rules.action_count)

    def reset(self, wanted: list[tuple[int, int | None, Position | str | None]]) -> None:
        """Resets some games: each by its number, with a seed and to a position where they are given."""
        self.slots.reset(
            [
                (
                    at,
                    None if seed is None else native_seed(seed),
                    Position(self.rules, position) if isinstance(position, str) else position,
                )
                for at, seed, position in wanted
            ],
            self.opponent,
        )
        if self.render_mode == "human":
            for at, _, _ in wanted:
                self.render(at)

    def render(self, at: int) -> str | NDArray[np.uint8] | None:
        """A game as text or as a picture; in `human` mode the text is printed instead."""
        if self.render_mode is None:
            return None
        position = self.slots.position(at)
        if self.render_mode == "human":
            print(position, end="\n\n", flush=True)
            return None
        return str(position) if self.render_mode == "ansi" else picture(position)


def _seated(opponent: Player | None, rules: Rules) -> "_native._Opponent":
    """The opponent as the slots take it. They play at random by themselves."""
    if opponent is None or opponent == "random":
        return None
    if callable(opponent):
        own = own_rules(opponent)
        if own is not None and own != rules:
            raise ValueError(f"the opponent was made for {own}, but the game is {rules}")
        return opponent
    if not isinstance(opponent, str | os.PathLike):
        raise WrongTypeError(
            f"`opponent` must be a player's name, a path, a function or None, not {opponent!r}"
        )
    return _native.Player(os.fspath(opponent), rules)
