//! What simulated time and ordinary time each see of a rewind.

use crate::{
    puppets::*,
    support::{Notes, Ping, schedule},
    values::*,
};
use pagemark::{ScheduleSystem, prelude::*};

fn rewindable<M>(systems: impl IntoScheduleConfigs<ScheduleSystem, M>) -> Schedule {
    let mut schedule = Schedule::rewindable();
    schedule.add_systems(systems);
    schedule
}

#[test]
fn nothing_is_set_up_twice_and_an_onlooker_sees_only_what_was_altered() {
    let (set_up, notes) = Notes::pair();
    let mut simulation = rewindable(move |new: Query<Entity, Added<Loose>>| {
        new.iter().for_each(|it| notes.push(it))
    });
    let (drawn, notes) = Notes::pair();
    let mut renderer = schedule(move |rows: Query<Entity, Changed<Kept>>| {
        rows.iter().for_each(|it| notes.push(it))
    });
    let (mut world, all @ [_, written, despawned]) = stage((Kept::new(0), Loose::new(0)));
    simulation.run(&mut world);
    let before = world.checkpoint();
    world.get_mut::<Kept>(written).unwrap().value = 1;
    world.despawn(despawned);
    renderer.run(&mut world);
    drawn.take();

    world.rewind(before).unwrap();
    simulation.run(&mut world);
    renderer.run(&mut world);
    assert_eq!(set_up.take(), all);
    assert_eq!(drawn.take(), [written, despawned]);
}

#[test]
fn the_replay_reads_a_message_again_and_not_the_withdrawn_one() {
    let (read, notes) = Notes::pair();
    let mut simulation = rewindable(move |mut pings: MessageReader<Ping>| {
        pings.read().for_each(|it| notes.push(it.0))
    });
    let mut world = World::new();
    simulation.run(&mut world);
    world.write_message(Ping(4));
    let before = world.checkpoint();
    for frame in 5..9 {
        world.write_message(Ping(frame));
        simulation.run(&mut world);
        world.clear_trackers();
    }
    world.rewind(before).unwrap();
    simulation.run(&mut world);
    assert_eq!(read.take(), [4, 5, 6, 7, 8, 4]);
}

#[test]
fn an_untouched_resource_stays_and_wakes_nobody() {
    let (mut world, []) = stage(());
    world.insert_resource(KeptResource(7));
    world.spawn(Puppet::waiting(Wait::resource::<KeptResource>()));
    world.run_round();
    let [_, later] = [world.checkpoint(), world.checkpoint()];
    world.forget_before(later).unwrap();
    world.rewind(later).unwrap();
    assert_eq!(
        (world.resource::<KeptResource>().0, world.run_round()),
        (7, 0)
    );
}

#[test]
fn a_rewind_wakes_only_the_watchers_of_values_without_history() {
    let (mut world, [target]) = stage((Kept::new(0), Loose::new(0), LooseKey::new(0)));
    let waits = [
        Wait::changed::<Kept>,
        Wait::changed::<Loose>,
        Wait::changed::<LooseKey>,
    ];
    let [_, woken, _] = waits.map(|wait| world.spawn(Puppet::waiting(wait(target))).id());
    world.run_round();
    let before = world.checkpoint();
    world
        .entity_mut(target)
        .insert((Kept::new(1), Loose::new(1)));
    world.despawn(target);
    assert_eq!(world.run_round(), 3);
    world.rewind(before).unwrap();
    assert_eq!((world.round(), round(&mut world)), (1, vec![woken]));
}

#[test]
fn the_ready_made_conditions_replay() {
    let (ran, notes) = Notes::pair();
    let note = |name: &'static str| {
        let notes = notes.share();
        move || notes.push(name)
    };
    let mut simulation = rewindable(
        (
            note("once").run_if(run_once),
            note("removed").run_if(resource_removed::<KeptResource>),
            note("either").run_if(resource_changed_or_removed::<KeptResource>),
        )
            .chain(),
    );
    let mut world = World::new();
    world.init_resource::<KeptResource>();
    let start = world.checkpoint();
    for _ in 0..2 {
        simulation.run(&mut world);
        assert_eq!(ran.take(), ["once", "either"]);
        world.remove_resource::<KeptResource>();
        let middle = world.checkpoint();
        for _ in 0..2 {
            simulation.run(&mut world);
            assert_eq!(ran.take(), ["removed", "either"]);
            world.rewind(middle).unwrap();
        }
        world.rewind(start).unwrap();
    }
}

#[test]
fn rounds_inside_a_rewindable_schedule_replay() {
    let (turns, notes) = Notes::pair();
    let mut simulation = rewindable(move |world: &mut World| notes.push(world.run_round()));
    let (mut world, []) = stage(());
    world.spawn(Puppet::waiting(Wait::rounds(2)));
    let before = world.checkpoint();
    for _ in 0..2 {
        (0..3).for_each(|_| simulation.run(&mut world));
        assert_eq!(turns.take(), [1, 0, 1]);
        world.rewind(before).unwrap();
    }
}

#[test]
fn an_inner_schedule_starts_reading_when_it_first_did() {
    let (unread, notes) = Notes::pair();
    let mut inner = schedule(move |removed: RemovedComponents<Kept>| notes.push(removed.len()));
    let (mut world, [early, late]) = stage(Kept::new(0));
    let mut simulation = rewindable(move |world: &mut World| {
        for entity in [early, late] {
            world.despawn(entity);
            inner.run(world);
        }
    });
    let before = world.checkpoint();
    for _ in 0..2 {
        simulation.run(&mut world);
        assert_eq!(unread.take(), [0, 1]);
        world.rewind(before).unwrap();
    }
}

#[test]
fn a_turn_can_forget_all() {
    let (mut world, []) = stage(());
    world.spawn(Puppet::new(|world, _| {
        if world.round() == 0 {
            world.forget_all();
        }
        Wait::rounds(2)
    }));
    let forgotten = world.checkpoint();
    world.run_round();
    assert_eq!(world.rewind(forgotten), Err(HistoryError::Forgotten));
    let kept = world.checkpoint();
    for _ in 0..2 {
        assert_eq!([world.run_round(), world.run_round()], [0, 1]);
        world.rewind(kept).unwrap();
    }
}
