"""What a call does when it is told no more than it needs."""

import subprocess
import sys
import textwrap
import warnings

import numpy as np
import pytest

import kboo

SMALL = {"game": {"houses": 3, "seeds": 3}, "run": {"iterations": 3}, "selfplay": {"games": 4}}
PRELUDE = f"""
import multiprocessing, os, signal, threading, time
import numpy as np
import kboo

SMALL = {SMALL}
fork = multiprocessing.get_context("fork")

def evaluate(observations, masks):
    return np.zeros(masks.shape), np.zeros(len(masks))
"""


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def evaluate(observations, masks):
    return np.zeros(masks.shape), np.zeros(len(masks))


def run_alone(script):
    """Runs a script in a process of its own. The limit only makes a script that hangs fail."""
    subprocess.run([sys.executable, "-c", PRELUDE + textwrap.dedent(script)], check=True, timeout=120)


@pytest.mark.parametrize("game", kboo.presets())
def test_the_champion_is_the_network_of_that_player(game, tmp_path):
    kboo.Network.champion(game).export("python.onnx")
    command = [sys.executable, "-c", "import kboo._programs as p; p.kboo()", "export", "champion"]
    subprocess.run([*command, "--game", game, "--out", "player.onnx"], check=True)
    assert (tmp_path / "python.onnx").read_bytes() == (tmp_path / "player.onnx").read_bytes()
    assert kboo.Network.champion(game, inputs="plain").rules.inputs == "plain"


def test_a_tournament_names_what_really_played():
    with pytest.warns(UserWarning, match="rollouts"):
        standings = kboo.tournament(["champion,nodes=4", "greedy"], 2, game=SMALL["game"])
    assert [standing.player for standing in standings] == ["rollouts,nodes=4", "greedy"]


def test_each_trial_of_a_search_is_a_run_of_its_own():
    rates = [0.001, 0.002, 0.004, 0.008]
    results = [kboo.train(SMALL | {"learner": {"learning_rate": rate}}, quiet=True) for rate in rates]
    assert len({result.dir for result in results}) == 4
    assert [round(result.metrics["learning_rate"] * 3, 6) for result in results] == rates
    with pytest.raises(ValueError, match="learner.learning_rate"):
        kboo.train(SMALL, overrides={"run.dir": results[0].dir, "learner.learning_rate": 0.5})
    with pytest.raises(ValueError, match="init_from"):
        kboo.train(SMALL, overrides={"run.init_from": "nowhere"})
    assert len(list(results[0].dir.parent.iterdir())) == 4


def test_training_longer_warns_of_nothing():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        config = {"run": {"dir": "run", "init_from": "champion", "table_boards": 0}}
        for iterations in (1, 2):
            kboo.train(config, overrides={"run.iterations": iterations}, quiet=True)


def test_a_file_runs_a_program_only_if_that_is_allowed(tmp_path):
    (tmp_path / "theirs.toml").write_text("selfplay.opponent = 'uci,command=./missing'")
    with pytest.raises(ValueError, match="allow_programs"):
        kboo.train("theirs.toml")
    with pytest.raises(ValueError, match="cannot be started"):
        kboo.train("theirs.toml", allow_programs=True)


def test_a_function_is_never_taken_for_a_network_of_kboo():
    player = kboo.Searcher(evaluate, 2)
    for call in (
        lambda: kboo.match(player, "greedy", games=2),
        lambda: kboo.rate(player, 2),
        lambda: kboo.tournament([player, "greedy"], 2),
    ):
        with pytest.raises(ValueError, match="which game"):
            call()
    assert kboo.match(player, "greedy", "oware", games=2).games == 2
    assert kboo.match(player, kboo.Searcher(kboo.Network.champion("kalah", "plain"), 2), games=2).games == 2
    with pytest.raises(TypeError, match="game"):
        kboo.write_checkpoint("mine.safetensors", kboo.Network.champion("oware").layers)


@pytest.mark.parametrize("game", [None, "kboo", kboo.Rules("kboo")])
def test_self_play_shows_what_its_network_reads(game):
    network = kboo.Network.champion("kboo")
    size = network.layers[0][0].shape[0]
    assert kboo.self_play(network, 1, game=game).observations.shape[1] == size == 2476
    assert kboo.self_play(network, 1, game=game, inputs="plain").observations.shape[1] == 388


def test_a_forked_worker_can_do_all_that_its_parent_has_done():
    run_alone("""
        def work(name):
            open(f"{name}.toml", "w").write("game = { houses = 3, seeds = 3 }")
            kboo.self_play(evaluate, 8, simulations=2)
            kboo.self_play(evaluate, 8, simulations=2, opponent="greedy")
            kboo.match("champion,nodes=1000", kboo.Searcher(evaluate, 2), f"kalah", games=2)
            kboo.rate("greedy", 4)
            kboo.Tables.build("oware", 4)
            for iterations in (3, 5):
                kboo.train(SMALL, overrides={"run.dir": name, "run.iterations": iterations}, quiet=True)

        threads = len(os.listdir("/proc/self/task"))
        work("parent")
        while len(os.listdir("/proc/self/task")) > threads:
            time.sleep(0.01)
        with fork.Pool(1) as pool:
            pool.apply(work, ["child"])
    """)


def test_the_lock_of_a_run_ends_with_the_call_although_a_fork_lives_on():
    run_alone("""
        pools = []
        kboo.train(SMALL, lambda _: pools.append(fork.Pool(1)), overrides={"run.dir": "run"})
        assert kboo.train(SMALL, overrides={"run.dir": "run", "run.iterations": 4}).finished
    """)


@pytest.mark.parametrize("judge", ["evaluate", "kboo.Network.champion()"])
@pytest.mark.parametrize("opponent", ["champion,nodes=1000000000", "alphabeta,depth=100"])
def test_ctrl_c_is_heard_while_an_opponent_thinks(judge, opponent):
    run_alone(f"""
        threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            kboo.self_play({judge}, opponent="{opponent}")
        except KeyboardInterrupt:
            raise SystemExit(0)
        raise SystemExit(1)
    """)
