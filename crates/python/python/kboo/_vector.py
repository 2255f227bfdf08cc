"""The Gymnasium environment of many games, all stepped in one native call."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ._games import RENDER_MODES, CopiesItsGames, Games, rules_of
from ._gym import KbooEnv
from ._native import Position
from ._types import Game, Player, Step

# Setting one of these later would seem to work, and change nothing.
SETTINGS = {*inspect.signature(KbooEnv).parameters, "max_episode_steps", "observation_space", "action_space"}


class KbooVectorEnv(CopiesItsGames, VectorEnv[NDArray[np.int8], ArrayLike, NDArray[Any]]):
    """`num_envs` games, each like a `KbooEnv`."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2, "autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        game: Game | None = None,
        opponent: Player | None = "random",
        *,
        seat: str | int = "south",
        illegal: str = "raise",
        opening_moves: int = 0,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        reward: str = "win",
        inputs: str | None = None,
    ) -> None:
        game = rules_of(game, opponent, inputs)
        self._games = Games(
            num_envs, game, opponent, seat, illegal, opening_moves, max_episode_steps, render_mode, reward
        )
        mode = AutoresetMode(autoreset_mode)
        self._resets_in_next_step = mode is AutoresetMode.NEXT_STEP
        self._resets_in_same_step = mode is AutoresetMode.SAME_STEP
        self._has_begun = False
        self.metadata = {**self.metadata, "autoreset_mode": mode}
        self.num_envs = int(num_envs)
        self.render_mode = self._games.render_mode
        self.single_observation_space = self._games.observation_space()
        self.single_action_space = self._games.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int8], dict[str, Any]]:
        """Begins all games, or those of `options["reset_mask"]`; `options["position"]` is one or a list."""
        options = options or {}
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(int(seed), int(seed) + self.num_envs)
        seeds = self._for_each("seed", seed)
        positions = self._for_each("position", options.get("position"))
        wanted = np.asarray(options.get("reset_mask", np.ones(self.num_envs, bool)))
        if wanted.dtype != bool or wanted.shape != (self.num_envs,) or not wanted.any():
            raise ValueError(f"`reset_mask` must be {self.num_envs} bools, at least one of them true")
        self._games.reset([(at, seeds[at], positions[at]) for at in np.flatnonzero(wanted).tolist()])
        self._has_begun = True
        return self._observe()

    def step(self, actions: ArrayLike) -> Step:
        games = self._games
        if not self._has_begun:
            raise RuntimeError("no game is under way; call reset()")
        step = games.slots.step(actions, self._resets_in_next_step, self._resets_in_same_step, games.opponent)
        if self._resets_in_same_step and (ended := step[2] | step[3]).any():
            self._add_final(ended, step[4])
        if games.render_mode == "human":
            self.render()
        return step

    def action_masks(self) -> NDArray[np.bool_]:
        """A row for each game, true where an action is legal."""
        return self._games.slots.masks()

    def sample_actions(self) -> NDArray[np.int64]:
        """A random legal action for each game; 0 for one that has ended."""
        return self._games.slots.sample_actions()

    @property
    def positions(self) -> list[Position]:
        """The games as they stand."""
        return [self._games.slots.position(at) for at in range(self.num_envs)]

    def set_opponent(self, opponent: Player) -> None:
        """Lets another opponent take over, from the next reply on."""
        self._games.set_opponent(opponent)

    @property
    def autoreset_mode(self) -> AutoresetMode:
        """When a game that has ended is reset."""
        return AutoresetMode(self.metadata["autoreset_mode"])

    def render(self) -> Any:
        return self.render_mode and tuple(self._games.render(at) for at in range(self.num_envs))

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """For each game, what a `KbooEnv`'s method of this name returns, or its attribute holds."""
        games = self._games
        if name == "set_opponent":
            self.set_opponent(*args, **kwargs)
            return (None,) * self.num_envs
        of_game: dict[str, Callable[[int], Any]] = {
            "action_masks": self.action_masks().__getitem__,
            "legal_actions": games.slots.legal_actions,
            "position": games.slots.position,
            "render": games.render,
            "render_mode": lambda _: self.render_mode,
            "metadata": lambda _: KbooEnv.metadata,
            "observation_space": lambda _: self.single_observation_space,
            "action_space": lambda _: self.single_action_space,
        }
        if name in (own := vars(self).get("_attributes", {})):
            return tuple(value(*args, **kwargs) if callable(value) else value for value in own[name])
        if name == "get_wrapper_attr":
            return self.call(*args, **kwargs)
        if name not in of_game:
            raise AttributeError(f"a game has no `{name}` to call; it has {', '.join(of_game)}, set_opponent")
        if args or kwargs:
            raise TypeError(f"`{name}` takes no arguments")
        return tuple(map(of_game[name], range(self.num_envs)))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """The same as `call`, as in Gymnasium's own vector environments."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Gives each game an attribute of your own: one value for all, or a list or tuple with one for each.

        `opponent` takes one player for all games, as `set_opponent` does.
        """
        if name == "opponent":
            return self.set_opponent(values)
        if name in SETTINGS or hasattr(KbooEnv, name):
            raise AttributeError(f"`{name}` cannot be set once the environment is made")
        each = self._for_each(name, values) if isinstance(values, list | tuple) else [values] * self.num_envs
        vars(self).setdefault("_attributes", {})[name] = each

    def _for_each(self, name: str, given: Any) -> list[Any]:
        if given is None or isinstance(given, str | Position):
            return [given] * self.num_envs
        if len(given) != self.num_envs:
            raise ValueError(f"`{name}` has {len(given)} entries for {self.num_envs} games")
        return list(given)

    def _observe(self) -> tuple[NDArray[np.int8], dict[str, Any]]:
        observations, _, _, _, info = self._games.slots.observe()
        return observations, info

    def _add_final(self, ended: NDArray[np.bool_], info: dict[str, Any]) -> None:
        """Adds to `info` the last observation and info of the games that ended, and have been reset since."""
        final = np.full(self.num_envs, None, object)
        final_info = {key: info[key].copy() for key in ["action_mask", "seat"]}
        for at, observation, mask, seat in self._games.slots.finished():
            final[at], final_info["action_mask"][at], final_info["seat"][at] = observation, mask, seat
        final_info |= {"_action_mask": ended.copy(), "_seat": ended.copy()}
        info.update(final_obs=final, _final_obs=ended, final_info=final_info, _final_info=ended.copy())
