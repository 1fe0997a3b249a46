//! When pagemark's schedule runs.

use bevy_app::{FixedUpdate, PostUpdate, Update};
use bevy_ecs::prelude::*;
use pagemark::all as pm;
use pagemark_bevy::{PagemarkSystems, Simulation};

use crate::game::*;

#[derive(Resource)]
pub struct Paused;

/// A plugin whose step adds one to each place.
pub fn walking_plugin() -> Plugin {
    let schedule = || {
        let mut schedule = pm::Schedule::rewindable();
        schedule.add_systems(|mut places: pm::Query<&mut Place>| {
            places.iter_mut().for_each(|mut place| place.0 += 1.0);
        });
        schedule
    };
    Plugin::new(schedule).convert(transform)
}

#[test]
fn a_step_shows_in_the_global_transform_of_the_same_frame() {
    for plugin in [walking_plugin(), walking_plugin().in_schedule(PostUpdate)] {
        let mut game = Game::with(plugin);
        let parent = game.spawn_seen(0.0);
        let child = game.spawn_child(parent, 0.0);
        for frame in [1.0, 2.0, 3.0] {
            game.update();
            assert_eq!(game.global_x(child), 2.0 * frame);
        }
    }
}

#[test]
fn a_step_ends_pagemarks_frame() {
    let mut game = Game::with(walking_plugin());
    game.spawn_seen(0.0);
    let mut changed = game.sim().query_filtered::<(), pm::Changed<Place>>();
    assert_eq!(changed.iter(game.sim()).count(), 1);
    game.update();
    assert_eq!(changed.iter(game.sim()).count(), 0);
}

#[test]
fn a_fixed_schedule_steps_as_often_as_it_runs() {
    let mut game = Game::with(walking_plugin().in_schedule(FixedUpdate));
    let source = game.spawn_seen(0.0);
    for (steps, place) in [(0, 0.0), (3, 3.0), (0, 3.0), (1, 4.0)] {
        (0..steps).for_each(|_| game.bevy().run_schedule(FixedUpdate));
        game.update();
        assert_eq!(game.global_x(source), place);
    }
}

#[test]
fn while_it_is_paused_the_twins_still_follow_a_seek() {
    #[derive(Resource, Default)]
    struct Recording(Vec<pm::Checkpoint>);

    let mut game = Game::with(walking_plugin());
    let is_running = || not(resource_exists::<Paused>);
    let record = |mut simulation: ResMut<Simulation>, mut recording: ResMut<Recording>| {
        recording.0.push(simulation.checkpoint());
    };
    game.app
        .init_resource::<Recording>()
        .configure_sets(Update, PagemarkSystems::Step.run_if(is_running()))
        .add_systems(
            Update,
            record.after(PagemarkSystems::Step).run_if(is_running()),
        );
    let source = game.spawn_seen(0.0);
    (0..3).for_each(|_| game.update());

    game.app.insert_resource(Paused);
    for frame in [0, 2, 1] {
        let checkpoint = game.bevy().resource::<Recording>().0[frame];
        game.sim().seek(checkpoint).unwrap();
        game.update();
        assert_eq!(game.global_x(source), frame as f32 + 1.0);
    }
}
