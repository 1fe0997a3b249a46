//! A panic at each call into user code in turn, on whichever thread makes it, with every feature in
//! use and with values that are zero-sized, over-aligned or very large.

/// Makes three tests of each listed function, one for each layout.
macro_rules! for_each_layout {
    ($($test:ident)*) => {$(
        mod $test {
            use pagemark_tests::{components::{Bulk, CacheLines}, ledger::Token};
            use crate::fuse::alone;

            #[test]
            fn zero_sized() {
                alone(super::$test::<()>);
            }

            #[test]
            fn over_aligned() {
                alone(super::$test::<(CacheLines, Token)>);
            }

            #[test]
            fn very_large() {
                alone(super::$test::<(Bulk<5_000>, Token)>);
            }
        }
    )*};
}

mod edits;
mod fuse;
mod probe;
mod readers;
mod schedules;
mod stage;
mod timelines;
mod turns;

pagemark_tests::check_layouts!();
