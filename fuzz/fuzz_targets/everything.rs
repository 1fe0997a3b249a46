//! Reads the input as a program that uses every feature, and checks it against the plain model.
#![no_main]

#[path = "../../tests/tests/everything/driver/mod.rs"]
mod driver;
#[path = "../../tests/tests/systems/support.rs"]
#[expect(dead_code, reason = "the tests of systems use the rest")]
mod support;
#[path = "../../tests/tests/turns/values.rs"]
mod values;

use driver::{STEP, Setup};

libfuzzer_sys::fuzz_target!(|program: &[u8]| {
    // Large tables are slow, and so rare.
    let crowd = match program.get(STEP - 1) {
        Some(255) => 1_200,
        Some(224..) => 100,
        _ => 4,
    };
    let setup = Setup {
        crowd,
        threading: pagemark::Threading::Never,
        idle_ticks: 0,
    };
    driver::drive(program, setup);
});
