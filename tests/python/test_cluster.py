"""Self-play on Ray. `tests/python/run` starts these with nothing but loopback."""

import contextlib
import json
import os
import secrets
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from safetensors.numpy import load_file

import kboo

ROOT = Path(__file__).parents[2]
TRAINER = [ROOT / "target/release/trainer"]
CLUSTER = [sys.executable, "-m", "kboo.cluster"]
ADDRESS = "127.0.0.1:6379"
ITERATIONS = 40


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    if any(stats.isup for name, stats in psutil.net_if_stats().items() if name != "lo"):
        pytest.skip("Ray is tested only under scripts/loopback_only")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")


def train(command, folder):
    settings = [
        f"run.dir={folder}",
        f"run.iterations={ITERATIONS}",
        "run.table_boards=20000",
        "selfplay.games=120",
    ]
    words = [word for setting in settings for word in ("--set", setting)]
    return subprocess.Popen(
        [*command, "--config", ROOT / "configs/kboo.toml", *words], start_new_session=True
    )


def wait_for_iteration(run, folder, iteration):
    metrics = folder / "metrics.jsonl"
    while not (metrics.exists() and metrics.read_text().count("\n") >= iteration):
        assert run.poll() is None
        time.sleep(0.01)


def result(folder):
    lines = [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]
    weights = {name: tensor.tobytes() for name, tensor in load_file(folder / "latest.safetensors").items()}
    return weights, [(line["iteration"], line["loss_policy"]) for line in lines]


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    folder = tmp_path_factory.mktemp("native") / "run"
    assert train(TRAINER, folder).wait() == 0
    return result(folder)


def kill(node):
    for process in [*psutil.Process(node.pid).children(recursive=True), psutil.Process(node.pid)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    node.wait()


@pytest.fixture
def nodes(monkeypatch):
    """A head that plays no games, and two workers of one core."""
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
    started = []
    for words in [
        ["--head", "--num-cpus=0", "--include-dashboard=false"],
        *[[f"--address={ADDRESS}", "--num-cpus=1"]] * 2,
    ]:
        ports = [
            f"--min-worker-port={20000 + 100 * len(started)}",
            f"--max-worker-port={20099 + 100 * len(started)}",
        ]
        command = [
            Path(sys.executable).with_name("ray"),
            "start",
            "--block",
            "--object-store-memory=100000000",
        ]
        environment = os.environ | {"PYTHONUNBUFFERED": "1"}
        started.append(
            subprocess.Popen([*command, *words, *ports], stdout=subprocess.PIPE, text=True, env=environment)
        )
        assert any("Ray runtime started" in line for line in started[-1].stdout)
    yield started
    for node in started:
        if node.poll() is None:
            kill(node)


def test_three_nodes_give_the_native_weights_though_one_is_killed(nodes, native, tmp_path):
    run = train([*CLUSTER, "--address", ADDRESS], tmp_path)
    wait_for_iteration(run, tmp_path, 10)
    workers = psutil.Process(nodes[2].pid).children(recursive=True)
    assert any("_native" in mapped.path for worker in workers for mapped in worker.memory_maps()), (
        "it has played"
    )
    kill(nodes[2])
    assert run.poll() is None
    assert run.wait() == 0
    assert result(tmp_path) == native


def test_a_run_moves_from_one_machine_to_a_cluster_and_back(native, tmp_path):
    for command, iteration in [(TRAINER, 5), (CLUSTER, 20)]:
        run = train(command, tmp_path)
        wait_for_iteration(run, tmp_path, iteration)
        os.killpg(run.pid, signal.SIGINT)
        assert run.wait() in (0, 130)
        assert len(result(tmp_path)[1]) < ITERATIONS
    assert train(TRAINER, tmp_path).wait() == 0
    assert result(tmp_path) == native


def test_a_wrong_address_is_refused(tmp_path):
    command = [*CLUSTER, "--config", ROOT / "configs/kboo.toml", "--address", "127.0.0.1:6399"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert ran.returncode == 2 and "ray start --head" in ran.stderr
    assert not any(tmp_path.iterdir())


def test_ctrl_c_saves_the_run_when_the_head_is_gone(nodes, tmp_path):
    run = train([*CLUSTER, "--address", ADDRESS], tmp_path)
    wait_for_iteration(run, tmp_path, 3)
    kill(nodes[0])
    time.sleep(7)
    run.send_signal(signal.SIGINT)
    run.wait(120)
    assert kboo.Network(tmp_path).iteration == len(result(tmp_path)[1]) >= 3
