use std::sync::Arc;

use kboo_rules::{Absolute, Error, Game, Position, Relative, Rules, Seat, State};
use kboo_util::random::derive;

use super::*;

mod graph;

/// Gives each position arbitrary logits and an arbitrary value, always the same.
#[derive(Clone)]
struct Arbitrary;

impl Evaluator for Arbitrary {
    fn evaluate(&mut self, state: &State, logits: &mut [f32]) -> f32 {
        let bytes = state.key().to_le_bytes().map(|byte| f32::from(byte) / 255.0 - 0.5);
        logits.iter_mut().zip(bytes).for_each(|(logit, number)| *logit = number);
        bytes[7] / 4.0
    }
}

impl BatchEvaluator for Arbitrary {
    type Error = Error;

    fn evaluate_batch(
        &mut self,
        states: &[State],
        logits: &mut [f32],
        values: &mut [Relative<f32>],
    ) -> Result<(), Error> {
        let rows = logits.chunks_mut(logits.len() / states.len());
        for ((state, logits), value) in states.iter().zip(rows).zip(values) {
            *value = Relative(self.evaluate(state, logits));
        }
        Ok(())
    }
}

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
    search.try_run(&mut Constant(0.0), &Limit::default().nodes(nodes)).unwrap().unwrap()
}

/// Plain minimax over whole games, history and all: the mover's value after an action.
fn exact_value(game: &Game, action: usize) -> f32 {
    let mut next = game.clone();
    next.play_action(action).unwrap();
    if let Some(score) = next.score() {
        return game.rules().score_value(score, game.mover());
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
            let analysis = search
                .run_on_threads(&mut [Constant(output)], &Limit::default().nodes(nodes))
                .unwrap()
                .unwrap();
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
    for options in [SearchOptions::plain(), SearchOptions::default()] {
        let mut search = Search::new(&Game::new(&Rules::default()), options);
        for _ in 0..30 {
            let best = *run(&mut search, 500).best();
            search.advance(best.action).unwrap();
            let kept: u64 = run(&mut search, 0).moves.iter().map(|found| found.visits).sum();
            // In a graph, the node may have had visits by other ways too.
            assert!(kept == best.visits - 1 || options.is_graph && kept >= best.visits);
            assert_eq!(search.tree.nodes[search.root.unwrap()].state, *search.game().state());
        }
        assert!(search.tree.nodes.len() < 30 * 500 / 2, "dead nodes are swept");
    }
}

#[test]
fn a_full_tree_stays_within_its_memory_and_goes_on_counting() {
    for options in [SearchOptions::plain(), SearchOptions::default()] {
        let mut search = Search::new(&Game::new(&Rules::default()), options.megabytes(1));
        let analysis = run(&mut search, 100_000);
        assert!(search.tree.nodes.len() * search.tree.node_bytes() <= 1 << 20);
        assert_eq!(analysis.moves.iter().map(|found| found.visits).sum::<u64>(), 100_000);
        let mut game = search.game().clone();
        assert!(analysis.line.len() > 2 && analysis.line.iter().all(|&hole| game.play(hole).is_ok()));
    }
}

#[test]
fn gumbel_search_keeps_to_its_simulations_and_teaches_the_winning_move() {
    let game = game("", "0-1-0-1-0-1-1-0-0-0-0-0-24-20-S");
    for simulations in [1, 2, 7, 32] {
        let mut search = Search::new(&game, SearchOptions::default());
        let targets = search
            .decide(
                &mut Constant(0.0),
                &mut Gumbel::new(simulations, 0.3),
                true,
                &Limit::default(),
                &mut derive(1, "test", &[]),
            )
            .unwrap()
            .unwrap();
        assert!(
            (1..=simulations).contains(&targets.simulations) && game.state().legal().contains(targets.action)
        );
        assert!((targets.policy.iter().sum::<f32>() - 1.0).abs() < 1e-5);
        assert!(
            simulations < 7 || (targets.action == 5 && targets.policy[5] > 0.5 && targets.value.0 > 0.8),
            "{targets:?}"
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
fn a_batch_of_searches_plays_as_each_would_alone() {
    let ending = game("", "0-1-0-2-1-1-1-0-0-0-1-0-20-21-S");
    let games = [Game::new(ending.rules()), ending];
    let policies: [fn() -> Box<dyn RootPolicy>; 2] =
        [|| Box::new(Gumbel::new(3000, 0.3)), || Box::new(Puct::new(3000).noise(0.25, 1.0))];
    for policy in policies {
        // So small a tree is pruned on the way.
        let start = |game| {
            (Search::new(game, SearchOptions::default().megabytes(1)), policy(), derive(1, "test", &[]))
        };
        let (mut alone, mut together) = (games.each_ref().map(start), games.each_ref().map(start));
        while !alone.iter().all(|(search, ..)| search.game().is_over()) {
            let limit = &Limit::default();
            let single = alone
                .iter_mut()
                .map(|(search, policy, rng)| search.decide(&mut Arbitrary, &mut **policy, true, limit, rng));
            let single: Vec<_> = single.collect::<Result<_, _>>().unwrap();
            let items = together
                .iter_mut()
                .map(|(search, policy, rng)| BatchItem::new(search, &mut **policy, true, rng));
            assert_eq!(decide_batch(items.collect(), &mut Arbitrary, limit).unwrap(), single);
            for (at, targets) in single.iter().enumerate() {
                for search in [&mut alone[at].0, &mut together[at].0] {
                    targets.inspect(|targets| search.advance(targets.action).unwrap());
                }
            }
        }
    }
}

#[test]
fn an_evaluator_for_other_rules_is_refused() {
    let mut search = Search::new(&Game::new(&Rules::preset("oware").unwrap()), SearchOptions::default());
    let refusal = search.try_run(&mut Rollouts::new(&Rules::default(), 0), &Limit::default().nodes(1));
    assert_eq!(
        refusal,
        Err(Error::OtherRules("the evaluator was made for kboo, but the game is oware".to_owned()))
    );
}

#[test]
fn an_oracle_settles_a_catch_from_its_movers_view() {
    struct NorthWinsByTwo;
    impl Oracle for NorthWinsByTwo {
        fn exact_margin(&self, _: &Position) -> Option<Absolute<i32>> {
            Some(Relative(2).absolute(Seat::North))
        }

        fn serves(&self, rules: &Rules) -> bool {
            *rules == Rules::default()
        }
    }
    let game = game("", "4-4-4-4-5-3-4-2-1-2-4-4-4-3-S");
    let mut search = Search::new(&game, SearchOptions::default().fpu_reduction(-2.0))
        .with_oracle(Arc::new(NorthWinsByTwo));
    let catch = run(&mut search, 6).moves.into_iter().find(|found| found.hole.letter() == 'E').unwrap();
    assert_eq!((catch.proven, catch.value), (true, game.rules().result_value(-2)));
    search.restart(&Game::new(&Rules::preset("kalah").unwrap()));
    assert!(search.try_run(&mut Constant(0.0), &Limit::default().nodes(1)).is_err());
}

/// Is sure that this action is right, and that the mover stands well.
struct Prefers(usize);

impl Evaluator for Prefers {
    fn evaluate(&mut self, _: &State, logits: &mut [f32]) -> f32 {
        logits.fill(0.0);
        logits[self.0] = 30.0;
        0.0
    }
}

fn decide(
    game: &Game,
    evaluator: &mut impl Evaluator,
    policy: &mut dyn RootPolicy,
    seed: u64,
) -> SearchTargets {
    let mut search = Search::new(game, SearchOptions::default());
    search
        .decide(evaluator, policy, true, &Limit::default(), &mut derive(seed, "test", &[]))
        .unwrap()
        .unwrap()
}

#[test]
fn gumbel_search_follows_a_proven_win_whatever_the_prior() {
    // Only the last action wins at once.
    let game = game("", "0-1-0-1-0-1-1-0-0-0-0-0-24-20-S");
    for gumbel in [Gumbel::new(8, 0.3), Gumbel::new(8, 0.1).as_in_paper()] {
        let targets = decide(&game, &mut Prefers(1), &mut gumbel.clone(), 1);
        assert_eq!((targets.action, targets.policy[5], targets.value.0), (5, 1.0, exact_value(&game, 5)));
    }
}

#[test]
fn gumbel_search_teaches_a_solved_root_as_puct_does() {
    let game = game("preset = 'kalah'\nhouses = 3\nseeds = 2", "0-1-1-0-1-0-4-5-S");
    let by_puct = decide(&game, &mut Constant(0.0), &mut Puct::new(1_000_000), 1);
    assert!(
        by_puct.simulations < 1_000_000 && game.state().legal().any(|action| by_puct.policy[action] == 0.0)
    );
    for preferred in game.state().legal() {
        let mut search = Search::new(&game, SearchOptions::default());
        search.try_run(&mut Constant(0.0), &Limit::default()).unwrap();
        let (gumbel, rng) = (&mut Gumbel::new(8, 0.3), &mut derive(preferred as u64, "test", &[]));
        let targets =
            search.decide(&mut Prefers(preferred), gumbel, true, &Limit::default(), rng).unwrap().unwrap();
        assert_eq!((targets.policy, targets.value), (by_puct.policy, by_puct.value));
        assert!(targets.policy[targets.action] > 0.0);
    }
}

#[test]
fn the_papers_target_rescales_values_and_gives_untried_moves_the_mixed_one() {
    let mut search = Search::new(&Game::new(&Rules::default()), SearchOptions::default());
    let (gumbel, rng) = (&mut Gumbel::new(4, 0.1).as_in_paper(), &mut derive(1, "test", &[]));
    let targets = search.decide(&mut Arbitrary, gumbel, true, &Limit::default(), rng).unwrap().unwrap();
    let moves = search.analysis().unwrap().moves;
    let (tried, untried): (Vec<&MoveAnalysis>, Vec<_>) = moves.iter().partition(|found| found.visits > 0);
    assert_eq!((tried.len(), untried.len()), (4, 2));
    let mean = tried.iter().map(|found| found.prior * found.value).sum::<f32>()
        / tried.iter().map(|found| found.prior).sum::<f32>();
    let mixed = (untried[0].value + 4.0 * mean) / 5.0;
    let values: Vec<f32> = moves.iter().map(|found| found.searched_value().unwrap_or(mixed)).collect();
    let range = values.iter().copied().fold(-1.0, f32::max) - values.iter().copied().fold(1.0, f32::min);
    let weights: Vec<f32> = moves
        .iter()
        .zip(values)
        .map(|(found, value)| found.prior * (51.0 * 0.1 * value / range).exp())
        .collect();
    for (found, weight) in moves.iter().zip(&weights) {
        assert!(
            (targets.policy[found.action] - weight / weights.iter().sum::<f32>()).abs() < 1e-4,
            "{targets:?}"
        );
    }
}

/// Like the signature of `kboo bench`, this changes only if the search does.
#[test]
fn the_signature_of_gumbel_search_is_pinned() {
    let mut search = Search::new(&Game::new(&Rules::default()), SearchOptions::plain());
    let (gumbel, rng, mut found) = (&mut Gumbel::new(32, 0.3), &mut derive(1, "test", &[]), Vec::new());
    while let Some(targets) = search.decide(&mut Arbitrary, gumbel, false, &Limit::default(), rng).unwrap() {
        found.extend([targets.action as u64, targets.simulations]);
        found.extend(targets.policy.map(|share| (share * 100.0) as u64));
        search.advance(targets.action).unwrap();
    }
    assert_eq!(kboo_util::random::derive_seed(0, "signature", &found) as u32, 781_932_467);
}

#[test]
fn a_value_out_of_range_is_an_error_wherever_one_can_be_given() {
    for value in [17.0, f32::NAN] {
        let mut search = Search::new(&Game::new(&Rules::default()), SearchOptions::default());
        let error = search.try_run(&mut Constant(value), &Limit::default().nodes(5)).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("the evaluator gave the value {value}, which is not from -1 to 1")
        );
        let rng = &mut derive(1, "test", &[]);
        assert!(
            search.decide(&mut Constant(value), &mut Puct::new(5), true, &Limit::default(), rng).is_err()
        );
    }
}
