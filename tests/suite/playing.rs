//! What makes a network play well: the tuned search, and the tables that it builds for itself.

use kboo::{Evaluator, Game, Limit, Rules, Search, SearchOptions, State};

use crate::support::Sandbox;

/// Is sure of its first action, and finds every position even.
struct Stubborn;

impl Evaluator for Stubborn {
    fn evaluate(&mut self, state: &State, logits: &mut [f32]) -> f32 {
        logits[state.legal().next().unwrap()] = 100.0;
        0.0
    }
}

#[test]
fn no_move_stays_unvisited_however_small_its_prior() {
    let least_visits = |options| {
        let mut search = Search::new(&Game::new(&Rules::default()), options);
        let analysis = search.try_run(&mut Stubborn, &Limit::default().nodes(20_000)).unwrap().unwrap();
        analysis.moves.iter().map(|found| found.visits).min().unwrap()
    };
    assert!(least_visits(SearchOptions::default()) > 0);
    assert_eq!(least_visits(SearchOptions::plain()), 0);
}

#[test]
fn the_tuned_search_beats_the_plain_one() {
    let line = "kboo match champion,nodes=200 champion,nodes=200,search=plain --games 300 --seed 1 --json";
    let score = Sandbox::new().run(line).json()["score"].as_f64().unwrap();
    assert!(score > 0.54, "{score}");
}

#[test]
fn a_small_endgame_is_played_exactly_without_a_file_of_tables() {
    let (sandbox, position) = (Sandbox::new(), "--position 1-1-1-1-1-1-1-1-1-1-1-1-18-18-S --json");
    let best = |player: &str| {
        sandbox.run(&format!("kboo analyze --player {player} {position}")).json()["moves"][0].clone()
    };
    let (found, solved) = (best("champion"), sandbox.run(&format!("kboo solve {position}")).json());
    assert!(
        found["proven"] == true
            && solved["progress"].as_str().unwrap().contains(found["move"].as_str().unwrap())
    );
    for player in ["champion,tables=false", "champion,nodes=200", "level=10"] {
        assert_eq!(best(player)["proven"], false, "{player}");
    }
}
