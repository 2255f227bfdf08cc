use kboo_rules::{Game, Rules, State};

use super::*;
use crate::net::{Network, Weights};
use crate::random::derive;

/// Says the same of every position and every action.
struct Constant(f32);

impl Evaluator for Constant {
    fn evaluate(&mut self, _: &State, logits: &mut [f32]) -> f32 {
        logits.fill(self.0);
        self.0
    }
}

fn game(rules: &str, position: &str) -> Game {
    let rules = Rules::from_toml(rules).unwrap();
    Game::from_position(&rules, rules.parse_position(position).unwrap())
}

fn run(search: &mut Search, nodes: u64) -> Analysis {
    search.run(&mut Constant(0.0), &Limit::default().nodes(nodes)).unwrap()
}

/// Plain minimax over whole games, history and all: the mover's value after an action.
fn exact_value(game: &Game, action: usize) -> f32 {
    let mut next = game.clone();
    next.play_action(action).unwrap();
    if let Some(score) = next.score() {
        return score_value(game.rules(), score, game.mover());
    }
    let best = next.state().legal().map(|action| exact_value(&next, action)).fold(-1.0, f32::max);
    if next.mover() == game.mover() { best } else { -best }
}

#[test]
fn proven_values_equal_minimax_with_extra_turns_passes_and_repetitions() {
    for (rules, position) in [
        ("preset = 'kalah'\nhouses = 3\nseeds = 2", "1-2-1-1-1-1-3-2-S"),
        ("houses = 2\nseeds = 2", "1-1-1-0-2-3-N"),
        ("houses = 3\nseeds = 2\nrepetition = 'owner'", "1-0-0-1-0-0-6-4-S"),
        ("preset = 'kalah'\nhouses = 3\nseeds = 2\nend = 'both'", "0-2-1-0-1-0-4-4-S"),
        ("houses = 2\nseeds = 1\nrounds = 2\nmove_limit = 5", "1-1-1-1-0-0-S-1-2-0-0"),
    ] {
        let game = game(rules, position);
        for found in run(&mut Search::new(&game, SearchOptions::default().exploration(50.0)), 2_000_000).moves
        {
            assert!(found.proven, "{position}");
            assert_eq!(found.value, exact_value(&game, found.action), "{position} {}", found.hole);
        }
    }
}

#[test]
fn the_games_history_counts_inside_the_tree() {
    let mut game = game("", "0-0-0-0-0-1-0-0-0-0-0-1-24-22-S");
    game.play_moves("FfAaBbCcDdE").unwrap();
    let analysis = run(&mut Search::new(&game, SearchOptions::default()), 100);
    assert_eq!(analysis.nodes, 1, "the only move repeats the first position");
    assert!(analysis.best().proven && analysis.best().value < -0.8);
}

#[test]
fn any_output_of_the_evaluator_gives_a_legal_move_and_finite_numbers() {
    let game = game("", "0-4-0-4-0-4-4-4-4-4-4-4-0-0-S");
    for output in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30] {
        for nodes in [0, 50] {
            let mut search = Search::new(&game, SearchOptions::default());
            let analysis = search.run(&mut Constant(output), &Limit::default().nodes(nodes)).unwrap();
            assert!(game.state().legal().contains(analysis.best().action));
            assert!(
                analysis
                    .moves
                    .iter()
                    .all(|found| found.value.abs() <= 1.0 && (found.prior - 1.0 / 3.0).abs() < 1e-6)
            );
        }
    }
}

#[test]
fn the_tree_is_kept_from_move_to_move() {
    let mut search = Search::new(&Game::new(&Rules::default()), SearchOptions::default());
    for _ in 0..30 {
        let best = *run(&mut search, 500).best();
        search.advance(best.action).unwrap();
        let kept: u64 = run(&mut search, 0).moves.iter().map(|found| found.visits).sum();
        assert_eq!(kept, best.visits - 1);
        assert_eq!(search.tree.nodes[search.root.unwrap()].state, *search.game().state());
    }
    assert!(search.tree.nodes.len() < 30 * 500 / 2, "dead nodes are swept");
}

#[test]
fn a_full_tree_stays_within_its_memory_and_goes_on_counting() {
    let mut search = Search::new(&Game::new(&Rules::default()), SearchOptions::default().megabytes(1));
    let analysis = run(&mut search, 100_000);
    assert!(search.tree.nodes.len() * search.tree.node_bytes() <= 1 << 20);
    assert_eq!(analysis.moves.iter().map(|found| found.visits).sum::<u64>(), 100_000);
    let mut game = search.game().clone();
    assert!(analysis.line.len() > 2 && analysis.line.iter().all(|&hole| game.play(hole).is_ok()));
}

#[test]
fn threads_grow_a_tree_whose_counts_and_values_add_up() {
    let game = Game::new(&Rules::preset("kalah").unwrap());
    let network = Network::new(&Weights::random(game.rules(), &[8], &mut derive(1, "test", &[])));
    let search = |threads: usize, megabytes| {
        let mut search = Search::new(&game, SearchOptions::default().megabytes(megabytes));
        let analysis =
            search.run_on_threads(&mut vec![network.evaluator(); threads], &Limit::default().nodes(150_000));
        (analysis.unwrap(), search.tree)
    };
    let (analysis, tree) = search(3, 256);
    assert_eq!(analysis, search(3, 256).0, "timing plays no part");
    assert_ne!(analysis, search(1, 256).0, "the threads were used");
    for node in 0..tree.nodes.len() {
        for (edge, child) in tree.legal_edges(node).filter_map(|edge| Some((edge, edge.link.open_node()?))) {
            let state = game.rules().after_unchecked(&tree.nodes[node].state, edge.action, |_| false);
            assert!(child > node && tree.nodes[child].state == state);
            assert_eq!(edge.visits, 1 + tree.legal_edges(child).map(|below| below.visits).sum::<i32>());
            let sum: f32 = tree.legal_edges(child).map(|below| below.visits as f32 * below.value).sum();
            let mean = edge.link.bring_back(tree.nodes[child].value + sum) / edge.visits as f32;
            assert!((edge.value - mean).abs() < 2e-3, "{} against {mean}", edge.value);
        }
    }
    let (analysis, tree) = search(3, 2);
    assert_eq!(analysis.moves.iter().map(|found| found.visits).sum::<u64>(), 150_000);
    assert!(tree.nodes.len() * tree.node_bytes() <= 2 << 20);
}

#[test]
fn gumbel_search_keeps_to_its_simulations_and_teaches_the_winning_move() {
    let game = game("", "0-1-0-1-0-1-1-0-0-0-0-0-24-20-S");
    for simulations in [1, 2, 7, 32] {
        let mut search = Search::new(&game, SearchOptions::default());
        let lesson =
            search.gumbel(&mut Constant(0.0), simulations, (0.3, 1.0), &mut derive(1, "test", &[])).unwrap();
        assert!(
            (1..=simulations).contains(&lesson.simulations) && game.state().legal().contains(lesson.action)
        );
        assert!((lesson.policy.iter().sum::<f32>() - 1.0).abs() < 1e-5);
        assert!(
            simulations < 7 || (lesson.action == 5 && lesson.policy[5] > 0.5 && lesson.value > 0.8),
            "{lesson:?}"
        );
    }
}

#[test]
fn noise_changes_only_its_share_of_the_priors() {
    let mut search = Search::new(&Game::new(&Rules::default()), SearchOptions::default());
    search.add_noise(&mut Constant(0.0), 0.25, 0.3, &mut derive(1, "test", &[]));
    let priors: Vec<f32> = run(&mut search, 0).moves.iter().map(|found| found.prior).collect();
    assert!((priors.iter().sum::<f32>() - 1.0).abs() < 1e-5);
    assert!(priors[0] > 0.18 && priors[5] >= 0.75 / 6.0 - 1e-6);
}

#[test]
fn temperature_sharpens_the_draw() {
    let mut policy = [0.0; MAX_ACTIONS];
    (policy[1], policy[4]) = (0.25, 0.75);
    let mut rng = derive(1, "test", &[]);
    for (temperature, share) in [(1.0, 0.75), (0.5, 0.9)] {
        let fours = (0..10_000).filter(|_| sample_action(&policy, temperature, &mut rng) == 4).count();
        assert!((fours as f32 / 10_000.0 - share).abs() < 0.02);
    }
}

#[test]
fn stepping_from_leaf_to_leaf_is_the_same_search() {
    struct Expects(Option<State>, crate::net::NetworkEvaluator);
    impl Evaluator for Expects {
        fn evaluate(&mut self, state: &State, logits: &mut [f32]) -> f32 {
            assert_eq!(self.0.take().map(|leaf| *leaf.position()), Some(*state.position()));
            self.1.evaluate(state, logits)
        }
    }
    let game = game("", "0-1-0-2-1-1-1-0-0-0-1-0-20-21-S");
    let network = Network::new(&Weights::random(game.rules(), &[16], &mut derive(1, "test", &[])));
    let mut whole = Search::new(&game, SearchOptions::default());
    let (mut stepped, mut expects) = (whole.clone(), Expects(None, network.evaluator()));
    for _ in 0..=3000 {
        expects.0 = stepped.next_leaf();
        stepped.step(&mut expects);
        assert!(expects.0.is_none());
    }
    assert_eq!(stepped.analysis(3000), whole.run(&mut network.evaluator(), &Limit::default().nodes(3000)));
}
