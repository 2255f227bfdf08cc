"""What a researcher expects of the module: batched networks and opponents, and a look inside."""

import pickle
from pathlib import Path
from xml.etree import ElementTree

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.vector import AutoresetMode
from torchrl.envs import GymWrapper

import kboo

CHAMPION = kboo.Network.champion("kboo")
PLAIN = kboo.Network.champion("kboo", inputs="plain")


def as_function(network):
    return lambda observations, masks: network(observations, masks)


def test_a_network_is_a_batched_function():
    data = kboo.self_play(CHAMPION, 3, simulations=2, seed=1)
    logits, values = CHAMPION(data.observations, data.masks)
    for row in range(0, len(values), 20):
        chances, value = CHAMPION.evaluate(kboo.Position(text=data.positions[row].text))
        odds = np.exp(logits[row] - logits[row].max())
        assert odds.argmax() == chances.argmax() and not odds[~data.masks[row]].any()
        assert abs(values[row] - value) < 1e-4 or abs(value) > 0.79
    assert (CHAMPION(data.observations.astype(float)[::2], data.masks[::2])[1] == values[::2]).all()
    with pytest.raises(ValueError, match="observation"):
        PLAIN(data.observations, data.masks)
    with pytest.raises(ValueError, match="row 0"):
        CHAMPION(np.ones_like(data.observations), data.masks)


@pytest.mark.parametrize("exploit", [False, True])
def test_self_play_gives_each_rows_position(exploit):
    data = kboo.self_play(CHAMPION, 5, simulations=2, opponent="greedy", seed=1, exploit=exploit)
    positions = list(pickle.loads(pickle.dumps(data)).positions)
    assert (np.array([position.observation() for position in positions]) == data.observations).all()
    assert [each.moves for each in data.positions[::-1]] == [each.moves for each in positions[::-1]]
    assert exploit or data.positions[-1].child(data.actions[-1]).is_over
    assert data.positions[data.games == 1] == [positions[row] for row in np.flatnonzero(data.games == 1)]


def test_a_search_gives_each_moves_prior_and_value():
    def evaluate(observations, masks):
        return np.tile(np.log([1, 2, 3, 4, 5, 6]), (len(masks), 1)), np.full(len(masks), 0.5)

    found = kboo.search([kboo.Position(moves="Ca")], evaluate, nodes=2)
    assert found.priors[0] == pytest.approx(np.array([1, 2, 0, 4, 5, 6]) / 18, abs=0.01)
    assert (np.isnan(found.q_values) == (found.visits == 0)).all()
    assert found.q_values[found.visits == 1] == pytest.approx(-0.5, abs=0.01)


@pytest.mark.parametrize("mode", list(AutoresetMode)[:2])
@pytest.mark.parametrize("game", ["kboo", "kalah"])
def test_a_vector_environment_asks_its_opponent_once_for_all_games(mode, game):
    network, sizes = kboo.Network.champion(game), []

    def evaluate(observations, masks):
        sizes.append(len(masks))
        return network(observations, masks)

    def play(opponent):
        envs = kboo.KbooVectorEnv(16, game, opponent, seat="random", illegal="lose", autoreset_mode=mode)
        envs.reset(seed=1)
        steps = [
            envs.step(envs.sample_actions() if step % 20 else np.zeros(16, int)) for step in range(1, 60)
        ]
        return [[part.tolist() for part in step[:4]] for step in steps]

    for searcher in [kboo.Searcher(evaluate, 4, game=network.rules), kboo.Searcher(network, 200)]:
        assert play(searcher) == play(lambda position, searcher=searcher: searcher(position))
    assert max(sizes) > 12


def test_functions_that_read_different_observations_meet_and_are_scored():
    pairs, plain = (kboo.Searcher(as_function(each), 0, game=each.rules) for each in (CHAMPION, PLAIN))
    wanted = kboo.match(kboo.Searcher(CHAMPION, 0), kboo.Searcher(PLAIN, 0), games=40, seed=1)
    assert kboo.match(pairs, plain, games=40, seed=1) == wanted
    score = kboo.score_suite("kboo", pairs)
    assert score == kboo.score_suite("kboo", kboo.Searcher(as_function(CHAMPION), 0), game=CHAMPION.rules)
    assert score.errors == len(score.mistakes) == sum(rate.errors for rate in score.by_seeds.values())
    position = kboo.Position(text=score.mistakes[0].position)
    assert position.letter(pairs(position)) == score.mistakes[0].played not in score.mistakes[0].best


def test_random_openings_are_balanced_unless_that_is_turned_off():
    players = ["champion,nodes=50", "rollouts,nodes=50"]
    even, random = (kboo.match(*players, "ayo", seed=1, balanced=asked) for asked in (None, False))
    assert even.seat_decided_pairs < random.seat_decided_pairs and even.score > random.score
    assert kboo.tournament(players, game="ayo", seed=1)[0].score > random.score
    with pytest.raises(ValueError, match="none even"):
        kboo.match(*players, openings=["1-1-1-1-1-1-1-1-1-1-1-1-30-6-S"], balanced=True)


def test_every_environment_takes_inputs_and_the_game_of_its_opponent(tmp_path):
    size = kboo.Rules(inputs="rich").observation_size
    assert gymnasium.make("kboo:Kboo-v0", inputs="rich").reset()[0].shape == (size,)
    assert gymnasium.make_vec("kboo:Kboo-v0", 2, inputs="rich").reset()[0].shape == (2, size)
    assert kboo.aec_env(inputs="rich").observation_space("player_0")["observation"].shape == (size,)

    sora, file = kboo.Network.champion("sora"), tmp_path / "sora.safetensors"
    kboo.write_checkpoint(file, sora.layers, "sora", architecture=sora.architecture)
    for opponent in [sora, kboo.Searcher(sora, 1), f"{file},nodes=1"]:
        rules = gymnasium.make("kboo:Kboo-v0", opponent=opponent).position.rules
        assert rules == kboo.Rules(file) == sora.rules and rules.inputs == "plain"
        with pytest.raises(ValueError, match="sora"):
            gymnasium.make("kboo:Kboo-v0", game="kboo", opponent=opponent)


def test_a_vector_environment_takes_attributes_and_calls_with_arguments():
    envs = kboo.KbooVectorEnv(2)
    envs.reset(seed=1)
    envs.set_attr("note", ["a", "b"])
    assert envs.get_attr("note") == envs.call("get_wrapper_attr", "note") == ("a", "b")
    envs.call("set_opponent", lambda position: position.legal_actions()[0])
    envs.step([0, 0])
    envs.set_attr("opponent", lambda position: position.legal_actions()[-1])
    envs.step([1, 1])
    assert [position.moves for position in envs.positions] == ["AaBf"] * 2
    with pytest.raises(AttributeError, match="cannot be set"):
        envs.set_attr("reward", "margin")


@pytest.mark.parametrize("mode", [AutoresetMode.SAME_STEP, AutoresetMode.DISABLED])
def test_torchrl_wraps_the_vector_environment(mode):
    envs = gymnasium.make_vec("kboo:Kboo-v0", 4, illegal="lose", autoreset_mode=mode)
    rollout = GymWrapper(envs, categorical_action_encoding=True).rollout(40, break_when_any_done=False)
    assert rollout["observation"].shape[:2] == torch.Size([4, 40]) and rollout["next", "done"].any()


def test_a_stopped_run_has_an_elo(tmp_path):
    config = {
        "game": {"houses": 3},
        "run": {"dir": tmp_path / "run", "table_boards": 0},
        "selfplay": {"games": 4},
    }
    result = kboo.train(config, lambda _: False, quiet=True)
    assert (
        not result.finished and result.metrics["elo_low"] < result.metrics["elo"] < result.metrics["elo_high"]
    )


def test_a_network_is_fitted_to_other_rules():
    assert (
        kboo.match(kboo.Searcher(CHAMPION.transfer({"seeds": 3}), 8), "greedy", games=20, seed=1).score > 0.9
    )
    with pytest.raises(ValueError, match="18 holes"):
        CHAMPION.transfer("toguz")


@pytest.mark.parametrize("game", kboo.presets())
def test_a_board_draws_itself(game):
    position = kboo.Position(game)
    position = position.child(position.legal_actions()[0])
    texts = [each.text for each in ElementTree.fromstring(position._repr_svg_()).findall("{*}text")]
    assert [int(text) for text in texts[::2]][: len(position.seeds)] == position.seeds.tolist()
    assert texts[1] == "A"


def test_what_cannot_be_meant_is_refused():
    position = kboo.Position(CHAMPION.rules)
    with pytest.raises(ValueError, match="only 0 and 1"):
        CHAMPION(position.observation()[None] * 0.5, np.ones((1, 6)))
    with pytest.raises(ValueError, match="`teacher`"):
        kboo.self_play(CHAMPION, 1, teacher="champion")


def test_a_transferred_player_takes_the_rules_of_the_suite_and_of_its_opponent():
    guest = f"{Path(__file__).parents[2]}/checkpoints/oware.safetensors,transfer=true,nodes=0"
    assert kboo.score_suite("kboo", guest).positions == 3000
    assert kboo.match(guest, kboo.Searcher(CHAMPION, nodes=0), games=2).games == 2
