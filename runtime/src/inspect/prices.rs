//! The constants of the cost model: what one unit of each kind of work takes, in nanoseconds.
//!
//! After a change to the speed of writes, scans or moves, this prints them anew:
//!
//! ```sh
//! cargo bench -p pagemark-benches --features inspect --bench inspect_targets -- refit
//! ```

macro_rules! prices {
    ($($task:ident = $nanoseconds:literal,)*) => {
        /// A kind of work. `model` says when each is needed.
        #[derive(Clone, Copy)]
        pub(super) enum Task { $($task),* }

        /// In the order of `Task`.
        pub(super) const PRICES: &[(&str, f64)] = &[$((stringify!($task), $nanoseconds)),*];
    };
}

prices! {
    VisitRow = 1.0,
    FetchRow = 5.0,
    FetchRun = 50.0,
    ReadRow = 1.0,
    ReadRun = 10.0,
    MoveRow = 100.0,
    StampRow = 0.1,
    StampLine = 2.0,
    MoveStamps = 20.0,
    ScanStamp = 0.3,
    StampPage = 0.1,
    StampPageLine = 5.0,
    ChooseBound = 1.0,
    WriteEntry = 3.0,
    MovePages = 5.0,
    ReadEntry = 3.0,
    ScanPage = 0.4,
    EnterPage = 30.0,
    ScanPagedStamp = 0.4,
}
