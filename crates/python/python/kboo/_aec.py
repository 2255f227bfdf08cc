"""The PettingZoo environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from ._games import RENDER_MODES, CopiesItsGames, Games
from ._native import Position
from ._types import Game


class KbooAecEnv(CopiesItsGames, AECEnv[str, Any, int | None]):
    """Both seats, in turn. A player may move twice running."""

    metadata = {"name": "kboo_v0", "render_modes": RENDER_MODES, "render_fps": 2, "is_parallelizable": False}

    def __init__(
        self,
        game: Game,
        illegal: str,
        opening_moves: int,
        max_steps: int | None,
        render_mode: str | None,
        reward: str,
    ) -> None:
        games = self._games = Games(
            1, game, None, "south", illegal, opening_moves, max_steps, render_mode, reward
        )
        self.render_mode = games.render_mode
        self.possible_agents = ["player_0", "player_1"]
        self.agents = []
        self.action_spaces = {agent: games.action_space() for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=games.observation_space(),
                action_mask=spaces.Box(0, 1, (games.rules.action_count,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    @property
    def position(self) -> Position:
        """The game as it stands."""
        return self._games.slots.position(0)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._games.reset([(0, seed, (options or {}).get("position"))])
        self.agents = self.possible_agents[:]
        self.agent_selection = self.agents[self.position.mover]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, NDArray[np.int8]]:
        seat, (observation, info) = self.possible_agents.index(agent), self._games.slots.observe_one()
        if seat == info["seat"]:
            return {"observation": observation, "action_mask": info["action_mask"]}
        return {
            "observation": self.position.observation(seat),
            "action_mask": np.zeros_like(info["action_mask"]),
        }

    def step(self, action: int | None) -> None:
        if not self.agents:
            raise RuntimeError("no game is under way; call reset()")
        actor = self.agent_selection
        if self.terminations[actor] or self.truncations[actor]:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{actor} must move; the legal actions are {self._games.slots.legal_actions()}")
        _, reward, terminated, truncated, info = self._games.slots.step_one(action, None)
        # As in PettingZoo's own games, an illegal move earns the other player nothing.
        other = -reward if reward and self.position.is_over else 0.0
        self.rewards = {agent: reward if agent == actor else other for agent in self.agents}
        self.terminations = dict.fromkeys(self.agents, terminated)
        self.truncations = dict.fromkeys(self.agents, truncated)
        self.agent_selection = self.possible_agents[info["seat"]]
        self._cumulative_rewards[actor] = 0.0
        self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        return self._games.render(0)

    def _repr_svg_(self) -> str:
        return self.position._repr_svg_()

    def close(self) -> None:
        """It holds nothing that needs closing."""
