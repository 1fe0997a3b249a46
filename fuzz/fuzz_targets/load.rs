//! Reads the input as edits to the contents of a save, which then gets a valid checksum.
#![no_main]

#[path = "../../tests/tests/snapshot/forging.rs"]
mod forging;
#[path = "../../tests/tests/snapshot/scene.rs"]
#[expect(dead_code, reason = "the target for snapshots uses the rest")]
mod scene;

pagemark_tests::check_layouts!();

libfuzzer_sys::fuzz_target!(|edits: &[u8]| {
    forging::load_edited(edits);
});
