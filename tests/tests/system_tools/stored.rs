//! Schedules and systems that a world keeps.

use pagemark::{
    all::*,
    snapshot::{Registry, Schema},
};
use pagemark_tests::panic_message;

use crate::{Hit, new_world, note, read_hits, seen};

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Phase<T>(T);

#[test]
fn a_rewind_keeps_stored_schedules_and_rewinds_the_rewindable() {
    let mut world = new_world();
    world.write_message(Hit(1));
    let before = world.checkpoint();
    let mut schedule = Schedule::rewindable().with_label(Phase(0));
    schedule.add_systems(read_hits.pipe(note));
    world.add_schedule(schedule);
    for _ in 0..2 {
        world.run_schedule(Phase(0));
        world.run_schedule(Phase(0));
        assert_eq!(seen(&world), [1]);
        world.rewind(before).unwrap();
    }
}

#[test]
fn a_snapshot_leaves_stored_schedules_out() {
    struct Nothing;
    impl Schema for Nothing {
        fn register(_: &mut impl Registry) {}
    }
    let save =
        |world: &World| serde_json::to_string(&world.snapshot::<Nothing>().unwrap()).unwrap();
    let mut world = World::new();
    let empty = save(&world);
    world.add_schedule(Schedule::new(Phase(0)));
    assert_eq!(save(&world), empty);
}

#[test]
fn a_schedule_that_runs_itself_is_refused_and_stays_stored() {
    let mut world = World::new();
    let mut schedule = Schedule::new(Phase(0_u8));
    schedule.add_systems(|world: &mut World| world.run_schedule(Phase(0_u8)));
    world.add_schedule(schedule);
    assert!(panic_message(|| world.run_schedule(Phase(0_u8))).contains("`Phase(0)` is in use"));
    assert!(world.try_schedule_scope(Phase(0_u8), |_, _| {}).is_ok());
    let error = world.try_run_schedule(Phase(0_i8)).unwrap_err();
    assert!(error.to_string().contains("add_schedule"));
    assert!(panic_message(|| world.add_schedule(Schedule::default())).contains("needs a label"));
}

#[test]
fn a_command_registers_a_system_in_its_own_world_only() {
    let mut world = new_world();
    let earlier = world.register_system(note);
    let mut commands = world.commands();
    let (first, second) = (
        commands.register_system(note),
        commands.register_system(note),
    );
    commands.run_system_with(first, vec![1]);
    commands.unregister_system(first);
    world.flush();
    assert!(world.run_system_with(first, vec![0]).is_err());
    assert!(new_world().run_system_with(second, vec![0]).is_err());
    world.run_system_with(second, vec![2]).unwrap();
    world.run_system_with(earlier, vec![3]).unwrap();
    assert_eq!(seen(&world), [1, 2, 3]);
}
