use std::collections::HashMap;

use kboo_rules::{Game, Position, Record, Rules, Seat, State};
use kboo_search::{Evaluator, Limit};
use kboo_util::random::{Generator, derive};
use kboo_util::with_threads;
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::ResultSolver;
use crate::{Bounds, GameResult, Proof, Tables};

/// A small rule table with every option drawn at random.
fn random_rules(rng: &mut Generator) -> Rules {
    let options: [(&str, &[&str]); 18] = [
        ("rows", &["2", "2", "2", "3", "4"]),
        ("houses", &["2", "2", "3"]),
        ("seeds", &["1", "2"]),
        ("capture", &["'chain'", "'chain'", "'facing'", "'fours'", "'weg'", "'steal'", "'even'", "'tuzdyk'"]),
        ("counts", &["[2, 3]", "[2]", "[3]", "[4]"]),
        ("grand_slam", &["true", "false"]),
        ("last_seed", &["'stays'", "'taken'", "'always'", "'onward'"]),
        ("laps", &["1", "1", "3", "50"]),
        ("skip_origin", &["true", "false"]),
        ("sow_origin", &["false", "false", "true"]),
        ("sow_bank", &["false", "false", "false", "false", "true"]),
        ("feed", &["true", "false"]),
        ("min_lift", &["1", "1", "1", "2"]),
        ("end", &["'mover'", "'either'", "'both'"]),
        ("majority", &["true", "false"]),
        ("repetition", &["'owner'", "'owner'", "'nobody'"]),
        ("move_limit", &["0", "0", "0", "9", "20"]),
        ("rounds", &["1", "1", "1", "1", "2"]),
    ];
    loop {
        let lines = options.map(|(key, values)| format!("{key} = {}\n", values.choose(rng).unwrap()));
        if let Ok(rules) = Rules::from_toml(&lines.concat()) {
            return rules;
        }
    }
}

fn random_record(rules: &Rules, moves: usize, rng: &mut Generator) -> Record {
    let (mut game, mut holes) = (Game::new(rules), Vec::new());
    for _ in 0..moves {
        let goes_on = |hole: &_| !after(&game, game.action_of(*hole).unwrap()).is_over();
        let Some(hole) = game.legal_moves().filter(goes_on).choose(rng) else { break };
        game.play(hole).unwrap();
        holes.push(hole);
    }
    Record::new(rules, rules.start(), holes).unwrap()
}

fn after(game: &Game, action: usize) -> Game {
    let mut next = game.clone();
    next.play_action(action).unwrap();
    next
}

/// A seat's result by minimax over whole games, history and all. `None` if that takes more than `nodes`.
fn minimax(game: &Game, seat: Seat, nodes: &mut u32) -> Option<GameResult> {
    *nodes = nodes.checked_sub(1)?;
    if let Some(score) = game.score() {
        return Some(GameResult::of_margin(score.margin(seat)));
    }
    let mut best = GameResult::Loss;
    for action in game.state().legal() {
        if best < GameResult::Win {
            best = best.max(minimax(&after(game, action), game.mover(), nodes)?);
        }
    }
    Some(if game.mover() == seat { best } else { -best })
}

/// A guide whose opinions are noise.
struct Babbler;

impl Evaluator for Babbler {
    fn evaluate(&mut self, state: &State, logits: &mut [f32]) -> f32 {
        let mut rng = derive(state.key(), "babble", &[]);
        logits.fill_with(|| rng.random_range(-3.0..3.0));
        if rng.random_bool(0.01) { f32::NAN } else { rng.random_range(-1.0..1.0) }
    }
}

fn prove(solver: &mut ResultSolver, record: &Record) -> Proof {
    let result = solver.solve(&record.game(), &Limit::default(), |_| {}).unwrap().result().unwrap();
    Proof::parse(&solver.proof(record, result, &Limit::default()).unwrap().unwrap().to_string()).unwrap()
}

#[test]
fn results_equal_minimax_under_500_rule_tables_and_their_proofs_hold() {
    let (mut tried, mut results, mut spoilt) = (HashMap::new(), [0; 3], 0);
    for seed in 0.. {
        let rng = &mut derive(seed, "test", &[]);
        let rules = random_rules(rng);
        let records = [0, 3, 8, 14].map(|moves| random_record(&rules, moves, rng));
        let exact = |game: &Game| minimax(game, game.mover(), &mut 20_000);
        let cases: Vec<_> =
            records.iter().filter_map(|record| Some((record, exact(&record.game())?))).collect();
        if cases.len() < records.len() || tried.insert(rules.to_toml(), ()).is_some() {
            continue;
        }
        // Tables that cover nothing keep a solver from building its own, and one without memory forgets nearly all.
        let no_tables = Tables::new(&rules).ok();
        let mut solvers = [
            ResultSolver::new(&rules, None),
            ResultSolver::new(&rules, no_tables.as_ref()).guided_by(|| Babbler),
            ResultSolver::new(&rules, no_tables.as_ref()).megabytes(0).unwrap(),
        ];
        for (record, result) in cases {
            let game = record.game();
            results[(result as i32 + 1) as usize] += 1;
            let alone = exact(&Game::from_position(&rules, *game.position()));
            spoilt +=
                usize::from(rules.options().move_limit == 0 && alone.is_some_and(|alone| alone != result));
            for solver in &mut solvers {
                let found = solver.solve(&game, &Limit::default(), |_| {}).unwrap();
                assert_eq!(found.result(), Some(result), "{record}");
                let keeps = |&hole: &_| {
                    let next = after(&game, game.action_of(hole).unwrap());
                    minimax(&next, game.mover(), &mut 2_000_000).is_none_or(|kept| kept == result)
                };
                assert!(
                    (game.is_over() || !found.best.is_empty()) && found.best.iter().all(keeps),
                    "{record}"
                );
                let proof = prove(solver, record);
                assert!(proof.check(solver.tables(), |_| {}).unwrap().is_ok(), "{proof}");
            }
        }
        if tried.len() == 500 {
            break;
        }
    }
    assert!(results.iter().all(|&count| count > 100) && spoilt > 0, "{results:?}, {spoilt}");
}

#[test]
fn threads_agree_with_tables_in_games_full_of_cycles() {
    for text in ["houses = 4\nseeds = 2", "preset = 'oware'\nhouses = 4\nseeds = 2"] {
        let rules = Rules::from_toml(text).unwrap();
        let (tables, small) = (Tables::build(&rules, 16).unwrap(), Tables::build(&rules, 7).unwrap());
        let (rng, mut nodes) = (&mut derive(1, "test", &[]), 0);
        for _ in 0..12 {
            let record =
                Record::new(&rules, *random_record(&rules, 6, rng).game().position(), Vec::new()).unwrap();
            let (game, solver) = (record.game(), &mut ResultSolver::new(&rules, Some(&small)));
            let found = with_threads(3, || solver.solve(&game, &Limit::default().nodes(200_000), |_| {}))
                .unwrap()
                .unwrap();
            let known = tables.bounds(game.position(), game.mover()).unwrap();
            let [low, high] = [known.low, known.high].map(GameResult::of_margin);
            assert!(found.at_least <= high && low <= found.at_most, "{record}");
            if found.result().is_some() {
                nodes += found.nodes;
                assert!(prove(solver, &record).check(Some(&small), |_| {}).unwrap().is_ok(), "{record}");
            }
        }
        assert!(nodes > 20_000, "the proofs were long enough to be shared out: {nodes}");
    }
}

#[test]
fn a_move_that_only_leads_back_is_not_called_best_after_another_search() {
    let rules = Rules::from_toml("houses = 4").unwrap();
    let (tables, folder) = (Tables::build(&rules, 0).unwrap(), tempfile::tempdir().unwrap());
    let best = |text| {
        let game = Game::from_position(&rules, rules.parse_position(text).unwrap());
        let mut solver =
            ResultSolver::new(&rules, Some(&tables)).saving_to(&folder.path().join("state")).unwrap();
        kboo_rules::letters(&solver.solve(&game, &Limit::default(), |_| {}).unwrap().best)
    };
    best("1-0-1-0-1-0-1-0-4-5-N");
    assert_eq!(best("1-0-1-1-0-0-1-0-4-5-S"), "A");
}

/// Writes a win for `seat` as a solver would that takes no notice of how a position came about.
fn forge(game: &Game, seat: Seat, proven: &mut Vec<Position>, signs: &mut String) -> bool {
    let bounds = Bounds::by_banks(game.rules(), game.state(), seat);
    if bounds.low > 0 || bounds.high <= 0 {
        return bounds.low > 0;
    } else if proven.contains(game.position()) {
        signs.push('=');
        return true;
    }
    let (known, length) = (proven.len(), signs.len());
    let mut attempt = |sign: char, actions: &[usize]| {
        signs.extend(['+', sign]);
        let holds = actions.iter().all(|&action| forge(&after(game, action), seat, proven, signs));
        if !holds {
            proven.truncate(known);
            signs.truncate(length);
        }
        holds
    };
    let holds = match game.mover() == seat {
        true => game.legal_moves().any(|hole| attempt(hole.letter(), &[game.action_of(hole).unwrap()])),
        false => attempt('*', &game.state().legal().collect::<Vec<_>>()),
    };
    proven.extend(holds.then_some(*game.position()));
    holds
}

#[test]
fn a_position_that_was_won_on_another_line_is_not_taken_on_trust() {
    for (text, start, seat) in [
        ("repetition = 'owner'", "0-2-2-3-0-0-S", Seat::South),
        ("move_limit = 12", "3-3-0-0-0-0-S", Seat::North),
        ("move_limit = 9\nrepetition = 'owner'", "1-0-3-3-0-1-S", Seat::South),
    ] {
        let rules = Rules::from_toml(&format!("houses = 2\ncounts = [9]\n{text}")).unwrap();
        let (game, mut signs) =
            (Game::from_position(&rules, rules.parse_position(start).unwrap()), String::new());
        assert!(forge(&game, seat, &mut Vec::new(), &mut signs), "{text}");
        assert_eq!(can_force(&game, seat, 1, &mut 100_000), Some(false), "{text}");
        let result = GameResult::Win.for_seat(seat, game.mover());
        let claim = serde_json::json!({ "format": "kboo proof", "version": 1, "rules": rules.to_toml(), "start": start, "result": result });
        let flaw =
            Proof::parse(&format!("{claim}{signs}")).unwrap().check(None, |_| {}).unwrap().unwrap_err();
        assert!(flaw.cause.contains("does not hold"), "{flaw}");
    }
}

#[test]
fn no_change_to_a_proof_makes_a_false_claim_pass() {
    let mut refused = 0;
    for seed in 0..400 {
        let rng = &mut derive(seed, "test", &[]);
        let rules = random_rules(rng);
        let record = random_record(&rules, rng.random_range(0..6), rng);
        let Some(result) = minimax(&record.game(), record.game().mover(), &mut 5_000) else { continue };
        let solver = &mut ResultSolver::new(&rules, None);
        let text = prove(solver, &record).to_string();
        let (header, signs) = text.split_once('\n').unwrap();
        let passes = |header: &serde_json::Value, signs: &[u8]| {
            let proof = Proof::parse(&format!("{header}\n{}", String::from_utf8_lossy(signs))).unwrap();
            proof.check(solver.tables(), |_| {}).unwrap().is_ok()
        };
        let sealed: serde_json::Value = serde_json::from_str(header).unwrap();
        let mut header = sealed.clone();
        header["checksum"].take();
        assert!(passes(&header, signs.as_bytes()));
        for round in 0..60 {
            let mut signs = signs.replace('\n', "").into_bytes();
            let (original, at) = (signs.clone(), rng.random_range(0..=signs.len()));
            match round % 4 {
                0 => signs.truncate(at),
                1 => signs.insert(at, *b"ABCabc*=#".choose(rng).unwrap()),
                2 => drop(signs.splice(at..(at + 1).min(signs.len()), b"ABCabc*=#".choose(rng).copied())),
                _ => {}
            }
            assert_eq!(passes(&sealed, &signs), signs == original);
            // Without its checksum a changed proof may be another true one, but not if signs are only cut off.
            assert!(round % 4 > 0 || signs == original || !passes(&header, &signs), "{text}");
            for other in [GameResult::Loss, GameResult::Draw, GameResult::Win] {
                let mut header = header.clone();
                header["result"] = other.to_string().into();
                assert!(other == result || !passes(&header, &signs), "{text}");
                refused += 1;
            }
        }
    }
    assert!(refused > 10_000);
}

/// Whether `seat` can force a margin of `goal`, by trying whole games. `None` if that takes more than `nodes`.
fn can_force(game: &Game, seat: Seat, goal: i32, nodes: &mut u32) -> Option<bool> {
    *nodes = nodes.checked_sub(1)?;
    if let Some(score) = game.score() {
        return Some(score.margin(seat) >= goal);
    }
    let is_own = game.mover() == seat;
    for action in game.state().legal() {
        if can_force(&after(game, action), seat, goal, nodes)? == is_own {
            return Some(is_own);
        }
    }
    Some(!is_own)
}

#[test]
fn bounds_hold_under_minimax_and_mostly_decide() {
    let (mut boards, mut decided) = (0, 0);
    for seed in 0..600 {
        let rng = &mut derive(seed, "bounds", &[]);
        let rules = random_rules(rng);
        if Tables::new(&rules).is_err() || !crate::needs_bounds(&rules) || rules.hole_count() > 6 {
            continue;
        }
        let tables = Tables::build(&rules, 6).unwrap();
        for moves in 0..16 {
            let game = Game::from_position(&rules, *random_record(&rules, moves, rng).game().position());
            let Some(bounds) = tables.bounds(game.position(), Seat::North) else { continue };
            // A majority changes the margin, but not the result.
            let sure = |low: i32| match rules.options().majority {
                true if low < 0 => i32::MIN,
                true => low.min(1),
                false => low,
            };
            let claims = [(Seat::North, sure(bounds.low)), (Seat::South, sure(-bounds.high))];
            let hold = claims.map(|(seat, goal)| can_force(&game, seat, goal, &mut 3_000));
            assert!(!hold.contains(&Some(false)), "{rules}: {bounds:?} in {}", game.position_text());
            if !hold.contains(&None) {
                (boards, decided) = (boards + 1, decided + usize::from(bounds.result().is_some()));
            }
        }
    }
    assert!(boards > 1000 && 10 * decided > 9 * boards, "{boards}, {decided}");
}
