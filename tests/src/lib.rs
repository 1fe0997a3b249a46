//! What the tests of pagemark's public API share.

pub mod components;
pub mod heap;
pub mod ledger;
mod panics;
mod seeds;

pub use panics::{catch, panic_message};
pub use seeds::for_each_seed;

/// Deep enough to overflow a stack that grows with it. Optimised builds take the size that the manual promises.
pub const LONG_CHAIN: usize = if cfg!(debug_assertions) {
    20_000
} else {
    1_000_000
};

#[cfg(doctest)]
#[doc = include_str!("../../docs/history.md")]
struct HistoryPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/simulated-time.md")]
struct SimulatedTimePage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/hooks.md")]
struct HooksPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/relationships.md")]
struct RelationshipsPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/observers.md")]
struct ObserversPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/reclaim.md")]
struct ReclaimPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rollback.md")]
struct RollbackPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/saves.md")]
struct SavesPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/snapshots.md")]
struct SnapshotsPage;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/world.md")]
struct WorldPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/queries.md")]
struct QueriesPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/change-detection.md")]
struct ChangeDetectionPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/changes.md")]
struct ChangesPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/transforms.md")]
struct TransformsPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/first-program.md")]
struct FirstProgramPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/systems.md")]
struct SystemsPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/turns.md")]
struct TurnsPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/coming-from-bevy.md")]
struct ComingFromBevyPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/timelines.md")]
struct TimelinesPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/indexes.md")]
struct IndexesPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/totals.md")]
struct TotalsPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/inspector.md")]
struct InspectorPage;
