//! A checkpoint as raw bytes, and as lines of `KEY:VALUE` set in a whole one whose checksum is then made right.
#![no_main]

use std::sync::LazyLock;

use kboo_net::{Checkpoint, Network, TensorFile};
use kboo_rules::Game;
use kboo_search::Evaluator;

static WHOLE: LazyLock<TensorFile> = LazyLock::new(|| {
    TensorFile::parse(include_bytes!("../../tests/stored/run-1/latest.safetensors"), "kboo checkpoint", 1)
        .unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut file = WHOLE.clone();
    for (key, value) in
        str::from_utf8(bytes).unwrap_or_default().lines().filter_map(|line| line.split_once(':'))
    {
        file.set(key, value.replace(';', "\n"));
    }
    for Checkpoint { weights, .. } in [bytes, &file.into_bytes()].into_iter().flat_map(Checkpoint::from_bytes)
    {
        let mut logits = vec![0.0; weights.rules().action_count()];
        let value =
            Network::new(&weights).evaluator().evaluate(Game::new(weights.rules()).state(), &mut logits);
        assert!(value.abs() <= 1.0);
    }
});
