"""The forward pass of a checkpoint without residual blocks, `wdl` or `margin`, in numpy.

python examples/numpy_forward.py checkpoints/kboo.safetensors
"""

import sys

import numpy as np
from numpy.typing import NDArray

import kboo

Floats = NDArray[np.float32]


def forward(network: kboo.Network, observations: NDArray[np.int8]) -> tuple[Floats, Floats]:
    """The logits and the mover's value, of one observation or of a batch."""
    *hidden, (head_weight, head_bias) = network.layers
    x = observations.astype(np.float32)
    for at, (weight, bias) in enumerate(hidden):
        x = np.maximum(x @ weight + bias, 0)
        if at == 0 and network.architecture["squared"]:
            x = x * x
    outputs, actions = x @ head_weight + head_bias, network.rules.action_count
    value = outputs[..., actions]
    if network.architecture["value"] == "lead":
        lead = observations @ np.array(network.rules.lead_weights, np.float32)
        value = value + outputs[..., actions + 1] * lead
    return outputs[..., :actions], np.tanh(value)


def policy(logits: Floats, mask: NDArray[np.bool_]) -> Floats:
    """The softmax over the legal actions."""
    legal = np.where(mask, logits, -np.inf)
    odds = np.exp(legal - legal.max(-1, keepdims=True))
    return np.asarray(odds / odds.sum(-1, keepdims=True), np.float32)


if __name__ == "__main__":
    path = sys.argv[1] if len(sys.argv) > 1 else "checkpoints/kboo.safetensors"
    network = kboo.Network(path)
    shape = network.architecture
    if shape["blocks"] or shape["margin"] or shape["value"] == "wdl":
        sys.exit(f"{path} has residual blocks or other heads; `kboo export` gives it as an ONNX model")
    start = kboo.Position(network.rules)
    logits, value = forward(network, start.observation())
    print("numpy:", policy(logits, start.action_mask()).round(3), f"{value:+.3f}")
    chances, own_value = network.evaluate(start)
    print("kboo: ", chances.round(3), f"{own_value:+.3f}")
