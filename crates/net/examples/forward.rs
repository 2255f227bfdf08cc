//! Evaluates some positions with each variant of the kernel, for `scripts/count_instructions.py`.
//! Usage: `forward CHECKPOINT`.

use std::hint::black_box;

use kboo_net::{Network, Simd, probe_states};
use kboo_search::{Evaluator, Policy};

fn main() -> kboo_util::Result<()> {
    let network = Network::load(std::env::args().nth(1).unwrap_or_default())?;
    let (states, actions) = (probe_states(network.rules()), network.rules().action_count());
    for simd in Simd::available() {
        let (mut evaluator, mut logits) = (simd.evaluator(&network), Policy::default());
        // The script counts what lies between two of these calls to the system.
        black_box(std::process::id());
        for state in &states {
            black_box(evaluator.evaluate_once(state, &mut logits, actions));
        }
        black_box(std::process::id());
        println!("{simd} {}", states.len());
    }
    Ok(())
}
