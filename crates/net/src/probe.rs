//! A few fixed positions on which networks are checked.

use kboo_rules::{Game, Rules, State};
use kboo_util::random::derive;
use rand::seq::IteratorRandom;

const STATES: usize = 32;
/// Every so many moves a position is taken, and after so many a game is given up.
const SPACING: usize = 7;
const LONGEST_GAME: usize = 100;

/// Up to 32 different live states from all stages of random games. They depend on the rules alone.
pub fn probe_states(rules: &Rules) -> Vec<State> {
    let (mut rng, mut game) = (derive(0, "probe", &[]), Game::new(rules));
    let (mut states, mut moves) = (Vec::<State>::new(), 0);
    for step in 0..STATES * SPACING {
        if game.is_over() || moves == LONGEST_GAME {
            game.restart(rules.start());
            moves = 0;
        }
        let Some(action) = game.state().legal().choose(&mut rng) else { break };
        if step % SPACING == 0 && states.iter().all(|state| state.position() != game.position()) {
            states.push(*game.state());
        }
        game.play_action(action).expect("the action is legal");
        moves += 1;
    }
    states
}
