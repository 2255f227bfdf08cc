"""The Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ._games import RENDER_MODES, CopiesItsGames, Games, rules_of
from ._native import Position
from ._types import Game, Player


class KbooEnv(CopiesItsGames, gymnasium.Env[NDArray[np.int8], int]):
    """One learner against an opponent, who replies within `step`; with `opponent=None`, both seats.

    Whoever acted gets the `reward` at the end of a game, by default 1, 0 or -1. `info` has `action_mask`
    and `seat`, whose side the observation shows.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}

    def __init__(
        self,
        game: Game | None = None,
        opponent: Player | None = "random",
        *,
        seat: str | int = "south",
        illegal: str = "raise",
        opening_moves: int = 0,
        render_mode: str | None = None,
        reward: str = "win",
        inputs: str | None = None,
    ) -> None:
        game = rules_of(game, opponent, inputs)
        self._games = Games(1, game, opponent, seat, illegal, opening_moves, None, render_mode, reward)
        self.render_mode = self._games.render_mode
        self.observation_space = self._games.observation_space()
        self.action_space = self._games.action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int8], dict[str, Any]]:
        """Begins a game; at `options["position"]`, if that is given, with the learner to move."""
        super().reset(seed=seed)
        self._games.reset([(0, seed, (options or {}).get("position"))])
        return self._games.slots.observe_one()

    def step(self, action: int) -> tuple[NDArray[np.int8], float, bool, bool, dict[str, Any]]:
        games = self._games
        step = games.slots.step_one(action, games.opponent)
        if games.render_mode == "human":
            games.render(0)
        return step

    def action_masks(self) -> NDArray[np.bool_]:
        """A bool for each action, true if it is legal."""
        mask: NDArray[np.bool_] = self._games.slots.masks()[0]
        return mask

    def legal_actions(self) -> list[int]:
        """The legal actions, in rising order."""
        return self._games.slots.legal_actions()

    @property
    def position(self) -> Position:
        """The game as it stands."""
        return self._games.slots.position(0)

    def set_opponent(self, opponent: Player) -> None:
        """Lets another opponent take over, from the next reply on."""
        self._games.set_opponent(opponent)

    def _repr_svg_(self) -> str:
        return self.position._repr_svg_()

    def render(self) -> Any:
        return self._games.render(0)
