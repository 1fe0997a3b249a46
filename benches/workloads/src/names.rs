//! The contenders' headings in a table.

/// Pagemark with `change = "none"`.
pub const UNTRACKED: &str = "untracked";
/// Pagemark with `change = "default"`.
pub const DEFAULT: &str = "default";
/// Pagemark with `change = "indexed"`.
pub const INDEXED: &str = "indexed";
/// [`DEFAULT`], through `try_insert_batch`, `remove_batch` and `despawn_batch`.
pub const BATCHES: &str = "default, batches";
/// [`DEFAULT`], with every component in a sparse set.
pub const DEFAULT_SPARSE: &str = "default sparse";
/// [`INDEXED`], with every component in a sparse set.
pub const INDEXED_SPARSE: &str = "indexed sparse";
/// bevy_ecs with no attribute.
pub const BEVY: &str = "bevy_ecs";
/// bevy_ecs with `summary_tick`, and a reader that uses it.
pub const BEVY_SUMMARY: &str = "bevy_ecs summary_tick";
/// bevy_ecs, with every component in a sparse set.
pub const BEVY_SPARSE: &str = "bevy_ecs sparse";
/// The crate of that name.
pub const HECS: &str = "hecs";
/// The crate of that name.
pub const SHIPYARD: &str = "shipyard";
/// The crate of that name.
pub const LEGION: &str = "legion";
/// The crate of that name.
pub const FLECS: &str = "flecs_ecs";
/// The crate of that name.
pub const SKY: &str = "sky_ecs";
/// Plain arrays, with no ECS.
pub const FLOOR: &str = pagemark_harness::FLOOR;
