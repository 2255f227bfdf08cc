"""The real TensorBoard reads what the trainer writes."""

import json
import subprocess
import time
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

TRAINER = Path(__file__).parents[2] / "target/release/trainer"
CURVES = {
    "loss/policy": "loss_policy",
    "loss/value": "loss_value",
    "eval/elo": "elo",
    "learner/policy_entropy": "policy_entropy",
    "selfplay/game_length": "game_length",
    "selfplay/south_wins": "south_wins",
    "selfplay/draws": "draws",
    "speed/games_per_s": "games_per_s",
    "speed/simulations_per_s": "simulations_per_s",
}


def lines(run):
    path = run / "metrics.jsonl"
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def points(run, tag):
    events = EventAccumulator(str(run / "tensorboard"), size_guidance={"scalars": 0})
    return events.Reload().Scalars(tag)


def test_curves_are_there_mid_run_and_equal_the_record_after_a_kill(tmp_path):
    run, config = tmp_path / "run", tmp_path / "small.toml"
    config.write_text("network.hidden = [16]\nselfplay.games = 20\nrating.simulations = 4\n")
    command = [TRAINER, "--config", config, "--set", f"run.dir={run}", "--set"]
    with subprocess.Popen([*command, "run.iterations=1000000"]) as trainer:
        try:
            while len(lines(run)) < 12:
                assert trainer.poll() is None
                time.sleep(0.01)
            assert [point.step for point in points(run, "loss/policy")][:11] == list(range(1, 12))
        finally:
            trainer.kill()
    last = len(lines(run)) + 5
    subprocess.run([*command, f"run.iterations={last}"], check=True)

    record = lines(run)
    assert [line["iteration"] for line in record] == list(range(1, last + 1))
    for tag, key in CURVES.items():
        found, expected = points(run, tag), [line for line in record if key in line]
        assert [point.step for point in found] == [line["iteration"] for line in expected]
        assert [point.value for point in found] == pytest.approx([line[key] for line in expected])
