//! The work of the shoot-out on other ECS crates, each in its own best idiom.
//!
//! bevy_ecs always tracks changes. The others track them only in the work that reads changes.

use pagemark_workloads::Engine;

#[cfg(feature = "baselines")]
#[path = "."]
mod crates {
    pub mod bevy;
    #[cfg(feature = "all")]
    pub mod flecs;
    pub mod hecs;
    #[cfg(feature = "all")]
    pub mod legion;
    pub mod shipyard;
    pub mod sky;
}

/// The peers that were built.
pub fn engines() -> Vec<Engine> {
    #[cfg(feature = "baselines")]
    {
        use crates::*;
        let others = [
            hecs::ENGINE,
            shipyard::ENGINE,
            #[cfg(feature = "all")]
            legion::ENGINE,
            #[cfg(feature = "all")]
            flecs::ENGINE,
            sky::ENGINE,
        ];
        [bevy::ENGINES, &others].concat()
    }
    #[cfg(not(feature = "baselines"))]
    Vec::new()
}
