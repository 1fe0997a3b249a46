//! Snapshots and checksums of all that a run uses.

use super::{
    edit::{Ghost, Lurker, Walker, Wizard},
    script::Script,
    turns::Diary,
    witnesses::Report,
};
use crate::values::*;
use pagemark::{
    checksum::Checksums,
    prelude::*,
    snapshot::{Loaded, Registry, Schema},
};
use std::any::type_name;

pub struct Everything;

impl Schema for Everything {
    fn register(types: &mut impl Registry) {
        const CHANGED: [&str; KINDS] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];
        const KEY: [&str; KINDS] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"];
        for kind in 0..KINDS {
            with_kind!(kind, T => {
                types.component::<T>(CHANGED[kind]);
                types.wait_changed::<T>(CHANGED[kind]);
                types.wait_key::<T>(KEY[kind]);
            });
        }
        types.component::<Walker>("walker");
        types.component::<Lurker>("lurker");
        types.component::<Ghost>("ghost");
        types.component::<Wizard>("wizard");
        types.resource::<KeptResource>("kept");
        types.resource::<LooseResource>("loose");
        types.wait_resource::<KeptResource>("kept");
        types.wait_resource::<LooseResource>("loose");
        types.skip::<Script>();
        types.skip::<Diary>();
        types.skip::<Report>();
    }
}

pub fn save(world: &World) -> Vec<u8> {
    bincode::serialize(&world.snapshot::<Everything>().unwrap()).unwrap()
}

pub fn load(file: &[u8]) -> World {
    let loaded: Loaded<Everything> = bincode::deserialize(file).unwrap();
    loaded.into_world()
}

pub fn checksums() -> Checksums {
    let resources = Checksums::new()
        .resource::<KeptResource>("kept")
        .resource::<LooseResource>("loose");
    (0..KINDS).fold(
        resources,
        |sums, kind| with_kind!(kind, T => sums.component::<T>(type_name::<T>())),
    )
}
