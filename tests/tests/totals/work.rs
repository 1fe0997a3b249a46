//! How much catching up does, counted in calls of the total's own code.

use std::cell::Cell;

use pagemark::all::*;

thread_local! {
    static PARTS: Cell<usize> = Cell::default();
    static COMBINES: Cell<usize> = Cell::default();
}

#[derive(Component)]
#[component(change = "indexed")]
struct Unit(usize, u64);

struct Sum;

impl Total for Sum {
    type Data = &'static Unit;
    type Filter = ();
    type Key = usize;
    type Value = u64;

    fn part(unit: &Unit) -> (usize, u64) {
        PARTS.set(PARTS.get() + 1);
        (unit.0, unit.1)
    }

    fn combine(a: &u64, b: &u64) -> u64 {
        COMBINES.set(COMBINES.get() + 1);
        a + b
    }
}

const UNITS: usize = 20_000;

fn catch_up(world: &World) -> [usize; 2] {
    _ = world.totals::<Sum>();
    [PARTS.take(), COMBINES.take()]
}

fn groups_of(size: usize) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let units = world
        .spawn_batch((0..UNITS).map(|serial| Unit(serial / size, 1)))
        .collect();
    assert_eq!(catch_up(&world), [UNITS, UNITS - UNITS / size]);
    (world, units)
}

#[test]
fn a_change_costs_little_in_tiny_groups_and_in_a_huge_one() {
    for (size, most_combines) in [(4, 3), (UNITS, 50)] {
        let (mut world, units) = groups_of(size);
        assert_eq!(catch_up(&world), [0, 0]);
        world.get_mut::<Unit>(units[9]).unwrap().1 = 2;
        assert!(matches!(catch_up(&world), [1, combines] if combines <= most_combines));
        let before = world.checkpoint();
        world.despawn(units[9]);
        assert!(matches!(catch_up(&world), [0, combines] if combines <= most_combines));
        world.rewind(before).unwrap();
        assert!(matches!(catch_up(&world), [1, combines] if combines <= most_combines));
    }
}

#[test]
fn many_changes_take_one_plain_pass_and_the_next_few_are_cheap_again() {
    let (mut world, units) = groups_of(UNITS);
    for &unit in units.iter().step_by(4) {
        world.get_mut::<Unit>(unit).unwrap().1 = 2;
    }
    assert_eq!(catch_up(&world), [UNITS, UNITS - 1]);
    world.get_mut::<Unit>(units[9]).unwrap().1 = 2;
    assert!(matches!(catch_up(&world), [1, ..50]));
    assert_eq!(world.totals::<Sum>().get(&0), Some(&25_001));
}

#[test]
fn an_entity_costs_few_bytes() {
    for (size, most) in [(4, 64), (1_000, 36)] {
        let (mut world, _) = groups_of(size);
        world.shrink_to_fit();
        let before = pagemark_tests::heap::held();
        catch_up(&world);
        let bytes = (pagemark_tests::heap::held() - before) as usize / UNITS;
        assert!(bytes <= most, "{bytes} bytes in groups of {size}");
    }
}
