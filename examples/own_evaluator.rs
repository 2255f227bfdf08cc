//! An evaluator of one's own in the search: `cargo run --release --example own_evaluator`.

use kboo::rules::Seat;
use kboo::{Env, Evaluator, Limit, Rules, Search, SearchOptions, State};

/// Values a position by the banks, and has no opinion on the moves.
struct BankLead;

impl Evaluator for BankLead {
    fn evaluate(&mut self, state: &State, _logits: &mut [f32]) -> f32 {
        let bank = |player| f32::from(state.position().bank(player));
        ((bank(state.mover()) - bank(state.mover().opponent())) / 12.0).tanh()
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut env, games, mut wins) = (Env::new(&Rules::default()), 20, 0);
    for seed in 0..games {
        env.reset(Some(seed));
        let mut search = Search::new(env.game(), SearchOptions::default());
        while let Some(mut action) = env.sample_action() {
            if env.mover() == Seat::South
                && let Some(analysis) = search.try_run(&mut BankLead, &Limit::default().nodes(500))?
            {
                action = analysis.best().action;
            }
            env.step(action)?;
            // The search follows both players' moves, and keeps its tree.
            search.advance(action)?;
        }
        wins += u32::from(env.game().score().and_then(|score| score.winner()) == Some(Seat::South));
    }
    println!("The search won {wins} of {games} games against random moves.");
    Ok(())
}
