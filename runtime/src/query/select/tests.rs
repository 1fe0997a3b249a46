//! A search must not look at what the summaries rule out. So these tests stamp a row behind the
//! summaries' back, and a query that finds that row has done too much work.
#![expect(unsafe_code, reason = "writes a stamp directly")]

use std::any::TypeId;

use crate::{
    Added, Changed, Component, Entity, Or, Query, QueryFilter, Schedule, With, Without, World,
    base::tick::{NEVER, Stamp},
    component::change::{Kept, PageTracked, RowTracked, Signal, Untracked},
    world::feed::Feed,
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

#[derive(Clone)]
struct WithHistory;

impl Component for WithHistory {
    type Tracking = Kept<PageTracked<256>, false, false>;
}

struct Tag<const N: usize, const SPARSE: bool = false>;

impl<const N: usize, const SPARSE: bool> Component for Tag<N, SPARSE> {
    type Tracking = Untracked;
    const SPARSE: bool = SPARSE;
}

fn populated() -> (World, Vec<Entity>) {
    let mut world = World::new();
    let bundle = |_| {
        (
            Plain::<false>,
            Paged::<false>,
            Plain::<true>,
            Paged::<true>,
            WithHistory,
        )
    };
    let all = world.spawn_batch((0..4_096).map(bundle)).collect();
    (world, all)
}

fn stamp_in_secret(world: &World, entity: Entity, stamp: Stamp) {
    let location = world.storage.directory().locate(entity).unwrap();
    for (id, sparse) in [
        (TypeId::of::<Plain>(), false),
        (TypeId::of::<Paged>(), false),
        (TypeId::of::<WithHistory>(), false),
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

/// A query that shares its column finds its own rows in this way, so a scan would race with the writer.
#[test]
fn a_reader_that_has_seen_nothing_reads_no_stamp() {
    let (world, all) = populated();
    for &entity in &all {
        stamp_in_secret(&world, entity, NEVER);
    }
    assert_eq!(found::<Changed<Plain>>(&world), all);
    assert_eq!(found::<Changed<Paged<true>>>(&world), all);
}

/// Puts the first 128 of `entities` in a table each.
fn spread(world: &mut World, entities: &[Entity]) {
    for (number, &entity) in entities[..128].iter().enumerate() {
        macro_rules! tag {
            ($($bit:literal)*) => {$(
                if number >> $bit & 1 == 1 {
                    world.entity_mut(entity).insert(Tag::<$bit>);
                }
            )*};
        }
        tag!(0 1 2 3 4 5 6);
    }
}

#[test]
fn readers_visit_only_the_written_ones_of_many_tables() {
    let (mut world, all) = populated();
    spread(&mut world, &all);
    let feed = Feed::<Paged>::new(world.reader(), &[]);
    feed.read(world.reader(), |_| {});
    world.clear_trackers();
    let (written, decoy, now) = (all[50], all[40], world.window().now);
    stamp_in_secret(&world, decoy, now);
    let location = world.storage.directory().locate(decoy).unwrap();
    for column in world.storage.tables()[location.table].columns() {
        column.summary(Signal::Changed).open_in_secret(now);
    }
    assert!(!feed.has_news(world.reader()));
    let mut query = world.query_filtered::<Entity, Changed<Plain>>();
    assert!(query.query(&world).is_empty());

    write::<Plain>(&mut world, written);
    write::<Paged<true>>(&mut world, all[3_000]);
    assert_eq!(found::<Changed<Plain>>(&world), [written]);
    type Either = Or<(Changed<Plain>, Added<Paged>, Changed<Paged<true>>)>;
    assert_eq!(found::<Either>(&world), [all[3_000], written]);
    let mut told = Vec::new();
    let in_simulated_time = Feed::<Plain, _>::in_simulated_time(&mut world, &[]);
    in_simulated_time.writes(world.reader(), now - 1, |entity| told.push(entity));
    assert_eq!(told, [written]);
}

#[test]
fn a_reader_beside_a_writer_keeps_to_the_summaries() {
    fn check<T: crate::Tracked, Player: Component>(player: Player) {
        let (mut world, all) = populated();
        world.entity_mut(all[9]).insert(player);
        let system = world.register_system(
            |mut players: Query<&mut T, With<Player>>,
             others: Query<Entity, (Changed<T>, Without<Player>)>| {
                players.iter_mut().for_each(|mut it| it.set_changed());
                Vec::from_iter(&others)
            },
        );
        assert_eq!(world.run_system(system).unwrap().len(), all.len() - 1);
        stamp_in_secret(&world, all[3_000], world.window().now);
        write::<T>(&mut world, all[300]);
        assert_eq!(world.run_system(system).unwrap(), [all[300]]);
    }
    check::<WithHistory, _>(Tag::<0>);
    check::<WithHistory, _>(Tag::<0, true>);
    check::<Paged, _>(Tag::<0, true>);
    check::<Paged<true>, _>(Tag::<0>);
}

/// Only a scan in bulk finds the decoy. A test of each row would read its history's header.
#[test]
fn a_simulated_reader_that_is_past_the_last_rewind_scans_in_bulk() {
    let (mut world, all) = populated();
    let (sender, receiver) = std::sync::mpsc::channel();
    let mut schedule = Schedule::rewindable();
    schedule.add_systems(move |changed: Query<Entity, Changed<WithHistory>>| {
        sender.send(Vec::from_iter(&changed)).unwrap();
    });
    let start = world.checkpoint();
    world.rewind(start).unwrap();
    world.forget_all();
    schedule.run(&mut world);
    stamp_in_secret(&world, all[3], world.window().now);
    write::<WithHistory>(&mut world, all[2]);
    schedule.run(&mut world);
    assert_eq!(receiver.try_iter().last().unwrap(), all[2..4]);
}

#[test]
fn the_bounds_of_many_tables_are_renumbered_with_the_rows() {
    let (mut world, all) = populated();
    spread(&mut world, &all);
    world.advance(1 << 30);
    write::<Plain>(&mut world, all[7]);
    world.advance(1 << 31);
    assert_eq!(found::<Changed<Plain>>(&world).len(), all.len());
    world.clear_trackers();
    let columns = world.storage.tables().with_column(TypeId::of::<Plain>());
    let bound = columns.unwrap().bound(Signal::Changed).unwrap();
    assert!(bound.get() < world.window().now);
    write::<Plain>(&mut world, all[8]);
    assert_eq!(found::<Changed<Plain>>(&world), [all[8]]);
}
