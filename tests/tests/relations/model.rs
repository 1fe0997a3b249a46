//! Random edits against plain lists, and against what the world was at its checkpoints.

use std::{collections::BTreeSet, sync::Mutex};

use fastrand::Rng;
use pagemark::{all::*, checksum::Checksums};
use pagemark_tests::for_each_seed;

use crate::support::*;

fn checksums() -> Checksums {
    let parents = Checksums::new().relationship::<ChildOf>("parent");
    (parents.relationship::<Likes>("likes")).relationship::<Rides>("rides")
}

fn edit<R: Relationship>(world: &mut World, rng: &mut Rng) {
    let mut all = Vec::from_iter(world.iter_entities().map(|it| it.id()));
    all.sort_unstable();
    let others = [(); 3].map(|()| all[rng.usize(..all.len())]);
    // A few targets get most of the edits.
    let mut target = world.entity_mut(others[0].min(all[rng.usize(..all.len().min(4))]));
    match rng.u8(..16) {
        0..3 => _ = target.with_related::<R>(()).with_related::<R>(()),
        3 | 4 => _ = target.add_related::<R>(&others[1..]),
        5 | 6 => _ = target.insert_related::<R>(rng.usize(..5), &others[1..]),
        7 => _ = target.replace_related::<R>(&others),
        8 | 9 => _ = world.entity_mut(others[1]).remove::<R>(),
        10 => {
            _ = target.insert(R::RelationshipTarget::spawn((
                Spawn(()),
                WithOneRelated(others[1]),
            )))
        }
        11 => _ = target.detach_all_related::<R>(),
        12 => {
            (target.get_mut::<Children>().into_iter())
                .for_each(|mut it| it.sort_by(|a, b| b.cmp(a)));
            (target.get_mut::<Fans>().into_iter())
                .for_each(|mut it| it.collection_mut_risky().reverse());
        }
        13 => world.insert_batch(
            [1, 2, 1].map(|at| (others[at], <R as Relationship>::from(others[at - 1]))),
        ),
        _ => _ = world.despawn(others[1]),
    }
    world.spawn_empty();
}

#[test]
fn rewinds_seeks_and_snapshots_give_back_every_list_in_its_order() {
    for_each_seed(40, |mut rng| {
        let (mut world, mut sums, mut kept) = (World::new(), checksums(), Vec::new());
        let mut changed = world.query_filtered::<Entity, Changed<Children>>();
        world.spawn_empty();
        // How many of `kept` are not ahead.
        let mut reached = 0;
        for _ in 0..70 {
            let before = agreed::<ChildOf>(&world);
            world.clear_trackers();
            match rng.u8(..13) {
                0 | 1 | 10 => {
                    kept.truncate(reached);
                    kept.push((world.checkpoint(), save(&world), sums.checksum(&world)));
                    reached += 1;
                }
                choice @ (2 | 3 | 11 | 12) if !kept.is_empty() => {
                    reached = rng.usize(1..=kept.len());
                    if choice == 2 {
                        world.rewind(kept[reached - 1].0).unwrap();
                        kept.truncate(reached);
                    } else {
                        world.seek(kept[reached - 1].0).unwrap();
                    }
                    let (_, saved, sum) = &kept[reached - 1];
                    assert_eq!((&save(&world), sums.checksum(&world)), (saved, *sum));
                }
                4 => world.shrink_to_fit(),
                _ => {
                    let edits = [
                        edit::<ChildOf>,
                        edit::<ChildOf>,
                        edit::<Likes>,
                        edit::<Rides>,
                    ];
                    (0..rng.u8(1..12)).for_each(|_| edits[rng.usize(..4)](&mut world, &mut rng));
                }
            }
            let changed = BTreeSet::from_iter(changed.iter(&world));
            for (parent, list) in agreed::<ChildOf>(&world) {
                assert!(before.get(&parent) == Some(&list) || changed.contains(&parent));
            }
        }
        let loaded = load(&save(&world)).unwrap();
        assert_eq!(agreed::<ChildOf>(&loaded), agreed::<ChildOf>(&world));
        assert_eq!(agreed::<Likes>(&loaded), agreed::<Likes>(&world));
        assert_eq!(agreed::<Rides>(&loaded), agreed::<Rides>(&world));
        assert_eq!(checksums().checksum(&loaded), sums.checksum(&world));
    });
}

#[test]
fn a_long_list_follows_a_vec_however_seldom_it_is_read() {
    for_each_seed(20, |mut rng| {
        let mut world = World::new();
        let parent = world.spawn_empty().id();
        let pool = Vec::from_iter(world.spawn_batch((0..300).map(|_| ChildOf(parent))));
        let (mut model, mut kept, calm) = (pool.clone(), Vec::new(), rng.u32(2..200));
        for _ in 0..1500 {
            let child = match rng.u8(..6) {
                0 => *model.first().unwrap_or(&pool[0]),
                1 => *model.last().unwrap_or(&pool[0]),
                _ => pool[rng.usize(..pool.len())],
            };
            let (index, place) = (rng.usize(..300), model.iter().position(|&it| it == child));
            place.map(|place| model.remove(place));
            let mut parent = world.entity_mut(parent);
            if rng.u32(..calm) == 0 {
                parent.insert_child(index, child);
                model.insert(index.min(model.len()), child);
            } else if rng.bool() {
                parent.add_child(child);
                model.push(child);
            } else {
                parent.detach_child(child);
            }
            let parent = parent.id();
            match rng.u32(..calm * 4) {
                0 => kept.push((world.checkpoint(), model.clone())),
                1 => {
                    if let Some((checkpoint, list)) = kept.pop() {
                        if let Some((first, first_list)) = kept.first() {
                            world.seek(*first).unwrap();
                            assert_eq!(children(&world, parent), *first_list);
                        }
                        world.rewind(checkpoint).unwrap();
                        model = list;
                    }
                }
                2..5 => assert_eq!(children(&world, parent), model),
                _ => {}
            }
        }
        assert_eq!(agreed::<ChildOf>(&world)[&parent], model);
    });
}

#[test]
fn history_grows_with_neither_the_width_nor_the_edits() {
    let bytes = |width, edits| {
        let mut world = World::new();
        let parent = world.spawn_empty().id();
        let child = (world
            .spawn_batch((0..width).map(|_| ChildOf(parent)))
            .last())
        .unwrap();
        world.checkpoint();
        let before = world.history_bytes();
        (0..edits).for_each(|index| _ = world.entity_mut(parent).insert_child(index % 7, child));
        world.history_bytes() - before
    };
    assert_eq!(bytes(100, 1), bytes(10_000, 1));
    assert_eq!(bytes(100, 500), bytes(100, 5_000));
}

#[test]
fn an_undone_edit_is_a_change_only_in_ordinary_time() {
    type Moved = Or<(Changed<Children>, Changed<ChildOf>)>;
    static SEEN: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    let count = |moved: Query<(), Moved>| SEEN.lock().unwrap().push(moved.count());
    let (mut world, mut both) = (World::new(), [Schedule::rewindable(), Schedule::default()]);
    both.iter_mut().for_each(|it| _ = it.add_systems(count));
    let [from, to, sorted, _] = [(); 4].map(|()| world.spawn(children![(), ()]).id());
    let mut frame = |world: &mut World| both.iter_mut().for_each(|it| it.run(world));
    frame(&mut world);
    let start = world.checkpoint();
    for _ in 0..2 {
        let child = children(&world, from)[0];
        world.entity_mut(to).add_child(child);
        world.get_mut::<Children>(sorted).unwrap().swap(0, 1);
        frame(&mut world);
        world.rewind(start).unwrap();
        frame(&mut world);
    }
    assert_eq!(*SEEN.lock().unwrap(), [12, 12, 4, 4, 0, 4, 4, 4, 0, 4]);
}
