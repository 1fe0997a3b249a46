//! When the user's functions are called, and what is written.

use std::sync::{Arc, Mutex};

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use pagemark::all as pm;

use crate::game::*;

#[test]
fn a_function_runs_once_for_each_new_twin_and_each_changed_one_and_for_no_other_entity() {
    let calls = Arc::new(Mutex::new(Vec::new()));
    let log = calls.clone();
    let mut game = Game::with(bare_plugin().convert(
        move |(source, place): (pm::Entity, &Place)| {
            log.lock().unwrap().push(source);
            transform(place)
        },
    ));
    let calls_in_frame = |game: &mut Game| {
        game.update();
        std::mem::take(&mut *calls.lock().unwrap())
    };
    let unseen = Vec::from_iter(game.sim().spawn_batch((0..1_000).map(|_| Place(0.0))));
    let seen = [1.0, 2.0].map(|place| game.spawn_seen(place));
    assert_eq!(calls_in_frame(&mut game), seen);
    assert_eq!(calls_in_frame(&mut game), []);

    for &source in unseen.iter().chain(&seen[1..]) {
        game.sim().get_mut::<Place>(source).unwrap().0 += 1.0;
    }
    game.sim().entity_mut(seen[0]).insert(Colour(1));
    assert_eq!(calls_in_frame(&mut game), [seen[1]]);

    game.show(unseen[500]);
    assert_eq!(calls_in_frame(&mut game), [unseen[500]]);
    assert_eq!(game.global_x(unseen[500]), 1.0);
}

#[test]
fn bevy_sees_as_changed_only_what_did_change() {
    let mut game = Game::new();
    let parent = game.sim().spawn((Place(1.0), Colour(1), InView)).id();
    let children = [2.0, 3.0].map(|place| game.spawn_child(parent, place));
    game.update();
    let changed = game.bevy().register_system(
        |moved: Query<(), Changed<Transform>>,
         painted: Query<(), Changed<Paint>>,
         linked: Query<(), Changed<ChildOf>>,
         sorted: Query<(), Changed<Children>>| {
            [
                moved.count(),
                painted.count(),
                linked.count(),
                sorted.count(),
            ]
        },
    );
    assert_eq!(game.bevy().run_system(changed).unwrap(), [3, 1, 2, 1]);

    game.sim().entity_mut(children[0]).insert(Place(4.0));
    game.sim().spawn(pm::ChildOf(parent));
    game.update();
    assert_eq!(game.bevy().run_system(changed).unwrap(), [1, 0, 0, 0]);
}

#[test]
fn a_bundle_follows_an_optional_component_and_goes_with_a_needed_one() {
    let mut game = Game::with(bare_plugin().convert(
        |(place, colour): (&Place, Option<&Colour>)| {
            (transform(place), Paint(colour.map_or(0, |it| it.0)))
        },
    ));
    let source = game.sim().spawn((Place(1.0), Colour(5), InView)).id();
    game.update();
    assert_eq!(game.get(source), Some(&Paint(5)));

    game.edit_twin(source).insert(Sticker(1));
    game.sim().entity_mut(source).remove::<Colour>();
    game.update();
    assert_eq!(game.get(source), Some(&Paint(0)));

    game.sim().entity_mut(source).remove::<Place>();
    game.update();
    assert_eq!(
        (game.get::<Paint>(source), game.get::<Transform>(source)),
        (None, None)
    );
    assert_eq!(game.get(source), Some(&Sticker(1)));
}

#[test]
fn one_function_takes_over_a_component_from_another() {
    let plugin = bare_plugin()
        .convert(|colour: &Colour| Paint(colour.0))
        .convert(|_: &Place| Paint(0));
    let mut game = Game::with(plugin);
    let source = game.spawn_seen(0.0);
    game.update();
    game.sim()
        .entity_mut(source)
        .remove::<Place>()
        .insert(Colour(4));
    game.update();
    assert_eq!(game.get(source), Some(&Paint(4)));
}
