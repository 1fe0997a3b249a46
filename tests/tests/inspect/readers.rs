//! Who needs a component's stamps, and so rules out `"none"`.

use pagemark::{checksum::Checksums, inspect::Setting, prelude::*};

use crate::support::*;

#[derive(Component, Clone, Default, PartialEq, Eq, Hash, serde::Serialize)]
struct Subject(u32);

/// The advice on `Subject`, and how many systems filter on it. `before` precedes the inspector.
fn inspect(before: fn(&mut World, Entity), frame: fn(&mut World, Entity)) -> (Setting, usize) {
    let mut world = World::new();
    let entity = world.spawn((Subject(0), Plain(0))).id();
    before(&mut world, entity);
    let report = watch(&mut world, 2, |world| frame(world, entity));
    let systems = report.component::<Subject>().unwrap().filtering_systems();
    (advised::<Subject>(&report), systems)
}

fn run<M>(world: &mut World, systems: impl IntoScheduleConfigs<pagemark::ScheduleSystem, M>) {
    Schedule::default().add_systems(systems).run(world);
}

#[test]
fn reading_and_writing_values_needs_no_stamps() {
    let frame = |world: &mut World, _| {
        run(world, |_: Query<&mut Subject, Changed<Plain>>| {});
        run(
            world,
            |_: Query<(&Subject, Ref<Plain>), With<Subject>>, _: RemovedComponents<Subject>| {},
        );
    };
    assert_eq!(inspect(|_, _| {}, frame), (Setting::None, 0));
}

#[test]
fn none_frees_the_tracking() {
    let report = watch(&mut crowd::<Plain>(1_000).0, 1, |_| {});
    assert_eq!(
        report
            .component::<Plain>()
            .unwrap()
            .advice()
            .unwrap()
            .bytes_saved(),
        8_000
    );
}

#[test]
fn every_kind_of_reader_rules_out_none_whenever_it_was_made() {
    type Nested = (With<Plain>, Or<(Added<Plain>, (Changed<Subject>,))>);
    type Make = fn(&mut World, Entity);
    let readers: [(Make, usize); 12] = [
        (|world, _| run(world, read::<Subject>), 1),
        (|world, _| run(world, |_: Query<(), Added<Subject>>| {}), 1),
        (|world, _| run(world, |_: Single<Entity, Nested>| {}), 1),
        (
            |world, _| run(world, |_: ParamSet<(Query<()>, Query<(), Nested>)>| {}),
            1,
        ),
        (
            |world, _| run(world, (|| {}).run_if(|it: Query<(), Nested>| it.is_empty())),
            1,
        ),
        (
            |world, _| run(world, |_: Query<Option<Ref<Subject>>>| {}),
            0,
        ),
        (
            |world, _| drop(world.query::<AnyOf<(Ref<Subject>, &Plain)>>()),
            0,
        ),
        (|world, _| drop(world.query_filtered::<(), Nested>()), 0),
        (
            |world, _| _ = world.index_filtered::<Subject, (), ByValue>(),
            0,
        ),
        (
            |world, _| {
                _ = Checksums::new()
                    .component::<Subject>("subject")
                    .checksum(world)
            },
            0,
        ),
        (
            |world, _| take_turn(world, |turn| Wait::changed::<Subject>(turn.entity())),
            0,
        ),
        (|world, _| take_turn(world, |_| Wait::key(Subject(1))), 0),
    ];
    for (place, (make, systems)) in readers.into_iter().enumerate() {
        assert_eq!(
            inspect(make, |_, _| {}),
            (Setting::Default, systems),
            "reader {place}"
        );
        assert_eq!(
            inspect(|_, _| {}, make),
            (Setting::Default, systems),
            "reader {place}"
        );
    }
}

fn take_turn(world: &mut World, wait: fn(Turn<Plain>) -> Wait) {
    if world.round() == 0 {
        world.add_actor(move |turn: Turn<Plain>| wait(turn));
    }
    world.run_round();
}

#[test]
fn get_ref_rules_out_none() {
    let frame = |world: &mut World, entity| _ = world.entity(entity).get_ref::<Subject>();
    assert_eq!(inspect(|_, _| {}, frame), (Setting::Default, 0));
}

#[test]
fn history_and_resources_rule_out_none() {
    #[derive(Resource)]
    struct Score;

    let mut world = World::new();
    world.spawn((Remembered(0), Score));
    world.insert_resource(Score);
    let report = watch(&mut world, 1, |_| {});
    assert_eq!(advised::<Remembered>(&report), Setting::Default);
    assert_eq!(advised::<Score>(&report), Setting::Default);
}

#[test]
fn each_system_counts_once() {
    fn thorough(_: Query<(), Changed<Plain>>, _: Query<(), (Added<Plain>, Changed<Plain>)>) {}

    let (mut world, _) = crowd::<Plain>(1);
    let mut schedule = Schedule::default();
    schedule.add_systems((thorough, read::<Plain>, read::<Plain>));
    let report = watch(&mut world, 3, |world| schedule.run(world));
    assert_eq!(report.component::<Plain>().unwrap().filtering_systems(), 3);
}
