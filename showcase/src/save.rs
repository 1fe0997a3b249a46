//! Saving and loading. The map, the scene and the selection are left out by their attributes, and
//! indexes and totals are built again at their first use.

use std::error::Error;

use pagemark::{
    all::*,
    snapshot::{Registry, SaveError, Schema},
};

use crate::{
    City,
    components::{Building, Clock, Look, Lot, Offset, Pose, Route},
    terrain::Terrain,
};

impl Schema for City {
    fn register(types: &mut impl Registry) {
        types.resource::<Clock>("clock");
        types.resource::<Terrain>("terrain");
        types.component::<Lot>("lot");
        types.component::<Building>("building");
        types.component::<Route>("route");
        types.component::<Offset>("offset");
        types.component::<Pose>("pose");
        types.component::<Look>("look");
        types.relationship::<ChildOf>("part of");
    }
}

impl City {
    /// The moment that is shown, without its history.
    pub fn save(&self) -> Result<Vec<u8>, SaveError> {
        let mut file = Vec::new();
        self.world.save::<Self>(&mut file)?;
        Ok(file)
    }

    /// Becomes the saved city. After an error, which is worded for the player, nothing has changed.
    pub fn load(&mut self, file: &[u8]) -> Result<(), Box<dyn Error>> {
        let mut world = World::load::<Self>(file)?;
        if !is_city(&world) {
            return Err("the saved world is not a city".into());
        }
        world.resume_simulation();
        *self = Self::from_world(world, self.history.budget());
        Ok(())
    }
}

/// A save that is whole may still be that of another program. Drawing counts on each entity being
/// either a building on the map or a piece of a vehicle.
fn is_city(world: &World) -> bool {
    let Some(terrain) = world.get_resource::<Terrain>() else {
        return false;
    };
    let mut lots =
        world.query_filtered::<&Lot, (With<Building>, Without<Pose>, Without<ChildOf>)>();
    let mut pieces = world.query_filtered::<(), (With<Pose>, With<Look>, Without<Lot>)>();
    world.contains_resource::<Clock>()
        && terrain.blocks > 0
        && i64::from(terrain.blocks).pow(2) == terrain.zones.len() as i64
        && lots.iter(world).all(|lot| terrain.is_lot(lot.at))
        && lots.iter(world).count() + pieces.iter(world).count() == world.entity_count() as usize
}
