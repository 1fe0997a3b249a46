//! Resources and their change flags.

use super::Step;
use super::prelude::*;
use super::state::*;
use super::writes::use_mut;

#[derive(Resource, Debug, Default, PartialEq)]
struct Score(u32);

pub const STEPS: &[Step] = &[insert, init, remove, write, write_if_present, scope];

fn insert(s: &mut State) {
    let score = Score(s.value());
    s.world.insert_resource(score);
}

fn init(s: &mut State) {
    s.world.init_resource::<Score>();
    let score = s.world.resource::<Score>().0;
    s.note(score);
}

fn remove(s: &mut State) {
    let removed = s.world.remove_resource::<Score>();
    s.note(removed);
}

fn write(s: &mut State) {
    let (way, value) = (s.rng.u8(..), s.value());
    if s.world.get_resource::<Score>().is_some() {
        let seen = use_mut!(Score, s.world.resource_mut::<Score>(), way, value);
        s.note(seen);
    }
}

fn write_if_present(s: &mut State) {
    let (way, value) = (s.rng.u8(..), s.value());
    let seen = s
        .world
        .get_resource_mut::<Score>()
        .map(|it| use_mut!(Score, it, way, value));
    s.note(seen);
}

/// Ends the frame, because after any scope bevy_ecs calls the resource added and changed, and
/// pagemark invents no change.
fn scope(s: &mut State) {
    let (way, value) = (s.rng.u8(..), s.value());
    s.world.init_resource::<Score>();
    let (entity, seen) = s.world.resource_scope(|world, score: Mut<Score>| {
        let hidden = world.get_resource::<Score>().is_none();
        (
            world.spawn(Health(score.0)).id(),
            (hidden, use_mut!(Score, score, way, value)),
        )
    });
    s.adopt(entity);
    s.world.clear_trackers();
    s.note(seen);
}
