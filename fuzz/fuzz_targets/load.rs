//! Reads the input as edits to the contents of a save, which then gets a valid checksum.
#![no_main]

#[path = "../../tests/tests/snapshot/forging.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod forging;
#[path = "../../tests/tests/snapshot/simulation.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod simulation;

pagemark_tests::check_layouts!();

libfuzzer_sys::fuzz_target!(|edits: &[u8]| {
    forging::load_edited(edits);
});
