"""ONNX exports, as onnxruntime runs them."""

import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import kboo

KBOO = Path(sys.executable).with_name("kboo")
ARCHITECTURES = [
    {"hidden": [48]},
    {"hidden": [48], "inputs": "rich", "squared": False, "value": "scalar"},
    {"hidden": [48, 20], "blocks": 3},
    {"hidden": [48, 20], "value": "wdl"},
    {"hidden": [48], "margin": True},
    {"hidden": [33], "blocks": 1, "value": "wdl", "margin": True},
]


def positions_of(game, count=1000):
    """Different live positions of random games."""
    rng, found, position = random.Random(1), {}, kboo.Position(game)
    while len(found) < count:
        found[position.text] = position
        position = position.child(rng.choice(position.legal_actions()))
        if position.is_over:
            position = kboo.Position(game)
    return list(found.values())


def trained(folder, game, network):
    run = {"dir": folder / "run", "iterations": 6, "table_boards": 0}
    tables = {"game": game, "run": run, "network": network, "selfplay": {"games": 10, "simulations": 8}}
    return kboo.train({**tables, "learner": {"batch": 64}, "rating": {"share": 0}}, quiet=True)


def run(path, positions):
    observations = np.array([position.observation() for position in positions], np.float32)
    return onnxruntime.InferenceSession(path).run(None, {"observation": observations})


def check_against_burn(player, network, folder):
    path = folder / "net.onnx"
    subprocess.run([KBOO, "export", player, "--game", str(network.rules), "--out", path], check=True)
    onnx.checker.check_model(path, full_check=True)
    positions = positions_of(network.rules)
    logits, values = run(path, positions)
    burn_logits, burn_values = network._in_burn(positions)
    assert logits.shape == (1000, network.rules.action_count) and values.shape == (1000,)
    assert values.std() > 0.01
    assert np.abs(logits.ravel() - burn_logits).max() < 1e-4
    assert np.abs(values - burn_values).max() < 1e-4


@pytest.mark.parametrize("game", kboo.presets())
def test_onnxruntime_agrees_with_burn_on_each_champion(game, tmp_path):
    check_against_burn("champion", kboo.Network.champion(game), tmp_path)


@pytest.mark.parametrize("network", ARCHITECTURES, ids=str)
@pytest.mark.parametrize("game", kboo.presets())
def test_onnxruntime_agrees_with_burn_on_each_architecture(game, network, tmp_path):
    result = trained(tmp_path, game, network)
    check_against_burn(result.dir, result.network, tmp_path)


def test_the_metadata_gives_the_rules_and_the_encoding(tmp_path):
    network = kboo.Network.champion("gabata")
    network.export(tmp_path / "net.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "net.onnx")
    metadata = session.get_modelmeta().custom_metadata_map
    (tmp_path / "rules.toml").write_text(f"[game]\n{metadata['rules']}")
    assert kboo.Rules(tmp_path / "rules.toml") == network.rules
    assert (metadata["encoding"], metadata["format_version"]) == ("1", "1")
    assert [tuple(field) for field in json.loads(metadata["fields"])] == network.rules.fields
    [observation] = session.get_inputs()
    assert (observation.name, observation.shape) == ("observation", ["batch", network.rules.observation_size])
    assert [output.name for output in session.get_outputs()] == ["logits", "value"]


def test_the_other_heads_can_be_exported_too(tmp_path):
    network = trained(tmp_path, "kboo", ARCHITECTURES[-1]).network
    network.export(tmp_path / "net.onnx", all_heads=True)
    _, values, wdl, margins = run(tmp_path / "net.onnx", positions_of(network.rules))
    assert np.allclose(wdl.sum(1), 1, atol=1e-5) and np.allclose(wdl[:, 0] - wdl[:, 2], values, atol=1e-5)
    assert np.corrcoef(values, margins)[0, 1] > 0.5


def contents(file):
    """A checkpoint's header and its numbers, without what only a run knows."""
    data = file.read_bytes()
    end = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:end])
    for key in ("seed", "elo", "elo_error", "elo_scale", "checksum"):
        header["__metadata__"].pop(key, None)
    return header, data[end:]


@pytest.mark.parametrize("architecture", ARCHITECTURES, ids=str)
def test_the_layers_of_each_architecture_are_written_back_whole(architecture, tmp_path):
    result = trained(tmp_path, "kboo", architecture)
    layers, copy = result.network.layers, tmp_path / "copy.safetensors"
    without_hidden = {key: value for key, value in architecture.items() if key != "hidden"}
    for given in (result.network.architecture, without_hidden):
        kboo.write_checkpoint(copy, layers, "kboo", iteration=6, architecture=given)
        written, trainers = (contents(file) for file in (copy, result.dir / "latest.safetensors"))
        assert written == trainers
    with pytest.raises(ValueError, match="layers, not"):
        kboo.write_checkpoint(copy, layers, "kboo", architecture={"blocks": 9})


def test_a_stored_export_of_format_1_has_what_a_new_one_has(tmp_path):
    stored = Path(__file__).parents[1] / "stored"
    kboo.Network(stored / "run-4").export(tmp_path / "new.onnx")
    positions = positions_of(kboo.Network(stored / "run-4").rules, 20)
    old, new = (stored / "export-1.onnx", tmp_path / "new.onnx")
    assert all(np.allclose(*pair) for pair in zip(run(old, positions), run(new, positions), strict=True))
    assert onnx.load(old).metadata_props == onnx.load(new).metadata_props
