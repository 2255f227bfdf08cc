"""`kboo.train`, and the commands that pip installs."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import kboo

PROGRAMS = Path(sys.executable).parent
SMALL = "run = { iterations = 6, table_boards = 0 }\nnetwork.hidden = [16]\nselfplay.games = 8\n"


def small(folder):
    run = {"iterations": 6, "table_boards": 0, "dir": folder}
    return {"run": run, "network": {"hidden": [16]}, "selfplay": {"games": 8}}


def weights(folder):
    return (folder / "latest.safetensors").read_bytes()


def test_a_dict_a_file_and_the_installed_command_train_the_same(tmp_path):
    (tmp_path / "small.toml").write_text(SMALL)
    seen = []
    result = kboo.train(small(tmp_path / "dict é😀"), seen.append)
    kboo.train(tmp_path / "small.toml", overrides={"run.dir": tmp_path / "file"})
    command = [PROGRAMS / "trainer", "--config", "small.toml", "--set", "run.dir=command"]
    printed = subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout
    assert f"{PROGRAMS / 'kboo'} play" in printed
    assert weights(result.dir) == weights(tmp_path / "file") == weights(tmp_path / "command")
    assert seen == [json.loads(line) for line in (result.dir / "metrics.jsonl").read_text().splitlines()]
    assert [each.network.iteration for each in seen] == [1, 2, 3, 4, 5, 6]
    assert result.finished and result.metrics == seen[-1] and result.network.iteration == 6


def test_a_run_that_its_callback_stops_is_saved_and_goes_on(tmp_path):
    def raising(kind, at):
        def callback(iteration):
            if iteration["iteration"] == at:
                raise kind

        return callback

    stopped = kboo.train(small(tmp_path / "run"), lambda iteration: iteration["iteration"] < 2)
    assert not stopped.finished and stopped.metrics["iteration"] == 2
    for at, kind in [(3, KeyError), (4, KeyboardInterrupt)]:
        with pytest.raises(kind):
            kboo.train(small(tmp_path / "run"), raising(kind, at))
        assert kboo.Network(tmp_path / "run").iteration == at
    assert kboo.train(small(tmp_path / "run")).finished
    assert weights(tmp_path / "run") == weights(kboo.train(small(tmp_path / "straight")).dir)


def test_bad_settings_are_refused_by_name_and_notices_are_warnings(tmp_path):
    for changes, words in [
        ({"selfplay.simulation": 4}, "selfplay.simulations"),
        ({"network.value": "wdl", "selfplay.reward": "margin"}, "network.value.*selfplay.reward"),
        ({"game": "kalha"}, "kalah"),
    ]:
        with pytest.raises(ValueError, match=words):
            kboo.train(small(tmp_path / "run"), overrides=changes)
    assert not (tmp_path / "run").exists()
    with pytest.warns(UserWarning, match="`selfplay.noise` has no effect"):
        kboo.train(small(tmp_path / "run"), overrides={"selfplay": {"noise": 0.5}})


@pytest.mark.parametrize(
    "command",
    [
        [PROGRAMS / "trainer", "--config", "long.toml"],
        [sys.executable, "-c", "import kboo\ntry: kboo.train('long.toml')\nexcept KeyboardInterrupt: pass"],
    ],
    ids=["trainer", "kboo.train"],
)
def test_ctrl_c_saves_the_run(command, tmp_path):
    (tmp_path / "long.toml").write_text("run = { minutes = 60, table_boards = 0, dir = 'run' }")
    metrics = tmp_path / "run/metrics.jsonl"
    # A shell that runs the tests in the background has them ignore the signal.
    with subprocess.Popen(["env", "--default-signal=INT", *command], cwd=tmp_path) as process:
        while process.poll() is None and not (metrics.exists() and metrics.read_text().count("\n") > 2):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert kboo.Network(tmp_path / "run").iteration == metrics.read_text().count("\n")


def test_the_installed_kboo_has_the_exit_status_of_the_program():
    ran = subprocess.run(
        [PROGRAMS / "kboo", "perft", "--depth", "2"], capture_output=True, text=True, check=True
    )
    assert "36" in ran.stdout
    ran = subprocess.run([PROGRAMS / "kboo", "rate", "gredy"], capture_output=True, text=True, check=False)
    assert ran.returncode == 2 and "greedy" in ran.stderr and "Traceback" not in ran.stderr


def test_a_notebook_shows_the_progress_and_trains_twice(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(PROGRAMS), prepend=":")
    cell = "kboo.train({}, lambda line: print('seen', line['iteration'])).finished"
    sources = ["import kboo", cell.format(small("first")), cell.format(small("second"))]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    client = NotebookClient(notebook, resources={"metadata": {"path": tmp_path}})
    client.km = client.create_kernel_manager()
    client.km.transport, client.km.ip = "ipc", str(tmp_path / "kernel")
    client.execute(cleanup_kc=True)
    for each in notebook.cells[1:]:
        shown = str(each.outputs)
        assert "seen 6" in shown and "100%  iteration 6" in shown and "True" in shown


def test_none_unsets_only_a_key_that_may_be_unset(tmp_path):
    with pytest.raises(ValueError, match=r"selfplay\.gumbel"):
        kboo.train({"run": {"dir": tmp_path / "run", "tables": None}, "selfplay": {"gumbel": None}})
