//! The weights of a short seeded run, under each root search of recipe 1 and under the default recipe.
//! A refactoring leaves them as they are.
//!
//! After a change that is meant to alter training, write the files under `pinned/` anew with
//! `KBOO_REPIN=1 cargo test --release --test pinned`, and say why in the commit.

mod support;

use kboo::burn::tensor::{Device, Tensor, TensorData};
use kboo_net::Simd;
use safetensors::SafeTensors;
use support::{Sandbox, in_checkout};

/// The tables cover the ends of the games.
const CONFIG: &str = "game = { houses = 4, seeds = 3 }\nnetwork.hidden = [24, 8]\nlearner.batch = 600\n\
                      run = { iterations = 8, history_every = 2, table_boards = 5000, seed = 7 }\n\
                      selfplay = { games = 30, simulations = 12 }\n";

/// Every number of a checkpoint, in the order of its tensors' names.
fn weights(checkpoint: &[u8]) -> Vec<f32> {
    let mut tensors = SafeTensors::deserialize(checkpoint).unwrap().tensors();
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    let bytes: Vec<u8> = tensors.iter().flat_map(|(_, tensor)| tensor.data()).copied().collect();
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

/// Whether this machine rounds as the one that wrote the pinned files. burn chooses its sums and matrix
/// products by the processor and its caches, and takes `exp`, `ln` and `tanh` from the system's library.
fn rounds_as_pinned() -> bool {
    let inputs = || (1..).map(|step| std::hint::black_box((step % 20_000 + 1) as f32 / 2500.0));
    let functions = inputs().take(20_000).flat_map(|x| [(-x).exp(), x.ln(), x.tanh(), x.powf(0.7)]);
    let matrix = |shape: [usize; 2]| {
        let numbers: Vec<f32> = inputs().take(shape[0] * shape[1]).collect();
        Tensor::<2>::from_data(TensorData::new(numbers, shape), &Device::flex())
    };
    let products = [[24, 300, 8], [300, 24, 8], [8, 24, 8]].into_iter().flat_map(|[rows, inner, columns]| {
        let product = matrix([rows, inner]).matmul(matrix([inner, columns]));
        let transposed = matrix([inner, rows]).transpose().matmul(matrix([columns, inner]).transpose());
        let sums = [0, 1].map(|axis| matrix([rows, inner]).sum_dim(axis));
        let results = [product, transposed].into_iter().chain(sums);
        results.flat_map(|result| result.into_data().iter::<f32>().collect::<Vec<_>>())
    });
    let hash =
        functions.chain(products).fold(0u32, |hash, y| hash.wrapping_mul(31).wrapping_add(y.to_bits()));
    let rounding = format!("{} {hash}", Simd::best());
    let file = in_checkout("tests/pinned/rounding");
    if std::env::var_os("KBOO_REPIN").is_some() {
        std::fs::write(&file, format!("{rounding}\n")).unwrap();
    }
    std::fs::read_to_string(file).unwrap().trim() == rounding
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
    let (found, pinned) = found_and_pinned(2);
    let distance = found.iter().zip(&pinned).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(found.len() == pinned.len() && distance < 1e-4, "a weight has moved by {distance}");

    // Later games depend on learned weights, where the last bit can change a move.
    let (found, pinned) = found_and_pinned(8);
    assert!(!rounds_as_pinned() || found == pinned, "the weights of iteration 8 have changed");
}

#[test]
fn the_weights_under_gumbel_search_are_pinned() {
    check("gumbel", "--set run.recipe=1");
}

#[test]
fn the_weights_under_puct_are_pinned() {
    check("puct", "--set run.recipe=1 --set selfplay.gumbel=false");
}

/// Its batches are learned in two shards.
#[test]
fn the_weights_under_the_default_recipe_are_pinned() {
    check("default", "--set learner.batch=1100");
}
