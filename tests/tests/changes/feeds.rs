//! `ComponentFeed` and `ResourceFeed`.

use std::collections::BTreeMap;

use pagemark::all::*;
use pagemark::feed::{ComponentFeed, ResourceFeed};
use pagemark_tests::for_each_seed;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(change = "indexed", history)]
struct Value(u32);

#[derive(Resource, Clone, Copy, Debug, PartialEq)]
#[resource(history)]
struct Setting(u32);

#[test]
fn copies_that_follow_the_feeds_equal_the_world() {
    for_each_seed(20, |mut rng| {
        let (mut world, mut ids, mut checkpoints) =
            (World::new(), vec![Entity::PLACEHOLDER], Vec::new());
        let (mut values, mut settings) = (
            ComponentFeed::<Value>::new(),
            ResourceFeed::<Setting>::new(),
        );
        let (mut copies, mut setting) = (BTreeMap::new(), None);
        for number in 0..300 {
            let id = rng.choice(&ids).copied().unwrap();
            match rng.u32(..24) {
                0..5 => ids.push(world.spawn(Value(number)).id()),
                5..9 => _ = world.get_mut::<Value>(id).map(|mut value| value.0 = number),
                9 => _ = world.remove_batch::<Value>([id]),
                10 => _ = world.try_insert_batch([(id, Disabled)]),
                11 => _ = world.despawn_batch([id]),
                12 => world.insert_resource(Setting(number)),
                13 => {
                    _ = world
                        .get_resource_mut::<Setting>()
                        .map(|mut it| it.0 = number)
                }
                14 => _ = world.remove_resource::<Setting>(),
                15 => checkpoints.push(world.checkpoint()),
                16 => {
                    _ = rng
                        .choice(&checkpoints)
                        .map(|&checkpoint| world.seek(checkpoint))
                }
                17 if rng.u32(..5) == 0 => (world, checkpoints) = (World::new(), Vec::new()),
                _ => {
                    let read = values.read(&world);
                    if read.is_restart {
                        copies.clear();
                    }
                    for (entity, value) in read.rows {
                        copies.remove(&entity);
                        copies.extend(value.map(|&value| (entity, value)));
                    }
                    if settings.poll(&world) {
                        setting = world.get_resource::<Setting>().copied();
                    }
                    let all = world
                        .iter_entities()
                        .filter_map(|it| Some((it.id(), *it.get::<Value>()?)));
                    assert_eq!(copies, all.collect());
                    assert_eq!(setting.as_ref(), world.get_resource());
                    assert!(values.read(&world).rows.is_empty() && !settings.poll(&world));
                }
            }
        }
    });
}

#[test]
fn an_untracked_type_has_no_feed() {
    #[derive(Component)]
    #[component(change = "none")]
    struct Quiet;
    assert!(ComponentFeed::<Quiet>::try_new().is_none());
    assert!(ComponentFeed::<Value>::try_new().is_some());
}
