//! A loaded world is the saved one, and goes on as it does.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pagemark::prelude::*;
use pagemark::snapshot::{Loaded, Registry, Schema};
use pagemark_tests::for_each_seed;
use serde::{Deserialize, Serialize};

use crate::scene::*;

#[test]
fn a_loaded_world_goes_on_identically() {
    for_each_seed(40, |mut random| {
        for format in Format::ALL {
            let (mut world, edits) = (World::new(), random.usize(..200));
            edit(&mut world, &mut random, edits);
            let mut loaded = format.copy::<Game>(&world);
            assert_eq!(describe(&loaded), describe(&world));

            edit(&mut loaded, &mut random.clone(), 100);
            edit(&mut world, &mut random, 100);
            assert_eq!(describe(&loaded), describe(&world));
            assert_eq!(format.save::<Game>(&loaded), format.save::<Game>(&world));
        }
    });
}

#[test]
fn a_loaded_world_rewinds_to_the_same_file() {
    for_each_seed(40, |mut random| {
        let mut world = World::new();
        edit(&mut world, &mut random, 150);
        let file = Format::Bincode.save::<Game>(&world);
        let mut loaded = Format::Bincode.load::<Game>(&file).unwrap();
        let start = loaded.checkpoint();
        edit(&mut loaded, &mut random, 100);
        loaded.rewind(start).unwrap();
        assert_eq!(Format::Bincode.save::<Game>(&loaded), file);
    });
}

#[test]
fn an_empty_table_keeps_its_place() {
    let mut world = World::new();
    world.spawn((Place(0, 0), Flag)).despawn();
    let plain = world.spawn(Place(1, 1)).id();
    let mut loaded = Format::Json.copy::<Game>(&world);
    let flagged = loaded.spawn((Place(2, 2), Flag)).id();
    let order: Vec<_> = loaded.query::<Entity>().iter(&loaded).collect();
    assert_eq!(order, [flagged, plain]);
}

#[test]
fn readers_see_every_loaded_row_as_added_once() {
    let mut world = World::new();
    world.spawn_batch((0..100).map(|x| (Place(x, 0), Follows(Entity::PLACEHOLDER))));
    world.insert_resource(Score(1));
    world.clear_trackers();
    let mut loaded = Format::Postcard.copy::<Game>(&world);

    fn news(
        added: Query<(), (Added<Place>, Added<Follows>)>,
        changed: Query<(), Changed<Place>>,
        score: Res<Score>,
    ) -> (usize, usize, bool) {
        let (added, changed) = (added.iter().count(), changed.iter().count());
        (added, changed, score.is_added())
    }
    assert_eq!(loaded.run_system_cached(news).unwrap(), (100, 100, true));
    assert_eq!(loaded.run_system_cached(news).unwrap(), (0, 0, false));
}

#[test]
fn a_world_can_be_part_of_a_larger_file() {
    let mut world = World::new();
    edit(&mut world, &mut fastrand::Rng::with_seed(1), 80);
    let file = ("slot 1", world.snapshot::<Game>().unwrap(), 99_u8);

    let bytes = bincode::serialize(&file).unwrap();
    let (_, loaded, last): (String, Loaded<Game>, u8) = bincode::deserialize(&bytes).unwrap();
    assert_eq!(
        (describe(&loaded.into_world()), last),
        (describe(&world), 99)
    );

    // A `Value` sorts the fields of structs.
    let tree = serde_json::to_value(&file).unwrap();
    assert_eq!(describe(&Game::load(&tree[1]).unwrap()), describe(&world));
}

#[test]
fn large_values_and_reclaimed_ones_load() {
    static RELEASED: AtomicUsize = AtomicUsize::new(0);

    #[derive(Component, Serialize, Deserialize)]
    #[component(reclaim = release)]
    struct Tile([[u64; 8]; 8]);

    fn release(tiles: Vec<Tile>) {
        RELEASED.fetch_add(tiles.len(), Relaxed);
    }

    struct Tiles;
    impl Schema for Tiles {
        fn register(types: &mut impl Registry) {
            types.component::<Tile>("tile");
        }
    }

    let mut world = World::new();
    let ids: Vec<_> = (world.spawn_batch((0..100).map(|n| Tile([[n; 8]; 8])))).collect();
    let mut loaded = Format::Postcard.copy::<Tiles>(&world);
    for (&id, n) in ids.iter().zip(0..) {
        assert_eq!(loaded.get::<Tile>(id).unwrap().0, [[n; 8]; 8]);
    }
    loaded.despawn(ids[0]);
    loaded.wait_reclaimed();
    assert_eq!(RELEASED.load(Relaxed), 1);
}

#[test]
fn commands_of_a_resumed_simulation_see_only_later_changes() {
    static ADDED: AtomicUsize = AtomicUsize::new(0);
    let mut world = World::new();
    world.spawn_batch((0..3).map(|x| Place(x, 0)));
    let mut loaded = Format::Json.copy::<Game>(&world);
    loaded.resume_simulation();
    loaded.spawn(Place(9, 9));

    let mut schedule = Schedule::rewindable();
    schedule.add_systems(|mut commands: Commands| {
        commands.queue(|world: &mut World| {
            let mut added = world.query_filtered::<Entity, Added<Place>>();
            ADDED.store(added.iter(world).count(), Relaxed);
        });
    });
    schedule.run(&mut loaded);
    assert_eq!(ADDED.load(Relaxed), 1);
}
