//! Replacing and removing the world that the app holds.

use std::mem;

use pagemark::all as pm;
use pagemark_bevy::{Simulation, Twin};

use crate::{game::*, steps::walking_plugin};

#[test]
fn a_loaded_world_gets_a_new_schedule_and_new_twins() {
    let mut game = Game::with(walking_plugin());
    let parent = game.spawn_seen(10.0);
    let child = game.spawn_child(parent, 0.0);
    game.update();
    let mut loaded = game.save_and_load();
    game.update();
    let old = game.edit_twin(child).insert(Sticker(1)).id();

    loaded.resume_simulation();
    loaded
        .entity_mut(parent)
        .insert_recursive::<pm::Children>(InView);
    game.app.insert_resource(Simulation(loaded));
    game.update();
    assert!(!game.is_alive(old));
    assert_eq!(
        (game.global_x(child), game.get::<Sticker>(child)),
        (14.0, None)
    );
    assert_eq!(game.count::<Twin>(), 2);
}

#[test]
fn a_world_can_be_set_aside_and_put_back() {
    let mut game = Game::with(walking_plugin());
    let source = game.spawn_seen(0.0);
    game.update();
    let aside = mem::take(game.sim());
    game.update();
    assert_eq!(game.count::<Twin>(), 0);

    *game.sim() = aside;
    game.update();
    assert_eq!(game.global_x(source), 2.0);

    let removed = game.bevy().remove_resource::<Simulation>().unwrap();
    game.update();
    assert_eq!((game.count::<Twin>(), game.try_twin(source)), (0, None));

    game.app.insert_resource(removed);
    game.update();
    assert_eq!(game.global_x(source), 3.0);
}

#[test]
fn a_world_that_the_app_has_before_the_plugin_is_kept() {
    let mut world = pm::World::new();
    let source = world.spawn((Place(4.0), InView)).id();
    let mut game = Game::with(|_: &mut bevy_app::App| {});
    game.app
        .insert_resource(Simulation(world))
        .add_plugins(plugin());
    game.update();
    assert_eq!(game.global_x(source), 4.0);
}
