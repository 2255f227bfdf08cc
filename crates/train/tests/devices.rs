//! Whole runs on a GPU. `scripts/check_gpu` runs them.
#![cfg(any(feature = "wgpu", feature = "cuda"))]

use std::path::Path;

use kboo_net::Checkpoint;
use kboo_run::Config;
use kboo_train::Trainer;

const GPU: &str = if cfg!(feature = "cuda") { "cuda" } else { "wgpu" };

fn open(folder: &Path, device: &str, iterations: u64) -> kboo_util::Result<Trainer> {
    let mut config = Config::from_toml(&format!(
        "game = {{ houses = 3, seeds = 3 }}\nnetwork.hidden = [32, 16]\nrating.share = 0
        run = {{ device = '{device}', iterations = {iterations} }}\nselfplay = {{ games = 20, simulations = 8 }}
        learner.batch = 256"
    ))?;
    config.run.dir = folder.to_owned();
    Trainer::new(config)
}

/// Gives the network's mean error in solved positions.
fn train(folder: &Path, device: &str, iterations: u64) -> f64 {
    let mut run = open(folder, device, iterations).unwrap();
    run.train().unwrap();
    assert_eq!(Checkpoint::load(folder).unwrap().iteration, iterations);
    run.latest().metrics().truth_value_error.unwrap()
}

#[test]
fn a_run_learns_on_the_gpu_and_moves_between_devices() {
    let folder = tempfile::tempdir().unwrap();
    let [moved, stayed] = ["moved", "stayed"].map(|name| folder.path().join(name));
    let [first, learned] = [train(&moved, "cpu", 1), train(&moved, GPU, 40)];
    let on_cpu = [1, 40].map(|iterations| train(&stayed, "cpu", iterations))[1];
    println!("value error: {first} at first, then {learned} on {GPU} and {on_cpu} on the processor");
    assert!(learned < first - 0.2 && (learned - on_cpu).abs() < 0.1);
    assert!(train(&moved, "cpu", 41) < first - 0.2);
}

#[test]
#[ignore = "needs the drivers hidden"]
fn a_missing_driver_is_explained() {
    let refusal = open(tempfile::tempdir().unwrap().path(), GPU, 1).err().unwrap().to_string();
    assert!(refusal.contains("no such device answers. It needs"), "{refusal}");
}
