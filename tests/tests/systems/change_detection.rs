//! Each system sees each change once, against its own last run.

use crate::support::*;
use pagemark::{__private::skip_ticks, prelude::*};
use pagemark_tests::catch;

fn changed(rows: Query<Entity, Changed<A>>) -> Vec<Entity> {
    rows.iter().collect()
}

fn crowd(world: &mut World, size: u64) -> Vec<Entity> {
    world.spawn_batch((0..size).map(A)).collect()
}

#[test]
fn a_first_run_sees_everything_once() {
    let mut world = World::new();
    let all = crowd(&mut world, 3);
    world.clear_trackers();
    let added = |rows: Query<(), (Added<A>, Changed<A>)>| rows.iter().len();
    assert_eq!(world.run_system_cached(added).unwrap(), all.len());
    assert_eq!(world.run_system_cached(added).unwrap(), 0);
}

#[test]
fn a_system_sees_its_commands_but_not_its_writes() {
    fn touch(mut rows: Query<&mut A, Changed<A>>, mut commands: Commands) -> usize {
        commands.spawn(A(0));
        rows.iter_mut().map(|mut a| a.0 += 1).count()
    }
    let mut world = World::new();
    crowd(&mut world, 5);
    assert_eq!(
        [(); 3].map(|()| world.run_system_cached(touch).unwrap()),
        [5, 1, 1]
    );
}

#[test]
fn a_reader_sleeps_through_any_number_of_ticks() {
    let mut world = World::new();
    let all = crowd(&mut world, 2_000);
    world.run_system_cached(changed).unwrap();
    for row in [3, 1_500] {
        skip_ticks(&mut world, 1 << 33);
        world.get_mut::<A>(all[row]).unwrap().0 += 1;
    }
    skip_ticks(&mut world, 1 << 40);
    assert_eq!(
        world.run_system_cached(changed).unwrap(),
        [all[3], all[1_500]]
    );
    assert_eq!(world.run_system_cached(changed).unwrap(), []);
}

#[test]
fn stamps_may_run_out_at_any_system_of_a_threaded_run() {
    for room in 0..12 {
        let (seen, before) = Notes::pair();
        let after = seen.share();
        let mut schedule = threaded((
            move |rows: Query<(), Changed<A>>| before.push(rows.iter().len()),
            |mut rows: Query<&mut A>| rows.iter_mut().take(2).for_each(|mut a| a.0 += 1),
            move |rows: Query<(), Changed<A>>| after.push(rows.iter().len()),
        ));
        let mut world = World::new();
        crowd(&mut world, 5);
        skip_ticks(&mut world, i32::MAX as u64 - 1 - room);
        on_threads(2, || (0..4).for_each(|_| schedule.run(&mut world)));
        assert_eq!(seen.take(), [5, 5, 2, 2, 2, 2, 2, 2], "{room}");
    }
}

#[test]
fn two_writers_of_one_page_are_both_seen_by_a_reader_between_them() {
    fn write<F: QueryFilter>(mut rows: Query<&mut Sparse, F>) {
        rows.iter_mut().for_each(|mut row| row.0 += 1);
    }
    let (seen, notes) = Notes::pair();
    let read = move |rows: Query<(), Changed<Sparse>>| notes.push(rows.iter().len());
    let mut schedule = threaded((write::<With<B>>, read, write::<Without<B>>));
    let mut world = World::new();
    world.spawn((Sparse(0), B(0)));
    world.spawn(Sparse(0));
    on_threads(4, || (0..200).for_each(|_| schedule.run(&mut world)));
    assert_eq!(seen.take(), [2; 200]);
}

#[test]
fn a_parallel_reader_before_the_writer_sees_the_write_next_frame() {
    let (seen, notes) = Notes::pair();
    let read = move |rows: Query<&A, Changed<A>>| rows.par_iter().for_each(|a| notes.push(a.0));
    let write = |mut a: Single<&mut A>| a.0 += 1;
    let mut schedule = schedule((read, write.run_if(run_once)).chain());
    let mut world = World::new();
    world.spawn(A(0));
    (0..3).for_each(|_| schedule.run(&mut world));
    assert_eq!(seen.take(), [0, 1]);
}

#[test]
fn two_conditions_that_change_in_one_frame_run_the_system_once() {
    let both = || (resource_changed::<Score>, resource_changed::<Open>);
    let (runs, notes) = Notes::pair();
    let others = notes.share();
    let mut schedule = schedule((
        (move || notes.push("and"))
            .run_if(both().0)
            .run_if(both().1),
        (move || others.push("or")).run_if(both().0.or_eager(both().1)),
    ));
    let mut world = World::new();
    for _ in 0..2 {
        world.insert_resource(Score(0));
        world.insert_resource(Open);
        (0..3).for_each(|_| schedule.run(&mut world));
        assert_eq!(runs.take(), ["and", "or"]);
    }
    // Each condition is checked in every frame, so changes in two frames do not add up.
    world.insert_resource(Open);
    schedule.run(&mut world);
    world.insert_resource(Score(0));
    schedule.run(&mut world);
    assert_eq!(runs.take(), ["or", "or"]);
}

#[test]
fn every_way_to_ask_measures_from_the_last_run() {
    let mut world = World::new();
    let entity = world.spawn(A(0)).id();
    let (seen, shared) = Notes::pair();
    let (exclusive, query) = (seen.share(), seen.share());
    let systems = (
        move |world: &World| shared.push(world.entity(entity).get_ref::<A>().unwrap().is_changed()),
        move |world: &mut World| exclusive.push(world.get_mut::<A>(entity).unwrap().is_changed()),
        move |a: Single<Ref<A>>| query.push(a.is_changed()),
    );
    let mut schedule = schedule(systems.run_if(resource_exists::<Open>));
    for (open, write, expected) in [
        (true, false, &[true; 3][..]),
        (false, true, &[]),
        (false, false, &[]),
        (true, false, &[true; 3]),
        (true, false, &[false; 3]),
    ] {
        world.remove_resource::<Open>();
        open.then(|| world.insert_resource(Open));
        write.then(|| world.get_mut::<A>(entity).unwrap().0 += 1);
        world.clear_trackers();
        schedule.run(&mut world);
        assert_eq!(seen.take(), expected);
    }
}

#[test]
fn a_run_that_is_skipped_or_panics_uses_up_no_change() {
    fn wary(rows: Query<(), Changed<A>>, b: Single<&B>) -> usize {
        assert_ne!(b.0, 0);
        rows.iter().len()
    }
    let mut world = World::new();
    crowd(&mut world, 2);
    assert!(world.run_system_cached(wary).is_err());
    let b = world.spawn(B(0)).id();
    assert!(catch(|| world.run_system_cached(wary)).is_err());
    world.entity_mut(b).insert(B(1));
    assert_eq!(world.run_system_cached(wary).unwrap(), 2);
}

#[test]
fn a_rewind_undoes_a_schedule_and_an_outside_system_sees_what_it_altered() {
    #[derive(Component, Clone)]
    #[component(history)]
    struct Kept(u64);

    fn write<F: QueryFilter>(mut rows: Query<&mut Kept, F>, mut commands: Commands) {
        rows.iter_mut().take(1).for_each(|mut kept| kept.0 += 1);
        commands.spawn(Sparse(0));
    }
    fn watch(
        rows: Query<&Kept, Changed<Kept>>,
        mut gone: RemovedComponents<Sparse>,
    ) -> (Vec<u64>, usize) {
        (
            rows.iter().map(|kept| kept.0).collect(),
            gone.read().count(),
        )
    }
    let mut world = World::new();
    world.spawn_batch([Kept(10), Kept(20)]);
    world.spawn((Kept(30), B(0)));
    let before = world.checkpoint();
    let mut schedule = threaded((write::<With<B>>, write::<Without<B>>));
    on_threads(2, || schedule.run(&mut world));
    assert_eq!(
        world.run_system_cached(watch).unwrap(),
        (vec![11, 20, 31], 0)
    );
    world.rewind(before).unwrap();
    assert_eq!(world.run_system_cached(watch).unwrap(), (vec![10, 30], 2));
}
