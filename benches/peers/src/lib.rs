//! The work of the shoot-out on other ECS crates, each in its own best idiom.
//!
//! bevy_ecs always tracks changes. The others track them only in the work that reads changes.

use pagemark_workloads::Engine;

#[cfg(feature = "all")]
#[path = "."]
mod crates {
    pub mod bevy;
    pub mod flecs;
    pub mod hecs;
    pub mod legion;
    pub mod shipyard;
}

/// The peers that were built.
pub fn engines() -> Vec<Engine> {
    #[cfg(feature = "all")]
    {
        use crates::*;
        let others = [
            hecs::ENGINE,
            shipyard::ENGINE,
            legion::ENGINE,
            flecs::ENGINE,
        ];
        [bevy::ENGINES, &others].concat()
    }
    #[cfg(not(feature = "all"))]
    Vec::new()
}
