"""What Python's users expect of arguments, errors and the environments' conventions."""

import copy
import pickle
import subprocess
import threading
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import kboo

ROOT = Path(__file__).parents[2]
CHAMPION = kboo.Network.champion()
ENDING = kboo.Position("kboo", "0-1-0-0-1-1-1-0-0-0-1-0-21-22-S")


def test_self_play_takes_lambda_and_offers_only_its_own_keys():
    data = kboo.self_play(CHAMPION, games=2, seed=1, lambda_=1)
    assert np.array_equal(np.sign(data.values), np.sign(data.margins))
    assert np.array_equal(data.values, kboo.self_play(CHAMPION, games=2, seed=1, **{"lambda": 1}).values)
    with pytest.raises(ValueError, match="did you mean `lambda_`"):
        kboo.self_play(CHAMPION, lamda=1)
    with pytest.raises(ValueError, match="^`lambda_` must be"):
        kboo.self_play(CHAMPION, lambda_=2)
    with pytest.raises(ValueError, match="unknown key `batch`") as refusal:
        kboo.self_play(CHAMPION, batch=1)
    assert "." not in str(refusal.value)


def test_what_does_nothing_is_warned_of():
    with pytest.warns(UserWarning, match="`noise` has no effect, since `gumbel` is true"):
        kboo.self_play(CHAMPION, games=1, noise=0.5)
    with pytest.warns(UserWarning, match="`counts`.* has no effect"):
        kboo.Rules({"preset": "kalah", "counts": [2, 4]})


@pytest.mark.parametrize(
    ("logit", "value", "message"), [(0, 17, "the value 17"), (-np.inf, 0, "-inf to every legal action")]
)
def test_an_evaluators_output_out_of_range_is_refused(logit, value, message):
    with pytest.raises(ValueError, match=f"{message}.* for 4-4-4"):
        kboo.search([kboo.Position()], lambda _, masks: (np.full(masks.shape, logit), [value]))


def test_only_the_differences_of_logits_matter():
    def visits(offset):
        found = kboo.search([kboo.Position()], lambda *_: ([offset + np.arange(6.0)], [0]), nodes=20)
        return found.visits.tolist()

    assert visits(0) == visits(1e5) == visits(-1e5)


def test_search_takes_a_network():
    position = kboo.Position(moves="Cf")
    assert kboo.search([position], CHAMPION, nodes=300).actions[0] == CHAMPION.choose(position, nodes=300)
    assert kboo.match(kboo.Searcher(kboo.Network.champion("oware"), 20), "random", games=4, seed=1).wins == 4
    with pytest.raises(ValueError, match="oware"):
        kboo.search([kboo.Position("oware")], CHAMPION)
    with pytest.raises(ValueError, match="a function or a Network, not str"):
        kboo.search([position], "champion")


def test_tables_can_be_pickled(tmp_path):
    build = [ROOT / "target/release/kboo", "tables", "build", "--seeds", "5", "--out", tmp_path / "tables"]
    subprocess.run(build, check=True)
    for tables in [kboo.Tables.build("kboo", 5), kboo.Tables(tmp_path / "tables")]:
        again = pickle.loads(pickle.dumps(tables))
        assert (again.seeds, again.margin(ENDING)) == (5, tables.margin(ENDING))
        assert copy.deepcopy(tables) is tables


def test_pickled_positions_share_their_rules_and_each_keeps_its_own():
    games = ["kboo", "kboo", kboo.Rules("kboo", inputs="rich"), {"seeds": 3}, "oware", "kboo"]
    positions = [kboo.Position(game, moves="A") for game in games]
    again = pickle.loads(pickle.dumps(positions))
    assert again == positions
    assert [(p.rules.table, p.rules.inputs) for p in again] == [
        (p.rules.table, p.rules.inputs) for p in positions
    ]
    assert len(pickle.dumps([kboo.Position() for _ in range(100)])) < 100 * 64


def test_what_never_changes_is_its_own_copy():
    for value in [CHAMPION, CHAMPION.rules, ENDING]:
        assert copy.deepcopy(value) is value


def test_a_match_is_the_same_on_any_number_of_threads():
    one, three = (kboo.match(CHAMPION, "rollouts,nodes=50", games=6, seed=1, threads=n) for n in (1, 3))
    assert one == three
    with pytest.raises(ValueError, match="`threads`"):
        kboo.match("random", "greedy", threads=0)


def test_a_match_plays_the_given_openings_from_both_seats(tmp_path):
    (tmp_path / "openings").write_bytes(f"\ufeff# endings\r\n{ENDING.text}\r\n".encode())
    for openings in [[ENDING], [ENDING.text], tmp_path / "openings"]:
        seen = []

        def first_legal(position, seen=seen):
            seen.append((position.text, threading.current_thread()))
            return position.legal_actions()[0]

        result = kboo.match(first_legal, first_legal, games=4, openings=openings)
        assert seen.count((ENDING.text, threading.current_thread())) == 4 and result.score == 0.5
    with pytest.raises(ValueError, match="opening 0 is of oware"):
        kboo.match("random", "greedy", openings=[kboo.Position("oware")])


def test_human_rendering_prints_the_board_after_each_reset_and_step(capsys):
    single = gymnasium.make("Kboo-v0", opponent=None, render_mode="human")
    vector = gymnasium.make_vec("Kboo-v0", 1, opponent=None, render_mode="human")
    for env, action in [(single, 0), (vector, [0]), (kboo.aec_env(render_mode="human"), 0)]:
        env.reset(seed=1)
        env.step(action)
        assert capsys.readouterr().out == f"{kboo.Position()}\n\n{kboo.Position(moves='A')}\n\n"
    assert single.render() is None


def test_a_vector_environment_answers_call_as_gymnasiums_own_does():
    ours, theirs = (
        gymnasium.make_vec("Kboo-v0", 3, vectorization_mode=mode, opponent=None)
        for mode in ["vector_entry_point", "sync"]
    )
    for envs in (ours, theirs):
        envs.reset(seed=1)
        envs.step(np.array([0, 1, 2]))
        envs.step(np.array([0, 1, 2]))
    assert np.array_equal(ours.call("action_masks"), theirs.call("action_masks"))
    for name in ["legal_actions", "position", "action_space"]:
        assert ours.get_attr(name) == theirs.get_attr(name)
    with pytest.raises(AttributeError, match="action_masks"):
        ours.call("nothing")


@pytest.mark.parametrize(("number", "also"), [(1.0, TypeError), ("1", TypeError), (2**70, OverflowError)])
def test_a_bad_number_is_a_value_error_and_still_pythons_own_kind(number, also):
    env, position = kboo.KbooEnv(), kboo.Position()
    env.reset()
    for call in [env.step, position.child, lambda nodes: CHAMPION.choose(position, nodes)]:
        with pytest.raises(ValueError) as refusal:
            call(number)
        assert isinstance(refusal.value, also)


def test_the_manual_says_how_to_pass_check_env_and_how_long_a_network_thinks():
    manual = (ROOT / "docs/python.md").read_text()
    assert 'check_env(gymnasium.make("kboo:Kboo-v0", illegal="lose"))' in manual
    check_env(gymnasium.make("kboo:Kboo-v0", illegal="lose"))
    assert "10,000 simulations" in manual and CHAMPION(ENDING) == CHAMPION.choose(ENDING, nodes=10_000)
