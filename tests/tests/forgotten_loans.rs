//! `mem::forget` on slices, and on what indexes, history and parameters lend, is at worst a leak.
#![allow(
    clippy::forget_non_drop,
    reason = "these must hold if a type gains a destructor"
)]

use pagemark::prelude::*;
use std::mem::forget;

pagemark_tests::check_layouts!();

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[component(history)]
#[index]
struct Key(u32);

fn settled() -> (World, Vec<Entity>) {
    let mut world = World::new();
    let all = world.spawn_batch((0..2_000).map(Key)).collect();
    world.clear_trackers();
    (world, all)
}

fn forget_after_one<I: Iterator>(mut items: I) {
    forget(items.next().unwrap());
    forget(items);
}

#[test]
fn a_write_through_a_forgotten_slice_is_seen_and_rewound() {
    let (mut world, all) = settled();
    let before = world.checkpoint();
    let mut query = world.query::<&mut Key>();
    let mut slices = query.slices_mut(&mut world);
    let mut slice = slices.next().unwrap();
    slice[0] = Key(9_000);
    forget((slice, slices));

    let mut changed = world.query_filtered::<Entity, Changed<Key>>();
    assert_eq!(changed.iter(&world).next(), Some(all[0]));
    assert_eq!(world.index::<Key>().single(&Key(9_000)), Ok(all[0]));
    world.rewind(before).unwrap();
    assert_eq!(world.index::<Key>().single(&Key(0)), Ok(all[0]));
}

#[test]
fn forgotten_look_ups_do_not_freeze_an_index() {
    let (mut world, all) = settled();
    for key in [9_000, 9_001] {
        world.get_mut::<Key>(all[0]).unwrap().0 = key;
        let ask = |In(key): In<u32>, index: Index<Key>| {
            forget_after_one(index.get(&Key(key)));
        };
        world.run_system_cached_with(ask, key).unwrap();
        forget_after_one(world.index::<Key>().get(&Key(key)));
        assert_eq!(world.index::<Key>().single(&Key(key)), Ok(all[0]));
    }
}

#[test]
fn forgotten_reads_of_the_past_do_not_hold_up_a_rewind() {
    let (mut world, all) = settled();
    let before = world.checkpoint();
    world.get_mut::<Key>(all[0]).unwrap().0 = 9_000;
    let past = world.past(before).unwrap();
    forget_after_one(past.iter::<Key>());
    forget_after_one(past.changes::<Key>());

    world.rewind(before).unwrap();
    assert_eq!(world.get::<Key>(all[0]), Some(&Key(0)));
}

#[test]
fn a_forgotten_member_of_a_set_leaves_the_next_one_its_writes() {
    type Both<'w, 's> = (
        Query<'w, 's, &'static mut Key>,
        Query<'w, 's, &'static Key, Changed<Key>>,
    );
    let write_then_read = |In(entity): In<Entity>, mut set: ParamSet<Both>| {
        let mut writer = set.p0();
        writer.get_mut(entity).unwrap().0 = 9_000;
        forget(writer);
        set.p1().get(entity).ok().copied()
    };
    let (mut world, all) = settled();
    let seen = world.run_system_cached_with(write_then_read, all[7]);
    assert_eq!(seen.unwrap(), Some(Key(9_000)));
}
