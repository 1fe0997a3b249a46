//! How the public types print.

use std::fmt::Debug;

use pagemark::{ScheduleConfigs, ScheduleSystem, inspect::Inspector, prelude::*};

use crate::support::*;

#[derive(Resource)]
struct Score;

#[derive(Message)]
struct Ping;

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Physics;

fn fall() {}
fn land() {}
fn draw() {}

fn awake() -> bool {
    true
}

/// The text, without the paths of this test's own names.
fn text(value: impl Debug) -> String {
    let text = format!("{value:?}").replace("inspect::support::", "");
    text.replace("inspect::debug::", "")
}

#[test]
fn a_world_and_its_entities_show_what_they_hold() {
    let mut world = World::new();
    assert_eq!(text(world.spawn_batch([Plain(0), Plain(1)])), "[0v1, 1v1]");
    let hero = world.spawn((Sparse(0), Plain(2), Paged(3)));
    assert_eq!(
        text(&hero),
        "EntityWorldMut { id: 2v1, components: [Paged, Plain, Sparse] }"
    );
    let hero = hero.id();
    world.entity_mut(hero).remove::<(Paged, Sparse)>();
    assert_eq!(
        text(world.entity(hero)),
        "EntityRef { id: 2v1, components: [Plain] }"
    );

    world.insert_resource(Score);
    world.run_system_cached(fall).unwrap();
    let checkpoints = [(); 2].map(|()| world.checkpoint());
    assert_eq!(text(checkpoints), "[Checkpoint(1), Checkpoint(2)]");
    assert_eq!(
        text(world.past(checkpoints[0]).unwrap()),
        "Past(Checkpoint(1))"
    );
    assert_eq!(
        text(&world),
        "World { entities: 3, components: {Plain: 3}, resources: [Score], checkpoints: 2 }"
    );
}

#[test]
fn parameters_show_their_types_and_what_waits_in_them() {
    fn show(
        query: Query<&Plain>,
        pings: MessageReader<Ping>,
        removed: RemovedComponents<Plain>,
        mut commands: Commands,
    ) -> Vec<String> {
        let before = text(&commands);
        commands.spawn_empty();
        vec![
            text(query),
            text(pings),
            text(removed),
            before,
            text(commands),
        ]
    }

    let (mut world, _) = crowd::<Plain>(2);
    world.write_message(Ping);
    let shown: Vec<String> = world.run_system_cached(show).unwrap();
    assert_eq!(
        shown,
        [
            "Query<&Plain, ()> { matches: 2 }",
            "MessageReader<Ping> { unread: 1 }",
            "RemovedComponents<Plain> { unread: 0 }",
            "Commands { any_queued: false }",
            "Commands { any_queued: true }",
        ]
    );
    assert_eq!(text(world.query::<&Plain>()), "QueryState<&Plain, ()>");
    assert_eq!(
        text(world.resource::<Messages<Ping>>()),
        "Messages<Ping> { len: 1 }"
    );
}

#[test]
fn systems_and_conditions_read_as_they_were_written() {
    let condition = awake.and_then(not(awake)).or_eager(awake);
    let systems: ScheduleConfigs<ScheduleSystem> = (fall, land.run_if(condition))
        .chain()
        .in_set(Physics)
        .before(draw);
    assert_eq!(
        text(systems),
        "(fall, land.run_if(awake.and_then(not(awake)).or_eager(awake))).chain().in_set(Physics).before(draw)"
    );
}

#[test]
fn a_mistake_in_a_schedule_shows_its_message() {
    let mut schedule = Schedule::default();
    schedule.add_systems((fall.before(land), land.before(fall)));
    let error = schedule.initialize(&mut World::new()).unwrap_err();
    assert_eq!(format!("{error:?}"), format!("ScheduleBuildError({error})"));
}

#[test]
fn an_inspector_and_its_report_leave_out_their_samples() {
    let (mut world, _) = crowd::<Plain>(2);
    let mut inspector = Inspector::new(&mut world);
    inspector.sample(&world);
    assert_eq!(text(&inspector), "Inspector { frames: 1, components: 1 }");
    assert_eq!(
        text(inspector.report(&world).component::<Plain>().unwrap()),
        r#"ComponentReport { name: "Plain", setting: Default, rows: 2, written_share: Some(0.0), advice: Some(None), .. }"#
    );
}
