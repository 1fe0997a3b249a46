//! Which seeds the random tests run.

use fastrand::Rng;
use std::env;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Runs `test` once per seed in `0..count`, and names the seed that fails.
///
/// `PAGEMARK_SOAK=n` runs `n` times as many seeds; `PAGEMARK_SEED=s` runs only that one.
pub fn for_each_seed(count: u64, test: impl Fn(Rng)) {
    let seeds = match number("PAGEMARK_SEED") {
        Some(seed) => seed..seed + 1,
        None => 0..count * number("PAGEMARK_SOAK").unwrap_or(1).max(1),
    };
    for seed in seeds {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| test(Rng::with_seed(seed)))) {
            eprintln!("repeat this failure with PAGEMARK_SEED={seed}");
            resume_unwind(panic);
        }
    }
}

fn number(variable: &str) -> Option<u64> {
    let text = env::var(variable).ok()?;
    let parsed = text.parse();
    Some(parsed.unwrap_or_else(|_| panic!("{variable} must be a number, not {text:?}")))
}
