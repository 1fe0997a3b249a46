//! Transient values leave no trace in ids, in the order of iteration, or in a snapshot.

use pagemark::snapshot::{Loaded, Registry, Schema};

use super::*;

fn simulate(mut places: Query<(Entity, &mut Place, Has<Tag>)>, mut commands: Commands) {
    for (rank, (entity, mut place, is_tagged)) in (0..).zip(&mut places) {
        place.0 = place.0.wrapping_mul(31).wrapping_add(rank);
        match place.0 % 7 {
            0 => _ = commands.spawn(Place(rank)),
            1 if rank > 10 => commands.entity(entity).despawn(),
            2 if is_tagged => _ = commands.entity(entity).remove::<Tag>(),
            2 => _ = commands.entity(entity).insert(Tag),
            _ => {}
        }
    }
}

fn render(new: Query<Entity, (With<Place>, Without<Slot>)>, mut commands: Commands) {
    for entity in &new {
        commands.entity(entity).insert(Slot(0));
    }
}

#[test]
fn the_simulation_is_the_same_however_often_a_renderer_gives_out_slots() {
    let play = |period: u32| {
        let (mut world, mut simulation) = (World::new(), Schedule::rewindable());
        simulation.add_systems(simulate);
        world.spawn_batch((0..30).map(Place));
        for frame in 1..=30 {
            let before = world.checkpoint();
            for is_replay in [false, true] {
                simulation.run(&mut world);
                if frame % period == 0 {
                    world.run_system_cached(render).unwrap();
                }
                if !is_replay {
                    world.rewind(before).unwrap();
                }
            }
        }
        let slots = world.query::<&Slot>().iter(&world).count();
        let mut places = world.query::<(Entity, &Place)>();
        let places = Vec::from_iter(places.iter(&world).map(|(it, place)| (it, place.0)));
        assert_eq!(slots, if period > 30 { 0 } else { places.len() });
        places
    };
    let never = play(31);
    assert_eq!([play(1), play(2)], [never.clone(), never]);
}

#[test]
fn a_batch_has_the_same_ids_with_and_without_them() {
    let spawn = |with_slots: bool| {
        let mut world = World::new();
        let first = Vec::from_iter(world.spawn_batch((0..9).map(Place)));
        world.despawn_batch([first[5], first[1], first[7]]);
        match with_slots {
            true => _ = world.spawn_batch((0..6).map(|it| (Slot(it), Place(it), Tag))),
            false => _ = world.spawn_batch((0..6).map(|it| (Place(it), Tag))),
        }
        Vec::from_iter(world.query::<Entity>().iter(&world))
    };
    assert_eq!(spawn(true), spawn(false));
}

struct Game<const WITH_SLOTS: bool>;

impl<const WITH_SLOTS: bool> Schema for Game<WITH_SLOTS> {
    fn register(types: &mut impl Registry) {
        types.component::<Place>("place");
        if WITH_SLOTS {
            types.component::<Slot>("slot");
        }
    }
}

fn save<S: Schema>(world: &World) -> Vec<u8> {
    bincode::serialize(&world.snapshot::<S>().unwrap()).unwrap()
}

#[test]
fn a_snapshot_leaves_them_out_unless_they_are_listed() {
    let mut world = World::new();
    let entity = world.spawn(Place(1)).id();
    // An entity that is only an observer is not saved, and a value that is left out does not change that.
    let observer = world.add_observer(|_: On<Add<Tag>>| {}).id();
    let plain = save::<Game<false>>(&world);
    world.insert_batch([entity, observer].map(|it| (it, Slot(2))));
    assert_eq!(save::<Game<false>>(&world), plain);

    let loaded: Loaded<Game<true>> = bincode::deserialize(&save::<Game<true>>(&world)).unwrap();
    assert_eq!(slot(&loaded.into_world(), entity), Some(2));
}
