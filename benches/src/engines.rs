//! Compiles the one text in `workloads/` for each crate, tracking mode and storage.

#![expect(clippy::duplicate_mod, reason = "every engine runs the same text")]

use crate::harness::Workload;
use crate::work::Work;

/// The name of pagemark with `change = "indexed"`.
pub const INDEXED: &str = "indexed";
/// The name of pagemark with `change = "default"`.
pub const DEFAULT: &str = "default";
/// The name of bevy_ecs with no attribute.
pub const BEVY: &str = "bevy_ecs";

/// A crate, with one choice of component attributes.
#[derive(Clone, Copy)]
pub struct Engine {
    /// Its heading in a report.
    pub name: &'static str,
    /// Sets a piece of work up.
    pub build: fn(Work) -> Box<dyn Workload>,
}

const fn engine(name: &'static str, build: fn(Work) -> Box<dyn Workload>) -> Engine {
    Engine { name, build }
}

/// The engines that keep components in tables.
pub const TABLE: &[Engine] = &[
    engine(INDEXED, indexed::workloads::build),
    engine(DEFAULT, default::workloads::build),
    #[cfg(feature = "peers")]
    engine(BEVY, bevy::workloads::build),
    #[cfg(feature = "peers")]
    engine("bevy_ecs summary_tick", bevy_summary::summary_tick::build),
];

/// The engines that keep components in sparse sets, where bevy_ecs has no `summary_tick`.
pub const SPARSE: &[Engine] = &[
    engine("indexed sparse", indexed_sparse::workloads::build),
    engine("default sparse", default_sparse::workloads::build),
    #[cfg(feature = "peers")]
    engine("bevy_ecs sparse", bevy_sparse::workloads::build),
];

/// Gives `workloads` its `ecs` prelude and the components under test.
macro_rules! configure {
    ($ecs:ident, $($attribute:tt)*) => {
        use $ecs::prelude as ecs;

        #[derive(ecs::Component)]
        #[component($($attribute)*)]
        struct Position([f32; 3]);

        #[derive(ecs::Component)]
        #[component($($attribute)*)]
        struct Velocity([f32; 3]);

        #[derive(ecs::Component, Default)]
        #[component($($attribute)*)]
        struct Part<const GROUP: u8, const N: u8> {
            _matrix: [f32; 16],
        }
    };
}

#[path = "."]
mod indexed {
    configure!(pagemark, change = "indexed");
    pub mod workloads;
}

#[path = "."]
mod default {
    configure!(pagemark, change = "default");
    pub mod workloads;
}

#[path = "."]
mod indexed_sparse {
    configure!(pagemark, change = "indexed", storage = "SparseSet");
    pub mod workloads;
}

#[path = "."]
mod default_sparse {
    configure!(pagemark, change = "default", storage = "SparseSet");
    pub mod workloads;
}

#[cfg(feature = "peers")]
#[path = "."]
mod bevy {
    configure!(bevy_ecs, storage = "Table");
    pub mod workloads;
}

#[cfg(feature = "peers")]
#[path = "."]
mod bevy_summary {
    configure!(bevy_ecs, summary_tick);
    pub mod summary_tick;
    pub mod workloads;
}

#[cfg(feature = "peers")]
#[path = "."]
mod bevy_sparse {
    configure!(bevy_ecs, storage = "SparseSet");
    pub mod workloads;
}
