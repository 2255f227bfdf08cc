//! A proof, which is read and then checked.
#![no_main]

use kboo_solve::Proof;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(proof) = Proof::parse(text) {
        let is_valid = |proof: &Proof| proof.check(None, |_| {}).is_ok_and(|checked| checked.is_ok());
        assert_eq!(is_valid(&proof), is_valid(&Proof::parse(&proof.to_string()).unwrap()));
    }
});
