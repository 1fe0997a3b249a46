//! Totals as parameters, and the answers that simpler upkeep gets wrong.

use std::sync::{Arc, Mutex};

use pagemark::all::*;
use pagemark_tests::{catch, panic_message};

#[derive(Component)]
struct Team(u8);

#[derive(Component)]
struct Health(f32);

/// The sum, and the maximum.
struct Strength;

impl Total for Strength {
    type Data = (&'static Team, &'static Health);
    type Filter = ();
    type Key = u8;
    type Value = (f32, f32);

    fn part((team, health): (&Team, &Health)) -> (u8, (f32, f32)) {
        assert!(health.0 != -1.0, "a bad part");
        (team.0, (health.0, health.0))
    }

    fn combine(a: &(f32, f32), b: &(f32, f32)) -> (f32, f32) {
        assert!(b.0 != -2.0, "a bad total");
        (a.0 + b.0, a.1.max(b.1))
    }
}

fn team_of(size: usize) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let members = world
        .spawn_batch((0..size).map(|_| (Team(2), Health(1.0))))
        .collect();
    (world, members)
}

fn strength(world: &World) -> (f32, f32) {
    *world.totals::<Strength>().get(&2).unwrap()
}

#[test]
fn a_huge_part_that_comes_and_goes_leaves_no_trace() {
    let (mut world, members) = team_of(100);
    world.get_mut::<Health>(members[7]).unwrap().0 = 1.1;
    let before = strength(&world);
    let giant = world.spawn((Team(2), Health(1e20))).id();
    assert_eq!(strength(&world), (1e20, 1e20));
    world.despawn(giant);
    assert_eq!((strength(&world), before.1), (before, 1.1));
}

#[test]
fn a_panic_in_a_part_or_a_total_is_followed_by_right_answers() {
    for bad in [-1.0, -2.0] {
        let (mut world, members) = team_of(100);
        assert_eq!(strength(&world).0, 100.0);
        world.despawn(members[50]);
        world.get_mut::<Health>(members[3]).unwrap().0 = 3.0;
        world.get_mut::<Health>(members[7]).unwrap().0 = bad;
        for _ in 0..2 {
            assert!(catch(|| strength(&world)).is_err());
        }
        world.get_mut::<Health>(members[7]).unwrap().0 = 1.0;
        assert_eq!(strength(&world), (101.0, 3.0));
    }
}

#[test]
fn a_parameter_stands_still_beside_its_writer() {
    fn heal(totals: Totals<Strength>, mut all: Query<&mut Health>) -> f32 {
        all.iter_mut().for_each(|mut health| health.0 += 1.0);
        totals.get(&2).unwrap().0
    }
    let (mut world, _) = team_of(10);
    assert_eq!(
        [(); 2].map(|()| world.run_system_cached(heal).unwrap()),
        [10.0, 20.0]
    );
    assert_eq!(strength(&world).0, 30.0);
}

#[test]
fn the_world_refuses_to_change_totals_that_the_system_holds() {
    fn heal(_: Totals<Strength>, mut set: ParamSet<(Query<&mut Health>, &World)>) {
        assert_eq!(strength(set.p1()).0, 10.0);
        set.p0().iter_mut().for_each(|mut health| health.0 += 1.0);
        strength(set.p1());
    }
    let (mut world, _) = team_of(10);
    let message = panic_message(|| _ = world.run_system_cached(heal));
    assert!(
        message.contains("`world.totals` would change `Totals<"),
        "{message}"
    );
    assert_eq!(strength(&world).0, 20.0);
}

#[test]
fn readers_on_threads_see_the_writers_before_them() {
    let ((mut world, _), mut schedule) = (team_of(500), Schedule::default());
    let seen = Arc::new(Mutex::new(Vec::new()));
    let reader = || {
        let seen = Arc::clone(&seen);
        move |totals: Totals<Strength>| seen.lock().unwrap().push(totals.get(&2).unwrap().0)
    };
    let heal = |mut all: Query<&mut Health>| all.iter_mut().for_each(|mut it| it.0 += 1.0);
    let desert = |mut all: Query<&mut Team>| all.iter_mut().find(|it| it.0 == 2).unwrap().0 = 3;
    schedule.add_systems((heal, reader(), reader(), desert, reader(), reader()));
    schedule.set_threading(Threading::Always);
    for frame in 0..20_u16 {
        schedule.run(&mut world);
        let expected = [500, 500, 499, 499].map(|size| f32::from((size - frame) * (frame + 2)));
        assert_eq!(std::mem::take(&mut *seen.lock().unwrap()), expected);
    }
}
