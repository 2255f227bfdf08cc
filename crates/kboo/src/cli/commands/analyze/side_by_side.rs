//! What several players think, in a column for each.

use kboo_search::MoveAnalysis;
use kboo_util::Table;

use super::{Opinion, Results, value_text};
use crate::cli::terminal::say;

/// Shows the turns of a record, if there are any, then the `board`, and then each move there.
pub fn show(opinions: &[Opinion], results: &Results, of_turns: &[Results], board: impl Fn()) {
    let table = |first: &[&str], rows: &mut dyn Iterator<Item = Vec<String>>| {
        let players = opinions.iter().map(|opinion| format!("<{}", opinion.player)).collect::<Vec<_>>();
        Table::new(&[first, &Vec::from_iter(players.iter().map(String::as_str)), &["<proven"]].concat(), rows)
    };
    let proven = |results: &Results, action| {
        results.of_move(action).map(|result| result.to_string()).unwrap_or_default()
    };
    if !opinions[0].turns.is_empty() {
        let row = |(at, results): (usize, &Results)| {
            let turn = &opinions[0].turns[at];
            let own = opinions.iter().map(|opinion| &opinion.turns[at]).map(|turn| {
                let (choice, played) = (&turn.moves[0], value_text(&turn.played, &turn.moves[0]));
                if choice.hole == turn.played.hole {
                    played
                } else {
                    format!("{played}  {} {}", choice.hole, value_text(choice, choice))
                }
            });
            let first = [(at + 1).to_string(), turn.mover.to_string(), turn.played.hole.to_string()];
            first.into_iter().chain(own).chain([proven(results, turn.played.action)]).collect()
        };
        say("Each player's value of the move played, for its mover, and the move that it prefers:");
        say(format_args!(
            "{}\n",
            table(&["move", "mover", "played"], &mut of_turns.iter().enumerate().map(row))
        ));
    }
    board();
    let analyses: Vec<_> = opinions.iter().filter_map(|opinion| opinion.analysis.as_ref()).collect();
    let Some(mut moves) = analyses.first().map(|analysis| analysis.moves.clone()) else { return };
    moves.sort_by_key(|found| found.action);
    let row = |MoveAnalysis { hole, action, .. }| {
        let own = analyses.iter().map(|analysis| {
            let found = analysis.moves.iter().find(|found| found.hole == hole);
            let mark = if analysis.best().hole == hole { " *" } else { "" };
            found.map_or("?".to_owned(), |found| {
                format!("{} {:3.0}%{mark}", value_text(found, analysis.best()), 100.0 * found.prior)
            })
        });
        [hole.to_string()].into_iter().chain(own).chain([proven(results, action)]).collect()
    };
    say("\nEach player's value and prior of each move, with * at its choice and ? where it did not look:");
    say(table(&["move"], &mut moves.into_iter().map(row)));
}
