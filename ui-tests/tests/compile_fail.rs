//! Compiles each program in the folders beside this file, and compares its errors with a snapshot.
//!
//! After changing a message, run with `TRYBUILD=overwrite` and read the difference.

use std::process::Command;

/// The compiler whose wording the snapshots record.
const SNAPSHOT_COMPILER: &str = "rustc 1.95.";

#[test]
fn misuse_is_refused_with_its_message() {
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let version = Command::new(rustc).arg("--version").output().unwrap();
    if !version.stdout.starts_with(SNAPSHOT_COMPILER.as_bytes()) {
        eprintln!("skipped: the snapshots are those of {SNAPSHOT_COMPILER}x");
        return;
    }
    trybuild::TestCases::new().compile_fail("tests/*/*.rs");
}
