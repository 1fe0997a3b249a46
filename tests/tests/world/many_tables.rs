//! Among many tables, and beside writers of the same type, `Changed` finds what a test of each row finds.

use fastrand::Rng;
use pagemark::{Threading, prelude::*};
use pagemark_tests::for_each_seed;

#[derive(Component, Clone)]
#[component(history, change = "indexed")]
struct Paged;

#[derive(Component, Clone)]
#[component(history)]
struct Plain;

#[derive(Component, Clone)]
#[component(history, change = "indexed", storage = "SparseSet")]
struct Sparse;

#[derive(Component, Clone)]
#[component(change = "indexed")]
struct WithoutHistory;

#[derive(Component)]
struct Tag<const N: usize>;

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Player;

type Row = (
    Entity,
    Option<Ref<'static, Paged>>,
    Option<Ref<'static, Plain>>,
    Option<Ref<'static, Sparse>>,
);

/// Whether each of the three was changed, and whether the `Paged` was added.
type Flags = [bool; 4];

/// Checks the filter `F` among the entities that pass `Ours`, beside a writer of those that pass `Theirs`.
fn add_check<F, Ours, Theirs>(schedule: &mut Schedule, passes: fn(Flags) -> bool)
where
    F: QueryFilter + 'static,
    Ours: QueryFilter + 'static,
    Theirs: QueryFilter + 'static,
{
    type Written = (&'static mut Paged, &'static mut Sparse);
    schedule.add_systems(
        move |mut theirs: Query<Written, Theirs>,
              found: Query<Entity, (F, Ours)>,
              ours: Query<Row, Ours>| {
            for (mut paged, mut sparse) in theirs.iter_mut().take(2) {
                paged.set_changed();
                sparse.set_changed();
            }
            let expected = ours.iter().filter_map(|(entity, paged, plain, sparse)| {
                let flags = [
                    paged.as_ref().is_some_and(|it| it.is_changed()),
                    plain.is_some_and(|it| it.is_changed()),
                    sparse.is_some_and(|it| it.is_changed()),
                    paged.is_some_and(|it| it.is_added()),
                ];
                passes(flags).then_some(entity)
            });
            let expected = Vec::from_iter(expected);
            assert_eq!(Vec::from_iter(&found), expected);
            assert_eq!(found.is_empty(), expected.is_empty());
        },
    );
}

fn add_checks<Ours: QueryFilter + 'static, Theirs: QueryFilter + 'static>(to: &mut Schedule) {
    add_check::<Changed<Paged>, Ours, Theirs>(to, |it| it[0]);
    add_check::<Changed<Sparse>, Ours, Theirs>(to, |it| it[2]);
    add_check::<(Changed<Paged>, Changed<Plain>), Ours, Theirs>(to, |it| it[0] && it[1]);
    type Either = Or<(Changed<Plain>, Changed<Sparse>, Added<Paged>)>;
    add_check::<Either, Ours, Theirs>(to, |it| it[1] || it[2] || it[3]);
}

fn edit(world: &mut World, entity: Entity, rng: &mut Rng) {
    let mut entity = world.entity_mut(entity);
    match rng.u8(..20) {
        0 => _ = entity.insert(Tag::<0>),
        1 => _ = entity.insert(Tag::<1>),
        2 => _ = entity.insert(Tag::<2>),
        3 => _ = entity.insert(Tag::<3>),
        4 => _ = entity.insert(Player),
        5 => _ = entity.insert(Plain),
        6 => _ = entity.insert(Sparse),
        7 => _ = entity.remove::<(Paged, Tag<0>)>(),
        8 => _ = entity.insert(Paged),
        9 | 10 => _ = entity.get_mut::<Plain>().map(|mut it| it.set_changed()),
        11 | 12 => _ = entity.get_mut::<Sparse>().map(|mut it| it.set_changed()),
        13 => _ = entity.insert(Tag::<4>),
        14 => _ = entity.insert(Tag::<5>),
        15 => _ = entity.insert(Tag::<6>),
        _ => _ = entity.get_mut::<Paged>().map(|mut it| it.set_changed()),
    }
}

#[test]
fn filters_agree_with_each_row_through_edits_and_rewinds() {
    for_each_seed(4, |mut rng| {
        let mut world = World::new();
        let all = Vec::from_iter(world.spawn_batch((0..700).map(|_| (Paged, Sparse))));
        let mut schedules = [Schedule::default(), Schedule::rewindable()];
        for schedule in &mut schedules {
            add_checks::<(), (With<Player>, Without<Player>)>(schedule);
            add_checks::<Without<Tag<0>>, With<Tag<0>>>(schedule);
            add_checks::<Without<Player>, With<Player>>(schedule);
        }
        let mut checkpoint = world.checkpoint();
        for _ in 0..30 {
            for _ in 0..rng.choice([0, 1, 5, 200]).unwrap() {
                let among = rng.choice([40, 40, all.len()]).unwrap();
                edit(&mut world, all[rng.usize(..among)], &mut rng);
            }
            match rng.u8(..8) {
                0 | 1 => checkpoint = world.checkpoint(),
                2 => world.rewind(checkpoint).unwrap(),
                _ => {}
            }
            schedules[rng.usize(..2)].run(&mut world);
        }
    });
}

#[test]
fn systems_on_threads_write_and_read_different_tables_of_one_type() {
    fn add_pair<F: QueryFilter + 'static>(schedule: &mut Schedule) {
        let mut turn = 0;
        let write = move |mut rows: Query<&mut WithoutHistory, F>| {
            turn += 1;
            rows.iter_mut().nth(turn % 128).unwrap().set_changed();
        };
        let mut expected = 128;
        let read = move |rows: Query<(), (Changed<WithoutHistory>, F)>| {
            assert_eq!(rows.iter().count(), std::mem::replace(&mut expected, 1));
        };
        schedule.add_systems((write, read).chain());
    }
    let mut world = World::new();
    for number in 0..256 {
        let mut entity = world.spawn(WithoutHistory);
        macro_rules! tag {
            ($($bit:literal)*) => {$(
                if number >> $bit & 1 == 1 {
                    entity.insert(Tag::<$bit>);
                }
            )*};
        }
        tag!(0 1 2 3 4 5 6 7);
    }
    let mut schedule = Schedule::default();
    schedule.set_threading(Threading::Always);
    add_pair::<With<Tag<0>>>(&mut schedule);
    add_pair::<Without<Tag<0>>>(&mut schedule);
    (0..200).for_each(|_| schedule.run(&mut world));
}
