"""Self-play, searches, ratings and tournaments around a user's own functions."""

import dataclasses
import json
import subprocess
import sys
import threading
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import kboo

CHAMPION = kboo.Network.champion("kboo", inputs="plain")
LAYERS = CHAMPION.layers
# The same network as a player of the command.
PLAYER = Path(__file__).parents[2] / "crates/arena/references/kboo/strong.safetensors"
ENDING = "0-1-0-0-1-1-1-0-0-0-1-0-21-22-S"


def uniform(observations, masks):
    return np.zeros(masks.shape), np.zeros(len(masks))


def in_numpy(observations, masks):
    x = observations.astype(np.float32)
    *hidden, (weight, bias) = LAYERS
    for layer in hidden:
        x = np.maximum(x @ layer[0] + layer[1], 0)
    x = x @ weight + bias
    return x[:, :-1], np.tanh(x[:, -1])


def last_hole(position):
    return position.legal_actions()[-1]


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    """A built-in network that computes exactly what `uniform` does."""
    path = tmp_path_factory.mktemp("blank") / "net.safetensors"
    size = CHAMPION.rules.observation_size
    kboo.write_checkpoint(path, [(np.zeros((size, 1)), np.zeros(1)), (np.zeros((1, 7)), np.zeros(7))], "kboo")
    return kboo.Network(path)


@pytest.fixture(scope="module")
def tables():
    return kboo.Tables.build("kboo", 8)


def same(first, second):
    return all(np.array_equal(vars(first)[name], vars(second)[name]) for name in vars(first))


@pytest.mark.parametrize(
    "settings",
    [
        {"gumbel": False, "noise": 0.5, "temperature": 0.5},
        {"gumbel_target": "paper", "gumbel_scale": 0.1},
        {"tree_reuse": False},
        {"proofs": False},
        {"first_play_penalty": -0.5},
        {"reward": "win"},
        {"reward": "margin", "lambda_": 1},
        {"opponent": "alphabeta,depth=2"},
        {"opponent": ["greedy", last_hole, kboo.Searcher(uniform, 4)]},
        {"start": "3-5-0-6-4-2-5-1-4-6-3-3-2-4-N", "opening_moves": 0},
    ],
    ids=lambda settings: " ".join(settings),
)
def test_a_function_plays_the_very_games_of_a_built_in_network(blank, tables, settings):
    shared = {"games": 12, "seed": 5, "simulations": 12, "tables": tables}
    built_in = kboo.self_play(blank, **shared, **settings)
    for batch_size in (1, 5, 1024):
        assert same(kboo.self_play(uniform, **shared, **settings, batch_size=batch_size), built_in)
    assert not same(kboo.self_play(uniform, **shared), built_in)


def test_many_games_share_each_call_on_the_calling_thread():
    calls = []

    def noting(observations, masks):
        calls.append((len(masks), threading.get_ident()))
        return uniform(observations, masks)

    data = kboo.self_play(noting, games=90, game="oware", batch_size=30, simulations=4, seed=1)
    assert data.games[-1] == 89 and data.simulations > len(data.values)
    assert max(size for size, _ in calls) == 30 and np.mean([size for size, _ in calls]) > 10
    kboo.rate(kboo.Searcher(noting, 2), game="kboo", games=20, seed=1)
    kboo.score_suite("kboo", kboo.Searcher(noting, 1))
    assert {thread for _, thread in calls} == {threading.get_ident()}


def test_against_an_opponent_both_seats_are_learned_unless_it_is_exploited():
    settings = {"opponent": "random", "opening_moves": 0, "lambda_": 1, "reward": "win", "seed": 1}
    both = kboo.self_play(CHAMPION, 20, **settings)
    assert abs((both.movers == both.games % 2).mean() - 0.5) < 0.05 and abs(both.values.mean()) < 0.1
    data = kboo.self_play(CHAMPION, 20, exploit=True, **settings)
    assert (data.movers == data.games % 2).all() and (data.values == np.sign(data.margins)).all()
    assert data.values.mean() > 0.8
    with pytest.raises(ValueError, match="list of players"):
        kboo.self_play(uniform, opponent="league")


def test_an_opponents_network_is_batched_too():
    sizes = []

    def noting(observations, masks):
        sizes.append(len(masks))
        return uniform(observations, masks)

    kboo.self_play(uniform, 64, opponent=kboo.Searcher(noting, 4), simulations=4, seed=1)
    assert np.mean(sizes) > 8


def test_a_network_given_as_a_player_is_pointed_to_searcher():
    for call in (kboo.rate, lambda player: kboo.match(player, "greedy")):
        with pytest.raises(ValueError, match="Searcher"):
            call(uniform)
    with pytest.warns(UserWarning, match="4 games by forfeit"):
        kboo.rate("uci,command=true", 4)


def test_a_searcher_keeps_to_its_game_and_can_play_its_bare_policy():
    player = kboo.Searcher(uniform, 2, game="oware")
    assert kboo.rate(player, 4).scale == "oware-1"
    with pytest.raises(ValueError, match="for oware, but the game is kboo"):
        kboo.match(player, "greedy", "kboo")
    bare = kboo.Searcher(CHAMPION, 0)
    assert bare(kboo.Position()) == CHAMPION.evaluate(kboo.Position())[0].argmax()
    assert kboo.score_suite("kboo", bare) == kboo.score_suite("kboo", f"{PLAYER},nodes=0")


def test_games_begin_at_the_start_that_is_given():
    data = kboo.self_play(uniform, 3, start=ENDING, opening_moves=0, seed=1)
    firsts = np.unique(data.games, return_index=True)[1]
    assert (data.observations[firsts] == kboo.Position("kboo", ENDING).observation()).all()


def test_search_takes_the_settings_of_self_play(tables):
    start = [kboo.Position()] * 40
    assert len(set(kboo.search(start, in_numpy, 16).actions)) == 1
    assert len(set(kboo.search(start, uniform, 16, temperature=1, seed=1).actions)) > 3
    found = kboo.search(start, in_numpy, nodes=12, gumbel=True, sampled_moves=1, seed=1)
    assert (found.visits.sum(1) <= 12).all() and (found.visits > 0).all()
    assert len({tuple(row) for row in found.visits}) > 1
    assert np.allclose(found.policies.sum(1), 1)

    ending = kboo.Position("kboo", ENDING)
    found = kboo.search([start[0], ending], uniform, 5, tables=tables, reward="win")
    assert found.values[1] == np.sign(tables.margin(ending)) and list(found.visits.sum(1)) == [5, 0]
    assert np.allclose(found.policies.sum(1), 1)
    with pytest.warns(UserWarning, match="no whole games"):
        kboo.search(start, uniform, 1, lambda_=0.5)
    with pytest.raises(ValueError, match="gumbel_scale"):
        kboo.search(start, uniform, gumbel_scal=1)


def kboo_json(*words):
    command = [Path(sys.executable).with_name("kboo"), *words, "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def test_a_rating_is_that_of_the_command_and_an_own_network_gets_the_same():
    printed = kboo_json("rate", f"{PLAYER},nodes=16", "--games", "300", "--seed", "1")
    rating = kboo.rate(f"{PLAYER},nodes=16", 300, seed=1)
    assert (rating.elo, rating.scale) == (printed["elo"], printed["scale"])
    assert kboo.rate(kboo.Searcher(CHAMPION, 16), 300, seed=1) == rating
    own = kboo.rate(kboo.Searcher(in_numpy, 16, game="kboo"), 300, seed=1)
    assert abs(own.elo - rating.elo) < rating.elo_high - rating.elo_low
    assert kboo.rate(last_hole, 100, seed=1).elo_high < rating.elo_low
    assert kboo.rate(last_hole, 20, game={"houses": 3}).scale.startswith("rules-")


@pytest.mark.parametrize("opponent", ["random", "level=4", "rollouts,nodes=30"])
def test_a_match_is_that_of_the_command_however_the_network_is_named(opponent):
    printed = kboo_json("match", f"{PLAYER},nodes=12", opponent, "--games", "30", "--seed", "5")
    for player in (f"{PLAYER},nodes=12", kboo.Searcher(CHAMPION, 12)):
        result = dataclasses.asdict(kboo.match(player, opponent, games=30, seed=5))
        assert result == {key: printed[key] for key in result}


def test_a_network_searches_as_long_as_its_path_does():
    position = kboo.Position(moves="Cf")
    assert (
        "ABCDEF"[kboo.Network(PLAYER)(position)]
        == kboo_json("analyze", "--player", PLAYER, "--moves", "Cf")["choice"]
    )
    one, other = (
        kboo.match(each, "alphabeta,depth=9", games=2, seed=3) for each in (kboo.Network(PLAYER), PLAYER)
    )
    assert one == other


def test_a_network_of_a_run_is_named_by_it_and_rated_on_its_scale(tmp_path):
    run = {"dir": tmp_path / "run", "iterations": 4, "table_boards": 0}
    result = kboo.train({"game": {"houses": 3}, "run": run, "rating": {"share": 0.5}})
    player = kboo.Searcher(result.network, 4)
    assert (
        kboo.rate(player, 10).scale
        == kboo.rate(f"{result.dir},nodes=4", 10).scale
        == result.metrics["elo_scale"]
    )
    assert kboo.tournament([player, "random"], 2)[0].player == f"{result.dir},iteration=4,nodes=4"


def test_a_tournament_ranks_any_players():
    players = [last_hole, kboo.Searcher(in_numpy, 8, game="kboo"), "alphabeta,depth=3"]
    weak, strong, middle = standings = kboo.tournament(players, games=40, seed=1)
    assert [each.player for each in standings] == ["last_hole", "in_numpy,nodes=8", "alphabeta,depth=3"]
    assert weak.elo < middle.elo < strong.elo and abs(sum(each.elo for each in standings)) < 1e-3
    assert kboo.tournament(players, games=40, seed=1, threads=1) == standings

    seen = []
    noting = {"mine": lambda position: seen.append(position) or last_hole(position), "theirs": "greedy"}
    opening = kboo.Position(moves="Cf")
    assert kboo.tournament(noting, 2, openings=[opening])[0].player == "mine"
    assert all(each.moves.startswith("Cf") and kboo.Position(moves=each.moves) == each for each in seen)


def test_a_suite_is_scored_as_by_the_command():
    printed = kboo_json("suite", "score", "kboo", "--player", f"{PLAYER},nodes=8")
    assert kboo.score_suite("kboo", kboo.Searcher(CHAMPION, 8)).errors == printed["errors"]
    assert abs(kboo.score_suite("kboo", kboo.Searcher(in_numpy, 8)).errors - printed["errors"]) < 15
    score = kboo.score_suite("kboo", last_hole)
    assert score.positions == 3000 and score.error_rate_low > printed["error_rate_high"]


@pytest.mark.parametrize(
    "call",
    [
        lambda player: kboo.rate(player, 1000),
        lambda player: kboo.tournament(["greedy", player, "random"], 1000),
        lambda player: kboo.score_suite("kboo", player),
        lambda player: kboo.self_play(uniform, opponent=player),
        lambda player: kboo.self_play(CHAMPION, opponent=player),
    ],
)
def test_a_players_fault_ends_the_call_with_its_own_exception(call):
    calls = []

    def broken(*_):
        calls.append(1)
        raise KeyError("mine")

    for player in (broken, kboo.Searcher(broken, game="kboo")):
        with pytest.raises(KeyError, match="mine"):
            call(player)
    assert len(calls) == 2
    with pytest.raises(ValueError, match="action 9 is illegal"):
        call(lambda _: 9)


@pytest.mark.parametrize("reward", ["win", "shaped", "margin"])
def test_the_environments_pay_what_self_play_learns(reward):
    data = kboo.self_play(uniform, 1, opening_moves=0, lambda_=1, reward=reward, simulations=2, seed=3)
    env = gymnasium.make("kboo:Kboo-v0", opponent=None, reward=reward)
    envs = gymnasium.make_vec("kboo:Kboo-v0", opponent=None, reward=reward)
    turns = kboo.aec_env(reward=reward)
    for each in (env, envs, turns):
        each.reset()
    for action in data.actions:
        paid = [env.step(action)[1], envs.step([action])[1][0]]
        turns.step(action)
    assert paid == [data.values[-1]] * 2 == [turns.rewards[f"player_{data.movers[-1]}"]] * 2
    squashed = np.tanh(data.margins[-1] / 12)
    won = np.sign(squashed)
    assert (
        won
        and abs(paid[0] - {"win": won, "margin": squashed, "shaped": 0.8 * won + 0.2 * squashed}[reward])
        < 1e-3
    )
