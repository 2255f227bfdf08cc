//! A table file. In those of even length the header's checks are made right, so that what lies behind them is reached.
#![no_main]

use kboo_solve::Tables;
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    if bytes.len() >= 1024 && bytes.len().is_multiple_of(2) {
        (0..4).for_each(|at| bytes[20 + at] = !bytes[16 + at]);
        let checksum = xxh3_64(&bytes[32..1024]).to_le_bytes();
        bytes[24..32].copy_from_slice(&checksum);
    }
    let file = NamedTempFile::new().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    if let Ok(tables) = Tables::open(file.path()) {
        assert!(tables.next_seeds() <= 256);
    }
});
