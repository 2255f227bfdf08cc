import copy
import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test, seed_test

import kboo

ID = "kboo:Kboo-v0"
SMALL = {"preset": "kalah", "houses": np.int64(3), "seeds": 2}
GAMES = [*kboo.presets(), SMALL]


def last_legal(position):
    return position.legal_actions()[-1]


def play_out(env):
    """The steps to the end of the game, always by the first legal action."""
    steps = [env.step(env.legal_actions()[0])]
    while not steps[-1][2]:
        steps.append(env.step(env.legal_actions()[0]))
    return steps


@pytest.mark.parametrize("game", GAMES, ids=str)
@pytest.mark.parametrize("opponent", ["random", None])
def test_gymnasium_accepts_the_environment(game, opponent):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(ID, game=game, opponent=opponent, illegal="lose", render_mode="rgb_array"))


@pytest.mark.parametrize("game", GAMES, ids=str)
@pytest.mark.filterwarnings("ignore:Observation", "ignore:Action mask")
def test_pettingzoo_accepts_the_environment(game):
    api_test(kboo.aec_env(game=game), num_cycles=1000)
    seed_test(lambda: kboo.aec_env(game=game, opening_moves=4), num_cycles=500)


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    "opponent", ["random", "greedy", "level=2", "champion,nodes=20,adapt=true", last_legal]
)
def test_the_reward_and_the_view_are_the_learners(seat, opponent):
    env = gymnasium.make(ID, game="kalah", opponent=opponent, seat=["south", "North "][seat])
    env.reset(seed=1)
    *earlier, (observation, reward, _, _, info) = play_out(env)
    assert all(step[1] == 0 and step[4]["seat"] == seat for step in earlier)
    assert reward == np.sign(env.position.score[seat] - env.position.score[1 - seat])
    assert np.array_equal(observation, env.position.observation(seat))
    assert not info["action_mask"].any()
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)


def test_an_illegal_action_lists_the_legal_ones_or_loses():
    options = {"position": "0-4-4-0-4-4-4-4-4-4-4-4-4-4-S"}
    env = gymnasium.make(ID)
    env.reset(options=options)
    for action in [0, -1, 6]:
        with pytest.raises(ValueError, match=r"legal actions are \[1, 2, 4, 5\]"):
            env.step(action)
    assert env.position.text == options["position"]
    env = gymnasium.make(ID, illegal="lose")
    env.reset(options=options)
    assert env.step(0)[1:4] == (-1, True, False)

    both = kboo.aec_env(illegal="lose")
    both.reset(options=options)
    both.step(0)
    assert both.rewards == {"player_0": -1, "player_1": 0}


def test_a_failing_opponent_leaves_the_games_as_they_were():
    answers = iter([0, 99, 0, 1])
    envs = gymnasium.make_vec(ID, num_envs=2, opponent=lambda _: next(answers))
    envs.reset()
    with pytest.raises(ValueError, match="the opponent's move: action 99"):
        envs.step([0, 1])
    envs.step([0, 1])
    assert [position.moves for position in envs.positions] == ["Aa", "Bb"]


@pytest.mark.parametrize("opponent", ["random", None, "level=1", last_legal])
@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does(opponent, duplicate):
    env = gymnasium.make(ID, opponent=opponent, seat="random", opening_moves=3)
    env.reset(seed=3)
    env.step(env.legal_actions()[-1])
    twin = duplicate(env)
    assert data_equivalence((play_out(env), env.reset()), (play_out(twin), twin.reset()))

    envs = gymnasium.make_vec(ID, num_envs=3, opponent=opponent)
    envs.reset(seed=3)
    twins = duplicate(envs)
    for _ in range(80):
        assert data_equivalence(envs.step(envs.sample_actions()), twins.step(twins.sample_actions()))


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("opponent", ["random", None])
def test_the_vector_environment_equals_gymnasiums_own_over_single_ones(mode, opponent):
    settings = {
        "game": SMALL,
        "opponent": opponent,
        "seat": "random",
        "opening_moves": 2,
        "max_episode_steps": 6,
    }
    ours = gymnasium.make_vec(ID, num_envs=5, autoreset_mode=mode, **settings)
    theirs = gymnasium.make_vec(ID, 5, "sync", {"autoreset_mode": mode}, **settings)
    assert isinstance(ours, kboo.KbooVectorEnv)
    assert data_equivalence(ours.reset(seed=7), theirs.reset(seed=7))
    endings = np.zeros(2, int)
    for _ in range(200):
        actions = ours.sample_actions()
        got, expected = ours.step(actions), theirs.step(actions)
        # Gymnasium's TimeLimit also calls a game truncated that ends on its last allowed step.
        for part, expected_part in zip(got[:4], [*expected[:3], expected[3] & ~expected[2]], strict=True):
            assert np.array_equal(part, expected_part)
        assert got[4].keys() == expected[4].keys()
        assert np.array_equal(got[4]["action_mask"], expected[4]["action_mask"])
        assert data_equivalence(got[4].get("final_obs"), expected[4].get("final_obs"))
        ended = got[2] | got[3]
        endings += got[2].sum(), got[3].sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            with pytest.raises(RuntimeError, match="reset"):
                ours.step(ours.sample_actions())
            first, second = (envs.reset(options={"reset_mask": ended})[0] for envs in (ours, theirs))
            assert np.array_equal(first, second)
    assert endings.all()


def test_both_agents_get_their_reward_and_their_own_view():
    env, rewards = kboo.aec_env("kalah"), {}
    env.reset()
    for agent in env.agent_iter():
        seen, reward, terminated, _, _ = env.last()
        assert np.array_equal(seen["observation"], env.position.observation(int(agent[-1])))
        assert not env.observe("player_1" if agent == "player_0" else "player_0")["action_mask"].any()
        rewards[agent] = rewards.get(agent, 0) + reward
        env.step(None if terminated else int(seen["action_mask"].argmax()))
    south, north = env.position.score
    assert south != north
    assert rewards == {"player_0": np.sign(south - north), "player_1": np.sign(north - south)}


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"game": "kbo"}, "kboo"),
        ({"game": {"house": 3}}, "houses"),
        ({"opponent": "level=13"}, "level"),
        ({"opponent": "human"}, "human"),
        ({"game": {"move_limit": None}}, "move_limit"),
        ({"seat": "west"}, "south"),
        ({"illegal": "ignore"}, "lose"),
        ({"opening_moves": -1}, "opening_moves"),
        ({"num_envs": 10**9}, "num_envs"),
    ],
)
def test_bad_settings_are_named(settings, reason):
    with pytest.raises(ValueError, match=reason):
        kboo.KbooVectorEnv(**settings)


def test_an_opponent_that_asks_its_environment_is_told_what_to_do():
    env = kboo.KbooEnv(opponent=lambda _: env.legal_actions()[0])
    env.reset()
    with pytest.raises(RuntimeError, match="the position it is given"):
        env.step(0)


def test_actions_may_be_any_whole_numbers():
    envs = kboo.KbooVectorEnv(2, opponent=None)
    envs.reset()
    for actions in [(0, 1), np.array([2, 9, 3])[::2], np.array([4, 5], np.uint8)]:
        envs.step(actions)
    assert [position.moves for position in envs.positions] == ["AcE", "BdF"]
    for actions in [[0.0, 1.0], np.zeros(3, np.int64), [[0, 1]]]:
        with pytest.raises(ValueError, match="2 whole numbers"):
            envs.step(actions)


def test_rendering_shows_the_position():
    text, pixels = (gymnasium.make(ID, opponent=None, render_mode=mode) for mode in ("ansi", "rgb_array"))
    text.reset()
    pixels.reset()
    before = pixels.render()
    pixels.step(0)
    assert text.render() == str(kboo.Position())
    assert before.shape == pixels.render().shape and (before != pixels.render()).any()
