//! Rewinding eight frames, and playing them again.

use pagemark::prelude::*;

use crate::counted;
use crate::values::{Recorded, bump_each, populate, total};

const FRAMES: usize = 8;
const WRITES_PER_FRAME: usize = 1_000;

pub fn rewind_and_replay() -> u64 {
    let (mut world, entities) = populate::<Recorded>();
    let play = |world: &mut World, script: &[Entity]| {
        for writes in script.chunks(WRITES_PER_FRAME).take(FRAMES) {
            bump_each::<Recorded>(world, writes);
            world.checkpoint();
        }
    };
    let start = world.checkpoint();
    play(&mut world, &entities);
    counted(&mut || {
        world.rewind(start).expect("it is kept");
        play(&mut world, &entities[FRAMES * WRITES_PER_FRAME..]);
    });
    total::<Recorded>(&world)
}
