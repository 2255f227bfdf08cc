//! The weights of a short seeded run, under each root search on the plain observation, on the rich one, and under the defaults.
//! A refactoring leaves them as they are.
//!
//! After a change that is meant to alter training, write the files under `pinned/` anew with
//! `KBOO_REPIN=1 cargo test --release --test suite pinned`, and say why in the commit.

use safetensors::SafeTensors;

use crate::support::{Sandbox, in_checkout};

/// The tables cover the ends of the games.
const CONFIG: &str = "game = { houses = 4, seeds = 3 }\nnetwork.hidden = [24, 8]\nlearner.batch = 600\n\
                      run = { iterations = 8, history_every = 2, table_boards = 5000, seed = 7 }\n\
                      selfplay = { games = 30, simulations = 12 }\n";

const RICH: &str = "--set network.inputs=rich --set network.squared=false --set network.value=scalar \
                    --set selfplay.gumbel_temperature=1 --set replay.share=0.25 --set learner.reuse=5 --set learner.learning_rate=0.005";

/// These go on top of [`RICH`].
const PLAIN: &str = "--set network.inputs=plain --set selfplay.opening_moves=6 --set selfplay.opening_tries=1 \
                     --set learner.learning_rate=0.003 --set learner.value_weight=3";

/// Every number of a checkpoint, in the order of its tensors' names.
fn weights(checkpoint: &[u8]) -> Vec<f32> {
    let mut tensors = SafeTensors::deserialize(checkpoint).unwrap().tensors();
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    let bytes: Vec<u8> = tensors.iter().flat_map(|(_, tensor)| tensor.data()).copied().collect();
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

/// Whether the system's library rounds `ln` and `tanh` as the one that wrote the pinned files did. Nothing else
/// in these runs depends on the machine.
fn rounds_as_pinned() -> bool {
    let inputs = (1..=20_000).map(|step| std::hint::black_box(step as f32 / 2500.0));
    let results = inputs.flat_map(|x| [x.ln(), x.tanh()]);
    let rounding = results.fold(0u32, |hash, y| hash.wrapping_mul(31).wrapping_add(y.to_bits())).to_string();
    let file = in_checkout("tests/pinned/rounding");
    if std::env::var_os("KBOO_REPIN").is_some() {
        std::fs::write(&file, format!("{rounding}\n")).unwrap();
    }
    std::fs::read_to_string(file).unwrap().trim() == rounding
}

fn distance(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
}

fn check(name: &str, settings: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("pin.toml", CONFIG);
    sandbox.run(&format!("trainer --config pin.toml --set run.dir=run {settings}")).ok();
    let found_and_pinned = |iteration: u64| {
        let found = sandbox.read(&format!("run/history/{iteration:06}.safetensors"));
        let file = in_checkout(&format!("tests/pinned/{name}-{iteration}.safetensors"));
        if std::env::var_os("KBOO_REPIN").is_some() {
            std::fs::write(&file, &found).unwrap();
        }
        (weights(&found), weights(&std::fs::read(file).unwrap()))
    };

    // The first two iterations' games come from the initial weights, so every machine plays the same.
    let (found, early) = found_and_pinned(2);
    let furthest = found.iter().zip(&early).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(found.len() == early.len() && furthest < 1e-4, "a weight has moved by {furthest}");

    // Later games depend on learned weights, where the last bit can change a move. With another library the run
    // thus plays other games, but its weights must still have gone most of the same way.
    let (found, pinned) = found_and_pinned(8);
    let allowed = if rounds_as_pinned() { 0.0 } else { 0.5 * distance(&early, &pinned) };
    assert!(
        distance(&found, &pinned) <= allowed,
        "the weights of iteration 8 are {} off, not {allowed}",
        distance(&found, &pinned)
    );
}

#[test]
fn the_weights_under_gumbel_search_are_pinned() {
    check("gumbel", &format!("{RICH} {PLAIN}"));
}

#[test]
fn the_weights_under_puct_are_pinned() {
    check("puct", &format!("{RICH} {PLAIN} --set selfplay.gumbel=false"));
}

#[test]
fn the_weights_on_the_rich_observation_are_pinned() {
    check("rich", &format!("{RICH} --set learner.batch=1100"));
}

/// Its batches are learned in two shards.
#[test]
fn the_weights_under_the_defaults_are_pinned() {
    check("default", "--set learner.batch=1100");
}
