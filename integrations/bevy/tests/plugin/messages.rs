//! Messages, in and out.

use std::mem;

use bevy_app::{First, FixedUpdate, Last, Update};
use bevy_ecs::prelude::*;
use pagemark::{
    all as pm,
    snapshot::{Registry, Schema},
};
use pagemark_bevy::PagemarkSystems;
use pagemark_tests::for_each_seed;
use serde::{Deserialize, Serialize};

use crate::{game::*, steps::Paused};

#[derive(Message)]
struct Key(u32);

#[derive(pm::Message)]
struct Order(u32);

#[derive(pm::Message, Serialize, Deserialize)]
struct Done(u32);

#[derive(Message)]
struct Report(u32);

#[derive(Resource, Default)]
struct Heard(Vec<u32>);

/// A plugin whose simulation answers each key with a report of the same number.
fn echo() -> Plugin {
    let schedule = || {
        let mut schedule = pm::Schedule::rewindable();
        schedule.add_systems(
            |mut orders: pm::MessageReader<Order>, mut done: pm::MessageWriter<Done>| {
                done.write_batch(orders.read().map(|order| Done(order.0)));
            },
        );
        schedule
    };
    Plugin::new(schedule)
        .input(|key: &Key| Order(key.0))
        .output(|done: &Done| Report(done.0))
}

fn listening(plugin: Plugin) -> Game {
    let mut game = Game::with(plugin);
    let listen = |mut reports: MessageReader<Report>, mut heard: ResMut<Heard>| {
        heard.0.extend(reports.read().map(|report| report.0));
    };
    game.app
        .init_resource::<Heard>()
        .configure_sets(
            Update,
            PagemarkSystems::Step.run_if(not(resource_exists::<Paused>)),
        )
        .add_systems(Update, listen.after(PagemarkSystems::Step));
    game
}

fn heard_in_frame(game: &mut Game) -> Vec<u32> {
    game.update();
    mem::take(&mut game.bevy().resource_mut::<Heard>().0)
}

#[test]
fn input_from_before_the_step_is_answered_in_the_same_frame() {
    let mut game = listening(echo());
    let press = |mut keys: MessageWriter<Key>| _ = keys.write(Key(7));
    (game.app).add_systems(Update, press.before(PagemarkSystems::Step).run_if(run_once));
    assert_eq!(heard_in_frame(&mut game), [7]);
    assert_eq!(heard_in_frame(&mut game), []);
}

#[test]
fn each_message_goes_in_and_comes_out_once_at_any_rate() {
    #[derive(Resource, Default)]
    struct Pressed(u32);

    fn press(mut keys: MessageWriter<Key>, mut pressed: ResMut<Pressed>) {
        keys.write(Key(pressed.0));
        pressed.0 += 1;
    }

    for_each_seed(2, |mut rng| {
        let mut game = listening(echo().in_schedule(FixedUpdate));
        game.app
            .init_resource::<Pressed>()
            .add_systems(First, press)
            .add_systems(FixedUpdate, press.before(PagemarkSystems::Step))
            .add_systems(Last, press);
        let mut heard = Vec::new();
        for _ in 0..10 {
            (0..rng.u8(..6)).for_each(|_| heard.extend(heard_in_frame(&mut game)));
            (0..rng.u8(1..6)).for_each(|_| game.bevy().run_schedule(FixedUpdate));
        }
        let pressed = game.bevy().resource::<Pressed>().0;
        heard.extend(heard_in_frame(&mut game));
        assert_eq!(heard, Vec::from_iter(0..pressed));
    });
}

#[test]
fn input_waits_through_a_pause_a_rewind_and_a_new_world() {
    let mut game = listening(echo());
    game.update();
    let before = game.sim().checkpoint();
    game.app.insert_resource(Paused);
    game.bevy().write_message(Key(1));
    (0..4).for_each(|_| assert_eq!(heard_in_frame(&mut game), []));
    game.sim().rewind(before).unwrap();
    *game.sim() = game.save_and_load();

    game.bevy().remove_resource::<Paused>();
    assert_eq!(heard_in_frame(&mut game), [1]);
}

#[test]
fn a_world_that_is_put_back_repeats_no_message() {
    let mut game = listening(echo());
    game.bevy().write_message(Key(1));
    assert_eq!(heard_in_frame(&mut game), [1]);
    let aside = mem::take(game.sim());
    game.update();
    *game.sim() = aside;
    assert_eq!(heard_in_frame(&mut game), []);
}

#[test]
fn output_from_outside_a_step_comes_out_during_a_pause() {
    let mut game = listening(echo());
    game.app.insert_resource(Paused);
    game.sim().write_message(Done(3));
    game.update();
    assert_eq!(heard_in_frame(&mut game), [3]);
}

#[test]
fn a_first_step_that_ends_frames_of_its_own_loses_no_output() {
    let schedule = || {
        let mut schedule = pm::Schedule::default();
        schedule.add_systems(|world: &mut pm::World| {
            for frame in 0..4 {
                world.write_message(Done(frame));
                world.clear_trackers();
            }
        });
        schedule
    };
    let mut game = listening(Plugin::new(schedule).output(|done: &Done| Report(done.0)));
    assert_eq!(heard_in_frame(&mut game), [0, 1, 2, 3]);
}

#[test]
fn a_loaded_world_sends_only_the_output_that_the_simulation_had_yet_to_read() {
    struct WithMessages;

    impl Schema for WithMessages {
        fn register(types: &mut impl Registry) {
            types.message::<Done>("done");
        }
    }

    let schedule = || {
        let mut schedule = pm::Schedule::rewindable();
        schedule.add_systems(|mut done: pm::MessageReader<Done>| done.clear());
        schedule
    };
    let mut game = listening(Plugin::new(schedule).output(|done: &Done| Report(done.0)));
    game.sim().write_message(Done(1));
    assert_eq!(heard_in_frame(&mut game), [1]);
    game.app.insert_resource(Paused);
    game.sim().write_message(Done(2));
    game.update();
    assert_eq!(heard_in_frame(&mut game), [2]);

    let mut file = Vec::new();
    game.sim().save::<WithMessages>(&mut file).unwrap();
    *game.sim() = pm::World::load::<WithMessages>(&file[..]).unwrap();
    game.sim().resume_simulation();
    game.bevy().remove_resource::<Paused>();
    assert_eq!(heard_in_frame(&mut game), [2]);
}
