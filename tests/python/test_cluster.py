"""Self-play on Ray. `tests/python/run` starts these with nothing but loopback."""

import contextlib
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from safetensors.numpy import load_file

import kboo
from kboo import _driver, _workers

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


def train(command, folder, **options):
    settings = [
        f"run.dir={folder}",
        f"run.iterations={ITERATIONS}",
        "run.table_boards=20000",
        "selfplay.games=120",
    ]
    words = [word for setting in settings for word in ("--set", setting)]
    return subprocess.Popen(
        [*command, "--config", ROOT / "configs/kboo.toml", *words], start_new_session=True, **options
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


def family(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def signal_all(processes, number):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def is_playing(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.cmdline()[:1] == ["ray::_play"]


def kill(node):
    signal_all(family(node), signal.SIGKILL)
    node.wait()


@pytest.fixture
def start_node(monkeypatch):
    """Starts a node with so many cores. The first is the head."""
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
    started = []

    def start(cores):
        command = [
            Path(sys.executable).with_name("ray"),
            "start",
            "--block",
            *([f"--address={ADDRESS}"] if started else ["--head", "--include-dashboard=false"]),
            f"--num-cpus={cores}",
            "--object-store-memory=100000000",
            f"--min-worker-port={20000 + 100 * len(started)}",
            f"--max-worker-port={20099 + 100 * len(started)}",
        ]
        environment = os.environ | {"PYTHONUNBUFFERED": "1"}
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment))
        assert any("Ray runtime started" in line for line in started[-1].stdout)
        return started[-1]

    yield start
    for node in started:
        if node.poll() is None:
            kill(node)


def test_three_nodes_give_the_native_weights_though_one_is_killed(start_node, native, tmp_path):
    nodes = [start_node(cores) for cores in (0, 1, 1)]
    run = train([*CLUSTER, "--address", ADDRESS], tmp_path)
    wait_for_iteration(run, tmp_path, 10)
    while not any(is_playing(process) for process in family(nodes[2])):
        assert run.poll() is None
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


def refusal(command, folder):
    run = train(command, folder, stderr=subprocess.PIPE, text=True)
    told = run.communicate()[1]
    assert "Traceback" not in told, told
    return run.returncode, told


@pytest.mark.parametrize(
    ("address", "advice"), [(ADDRESS, "ray start --head"), (f"ray://{ADDRESS}", "HOST:PORT")]
)
def test_a_wrong_address_is_refused(tmp_path, address, advice):
    status, told = refusal([*CLUSTER, "--address", address], tmp_path)
    assert status == 2 and advice in told
    assert not any(tmp_path.iterdir())


def test_a_local_cluster_has_a_token_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_AUTH_MODE", "disabled")
    run = train(CLUSTER, tmp_path)
    wait_for_iteration(run, tmp_path, 1)
    run.send_signal(signal.SIGSTOP)
    (server,) = [process for process in family(run) if process.name() == "gcs_server"]
    ports = [each.laddr.port for each in server.net_connections() if each.status == psutil.CONN_LISTEN]
    are_open = [_driver._is_open(f"127.0.0.1:{port}") for port in ports]
    run.send_signal(signal.SIGCONT)
    assert run.wait() == 0
    assert are_open and not any(are_open)


def test_an_open_cluster_is_used_only_if_the_user_says_so(start_node, native, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_AUTH_MODE", "disabled")
    start_node(1)
    status, told = refusal([*CLUSTER, "--address", ADDRESS], tmp_path)
    assert status == 2 and "asks for no token" in told and "--allow-open-cluster" in told
    monkeypatch.delenv("RAY_AUTH_MODE")
    assert train([*CLUSTER, "--address", ADDRESS, "--allow-open-cluster"], tmp_path).wait() == 0
    assert result(tmp_path) == native


def test_a_head_that_never_answers_is_given_up(monkeypatch):
    monkeypatch.setattr(_workers, "CONNECT_SECONDS", 3)
    with socket.create_server(("127.0.0.1", 6400)), pytest.raises(ValueError, match="no Ray answers.*waited"):
        _workers.RayWorkers("127.0.0.1:6400", False, 1)


def test_a_cluster_that_cannot_start_says_why(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("RAY_TMPDIR", str(tmp_path / "file"))
    status, told = refusal(CLUSTER, tmp_path / "run")
    assert status == 1 and "Not a directory" in told


def test_a_second_trainer_is_refused_before_it_connects(tmp_path):
    first = train(TRAINER, tmp_path)
    wait_for_iteration(first, tmp_path, 1)
    first.send_signal(signal.SIGSTOP)
    status, told = refusal([*CLUSTER, "--address", ADDRESS], tmp_path)
    kill(first)
    assert status == 2 and "another trainer" in told


def test_a_run_that_nobody_reads_finishes_and_stops_its_cluster(native, tmp_path):
    run = train(CLUSTER, tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    run.stdout.close()
    wait_for_iteration(run, tmp_path, 1)
    processes = family(run)
    assert run.wait() == 0
    assert result(tmp_path) == native
    assert psutil.wait_procs(processes, timeout=45)[1] == []


def test_the_run_is_saved_and_goes_on_when_the_cluster_dies(start_node, native, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_gcs_rpc_server_reconnect_timeout_s", "10")
    head = start_node(1)
    run = train([*CLUSTER, "--address", ADDRESS], tmp_path, stderr=subprocess.PIPE, text=True)
    wait_for_iteration(run, tmp_path, 3)
    kill(head)
    told = run.communicate(timeout=180)[1]
    assert run.returncode == 1 and "cluster" in told.splitlines()[-1] and "Traceback" not in told, told
    assert kboo.Network(tmp_path).iteration == len(result(tmp_path)[1]) >= 3
    assert train(TRAINER, tmp_path).wait() == 0
    assert result(tmp_path) == native


def test_ctrl_c_saves_the_run_when_the_cluster_does_not_answer(start_node, tmp_path):
    head = start_node(1)
    run = train([*CLUSTER, "--address", ADDRESS], tmp_path, stdout=subprocess.PIPE, text=True)
    wait_for_iteration(run, tmp_path, 3)
    signal_all(family(head), signal.SIGSTOP)
    time.sleep(2)
    os.killpg(run.pid, signal.SIGINT)
    assert run.communicate(timeout=180)[0].startswith("Stopped and saved")
    assert kboo.Network(tmp_path).iteration == len(result(tmp_path)[1]) >= 3
