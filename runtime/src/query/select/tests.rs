//! A search must not look at what the summaries rule out. So these tests stamp a row behind the
//! summaries' back, and a query that finds that row has done too much work.
#![expect(unsafe_code, reason = "writes a stamp directly")]

use std::any::TypeId;

use crate::{
    Changed, Component, Entity, Or, QueryFilter, World,
    base::tick::{NEVER, Stamp},
    component::change::{PageTracked, RowTracked, Signal},
};

struct Plain<const SPARSE: bool = false>;
struct Paged<const SPARSE: bool = false>;

impl<const SPARSE: bool> Component for Plain<SPARSE> {
    type Tracking = RowTracked;
    const SPARSE: bool = SPARSE;
}

impl<const SPARSE: bool> Component for Paged<SPARSE> {
    type Tracking = PageTracked<256>;
    const SPARSE: bool = SPARSE;
}

fn populated() -> (World, Vec<Entity>) {
    let mut world = World::new();
    let bundle = |_| (Plain::<false>, Paged::<false>, Plain::<true>, Paged::<true>);
    let all = world.spawn_batch((0..4_096).map(bundle)).collect();
    (world, all)
}

fn stamp_in_secret(world: &World, entity: Entity, stamp: Stamp) {
    let location = world.storage.directory().locate(entity).unwrap();
    for (id, sparse) in [
        (TypeId::of::<Plain>(), false),
        (TypeId::of::<Paged>(), false),
        (TypeId::of::<Plain<true>>(), true),
        (TypeId::of::<Paged<true>>(), true),
    ] {
        let (column, row) = world.storage.find(id, sparse, entity, location).unwrap();
        // SAFETY: the column is tracked and has the row, and nobody else is using the world.
        unsafe { *column.first_stamp(Signal::Changed).add(row) = stamp };
    }
}

/// A world in which nothing has changed, a row to write, and a distant one that only looks new.
fn world_with_decoy() -> (World, Entity, Entity) {
    let (mut world, all) = populated();
    world.clear_trackers();
    stamp_in_secret(&world, all[3_000], world.window().now);
    (world, all[300], all[3_000])
}

fn write<T: Component>(world: &mut World, entity: Entity) {
    world.get_mut::<T>(entity).unwrap().set_changed();
}

fn found<F: QueryFilter>(world: &World) -> Vec<Entity> {
    world.query_filtered::<Entity, F>().iter(world).collect()
}

#[test]
fn a_written_column_is_scanned_unless_it_is_indexed() {
    let (mut world, written, decoy) = world_with_decoy();
    assert_eq!(found::<Changed<Plain>>(&world), []);
    write::<Plain>(&mut world, written);
    write::<Paged>(&mut world, written);
    write::<Paged<true>>(&mut world, written);
    assert_eq!(found::<Changed<Plain>>(&world), [written, decoy]);
    assert_eq!(found::<Changed<Paged>>(&world), [written]);
    assert_eq!(found::<Changed<Paged<true>>>(&world), [written]);
}

#[test]
fn or_drops_its_untouched_members() {
    type Filter = Or<(Changed<Plain>, Changed<Paged>, Changed<Plain<true>>)>;
    let (mut world, written, _) = world_with_decoy();
    write::<Paged>(&mut world, written);
    assert_eq!(found::<Filter>(&world), [written]);
}

#[test]
fn a_tuple_starts_from_the_member_with_the_fewest_candidates() {
    let (mut world, written, _) = world_with_decoy();
    write::<Plain>(&mut world, written);
    write::<Paged>(&mut world, written);
    assert_eq!(found::<(Changed<Plain>, Changed<Paged>)>(&world), [written]);
    assert_eq!(found::<(Changed<Paged>, Changed<Plain>)>(&world), [written]);
}

/// A query that shares its column searches in this way, so a scan would race with the writer.
#[test]
fn a_reader_that_has_seen_nothing_reads_no_stamp() {
    let (world, all) = populated();
    for &entity in &all {
        stamp_in_secret(&world, entity, NEVER);
    }
    assert_eq!(found::<Changed<Plain>>(&world), all);
    assert_eq!(found::<Changed<Paged<true>>>(&world), all);
}
