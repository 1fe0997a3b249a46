//! When twins come and go.

use bevy_ecs::prelude::*;
use pagemark::all as pm;
use pagemark_bevy::{PagemarkPlugin, Simulation, Twin, Twins};
use pagemark_tests::panic_message;

use crate::game::*;

#[test]
fn an_entity_has_a_twin_while_it_passes_the_filter_and_each_finds_the_other() {
    let mut game = Game::new();
    let (seen, unseen) = (game.spawn_seen(1.0), game.sim().spawn(Place(2.0)).id());
    game.update();
    assert_eq!(game.get::<Twin>(seen).unwrap().source(), seen);
    assert_eq!((game.global_x(seen), game.try_twin(unseen)), (1.0, None));

    let first = game.twin(seen);
    game.hide(seen);
    game.show(unseen);
    game.update();
    assert!(!game.is_alive(first));
    assert_eq!((game.try_twin(seen), game.global_x(unseen)), (None, 2.0));

    game.sim().despawn(unseen);
    game.update();
    assert_eq!((game.count::<Twin>(), game.try_twin(unseen)), (0, None));
}

#[test]
fn an_entity_that_leaves_and_returns_between_two_syncs_keeps_its_twin() {
    let mut game = Game::new();
    let source = game.spawn_seen(1.0);
    game.update();
    let twin = game.twin(source);
    game.hide(source);
    game.show(source);
    game.update();
    assert_eq!(game.twin(source), twin);
}

#[test]
fn the_empty_filter_passes_all_but_the_disabled() {
    let plugin = PagemarkPlugin::<()>::new(pm::Schedule::default)
        .convert(|(place, _): (&Place, Option<&pm::Disabled>)| transform(place));
    let mut game = Game::with(plugin);
    let empty = game.sim().spawn_empty().id();
    let disabled = game.sim().spawn((Place(3.0), pm::Disabled)).id();
    game.update();
    assert!(game.try_twin(empty).is_some() && game.try_twin(disabled).is_none());

    game.sim().entity_mut(disabled).remove::<pm::Disabled>();
    game.update();
    assert_eq!(game.global_x(disabled), 3.0);
}

#[test]
fn an_id_that_is_handed_out_again_gets_a_new_twin() {
    let mut game = Game::new();
    let empty = game.sim().checkpoint();
    let first = game.sim().spawn((Place(1.0), Colour(1), InView)).id();
    let spawned = game.sim().checkpoint();
    game.update();
    let old = game.edit_twin(first).insert(Sticker(1)).id();

    game.sim().seek(empty).unwrap();
    let second = game.spawn_seen(2.0);
    assert_eq!(second, first);
    game.update();
    assert!(!game.is_alive(old));
    assert_eq!(
        (game.get::<Sticker>(second), game.get::<Paint>(second)),
        (None, None)
    );
    assert_eq!(game.global_x(second), 2.0);

    // A redo gives the id back to its first owner.
    game.edit_twin(second).insert(Sticker(2));
    game.sim().seek(spawned).unwrap();
    game.show(first);
    game.update();
    assert_eq!(
        (game.get::<Sticker>(first), game.get(first)),
        (None, Some(&Paint(1)))
    );
    assert_eq!(game.global_x(first), 1.0);
}

#[test]
fn a_rewind_keeps_the_twins_of_the_entities_that_it_leaves_alive() {
    let mut game = Game::new();
    let source = game.spawn_seen(1.0);
    let before = game.sim().checkpoint();
    game.sim()
        .entity_mut(source)
        .insert((Place(5.0), Colour(1)));
    game.update();
    game.edit_twin(source).insert(Sticker(1));

    game.sim().rewind(before).unwrap();
    game.update();
    assert_eq!(
        (game.global_x(source), game.get::<Paint>(source)),
        (1.0, None)
    );
    assert_eq!(game.get(source), Some(&Sticker(1)));
}

#[test]
fn an_entity_that_loses_its_other_components_keeps_its_twin() {
    let mut game = Game::new();
    let source = game.spawn_seen(1.0);
    game.update();
    let twin = game.twin(source);
    game.sim().entity_mut(source).retain::<InView>();
    game.update();
    assert_eq!(game.twin(source), twin);
}

#[test]
fn a_twin_that_bevy_code_despawns_is_made_again_with_the_twins_below_it() {
    let mut game = Game::new();
    let parent = game.spawn_seen(1.0);
    let [child, leaving] = [2.0, 3.0].map(|place| game.spawn_child(parent, place));
    game.update();

    game.edit_twin(parent).despawn();
    assert_eq!(game.try_twin(child), None);
    game.sim().entity_mut(parent).insert(Place(10.0));
    game.hide(leaving);
    game.update();
    assert_eq!((game.global_x(child), game.count::<Twin>()), (12.0, 2));
}

#[test]
fn a_twin_that_loses_its_marker_or_is_cloned_leaves_an_ordinary_entity() {
    let mut game = Game::new();
    let source = game.spawn_seen(1.0);
    game.update();
    let clone = game.edit_twin(source).clone_and_spawn();
    let released = game.edit_twin(source).remove::<Twin>().id();
    game.update();
    assert!(![clone, released].contains(&game.twin(source)));

    game.sim().despawn(source);
    game.update();
    assert!(game.is_alive(clone) && game.is_alive(released));
    assert_eq!(game.count::<Twin>(), 0);
}

#[test]
fn an_observer_of_a_new_twin_can_use_both_resources() {
    let mut game = Game::new();
    game.app.add_observer(
        |new: On<Add<Twin>>,
         all: Query<&Twin>,
         (simulation, twins): (Res<Simulation>, Res<Twins>),
         mut commands: Commands| {
            let source = all.get(new.entity).unwrap().source();
            assert_eq!(twins.get(source), Some(new.entity));
            let place = simulation.get::<Place>(source).unwrap();
            commands.entity(new.entity).insert(Sticker(place.0 as u32));
        },
    );
    let source = game.spawn_seen(7.0);
    game.update();
    assert_eq!(game.get(source), Some(&Sticker(7)));
}

#[test]
fn an_observer_may_despawn_twins_in_the_middle_of_a_sync() {
    let mut game = Game::with(
        bare_plugin()
            .convert(|it: &Colour| Paint(it.0))
            .convert(transform),
    );
    game.app
        .add_observer(|painted: On<Insert<Paint>>, mut commands: Commands| {
            commands.entity(painted.entity).despawn();
        });
    let parent = game.spawn_seen(1.0);
    let child = game.spawn_child(parent, 2.0);
    game.update();

    game.sim()
        .entity_mut(parent)
        .insert((Colour(1), Place(5.0)));
    let late = game.spawn_child(parent, 3.0);
    game.update();
    assert_eq!([parent, child].map(|it| game.try_twin(it)), [None; 2]);
    assert_eq!(game.global_x(late), 3.0);

    game.sim().entity_mut(parent).remove::<Colour>();
    game.update();
    assert_eq!([child, late].map(|it| game.global_x(it)), [7.0, 8.0]);
}

#[test]
fn a_second_plugin_is_refused() {
    let mut game = Game::new();
    let second = PagemarkPlugin::<()>::new(pm::Schedule::default);
    let message = panic_message(|| _ = game.app.add_plugins(second));
    assert!(message.contains("one `PagemarkPlugin`"), "{message}");
}
