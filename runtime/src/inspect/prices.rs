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
    VisitRow = 1.102,
    FetchRow = 10.449,
    FetchRun = 77.396,
    ReadRow = 0.500,
    ReadRun = 28.554,
    MoveRow = 426.581,
    StampRow = 0.000,
    StampLine = 7.477,
    MoveStamps = 31.254,
    ScanStamp = 0.143,
    StampPage = 0.076,
    StampPageLine = 9.200,
    ChooseBound = 0.541,
    WriteEntry = 45.530,
    MovePages = 26.693,
    ReadEntry = 0.000,
    ScanPage = 0.103,
    EnterPage = 0.000,
    ScanPagedStamp = 0.184,
}
