"""The rich observation is asked for by name, and a network's rules say which one it reads."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import kboo

RICH = kboo.Rules("kboo", inputs="rich")
PLAIN_SIZE = kboo.Rules().observation_size


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rich") / "run"
    run = {"dir": folder, "iterations": 2, "table_boards": 0}
    kboo.train({"run": run, "selfplay": {"games": 10}, "network": {"inputs": "rich"}})
    return folder


def test_positions_and_environments_give_it_only_when_asked():
    assert (kboo.Rules().inputs, pickle.loads(pickle.dumps(RICH)).inputs) == ("plain", "rich")
    rich, plain = (kboo.Position(game, moves="FfEe").observation() for game in (RICH, "kboo"))
    assert rich.shape == (RICH.observation_size,)
    assert np.array_equal(rich[:PLAIN_SIZE], plain)
    env = kboo.KbooEnv(game=RICH, opponent=None)
    env.reset(seed=1)
    for action in (5, 5, 4, 4):
        observation = env.step(action)[0]
    assert np.array_equal(observation, rich)
    with pytest.raises(ValueError, match="plain, rich or pairs"):
        kboo.Rules("kboo", inputs="poor")


def test_a_rich_network_does_not_change_what_ones_own_function_is_shown(run):
    network, widths = kboo.Network(run), set()

    def evaluate(observations, masks):
        widths.add(observations.shape[1])
        return np.zeros(masks.shape), np.zeros(len(masks))

    assert network.rules.inputs == "rich"
    kboo.match(network, kboo.Searcher(evaluate, 2), games=2, seed=1)
    assert widths == {PLAIN_SIZE}
    assert kboo.self_play(network, 1, inputs="plain").observations.shape[1] == PLAIN_SIZE
    assert kboo.self_play(network, 1).observations.shape[1] == RICH.observation_size


def test_the_layers_of_a_rich_network_are_written_back(run, tmp_path):
    network, path = kboo.Network(run), tmp_path / "again.safetensors"
    kboo.write_checkpoint(path, network.layers, "kboo")
    assert kboo.Network(path).evaluate(kboo.Position())[1] == network.evaluate(kboo.Position())[1]


def test_the_numpy_example_runs_a_rich_network(run):
    example = Path(__file__).parents[2] / "examples/numpy_forward.py"
    printed = subprocess.check_output([sys.executable, example, run / "latest.safetensors"], text=True)
    in_numpy, in_kboo = (float(line.split()[-1]) for line in printed.splitlines())
    assert in_numpy == pytest.approx(in_kboo, abs=0.01)


@pytest.mark.parametrize("game", kboo.presets())
def test_the_champion_reads_its_own_observation_unless_asked(game):
    own = "pairs" if game == "kboo" else "rich"
    for asked, inputs in [(None, own), (own, own), ("plain", "plain")]:
        first_weight = kboo.Network.champion(game, asked).layers[0][0]
        assert first_weight.shape[0] == kboo.Rules(game, inputs).observation_size


def test_the_champion_is_the_player_of_that_name():
    champion = kboo.Network.champion("kboo")
    assert champion.layers[0][0].shape[0] > kboo.Rules("kboo").observation_size
    searcher = kboo.Searcher(champion, 8)
    assert kboo.score_suite("kboo", searcher) == kboo.score_suite("kboo", "champion,nodes=8")
    with pytest.raises(ValueError, match="read `pairs` and `plain`, not `rich`"):
        kboo.Network.champion("kboo", inputs="rich")
