//! Reads the input as a snapshot in each format, and plays any world that loads.
#![no_main]

#[path = "../../tests/tests/snapshot/scene.rs"]
mod scene;

use scene::{Format, assert_refused_or_whole};

pagemark_tests::check_layouts!();

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    for format in Format::ALL {
        assert_refused_or_whole(format, file);
    }
});
