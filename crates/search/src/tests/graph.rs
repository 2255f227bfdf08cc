use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use kboo_rules::Ending;
use rand::seq::IteratorRandom;

use super::*;
use crate::tree::Parents;

/// [`Arbitrary`], which sets a flag once it and its clones have been asked so often.
#[derive(Clone)]
struct Counting {
    own: u64,
    left: Arc<AtomicU64>,
    stop: Arc<AtomicBool>,
}

impl Evaluator for Counting {
    fn evaluate(&mut self, state: &State, logits: &mut [f32]) -> f32 {
        self.own += 1;
        if self.left.fetch_sub(1, Relaxed) == 1 {
            self.stop.store(true, Relaxed);
        }
        Arbitrary.evaluate(state, logits)
    }
}

/// Searches on some threads until about so many positions have been evaluated. Gives each thread's number of those too.
fn run_shared(search: &mut Search, threads: usize, evaluations: u64) -> (Analysis, Vec<u64>) {
    let counting = Counting { own: 0, left: Arc::new(evaluations.into()), stop: Arc::default() };
    let (limit, mut evaluators) = (Limit::default().flag(counting.stop.clone()), vec![counting; threads]);
    let analysis = search.run_on_threads(&mut evaluators, &limit).unwrap().unwrap();
    (analysis, evaluators.iter().map(|evaluator| evaluator.own).collect())
}

#[test]
fn each_position_has_one_node() {
    let positions = |options| {
        let mut search = Search::new(&game("", "1-1-1-0-0-0-1-1-1-0-0-0-21-21-S"), options);
        search.try_run(&mut Arbitrary, &Limit::default().nodes(3000)).unwrap();
        let nodes = search.tree.nodes.iter().filter(|node| node.state.position().seeds_on_board() == 6);
        let keys: Vec<u64> = nodes.map(|node| node.state.key()).collect();
        (keys.len(), keys.iter().collect::<HashSet<_>>().len())
    };
    let ((in_tree, found_by_tree), (in_graph, found_by_graph)) =
        (positions(SearchOptions::of_rungs()), positions(SearchOptions::default()));
    assert!(found_by_tree < in_tree / 2 && found_by_graph > found_by_tree);
    assert_eq!(in_graph, found_by_graph);
}

/// These boards are too full for private nodes, and their games often end by repetition.
#[test]
fn whatever_is_proven_in_a_game_with_cycles_is_true_of_that_game() {
    let (rng, mut proofs, mut shared, mut repetitions) = (&mut derive(1, "test", &[]), 0, 0, 0);
    for rules in [
        "houses = 2\nseeds = 2\ncounts = [5]",
        "houses = 2\nseeds = 2\ncounts = [3]\nrepetition = 'owner'\nfeed = true",
    ] {
        let rules = Rules::from_toml(rules).unwrap();
        for round in 0..60 {
            let mut search = Search::new(&Game::new(&rules), SearchOptions::default());
            while let Some(action) = search.game().state().legal().choose(rng) {
                let game = search.game().clone();
                let (limit, evaluators) = (Limit::default(), &mut vec![Arbitrary; 1 + round % 3]);
                let limit = if evaluators.len() == 1 {
                    limit.nodes(400)
                } else {
                    limit.time(Duration::from_micros(500))
                };
                let analysis = search.run_on_threads(evaluators, &limit).unwrap().unwrap();
                for found in analysis.moves.iter().filter(|found| found.proven) {
                    assert_eq!(found.value, exact_value(&game, found.action), "{}", game.position_text());
                    proofs += 1;
                }
                shared += search.tree.nodes.iter().filter(|node| node.parents == Parents::Many).count();
                search.advance(action).unwrap();
            }
            repetitions += usize::from(search.game().state().ending() == Some(Ending::Repetition));
        }
    }
    assert!(proofs > 100 && shared > 100 && repetitions > 3, "{proofs} {shared} {repetitions}");
}

#[test]
fn threads_share_a_graph_whose_links_and_counts_add_up() {
    for (preset, megabytes) in [("kalah", 256), ("toguz", 256), ("kboo", 2)] {
        let rules = Rules::preset(preset).unwrap();
        let mut search = Search::new(&Game::new(&rules), SearchOptions::default().megabytes(megabytes));
        let (analysis, evaluations) = run_shared(&mut search, 3, 150_000);
        assert!(evaluations.iter().all(|&own| own > 0), "each thread has worked");
        assert_eq!(analysis.moves.iter().map(|found| found.visits).sum::<u64>(), analysis.nodes);
        assert!(search.tree.nodes.len() * search.tree.node_bytes() <= megabytes << 20);
        let root = search.tree.compact(search.root.unwrap(), 0);
        let tree = &search.tree;
        assert_eq!(tree.nodes[root].state, *search.game().state());
        for (number, node) in tree.nodes.iter().enumerate() {
            assert!(node.mean.is_finite());
            for (edge, child) in tree.legal_edges(number).filter_map(|edge| Some((edge, edge.link.node()?))) {
                assert_eq!(
                    tree.nodes[child].state,
                    rules.after_unchecked(&node.state, edge.action, |_| false)
                );
            }
        }
    }
}

#[test]
fn a_second_node_of_a_played_position_is_a_repetition_too() {
    let mut search = Search::new(&Game::new(&Rules::default()), SearchOptions::default());
    let action = search.try_run(&mut Arbitrary, &Limit::default().nodes(50)).unwrap().unwrap().best().action;
    let child = search.tree.edge(0, action).link.node().unwrap();
    let (node, key) = (search.tree.nodes[child], search.tree.keys[child]);
    let second = search.tree.push(&node, key, &Policy::default(), Default::default());
    search.advance(action).unwrap();
    assert_eq!([child, second].map(|node| search.tree.nodes[node].parents), [Parents::Played; 2]);
}

#[test]
fn many_threads_at_one_lost_move_still_choose_it() {
    #[derive(Clone)]
    struct Slow;
    impl Evaluator for Slow {
        fn evaluate(&mut self, state: &State, _: &mut [f32]) -> f32 {
            std::thread::sleep(Duration::from_micros(50));
            if state.mover() == Seat::South { -1.0 } else { 1.0 }
        }
    }
    let game = game("", "0-0-1-0-1-1-0-1-0-1-0-1-20-22-S");
    let mut search = Search::new(&game, SearchOptions::default());
    search.run_on_threads(&mut vec![Slow; 32], &Limit::default().time(Duration::from_millis(300))).unwrap();
    for (number, node) in search.tree.nodes.iter().enumerate() {
        let visits = search.tree.edges_of(number)[0].visits;
        assert!((0..visits.len()).all(|action| visits[action] == 0 || node.state.legal().contains(action)));
    }
}

#[test]
fn threads_prove_what_one_does() {
    let game = game("preset = 'kalah'\nhouses = 3\nseeds = 2", "1-2-1-1-1-1-3-2-S");
    let values = |threads| {
        let mut search = Search::new(&game, SearchOptions::default().exploration(50.0));
        let mut moves = run_shared(&mut search, threads, u64::MAX).0.moves;
        moves.sort_by_key(|found| found.action);
        moves.iter().map(|found| (found.proven, found.value)).collect::<Vec<_>>()
    };
    let exact: Vec<_> = game.state().legal().map(|action| (true, exact_value(&game, action))).collect();
    assert_eq!([values(1), values(4)], [exact.clone(), exact]);
}

#[test]
fn under_a_limit_of_nodes_the_threads_play_no_part() {
    let search = |threads| {
        let mut search = Search::new(&Game::new(&Rules::default()), SearchOptions::default());
        search.run_on_threads(&mut vec![Arbitrary; threads], &Limit::default().nodes(30_000)).unwrap()
    };
    assert_eq!(search(1), search(3));
}

#[test]
fn every_move_of_the_root_is_tried_however_unlikely() {
    struct Sure;
    impl Evaluator for Sure {
        fn evaluate(&mut self, state: &State, logits: &mut [f32]) -> f32 {
            logits.fill(0.0);
            logits[state.legal().next().unwrap()] = 30.0;
            if state.mover() == Seat::South { 0.9 } else { -0.9 }
        }
    }
    let mut search = Search::new(&Game::new(&Rules::preset("toguz").unwrap()), SearchOptions::default());
    let mut untried_after = |nodes| {
        let analysis = search.try_run(&mut Sure, &Limit::default().nodes(nodes)).unwrap().unwrap();
        analysis.moves.iter().filter(|found| found.visits == 0).count()
    };
    assert_eq!([untried_after(200), untried_after(200)], [8, 0]);
}
