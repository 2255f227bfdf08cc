use kboo_rules::retrograde::Retrograde;
use kboo_rules::{Game, Position, Rules, Seat};
use kboo_search::Limit;
use kboo_util::random::{Generator, derive};
use rand::RngExt;
use rand::seq::IteratorRandom;

use super::*;
use crate::tables::moves::{Moves, Way};
use crate::tables::ranking::{Boards, Ranking};

/// Small games that have tables, between them with every capture, laps, passes, feeding and banks.
const EXACT: [&str; 14] = [
    "houses = 2",
    "houses = 2\ngrand_slam = false\nskip_origin = true\nfeed = true",
    "houses = 2\nend = 'both'\nmin_lift = 2",
    "houses = 2\ncapture = 'fours'",
    "houses = 3\ncapture = 'even'",
    "houses = 2\ncapture = 'even'\nsow_origin = true",
    "houses = 2\ncapture = 'fours'\nsow_origin = true\nfeed = true",
    "houses = 2\ncapture = 'fours'\nlaps = 50\nend = 'both'",
    "houses = 2\nrows = 3\ncapture = 'facing'\nlast_seed = 'onward'\nlaps = 50\nend = 'either'",
    "preset = 'sora'\nhouses = 2\nrepetition = 'nobody'\nmove_limit = 0",
    "preset = 'kalah'\nhouses = 3",
    "preset = 'kalah'\nhouses = 3\nend = 'both'\nrepetition = 'owner'",
    "preset = 'kalah'\nhouses = 2\nlaps = 9\nskip_origin = true",
    "houses = 3\ncounts = [1, 2, 3, 4, 5, 6, 7, 8, 9]\nrepetition = 'owner'",
];

fn build(rules: &Rules, seeds: usize) -> Tables {
    let mut tables = Tables::new(rules).unwrap();
    (0..=seeds).for_each(|_| assert!(tables.grow(&|_| true).unwrap()));
    tables
}

fn solve(game: &Game, tables: Option<&Tables>) -> Solution {
    Solver::new(game.rules(), tables).solve(game, &Limit::default(), |_| {}).unwrap()
}

fn positions(rules: &Rules, seeds: usize) -> Vec<Position> {
    let ranking = Ranking::new(rules, seeds);
    let boards = Boards::new(&ranking);
    (0..ranking.size())
        .map(|board| Retrograde(rules).bare_position(boards.sides(board), Seat::South))
        .collect()
}

/// Whether `player` can force a margin of `goal`, by trying whole games, history and all.
fn can_force(game: &Game, player: Seat, goal: i32) -> bool {
    if let Some(score) = game.score() {
        return score.margin(player) >= goal;
    }
    let mut results = game.state().legal().map(|action| can_force(&after(game, action), player, goal));
    if game.mover() == player { results.any(|can| can) } else { results.all(|can| can) }
}

fn is_margin(game: &Game, player: Seat, margin: i32) -> bool {
    can_force(game, player, margin) && !can_force(game, player, margin + 1)
}

fn after(game: &Game, action: usize) -> Game {
    let mut next = game.clone();
    next.play_action(action).unwrap();
    next
}

/// A game some random moves after a random board of `seeds`.
fn random_game(rules: &Rules, seeds: usize, rng: &mut Generator) -> Game {
    let mut game = Game::from_position(rules, positions(rules, seeds).into_iter().choose(rng).unwrap());
    for _ in 0..rng.random_range(0..12) {
        game.state().legal().choose(rng).inspect(|&action| game.play_action(action).unwrap());
    }
    game
}

#[test]
fn ranks_number_the_boards_without_gaps() {
    for (rules, seeds, count) in [("", 5, 4368), ("houses = 2", 16, 969), ("preset = 'sora'", 2, 528)] {
        let rules = Rules::from_toml(rules).unwrap();
        let (ranking, positions) = (Ranking::new(&rules, seeds), positions(&rules, seeds));
        assert!(positions.iter().all(|position| position.seeds_on_board() == seeds));
        assert!(positions.iter().map(|position| ranking.rank(position)).eq(0..count));
    }
    assert_eq!(boards_up_to(&Rules::default(), 24), 1_251_677_700.0);
}

#[test]
fn tables_equal_minimax_over_whole_games() {
    for text in EXACT {
        let rules = Rules::from_toml(text).unwrap();
        let most = if rules.hole_count() == 4 { 6 } else { 4 };
        let tables = build(&rules, most);
        for position in (0..=most).flat_map(|seeds| positions(&rules, seeds)) {
            let margin = tables.margin(&position, Seat::South).unwrap();
            let game = Game::from_position(&rules, position);
            assert!(is_margin(&game, Seat::South, margin), "{rules}: {margin} in {}", game.position_text());
        }
    }
}

#[test]
fn play_by_the_tables_gets_their_margin_against_anyone() {
    let (rules, mut rng) = (Rules::default(), derive(1, "test", &[]));
    let tables = build(&rules, 8);
    for position in positions(&rules, 8).into_iter().sample(&mut rng, 2000) {
        let margin = tables.margin(&position, Seat::South).unwrap();
        for careless in [None, Some(Seat::South), Some(Seat::North)] {
            let mut game = Game::from_position(&rules, position);
            while let Some(choices) = tables.choices(&game) {
                let errs = careless == Some(game.mover()) && rng.random_bool(0.3);
                game.play_action(choices[if errs { rng.random_range(0..choices.len()) } else { 0 }].action)
                    .unwrap();
            }
            let gain = game.score().unwrap().margin(Seat::South) - margin;
            let expected = careless.map_or(0, |player| if player == Seat::South { -1 } else { 1 });
            assert!(gain == 0 || gain.signum() == expected, "{}", rules.position_text(&position));
        }
    }
}

#[test]
fn the_solver_equals_minimax_with_history_and_under_rules_without_tables() {
    let inexact = [
        "preset = 'oware'\nhouses = 2\nseeds = 2",
        "houses = 2\nrepetition = 'owner'",
        "houses = 2\nmove_limit = 9",
        "houses = 2\nseeds = 1\nrounds = 2\nmove_limit = 6",
        "preset = 'gabata-houses'\nhouses = 2\nrounds = 1",
    ];
    let mut rng = derive(2, "test", &[]);
    for text in EXACT.into_iter().chain(inexact) {
        let rules = Rules::from_toml(text).unwrap();
        for _ in 0..60 {
            let seeds = if rules.hole_count() == 4 { rules.total_seeds().min(6) } else { 4 };
            let game = random_game(&rules, seeds, &mut rng);
            let Solution { margin, best, proven, .. } = solve(&game, None);
            assert!(proven && is_margin(&game, game.mover(), margin), "{rules}: {margin} in {game:?}");
            let keeps =
                |&hole: &_| can_force(&after(&game, game.action_of(hole).unwrap()), game.mover(), margin);
            assert!(game.legal_moves().filter(keeps).all(|hole| best.contains(&hole)), "{rules}: {game:?}");
            assert!(game.is_over() || best.iter().any(keeps));
            assert!(game.seen().count() == 1 || best.iter().all(keeps), "{rules}: {game:?}");
        }
    }
}

#[test]
fn what_tables_call_proven_holds_with_the_games_history() {
    let (rules, mut rng) = (Rules::from_toml("houses = 3").unwrap(), derive(3, "test", &[]));
    let (tables, mut spoilt) = (build(&rules, 4), 0);
    for _ in 0..3000 {
        let game = random_game(&rules, 4, &mut rng);
        let Some((choices, analysis)) = tables.choices(&game).zip(tables.analyse(&game)) else { continue };
        for (choice, found) in choices.iter().zip(analysis.moves) {
            let holds = is_margin(&after(&game, choice.action), game.mover(), choice.margin);
            assert!(holds || !found.proven, "{game:?}");
            spoilt += usize::from(!holds);
        }
        let solution = solve(&game, Some(&tables));
        assert!(solution.proven && is_margin(&game, game.mover(), solution.margin), "{game:?}");
        let searched = solve(&game, Some(&Tables::new(&rules).unwrap()));
        assert_eq!((searched.margin, searched.best), (solution.margin, solution.best), "{game:?}");
    }
    assert!(spoilt > 0, "the sample has histories that change a margin");
}

#[test]
fn moves_looked_up_by_sides_are_those_that_are_played() {
    let odd = "houses = 2\nskip_origin = true\ngrand_slam = false\nmin_lift = 2\ncounts = [1, 4]";
    for (text, seeds) in [("", 7), ("houses = 3", 16), (odd, 16)] {
        let rules = Rules::from_toml(text).unwrap();
        let (mut known, ranking) = (Tables::new(&rules).unwrap(), Ranking::new(&rules, seeds));
        (0..seeds).for_each(|_| assert!(known.grow(&|_| true).unwrap()));
        let boards = Boards::new(&ranking);
        let ways = [
            Moves::new(&rules, &boards, &|_| true).unwrap(),
            Moves { rules: &rules, boards: &boards, way: Way::Undone },
        ];
        assert!(matches!(ways[0].way, Way::BySides(_)));
        for board in 0..ranking.size() {
            let [fast, plain] = ways.each_ref().map(|moves| {
                let mut earlier = Vec::new();
                moves.backwards(board, &mut earlier);
                earlier.sort_unstable();
                (moves.forwards(board, &known.levels), earlier)
            });
            assert_eq!(fast, plain, "{rules}: {:?}", boards.sides(board));
        }
    }
}
