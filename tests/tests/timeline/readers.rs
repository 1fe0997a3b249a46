//! What the readers of a world hear of the time that it spent in a timeline.

use pagemark::all::*;
use pagemark::timeline::{Accessor, Event, Timeline};

#[derive(Component)]
#[component(change = "none")]
struct Guard;

struct Post(Entity);

impl Event for Post {
    fn run(&self, at: &mut impl Accessor) {
        at.insert(self.0, Guard);
    }
}

fn post(world: World, entity: Entity) -> World {
    let mut timeline = Timeline::new(world);
    timeline.insert(1, 0, Post(entity)).unwrap();
    timeline.run_until(1).unwrap();
    timeline.into_world()
}

#[test]
fn an_insert_over_an_untracked_value_is_an_update() {
    let updated = |changes: QueryChanges<Has<Guard>>| Vec::from_iter(changes.updated());
    let mut world = World::new();
    let [posted, _] = [Guard, Guard].map(|guard| world.spawn(guard).id());
    assert_eq!(world.run_system_cached(updated).unwrap(), []);
    world.entity_mut(posted).insert(Guard);
    assert_eq!(world.run_system_cached(updated).unwrap(), [(posted, true)]);
    let mut world = post(world, posted);
    assert_eq!(world.run_system_cached(updated).unwrap(), [(posted, true)]);
}

#[test]
fn an_insert_over_an_actors_component_ends_its_wait() {
    let mut world = World::new();
    let [posted, _] = [Guard, Guard].map(|guard| world.spawn(guard).id());
    world.add_actor(|_: Turn<Guard>| Wait::forever());
    assert_eq!([world.run_round(), world.run_round()], [2, 0]);
    let mut world = post(world, posted);
    assert_eq!([world.step_turn(), world.step_turn()], [Some(posted), None]);
}

#[test]
fn an_undone_despawn_is_a_loss_and_a_gain() {
    #[derive(Component)]
    struct Rank;

    struct Dismiss(Entity);

    impl Event for Dismiss {
        fn run(&self, at: &mut impl Accessor) {
            at.despawn(self.0);
        }
    }

    let heard = |mut lost: RemovedComponents<Rank>, added: Query<Entity, Added<Rank>>| {
        [Vec::from_iter(lost.read()), Vec::from_iter(&added)]
    };
    let mut world = World::new();
    let guard = world.spawn((Guard, Rank)).id();
    world.add_actor(|_: Turn<Guard>| Wait::forever());
    world.run_round();
    world.run_system_cached(heard).unwrap();
    let mut timeline = Timeline::new(world);
    let despawn = timeline.insert(1, 0, Dismiss(guard)).unwrap();
    timeline.run_until(1).unwrap();
    timeline.remove(despawn).unwrap();
    timeline.run_until(1).unwrap();
    let mut world = timeline.into_world();
    assert_eq!(world.run_system_cached(heard).unwrap(), [[guard], [guard]]);
    assert_eq!(world.step_turn(), Some(guard));
}
