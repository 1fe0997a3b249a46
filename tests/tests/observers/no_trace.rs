//! A type that was once observed takes the slow path of edits, even after a rewind has removed the
//! observer. So both paths must give the same ids, and the same tables and rows in the same order.

use std::iter;

use fastrand::Rng;
use pagemark_tests::{catch, for_each_seed};

use super::*;

#[derive(Component, Clone, Default)]
struct Rock;

#[derive(Component, Clone, Default)]
struct Moss;

#[derive(Component, Clone, Default)]
#[component(storage = "SparseSet")]
struct Wet;

/// Promises `promised` items, whatever it then yields.
struct Promising<I> {
    promised: usize,
    items: I,
}

impl<I: Iterator> Iterator for Promising<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.items.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.promised, None)
    }
}

fn world_that_once_observed() -> World {
    let mut world = World::new();
    let start = world.checkpoint();
    world.add_observer(|_: On<Add<(Rock, Moss, Wet)>>| {});
    world.add_observer(|_: On<Remove<(Rock, Moss, Wet)>>| {});
    world.rewind(start).unwrap();
    world.forget_all();
    world
}

/// One random edit with a `B`. Batches may be empty, name the dead, break their promise, or panic.
fn edit<B: Bundle + Default>(world: &mut World, rng: &mut Rng) {
    let alive = Vec::from_iter(world.query::<Entity>().iter(world));
    let (count, promised, panics) = (rng.usize(..3), rng.usize(..3), rng.bool());
    let mut listed = rng.choose_multiple(alive.iter().copied(), count);
    listed.extend(rng.bool().then_some(Entity::PLACEHOLDER));
    let items = (listed.into_iter()).chain(iter::from_fn(|| panics.then(|| panic!("no more"))));
    let batch = Promising { promised, items };
    let with_bundle = |entity| (entity, B::default());

    let (kind, one) = (rng.u8(..12), rng.choice(alive));
    let outcome = catch(|| match (kind, one) {
        (0..=2, _) => _ = world.spawn_batch(batch.map(|_| B::default())),
        (3, _) => _ = world.try_insert_batch(batch.map(with_bundle)),
        (4, _) => _ = world.remove_batch::<B>(batch),
        (5, _) => _ = world.despawn_batch(batch),
        (6, _) | (_, None) => _ = world.spawn(B::default()),
        (7, Some(one)) => _ = world.entity_mut(one).insert(B::default()),
        (8, Some(one)) => _ = world.entity_mut(one).remove::<B>(),
        (9, Some(one)) => _ = world.entity_mut(one).take::<B>(),
        (10, Some(one)) => _ = world.entity_mut(one).retain::<B>(),
        (_, Some(one)) => _ = world.despawn(one),
    });
    assert_eq!(outcome.is_err(), panics && kind <= 5);
}

#[test]
fn an_observer_that_was_rewound_away_leaves_no_trace_in_ids_or_order() {
    const EDITS: [fn(&mut World, &mut Rng); 4] = [
        edit::<Rock>,
        edit::<Moss>,
        edit::<(Rock, Moss)>,
        edit::<(Moss, Wet)>,
    ];
    for_each_seed(200, |rng| {
        let [observed, plain] = [world_that_once_observed(), World::new()].map(|mut world| {
            let mut rng = rng.clone();
            for _ in 0..12 {
                EDITS[rng.usize(..EDITS.len())](&mut world, &mut rng);
            }
            // A table shows its place only while it has a row.
            world.spawn((Rock, Moss));
            world.spawn(Moss);
            world.spawn(Rock);
            let mut all = world.query::<(Entity, Has<Rock>, Has<Moss>, Has<Wet>)>();
            Vec::from_iter(all.iter(&world))
        });
        assert_eq!(observed, plain);
    });
}

#[test]
fn sparse_types_of_one_name_lose_their_entity_in_an_order_that_no_undone_branch_decides() {
    // Each use declares another type, and all have one `type_name`.
    macro_rules! namesake {
        ($line:literal) => {{
            #[derive(Component)]
            #[component(storage = "SparseSet", on_remove = note)]
            struct Tag;
            fn note(mut world: DeferredWorld, _: HookContext) {
                world.resource_mut::<Log>().0.push($line);
            }
            || Tag
        }};
    }
    let (first, second) = (namesake!(1), namesake!(2));
    let [branched, straight] = [true, false].map(|branches| {
        let mut world = new_world();
        if branches {
            let start = world.checkpoint();
            world.spawn(second());
            world.rewind(start).unwrap();
        }
        world.spawn((first(), second())).despawn();
        take_log(&mut world)
    });
    assert_eq!((branched.len(), branched), (2, straight));
}
