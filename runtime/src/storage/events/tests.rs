use super::*;
use crate::{
    World,
    component::{Component, change::Untracked},
    storage::{
        One,
        slow_path::{COUNTING_MOVES, EditKind, RECLAIMING, RECORDING},
    },
};

struct Part<const N: usize, const SPARSE: bool>;

impl<const N: usize, const SPARSE: bool> Component for Part<N, SPARSE> {
    type Tracking = Untracked;
    const SPARSE: bool = SPARSE;
}

fn subscribe(world: &World, ty: TypeId, topic: Topic, simulated: bool) -> Subscription {
    world.storage.subscribe(LogKey {
        ty,
        topic,
        simulated,
    })
}

fn each_topic_hears_of_its_edits<T: Component>(new: fn() -> T) {
    let mut world = World::new();
    let mut readers = [TypeId::of::<T>(), EXISTENCE]
        .map(|ty| Topic::ALL.map(|topic| subscribe(&world, ty, topic, false)));
    let mut simulated = subscribe(&world, TypeId::of::<T>(), Topic::Losses, true);
    let mut heard = |world: &World| {
        let count = |it: &mut Subscription| it.reader(&world.storage.events).read().count();
        (readers.each_mut()).map(|of_type| of_type.each_mut().map(count))
    };

    let entity = world.spawn(new()).id();
    assert_eq!(heard(&world), [[0, 1, 0, 1], [0, 1, 0, 1]]);
    world.spawn_batch([new(), new()]);
    assert_eq!(heard(&world), [[0, 2, 0, 2], [0, 2, 0, 2]]);
    world.entity_mut(entity).insert(new());
    assert_eq!(heard(&world), [[0, 1, 0, 0], [0, 0, 0, 0]]);
    assert!(world.entity_mut(entity).take::<T>().is_some());
    assert_eq!(heard(&world), [[0, 0, 1, 0], [0, 0, 0, 0]]);
    world.entity_mut(entity).insert(new());
    assert_eq!(heard(&world), [[1, 1, 0, 0], [0, 0, 0, 0]]);

    let before = world.checkpoint();
    world.despawn(entity);
    world.spawn(new());
    world.spawn(new()).despawn();
    assert_eq!(heard(&world), [[0, 2, 2, 2], [0, 2, 2, 2]]);
    // The entity that came and went is no news.
    world.rewind(before).unwrap();
    assert_eq!(heard(&world), [[1, 1, 1, 1], [1, 1, 1, 1]]);
    assert_eq!(simulated.reader(&world.storage.events).len(), 1);
}

#[test]
fn each_topic_hears_of_its_edits_in_either_storage() {
    each_topic_hears_of_its_edits(|| Part::<0, false>);
    each_topic_hears_of_its_edits(|| Part::<0, true>);
}

#[test]
fn a_type_is_logged_only_while_it_has_a_reader() {
    let mut world = World::new();
    let key = subscribe(&world, EXISTENCE, Topic::Losses, false).key;
    (0..100).for_each(|_| world.spawn_empty().despawn());
    assert!(world.storage.events.log(key).is_none());
}

#[test]
fn a_reader_leaves_the_edits_of_other_types_on_their_fast_paths() {
    macro_rules! ids {
        ($($n:literal)*) => { [$(TypeId::of::<Part<$n, false>>()),*] };
    }
    let [read, others @ ..] = ids!(0 1 2 3 4 5 6 7 8 9 10 11);
    let mut world = World::new();
    let _readers = Topic::ALL.map(|topic| subscribe(&world, read, topic, false));
    for edit in [EditKind::Spawn, EditKind::Insert, EditKind::Removal] {
        let mut is_slow = |id| world.storage.slow_path.apply_to(edit, type_bit(id));
        assert!(is_slow(read));
        // About one type in 61 has the same bit.
        assert!(others.into_iter().filter(|&id| is_slow(id)).count() < 5);
    }
}

#[test]
fn a_type_that_shares_its_bit_with_a_read_one_stays_on_its_fast_paths() {
    type Unread = (One<Part<0, false>>, One<Part<0, true>>);
    let mut world = World::new();
    let entity = world.spawn((Part::<0, false>, Part::<0, true>)).id();
    let location = world.storage.directory.locate(entity).unwrap();
    // As if so many other types had readers that every bit is set.
    let all_types = !(RECORDING | RECLAIMING | COUNTING_MOVES);
    (Topic::ALL.into_iter()).for_each(|topic| world.storage.slow_path.add_reader(all_types, topic));
    let slow_paths = |storage: &mut Storage| {
        let edits = [EditKind::Spawn, EditKind::Insert, EditKind::Removal];
        let slow = edits.map(|edit| storage.edits_slowly::<Unread>(edit));
        (slow, storage.despawns_slowly(location))
    };

    assert_eq!(slow_paths(&mut world.storage), ([false; 3], false));
    let _reader = subscribe(&world, TypeId::of::<Part<0, true>>(), Topic::Losses, false);
    assert_eq!(slow_paths(&mut world.storage), ([true; 3], true));
}

#[test]
fn frames_and_checkpoints_visit_only_the_types_that_need_it() {
    let mut world = World::new();
    let [lost, quiet] = [
        TypeId::of::<Part<0, false>>(),
        TypeId::of::<Part<1, false>>(),
    ];
    let mut reader = subscribe(&world, lost, Topic::Losses, false);
    let _others = Topic::ALL.map(|topic| subscribe(&world, quiet, topic, true));
    assert_eq!(*world.storage.events.simulated.lock().unwrap(), [quiet]);
    for _ in 0..2 {
        world.checkpoint();
        (0..3).for_each(|_| world.spawn(Part::<0, false>).despawn());
        (0..3).for_each(|_| world.clear_trackers());
        assert_eq!(world.storage.events.busy, [lost]);
        assert_eq!(reader.reader(&world.storage.events).read().count(), 3);
        (0..2).for_each(|_| world.clear_trackers());
        assert!(world.storage.events.log(reader.key).unwrap().is_empty());
        assert_eq!(world.storage.events.busy, []);
    }
}
