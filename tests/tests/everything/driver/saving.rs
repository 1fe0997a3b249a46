//! Saves, snapshots and checksums of all that a run uses.

use super::{
    derived::Pedigree,
    edit::{Ghost, Lurker, Walker, Wizard},
    script::Script,
    society::{Badge, Likes, Pin, Sash, Tally},
    turns::Diary,
    witnesses::Report,
};
use crate::{support::Ping, values::*};
use pagemark::{
    all::*,
    checksum::Checksums,
    snapshot::{Registry, Schema},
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
        types.component::<Badge>("badge");
        types.component::<Sash>("sash");
        types.component::<Pedigree>("pedigree");
        types.component::<Pin>("pin");
        types.component::<Disabled>("disabled");
        types.relationship::<ChildOf>("parent");
        types.relationship::<Likes>("likes");
        types.resource::<Tally>("tally");
        types.resource::<KeptResource>("kept");
        types.resource::<LooseResource>("loose");
        types.wait_resource::<KeptResource>("kept");
        types.wait_resource::<LooseResource>("loose");
        types.message::<Ping>("ping");
        types.skip::<Script>();
        types.skip::<Diary>();
        types.skip::<Report>();
    }
}

pub fn save(world: &World) -> Vec<u8> {
    let mut file = Vec::new();
    world.save::<Everything>(&mut file).unwrap();
    file
}

pub fn load(file: &[u8]) -> World {
    World::load::<Everything>(file).unwrap()
}

/// Unlike a save, it is the same however the world came to be.
pub fn snapshot(world: &World) -> Vec<u8> {
    bincode::serialize(&world.snapshot::<Everything>().unwrap()).unwrap()
}

pub fn checksums() -> Checksums {
    let others = Checksums::new()
        .component::<Badge>("badge")
        .component::<Disabled>("disabled")
        .relationship::<ChildOf>("parent")
        .relationship::<Likes>("likes")
        .resource::<Tally>("tally")
        .resource::<KeptResource>("kept")
        .resource::<LooseResource>("loose");
    (0..KINDS).fold(
        others,
        |sums, kind| with_kind!(kind, T => sums.component::<T>(type_name::<T>())),
    )
}
