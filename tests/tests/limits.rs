//! The limits of `docs/limits.md` that a test can reach, or start next to.

use pagemark::{
    __private::{skip_ticks, stamps_left},
    prelude::*,
    snapshot::{Registry, Schema},
    timeline::{Accessor, Event, Timeline},
};
use pagemark_tests::panic_message;
use serde::{Deserialize, Serialize};
use serde_json::json;

pagemark_tests::check_layouts!();

#[derive(Component, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(history)]
#[index]
struct Count(u64);

struct Counts;

impl Schema for Counts {
    fn register(types: &mut impl Registry) {
        types.component::<Count>("count");
    }
}

fn file(world: &World) -> serde_json::Value {
    serde_json::to_value(world.snapshot::<Counts>().unwrap()).unwrap()
}

fn changed(world: &World) -> Vec<Entity> {
    let mut query = world.query_filtered::<Entity, Changed<Count>>();
    query.iter(world).collect()
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_batch_beyond_the_last_index_panics_and_changes_nothing() {
    let mut world = World::new();
    world.spawn_empty();
    let before = file(&world);
    let batch = (0..u64::from(u32::MAX)).map(Count);
    let message = panic_message(|| world.spawn_batch(batch).len());
    assert!(message.contains("at most 4294967295"), "{message}");
    assert_eq!(file(&world), before);
}

/// A world whose next id is the last that index 0 can have.
fn at_the_last_generation() -> (World, Entity) {
    let mut world = World::new();
    world.spawn_empty().despawn();
    let mut file = file(&world);
    file[2]["free"] = json!([u32::MAX]);
    (
        Counts::load(file).unwrap(),
        Entity::from_bits(u32::MAX.into()),
    )
}

const SECOND_INDEX: u64 = 1 << 32 | 1;

#[test]
fn an_index_is_retired_after_its_last_generation() {
    let ends: [fn(&mut World, Entity); 3] = [
        |world, last| assert!(world.despawn(last)),
        |world, last| assert_eq!(world.despawn_batch([last, last]), 1),
        |world, last| {
            let despawn = |In(last), mut commands: Commands| commands.entity(last).despawn();
            world.run_system_cached_with(despawn, last).unwrap();
        },
    ];
    for end in ends {
        let (mut world, last) = at_the_last_generation();
        assert_eq!(world.spawn(Count(0)).id(), last);
        assert_eq!(world.index::<Count>().single(&Count(0)), Ok(last));
        end(&mut world, last);
        let mut loaded = Counts::load(file(&world)).unwrap();
        for world in [&mut world, &mut loaded] {
            let next = world.spawn(Count(0)).id();
            assert_eq!(next.to_bits(), SECOND_INDEX);
            assert_eq!(world.index::<Count>().single(&Count(0)), Ok(next));
            assert!(world.get_entity(last).is_err());
            assert_eq!(file(world)[2]["retired"], json!([0]));
        }
    }
}

#[test]
fn a_rewind_brings_a_retired_index_back() {
    let (mut world, last) = at_the_last_generation();
    let unborn = world.checkpoint();
    world.spawn(Count(7));
    let alive = world.checkpoint();
    world.despawn(last);
    assert_eq!(world.spawn_empty().id().to_bits(), SECOND_INDEX);
    world.rewind(alive).unwrap();
    assert_eq!(world.get(last), Some(&Count(7)));
    world.despawn(last);
    world.rewind(unborn).unwrap();
    assert_eq!(world.spawn_empty().id(), last);
}

#[test]
fn at_the_end_of_the_clock_all_that_needs_a_tick_panics_and_the_world_can_be_saved() {
    let advances: [fn(&mut World, Checkpoint); 5] = [
        |world, _| world.clear_trackers(),
        |world, _| _ = world.checkpoint(),
        |world, start| world.rewind(start).unwrap(),
        |world, _| world.run_system_cached(|_: Query<&Count>| {}).unwrap(),
        |world, _| Schedule::rewindable().add_systems(|| {}).run(world),
    ];
    for advance in advances {
        let mut world = World::new();
        let entity = world.spawn(Count(0)).id();
        let start = world.checkpoint();
        skip_ticks(&mut world, u64::MAX - (1 << 31) - 2);
        let to_last_stamp = stamps_left(&world);
        skip_ticks(&mut world, to_last_stamp);
        world.get_mut::<Count>(entity).unwrap().0 = 1;

        let message = panic_message(|| advance(&mut world, start));
        assert!(message.contains("clock has run out"), "{message}");
        assert_eq!(world.index::<Count>().single(&Count(1)), Ok(entity));
        let loaded = Counts::load(file(&world)).unwrap();
        assert_eq!(loaded.get(entity), Some(&Count(1)));
    }
}

#[test]
fn a_timeline_repairs_while_the_stamps_run_out() {
    struct Append(Entity, u64);

    impl Event for Append {
        fn run(&self, at: &mut impl Accessor) {
            let mut count = at.get_mut::<Count>(self.0).unwrap();
            count.0 = count.0 * 10 + self.1;
        }
    }

    for spare in 0..8 {
        let mut world = World::new();
        let [early, late] = [0, 0].map(|count| world.spawn(Count(count)).id());
        skip_ticks(&mut world, 1 << 32);
        let to_the_edge = stamps_left(&world) - spare;
        skip_ticks(&mut world, to_the_edge);
        let mut timeline = Timeline::new(world);
        let inserts = [
            (20, early, 2, 2),
            (30, late, 3, 3),
            (10, early, 1, 12),
            (25, late, 4, 43),
        ];
        for (time, entity, digit, expected) in inserts {
            timeline.clear_trackers();
            timeline.insert(time, 0, Append(entity, digit)).unwrap();
            timeline.run_until(100).unwrap();
            assert_eq!(changed(timeline.world()), [entity]);
            assert_eq!(
                timeline.world().index::<Count>().single(&Count(expected)),
                Ok(entity)
            );
        }
        assert_eq!(timeline.past(15).unwrap().get::<Count>(early).unwrap().0, 1);
    }
}

#[test]
fn tuples_have_up_to_15_members_and_nest() {
    #[derive(Component, Default)]
    struct Nth<const N: usize>;

    macro_rules! check {
        ($($n:literal)*) => {
            let mut world = World::new();
            let entity = world.spawn((($(Nth::<$n>,)*), Count(0))).id();
            type Data<'a> = (Entity, ($(&'a Nth<$n>,)*), AnyOf<($(&'a Nth<$n>,)*)>);
            type Filter = (($(With<Nth<$n>>,)*), Or<($(Changed<Nth<$n>>,)*)>);
            assert_eq!(world.query_filtered::<Data, Filter>().single(&world).unwrap().0, entity);
        };
    }
    check!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}
