//! How much an index does, counted in calls of the key's own code.

use std::{
    cell::Cell,
    hash::{Hash, Hasher},
};

use pagemark::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Calls {
    keys: usize,
    hashes: usize,
}

thread_local! {
    static CALLS: Cell<Calls> = Cell::default();
}

#[derive(Component)]
#[component(change = "indexed")]
struct Unit {
    team: u32,
    hp: u32,
}

#[derive(Clone, PartialEq, Eq)]
struct Team(u32);

impl Hash for Team {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let hashes = CALLS.get().hashes + 1;
        CALLS.set(Calls {
            hashes,
            ..CALLS.get()
        });
        self.0.hash(hasher);
    }
}

impl Indexer<Unit> for Team {
    type Key = Self;
    type Kind = Hashed;

    fn key(unit: &Unit) -> Self {
        let keys = CALLS.get().keys + 1;
        CALLS.set(Calls {
            keys,
            ..CALLS.get()
        });
        Self(unit.team)
    }
}

/// The calls that catching up takes.
fn catch_up(world: &World) -> [usize; 2] {
    CALLS.take();
    _ = world.index_filtered::<Unit, (), Team>();
    let Calls { keys, hashes } = CALLS.take();
    [keys, hashes]
}

fn one_team() -> (World, Vec<Entity>) {
    let mut world = World::new();
    let units = (0..50_000).map(|_| Unit { team: 0, hp: 0 });
    let entities = world.spawn_batch(units).collect();
    assert_eq!(catch_up(&world)[0], 50_000);
    (world, entities)
}

#[test]
fn catching_up_reads_only_what_was_written() {
    let (mut world, entities) = one_team();
    assert_eq!(catch_up(&world), [0, 0]);
    world.get_mut::<Unit>(entities[9]).unwrap().team = 1;
    assert_eq!(catch_up(&world), [1, 2]);
    assert_eq!(catch_up(&world), [0, 0]);
}

#[test]
fn a_write_that_leaves_the_key_touches_no_map() {
    let (mut world, entities) = one_team();
    world.get_mut::<Unit>(entities[9]).unwrap().hp = 1;
    assert_eq!(catch_up(&world), [1, 0]);
}

#[test]
fn a_despawn_from_a_crowded_key_reads_no_other_entity() {
    let (mut world, entities) = one_team();
    world.despawn(entities[9]);
    assert_eq!(catch_up(&world), [0, 1]);
}

#[test]
fn a_rewind_costs_only_the_rows_that_it_altered() {
    let (mut world, entities) = one_team();
    let before = world.checkpoint();
    world.despawn(entities[9]);
    assert_eq!(catch_up(&world), [0, 1]);
    world.rewind(before).unwrap();
    assert_eq!(catch_up(&world), [1, 1]);
}

#[test]
fn systems_and_the_world_share_one_index_and_read_each_write_once() {
    fn reader(_: Index<Unit, (), Team>) -> usize {
        CALLS.take().keys
    }

    let (mut world, entities) = one_team();
    world.get_mut::<Unit>(entities[9]).unwrap().team = 1;
    assert_eq!(world.run_system_cached(reader).unwrap(), 1);
    assert_eq!(world.run_system_cached(reader).unwrap(), 0);
    assert_eq!(catch_up(&world), [0, 0]);
}
