"""Positions, search, checkpoints and self-play, for those with an algorithm of their own."""

import _thread
import json
import pickle
import signal
import threading
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import kboo
from numpy_forward import forward, policy

ROOT = Path(__file__).parents[2]
CHAMPION = ROOT / "crates/arena/references/kboo/strong.safetensors"


def random_game(game, seed=0):
    """Its live positions."""
    rng, positions = np.random.default_rng(seed), [kboo.Position(game)]
    while not (child := positions[-1].child(rng.choice(positions[-1].legal_actions()))).is_over:
        positions.append(child)
    return positions


def knows_nothing(_, masks):
    return np.where(masks, 0, -np.inf), np.zeros(len(masks))


@pytest.mark.parametrize("game", kboo.presets())
def test_positions_follow_the_vectors(game):
    for line in (ROOT / f"tests/vectors/{game}.jsonl").read_text().splitlines():
        vector = json.loads(line)
        position = pickle.loads(pickle.dumps(kboo.Position(game, vector["from"], vector["moves"])))
        assert position.is_over == vector["over"]
        assert sorted(map(position.letter, position.children())) == sorted(vector["legal"])
        assert position.score == (vector["score"] and tuple(vector["score"]))
        assert position.is_over or position.text == vector["position"]


@pytest.mark.parametrize("game", kboo.presets())
def test_the_numpy_forward_pass_equals_ours(game):
    path = ROOT / f"crates/arena/references/{game}/strong.safetensors"
    tensors, network, errors = load_file(path), kboo.Network(path), []
    assert np.array_equal(tensors["layers.0.weight"], network.layers[0][0])
    for position in random_game(game)[:100]:
        logits, value = forward(network, position.observation())
        ours = network.evaluate(position)
        assert ours[0] == pytest.approx(policy(logits, position.action_mask()), abs=0.02)
        errors.append(abs(ours[1] - value))
    # A mistake in the layout would move every value. Rounding to 16 bits moves few, but the more the larger
    # the sums are, and a toguz observation adds up the most rows.
    assert np.median(errors) < 0.005 and max(errors) < (0.05 if game == "toguz" else 0.02)


def test_the_numpy_forward_pass_follows_the_default_architecture(tmp_path):
    run = {"dir": tmp_path / "run", "iterations": 5, "table_boards": 0}
    network = kboo.train({"run": run, "selfplay": {"games": 20}, "rating": {"share": 0}}, quiet=True).network
    assert (network.architecture["squared"], network.architecture["value"]) == (True, "lead")
    for position in random_game(network.rules):
        logits, value = forward(network, position.observation())
        chances, ours = network.evaluate(position)
        assert chances == pytest.approx(policy(logits, position.action_mask()), abs=0.01)
        assert ours == pytest.approx(value, abs=0.01)


def test_a_written_checkpoint_plays_as_the_one_it_came_from(tmp_path):
    champion, path = (
        pickle.loads(pickle.dumps(kboo.Network.champion(inputs="plain"))),
        tmp_path / "mine.safetensors",
    )
    layers = [(np.asfortranarray(weight, float), bias.tolist()) for weight, bias in champion.layers]
    kboo.write_checkpoint(path, layers, "kboo", iteration=7)
    assert kboo.Network(path).iteration == 7
    assert kboo.match(f"{path},nodes=30", kboo.Searcher(champion, 30), games=10).score == 0.5

    for bad, reason in [
        ([(weight.T, bias) for weight, bias in layers], "layer 0 has a weight of"),
        ([(weight * np.nan, bias) for weight, bias in layers], "would not load"),
        (layers[:1], "two layers"),
    ]:
        with pytest.raises(ValueError, match=reason):
            kboo.write_checkpoint(path, bad, "kboo")
    assert kboo.Network(path).iteration == 7


def test_the_batched_search_finds_what_the_tables_know():
    game = {"preset": "kalah", "houses": 2, "seeds": 2}
    tables, sizes = kboo.Tables.build(game, 8), []
    positions = list({position for seed in range(30) for position in random_game(game, seed)})

    def evaluate(observations, masks):
        sizes.append(len(observations))
        return knows_nothing(observations, masks)

    found = kboo.search(positions, evaluate, 5000)
    assert sizes[0] == len(positions) > 10
    for position, action, value in zip(positions, found.actions, found.values, strict=True):
        child = position.child(action)
        assert tables.margin(position) == tables.margin(child) * (1 if child.mover == position.mover else -1)
        assert np.sign(value) == np.sign(tables.margin(position))


def test_noise_follows_its_seed():
    visits = [
        kboo.search([kboo.Position()], knows_nothing, 50, noise=1, seed=seed).visits for seed in (1, 1, 2)
    ]
    assert visits[0].sum() == 50
    assert np.array_equal(visits[0], visits[1]) and not np.array_equal(visits[0], visits[2])


def test_a_network_of_ones_own_plays_a_match():
    network = kboo.Network(CHAMPION)
    player = kboo.Searcher(lambda observations, _: forward(network, observations), nodes=20)
    result = kboo.match("greedy", player, "kboo", games=40, seed=1)
    assert result.losses >= 38 and result.distinct_games == 40


@pytest.mark.parametrize(
    ("evaluate", "reason"),
    [
        (lambda _, masks: (masks.T, [0]), r"shape \[1, 6\]"),
        (lambda _, masks: (masks, [np.nan]), "NaN"),
        (lambda _, masks: None, "must give logits"),
    ],
)
def test_a_bad_answer_is_explained(evaluate, reason):
    with pytest.raises(ValueError, match=reason):
        kboo.search([kboo.Position()], evaluate)


def test_self_play_data_tells_whole_games():
    network = kboo.Network.champion("kalah")
    data, again = (kboo.self_play(network, 4, seed=5, threads=threads, opening_moves=0) for threads in (1, 3))
    assert np.array_equal(data.policies, again.policies)
    assert data.policies.sum(1) == pytest.approx(1) and not data.policies[~data.masks].any()
    position = kboo.Position(network.rules)
    for row in np.flatnonzero(data.games == 3):
        assert np.array_equal(data.observations[row], position.observation())
        position = position.child(data.actions[row])
    mover = data.movers[row]
    assert data.margins[row] == position.score[mover] - position.score[1 - mover]
    with pytest.raises(ValueError, match="simulations"):
        kboo.self_play(network, simulation=3)


def test_without_a_seed_each_call_differs():
    first, second = (kboo.self_play(kboo.Network.champion(), 5).actions for _ in range(2))
    assert not np.array_equal(first, second)


def test_a_network_plays_its_own_game_and_rollouts_are_announced():
    assert kboo.match(kboo.Network.champion("oware"), "random", games=4, seed=1).wins == 4
    assert (
        kboo.match(
            "random", ROOT / "crates/arena/references/oware/strong.safetensors", games=2, seed=1
        ).losses
        == 2
    )
    with pytest.warns(UserWarning, match="plays as `rollouts,level=2`"):
        kboo.KbooEnv({"houses": 3}, "level=2")


def test_positions_differ_by_the_moves_left():
    played = kboo.Position({"move_limit": 6}, moves="AaB")
    assert played != kboo.Position(played.rules, played.text)
    assert kboo.Position(moves="AaB") == kboo.Position(text=played.text)


def step_against_a_slow_player():
    env = kboo.KbooEnv(opponent="champion,nodes=1000000000")
    env.reset()
    try:
        env.step(0)
    finally:
        assert env.position.moves == ""


@pytest.mark.parametrize(
    "endless",
    [
        lambda: kboo.Network.champion().choose(kboo.Position(), 10**9),
        lambda: kboo.self_play(kboo.Network.champion(), 10_000, simulations=100_000),
        lambda: kboo.match("alphabeta,depth=60", "random"),
        lambda: kboo.Tables.build("kboo", 20),
        step_against_a_slow_player,
    ],
)
def test_a_long_call_lets_threads_run_and_answers_ctrl_c(endless):
    # A job started in the background inherits ignoring Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.3, _thread.interrupt_main).start()
        endless()


def test_the_public_names_stay():
    released = """Evaluate Game KbooEnv KbooVectorEnv MatchResult Network Player Position Rules SearchResult
        Searcher SelfPlayData Tables aec_env match presets search self_play write_checkpoint"""
    added = (
        "ErrorRate Iteration Mistake Rating Standing SuiteScore TrainResult rate score_suite tournament train"
    )
    assert kboo.__all__ == sorted(f"{released} {added}".split())
    manual = (ROOT / "docs/python.md").read_text()
    assert [name for name in kboo.__all__ if name not in manual] == []
