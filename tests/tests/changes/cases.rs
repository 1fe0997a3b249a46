//! What random edits do not reach.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pagemark::all::*;
use pagemark_tests::catch;

use crate::script::{A, B, Changes, populate};

/// Those that left, entered and were updated.
type Lists = [Vec<Entity>; 3];

fn lists<D: ChangesData, F: ChangesFilter>(changes: QueryChanges<D, F>) -> Lists {
    let [entered, updated] = [changes.entered(), changes.updated()].map(|it| it.map(|it| it.0));
    [
        changes.left().collect(),
        entered.collect(),
        updated.collect(),
    ]
}

fn values(changes: ValueChanges<A>) -> Changes {
    let numbers = |it: Change<A>| (it.entity, it.old.map(|it| it.0), it.new.map(|it| it.0));
    changes.iter().map(numbers).collect()
}

const NOTHING: Lists = [const { Vec::new() }; 3];

#[test]
fn an_id_that_is_handed_out_again_is_updated_whatever_the_data() {
    let mut world = World::new();
    let reader = world.register_system(lists::<(), With<B>>);
    let start = world.checkpoint();
    let entity = world.spawn(B(0)).id();
    assert_eq!(
        world.run_system(reader).unwrap(),
        [vec![], vec![entity], vec![]]
    );
    world.rewind(start).unwrap();
    assert_eq!(world.spawn_empty().insert(B(1)).id(), entity);
    assert_eq!(
        world.run_system(reader).unwrap(),
        [vec![], vec![], vec![entity]]
    );
}

#[test]
fn an_entity_that_a_seek_brings_back_is_updated_whatever_the_data() {
    let mut world = World::new();
    let readers = [
        world.register_system(lists::<(), With<B>>),
        world.register_system(lists::<&B, ()>),
    ];
    let run = |world: &mut World| readers.map(|it| world.run_system(it).unwrap());
    world.spawn(B(0));
    let start = world.checkpoint();
    let entity = world.spawn(B(1)).id();
    let spawned = world.checkpoint();
    world.seek(start).unwrap();
    assert_eq!(world.spawn(B(2)).id(), entity);
    run(&mut world);
    let updated = [(); 2].map(|()| [vec![], vec![], vec![entity]]);

    // The redo gives the id back to its first owner.
    world.seek(spawned).unwrap();
    assert_eq!(run(&mut world), updated);

    world.despawn(entity);
    world.rewind(spawned).unwrap();
    assert_eq!(run(&mut world), updated);
    assert_eq!(run(&mut world), [NOTHING; 2]);
}

#[test]
fn what_came_and_went_and_a_bypassed_write_are_not_seen() {
    #[derive(Component)]
    struct Quiet(u32);

    let mut world = World::new();
    let reader = world.register_system(lists::<&Quiet, Without<B>>);
    let entity = world.spawn(Quiet(0)).id();
    world.run_system(reader).unwrap();
    world.spawn(Quiet(0)).despawn();
    world.entity_mut(entity).insert(B(0)).remove::<B>();
    (world.get_mut::<Quiet>(entity).unwrap())
        .bypass_change_detection()
        .0 += 1;
    assert_eq!(world.run_system(reader).unwrap(), NOTHING);
}

type Members<'w, 's> = (
    Query<'w, 's, &'static mut A>,
    QueryChanges<'w, 's, &'static A>,
    ValueChanges<'w, 's, A>,
);

fn write_and_read(mut set: ParamSet<Members>) -> (Lists, Changes) {
    (set.p0().iter_mut().filter(|a| a.0 < 2)).for_each(|mut a| a.0 += 1);
    (lists(set.p1()), values(set.p2()))
}

fn assert_own_writes_come_next(
    mut run: impl FnMut(&mut World) -> (Lists, Changes),
    mut world: World,
) {
    let it = world.spawn(A(0)).id();
    let first = ([vec![], vec![it], vec![]], vec![(it, None, Some(0))]);
    assert_eq!(run(&mut world), first);
    for old in [0, 1] {
        let change = (it, Some(old), Some(old + 1));
        assert_eq!(run(&mut world), ([vec![], vec![], vec![it]], vec![change]));
    }
    assert_eq!(run(&mut world), (NOTHING, vec![]));
}

#[test]
fn own_writes_show_in_the_next_run() {
    let run = |world: &mut World| world.run_system_cached(write_and_read).unwrap();
    assert_own_writes_come_next(run, World::new());

    let mut world = World::new();
    let mut state = SystemState::<ParamSet<Members>>::new(&mut world);
    assert_own_writes_come_next(|it| write_and_read(state.get_mut(it).unwrap()), world);
}

#[test]
fn a_state_on_a_shared_world_hears_each_entry_once_up_to_the_last_stamp() {
    let mut world = World::new();
    let mut state = SystemState::<QueryChanges<&A>>::new(&mut world);
    let left = pagemark::__private::stamps_left(&world);
    pagemark::__private::skip_ticks(&mut world, left - 2);
    for _ in 0..5 {
        let entity = world.spawn(A(0)).id();
        assert_eq!(lists(state.get(&world).unwrap())[1], [entity]);
    }
}

#[test]
fn a_run_that_is_skipped_or_panics_uses_nothing_up() {
    #[derive(Resource)]
    struct Panics(bool);

    fn read(
        query: QueryChanges<&A>,
        all: ValueChanges<A>,
        panics: Res<Panics>,
    ) -> (Lists, Changes) {
        assert!(!panics.0, "on purpose");
        (lists(query), values(all))
    }
    let mut world = World::new();
    let id = world.register_system(read);
    let fail_and_run = |world: &mut World, meanwhile: &dyn Fn(&mut World)| {
        world.remove_resource::<Panics>();
        assert!(world.run_system(id).is_err());
        world.insert_resource(Panics(true));
        assert!(catch(|| world.run_system(id)).is_err());
        meanwhile(world);
        world.insert_resource(Panics(false));
        world.run_system(id).unwrap()
    };
    let [first, second] = [1, 2].map(|n| world.spawn(A(n)).id());
    assert_eq!(fail_and_run(&mut world, &|_| {}).0[1], [first, second]);

    world.despawn(first);
    let [third, fourth] = [3, 4].map(|n| world.spawn(A(n)).id());
    world.get_mut::<A>(second).unwrap().0 = 5;
    let (query, all) = fail_and_run(&mut world, &|world| _ = world.despawn(fourth));
    assert_eq!(query, [[first], [third], [second]]);
    let expected = [
        (first, Some(1), None),
        (third, None, Some(3)),
        (second, Some(2), Some(5)),
    ];
    assert_eq!(all, expected);
}

#[test]
fn only_changed_values_are_cloned_and_a_panic_in_that_loses_nothing() {
    static CLONES_LEFT: AtomicUsize = AtomicUsize::new(1_000);

    #[derive(Component)]
    struct Counted(u32);

    impl Clone for Counted {
        fn clone(&self) -> Self {
            assert_ne!(CLONES_LEFT.fetch_sub(1, Relaxed), 0, "on purpose");
            Self(self.0)
        }
    }

    let mut world = World::new();
    let all = Vec::from_iter(world.spawn_batch((0..1_000).map(Counted)));
    let id = world.register_system(|changes: ValueChanges<Counted>| {
        Vec::from_iter(changes.iter().map(|it| it.old.map(|old| old.0)))
    });
    assert_eq!(world.run_system(id).unwrap(), [None; 1_000]);
    world.despawn(all[3]);
    (all[7..9].iter()).for_each(|&it| world.get_mut::<Counted>(it).unwrap().0 = 0);
    CLONES_LEFT.store(1, Relaxed);
    assert!(catch(|| world.run_system(id)).is_err());
    CLONES_LEFT.store(2, Relaxed);
    assert_eq!(world.run_system(id).unwrap(), [3, 7, 8].map(Some));
}

#[test]
fn readers_on_threads_hear_the_writers_before_them_and_then_those_after() {
    #[derive(Resource, Default)]
    struct Counts(Vec<[usize; 2]>);

    fn write<const ROW: usize>(mut all: Query<&mut A>) {
        all.iter_mut().nth(ROW).unwrap().0 += 1;
    }
    fn count(query: QueryChanges<&A>, all: ValueChanges<A>, mut counts: ResMut<Counts>) {
        counts.0.push([query.updated().len(), all.len()]);
    }
    let mut world = World::new();
    world.init_resource::<Counts>();
    populate(&mut world, 10);
    let mut schedule = Schedule::default();
    schedule.set_threading(Threading::Always);
    schedule.add_systems((write::<0>, count, write::<1>, |_: QueryChanges<&B>| {}));
    (0..3).for_each(|_| schedule.run(&mut world));
    assert_eq!(world.resource::<Counts>().0, [[0, 10], [2, 2], [2, 2]]);
}

#[test]
fn links_are_followed_through_a_rewind_and_a_linked_despawn() {
    let mut world = World::new();
    let reader = world.register_system(lists::<AnyOf<(&Children, &ChildOf)>, ()>);
    let run = |world: &mut World| {
        let mut lists = world.run_system(reader).unwrap();
        lists.iter_mut().for_each(|list| list.sort_unstable());
        lists
    };
    let parent = world.spawn_empty().id();
    let first = world.spawn(ChildOf(parent)).id();
    assert_eq!(run(&mut world), [vec![], vec![parent, first], vec![]]);
    let before = world.checkpoint();
    let second = world.spawn(ChildOf(parent)).id();
    assert_eq!(run(&mut world), [vec![], vec![second], vec![parent]]);
    world.rewind(before).unwrap();
    assert_eq!(run(&mut world), [vec![second], vec![], vec![parent]]);
    world.despawn(parent);
    assert_eq!(run(&mut world), [vec![parent, first], vec![], vec![]]);
}

#[test]
fn an_observer_hears_what_happened_since_its_last_event() {
    #[derive(Event)]
    struct Ask;

    #[derive(Resource, Default)]
    struct Answers(Vec<Changes>);

    let mut world = World::new();
    world.init_resource::<Answers>();
    world.add_observer(
        |_: On<Ask>, all: ValueChanges<A>, mut to: ResMut<Answers>| {
            to.0.push(values(all));
        },
    );
    let it = world.spawn(A(0)).id();
    world.trigger(Ask);
    world.get_mut::<A>(it).unwrap().0 = 1;
    (0..2).for_each(|_| world.trigger(Ask));
    let expected = [
        vec![(it, None, Some(0))],
        vec![(it, Some(0), Some(1))],
        vec![],
    ];
    assert_eq!(world.resource::<Answers>().0, expected);
}
