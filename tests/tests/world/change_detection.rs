//! Cases in which change detection is known to go wrong elsewhere.

use crate::support::*;
use pagemark::__private::skip_ticks;
use pagemark::prelude::*;
use pagemark_tests::components::*;
use pagemark_tests::{each_of, each_tracked};
use std::thread;

/// Declares tests that run for every tracked component `$T`, at every kind of table size.
macro_rules! in_every_mode {
    ($(fn $name:ident<$T:ident>($rows:ident) $body:block)*) => {$(
        #[test]
        fn $name() {
            fn case<$T: Kind + Tracked>($rows: usize)
            where
                for<'w> Mut<'w, $T>: Send,
            $body
            for rows in TABLE_SIZES {
                each_tracked!(T => {
                    println!("{} in {rows} rows", std::any::type_name::<T>());
                    case::<T>(rows);
                });
            }
        }
    )*};
}

in_every_mode! {
    fn everything_is_added_and_changed_once<T>(rows) {
        let mut world = World::new();
        let all: Vec<_> = world.spawn_batch((0..rows as u32).map(T::new)).collect();
        assert_eq!(matching::<(Added<T>, Changed<T>)>(&world), all);
        world.clear_trackers();
        assert_eq!(matching::<Or<(Added<T>, Changed<T>)>>(&world), []);
    }

    fn a_reader_asleep_for_billions_of_ticks_sees_exactly_the_writes<T>(rows) {
        let (mut world, all) = settled::<T>(rows);
        write::<T>(&mut world, all[7]);
        world.clear_trackers();
        for (nth, ticks) in [1 << 31, 1 << 31, 1 << 32, (1 << 32) - 1, 1 << 50].into_iter().enumerate() {
            write::<T>(&mut world, all[nth]);
            skip_ticks(&mut world, ticks);
            assert_eq!(matching::<Changed<T>>(&world), all[..=nth]);
            assert_eq!(matching::<Added<T>>(&world), []);
        }
        world.clear_trackers();
        assert_eq!(matching::<Changed<T>>(&world), []);
    }

    fn frames_stay_exact_while_the_clock_crosses_a_power_of_two<T>(rows) {
        for edge in [1 << 31, 1 << 32] {
            let (mut world, all) = settled::<T>(rows);
            skip_ticks(&mut world, edge - 6);
            for &entity in &all[..8] {
                write::<T>(&mut world, entity);
                assert_eq!(matching::<Changed<T>>(&world), [entity]);
                world.clear_trackers();
            }
        }
    }

    fn moving_table_neither_invents_nor_loses_a_change<T>(rows) {
        let (mut world, all) = settled::<T>(rows);
        let (untouched, written, last) = (all[0], all[1], all[rows - 1]);
        write::<T>(&mut world, written);
        write::<T>(&mut world, last);
        // `last` is swapped into the hole that `untouched` leaves.
        for entity in [untouched, written] {
            world.entity_mut(entity).insert(Untracked::new(0));
            assert_eq!(matching::<Changed<T>>(&world), [written, last]);
            assert_eq!(matching::<Added<T>>(&world), []);
        }
    }

    fn the_row_that_replaces_a_despawned_one_keeps_its_own_ticks<T>(rows) {
        let (mut world, all) = settled::<T>(rows);
        write::<T>(&mut world, all[0]);
        world.despawn(all[0]);
        assert_eq!(matching::<Changed<T>>(&world), []);

        let newest = world.spawn(T::new(0)).id();
        world.despawn(all[1]);
        assert_eq!(matching::<(Added<T>, Changed<T>)>(&world), [newest]);
    }

    fn an_absent_component_counts_as_unchanged<T>(rows) {
        let (mut world, all) = settled::<Untracked>(rows);
        world.entity_mut(all[3]).insert(T::new(0));
        assert_eq!(matching::<Or<(Changed<T>, Changed<Plain>, Added<Page16Sparse>)>>(&world), [all[3]]);
        let mut query = world.query::<Option<Ref<T>>>();
        let changed = query.iter(&world).flatten().filter(Ref::is_changed);
        assert_eq!(changed.count(), 1);
        assert_eq!(query.iter(&world).count(), rows);
    }

    fn removing_and_inserting_adds_but_overwriting_does_not<T>(rows) {
        let (mut world, all) = settled::<T>(rows);
        world.entity_mut(all[2]).remove::<T>().insert(T::new(0));
        world.entity_mut(all[5]).insert(T::new(0));
        assert_eq!(matching::<Added<T>>(&world), [all[2]]);
        assert_eq!(matching::<Changed<T>>(&world), [all[2], all[5]]);
    }

    fn a_row_written_many_times_comes_once<T>(rows) {
        let (mut world, all) = settled::<T>(rows);
        let ends = [all[0], all[rows - 1]];
        for nth in 0..200 {
            write::<T>(&mut world, ends[nth % 2]);
            assert_eq!(matching::<Changed<T>>(&world), ends[..=nth.min(1)]);
        }
    }

    fn threads_that_write_in_one_page_are_all_seen<T>(rows) {
        let (mut world, all) = settled::<T>(rows);
        let mut query = world.query::<&mut T>();
        let chosen = [all[1], all[2], all[4]];
        thread::scope(|scope| {
            for mut target in query.get_many_mut(&mut world, chosen).unwrap() {
                scope.spawn(move || target.set(9));
            }
        });
        assert_eq!(matching::<Changed<T>>(&world), chosen);
    }
}

/// The table is longer than 64 of the largest pages, so every page size has several groups.
#[test]
fn changes_at_the_edges_of_pages_and_groups_are_found() {
    const ROWS: usize = 64 * 4096 + 4097;
    let (mut world, all) = settled::<(Plain, Page16, Page256, Page4096)>(ROWS);
    let edges = [16, 64, 256, 64 * 16, 4096, 64 * 256, 64 * 4096, ROWS - 1];
    let ends = edges.map(|edge| all[edge - 1]);
    let starts = edges.map(|edge| all[edge]);
    each_of!(T => {
        // Inserts stamp pages, where scattered fetches go to the journal.
        for &entity in &ends {
            world.entity_mut(entity).insert(T::new(0));
        }
        assert_eq!(matching::<Changed<T>>(&world), ends);
        world.clear_trackers();
        for &entity in &starts {
            write::<T>(&mut world, entity);
        }
        assert_eq!(matching::<Changed<T>>(&world), starts);
    }; Plain, Page16, Page256, Page4096);
}

#[test]
fn long_runs_of_changes_in_a_large_table_come_once_and_in_order() {
    #[derive(Component)]
    struct Row(u32);

    const ROWS: u32 = 140_003;
    let is_written = |row: u32| !(70_001..100_000).contains(&row) || row.is_multiple_of(3);
    let mut world = World::new();
    world.spawn_batch((0..ROWS).map(Row));
    world.clear_trackers();
    let mut all = world.query::<&mut Row>();
    let written = all.iter_mut(&mut world).filter(|row| is_written(row.0));
    written.for_each(|mut row| row.set_changed());
    let expected: Vec<u32> = (0..ROWS).filter(|&row| is_written(row)).collect();

    let mut changed = world.query_filtered::<&Row, Changed<Row>>();
    for by_next in [0, 65_535, 65_536, 65_601, expected.len()] {
        let mut rows = changed.iter(&world);
        let mut seen: Vec<u32> = (0..by_next).map(|_| rows.next().unwrap().0).collect();
        assert_eq!(rows.len(), expected.len() - by_next);
        rows.for_each(|row| seen.push(row.0));
        assert_eq!(seen, expected);
    }
}
