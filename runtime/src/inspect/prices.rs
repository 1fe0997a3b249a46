//! The constants of the cost model: what one unit of each kind of work takes, in nanoseconds.
//!
//! After a change to the speed of writes, scans or moves, this prints them anew:
//!
//! ```sh
//! RUSTFLAGS="-C llvm-args=-align-loops=64 -C codegen-units=1" \
//!     cargo bench -p pagemark-benches --features inspect --bench inspect_targets -- refit
//! ```

macro_rules! prices {
    ($($kind:ident = $nanoseconds:literal,)*) => {
        /// A kind of work. `model` says when each is needed.
        #[derive(Clone, Copy)]
        pub(super) enum WorkKind { $($kind),* }

        /// In the order of `WorkKind`.
        pub(super) const PRICES: &[(&str, f64)] = &[$((stringify!($kind), $nanoseconds)),*];
    };
}

prices! {
    VisitRow = 1.054,
    FetchRow = 9.656,
    FetchRun = 42.223,
    ReadRow = 0.728,
    ReadRun = 17.582,
    MoveRow = 448.091,
    StampRow = 0.000,
    StampLine = 6.525,
    MoveStamps = 27.503,
    ScanStamp = 0.068,
    StampPage = 0.000,
    StampPageLine = 7.003,
    ChooseBound = 1.291,
    WriteEntry = 23.066,
    MovePages = 63.138,
    ReadEntry = 0.000,
    ScanPage = 0.000,
    EnterPage = 0.000,
    ScanPagedStamp = 0.034,
}
