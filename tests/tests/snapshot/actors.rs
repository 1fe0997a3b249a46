//! Actors go on after a load as they would have.

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark::snapshot::{Registry, SaveError, Schema};
use pagemark_tests::{for_each_seed, heap::bytes_asked};
use serde_json::{Value, json};

use crate::scene::*;

fn play(world: &mut World, random: &mut Rng, steps: usize) -> Vec<(u64, Option<Entity>)> {
    let step = |_| {
        let turn = (world.round(), world.step_turn());
        let edits = random.usize(..3);
        edit(world, random, edits);
        turn
    };
    (0..steps).map(step).collect()
}

/// The save falls anywhere in a round, and after edits that no turn has looked at yet.
#[test]
fn turns_go_on_identically_and_saving_changes_none() {
    for_each_seed(60, |mut random| {
        let steps = random.usize(..60);
        let [mut saved, mut unsaved] = [(); 2].map(|()| {
            let (mut world, mut random) = (World::new(), random.clone());
            edit(&mut world, &mut random, 120);
            world.add_actor(wander);
            play(&mut world, &mut random, steps);
            edit(&mut world, &mut random, 6);
            world
        });
        let format = Format::ALL[random.usize(..3)];
        let file = format.save::<Game>(&saved);
        let mut loaded = format.load::<Game>(&file).unwrap();
        assert_eq!(format.save::<Game>(&loaded), file);

        loaded.add_actor(wander);
        if random.bool() {
            let start = loaded.checkpoint();
            (0..10).for_each(|_| _ = loaded.step_turn());
            loaded.rewind(start).unwrap();
        }
        let expected = play(&mut unsaved, &mut random.clone(), 60);
        for world in [&mut saved, &mut loaded] {
            assert_eq!(play(world, &mut random.clone(), 60), expected);
            assert_eq!(format.save::<Game>(world), format.save::<Game>(&unsaved));
        }
    });
}

/// Three actors that have had a turn, and sleep until `Score` is written.
fn sleepers() -> (World, [Entity; 3]) {
    let mut world = World::new();
    let actors = [(); 3].map(|()| world.spawn(Flag).id());
    world.add_actor(sleep);
    world.run_round();
    (world, actors)
}

fn sleep(_: Turn<Flag>) -> Wait {
    Wait::resource::<Score>()
}

#[test]
fn edits_between_a_load_and_the_first_round_count() {
    let (world, [despawned, restarted, _]) = sleepers();
    let mut loaded = Format::Json.copy::<Game>(&world);
    loaded.add_actor(sleep);
    loaded.despawn(despawned);
    loaded.entity_mut(restarted).insert(Flag);
    assert_eq!(
        [loaded.step_turn(), loaded.step_turn()],
        [Some(restarted), None]
    );

    let mut loaded = Format::Json.copy::<Game>(&world);
    loaded.despawn(despawned);
    loaded.insert_resource(Score(1));
    loaded.add_actor(sleep);
    assert_eq!([loaded.run_round(), loaded.run_round()], [2, 0]);
}

#[test]
fn a_loaded_actor_that_changes_its_role_before_the_first_turn_starts_afresh() {
    let (world, [recast, ..]) = sleepers();
    for (rewind, save_again) in [(false, false), (true, false), (false, true)] {
        let add_actors = |world: &mut World| {
            world.add_actor(sleep);
            world.add_actor(|_: Turn<Label>| Wait::forever());
        };
        let mut loaded = Format::Json.copy::<Game>(&world);
        let start = loaded.checkpoint();
        add_actors(&mut loaded);
        if rewind {
            loaded.rewind(start).unwrap();
        }
        let text = String::new();
        loaded
            .entity_mut(recast)
            .remove::<Flag>()
            .insert(Label { text });
        if save_again {
            loaded = Format::Json.copy::<Game>(&loaded);
            add_actors(&mut loaded);
        }
        assert_eq!(
            [loaded.step_turn(), loaded.step_turn()],
            [Some(recast), None]
        );
    }
}

#[test]
fn edits_count_after_a_rewind_to_before_a_loaded_actor_had_its_system() {
    let (world, [despawned, restarted, _]) = sleepers();
    let mut loaded = Format::Json.copy::<Game>(&world);
    let start = loaded.checkpoint();
    loaded.add_actor(sleep);
    for (wakes_all, turns) in [(false, 1), (true, 2)] {
        loaded.rewind(start).unwrap();
        loaded.despawn(despawned);
        loaded.entity_mut(restarted).insert(Flag);
        if wakes_all {
            loaded.insert_resource(Score(1));
        }
        loaded.clear_trackers();
        assert_eq!(loaded.run_round(), turns);
    }
}

#[test]
fn actors_without_a_system_at_the_first_round_start_afresh_later() {
    let mut loaded = Format::Json.copy::<Game>(&sleepers().0);
    loaded.insert_resource(Score(1));
    assert_eq!((loaded.run_round(), loaded.round()), (0, 2));
    loaded.add_actor(sleep);
    assert_eq!(loaded.run_round(), 3);
}

#[test]
fn an_actor_that_watches_an_observer_is_woken_as_by_its_despawn() {
    use pagemark::all::{Add, On};

    let mut world = World::new();
    let observer = world.add_observer(|_: On<Add<Label>>| {}).id();
    let watch = move |_: Turn<Flag>| Wait::resource::<Score>().or(Wait::changed::<Place>(observer));
    world.spawn(Flag);
    world.add_actor(watch);
    assert_eq!([world.run_round(), world.run_round()], [1, 0]);

    let mut loaded = Format::Json.copy::<Game>(&world);
    loaded.add_actor(move |turn: Turn<Flag>| {
        let wait = Wait::changed::<Place>(observer);
        assert_eq!(turn.woken_by(), pagemark::all::Wake::Watched(wait));
        Wait::forever()
    });
    assert_eq!(loaded.run_round(), 1);
}

#[test]
fn a_loaded_actor_that_has_become_only_an_observer_is_left_out() {
    use pagemark::all::{Add, Observer, On};

    let (world, [actor, ..]) = sleepers();
    let mut loaded = Format::Json.copy::<Game>(&world);
    let observer = Observer::new(|_: On<Add<Label>>| {});
    loaded.entity_mut(actor).remove::<Flag>().insert(observer);
    assert_eq!(Format::Json.copy::<Game>(&loaded).entity_count(), 2);
}

#[test]
fn a_wait_without_a_name_and_a_save_inside_a_turn_are_refused() {
    struct Flags;
    impl Schema for Flags {
        fn register(types: &mut impl Registry) {
            types.component::<Flag>("flag");
        }
    }

    let (mut world, _) = sleepers();
    let message = world.snapshot::<Flags>().unwrap_err().to_string();
    assert!(message.contains("Score>`") && message.contains("`wait_resource`"));

    world.spawn(Place(0, 0));
    world.add_actor(|_: Turn<Place>, world: &World| {
        assert_eq!(world.snapshot::<Game>().unwrap_err(), SaveError::Busy);
        Wait::forever()
    });
    assert_eq!(world.run_round(), 1);
}

#[test]
fn impossible_actors_are_refused() {
    let valid: Value = serde_json::from_slice(&Format::Json.save::<Game>(&sleepers().0)).unwrap();
    for (path, value, cause) in [
        ("/7/round", json!(u64::MAX), "its round"),
        ("/7/actors/0/0", json!(2), "0v2 is dead"),
        ("/7/actors/1/0", json!(1), "0v1 is repeated"),
        ("/7/actors/0/1", json!("Due"), "does not fit"),
        ("/7/actors/0/1", json!({ "Asleep": 0 }), "does not fit"),
        ("/7/actors", json!([]), "is no actor"),
        ("/6/0/0", json!("rang"), "unknown type \"rang\""),
    ] {
        let mut file = valid.clone();
        *file.pointer_mut(path).unwrap() = value;
        let message = Game::load(&file).unwrap_err().to_string();
        assert!(message.contains(cause), "{path}: {message}");
    }
}

#[test]
fn a_sleeper_cannot_watch_a_dead_entity_whose_id_would_size_an_array() {
    let mut file: Value =
        serde_json::from_slice(&Format::Json.save::<Game>(&sleepers().0)).unwrap();
    for target in [Entity::from_bits(1 << 58 | 1), Entity::PLACEHOLDER] {
        let part = (&file[7]["actors"][0][0], 0, target);
        file[6] = json!([["moved", [part]]]);
        let (error, bytes) = bytes_asked(|| Game::load(&file).unwrap_err());
        assert!(
            error
                .to_string()
                .contains("sleeps on an entity that is dead"),
            "{error}"
        );
        assert!(bytes < 1 << 20, "{bytes}");
    }
}

#[test]
fn a_sleeper_cannot_wait_for_a_round_that_has_begun() {
    let mut file: Value =
        serde_json::from_slice(&Format::Json.save::<Game>(&sleepers().0)).unwrap();
    file[7]["round"] = json!(5);
    for (next, until, fits) in [
        (None, 4, false),
        (None, 5, true),
        (Some(0), 5, false),
        (Some(0), 6, true),
    ] {
        file[7]["next"] = json!(next);
        file[7]["actors"][0][1] = json!({ "Asleep": until });
        assert_eq!(Game::load(&file).is_ok(), fits, "{next:?} {until}");
    }
}
