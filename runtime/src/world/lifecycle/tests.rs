//! What higher layers build on: observers, built-in hooks and the effects of bundles.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::{
    hooks::{as_world, with_effect},
    *,
};
use crate::{
    component::{Component, Hooks, change::RowTracked, private_resource},
    storage::bundle::{Bundle, Shape},
    world::EntityWorldMut,
};

#[derive(Default)]
struct Log(Vec<String>);

private_resource!(Log);

fn log(world: &mut World, line: impl Into<String>) {
    world.get_resource_or_init::<Log>().0.push(line.into());
}

fn take_log(world: &mut World) -> Vec<String> {
    mem::take(&mut world.get_resource_or_init::<Log>().0)
}

struct Plain;

impl Component for Plain {
    type Tracking = RowTracked;
}

/// Its user's hook panics if it holds `true`.
struct Hooked(bool);

impl Component for Hooked {
    type Tracking = RowTracked;
    const LIFECYCLE_HOOKS: Hooks = Hooks::NONE
        .built_in(Phase::Insert, |world, _| log(as_world(world), "built in"))
        .user(Phase::Insert, |world, entity| {
            let world = as_world(world);
            if world.get::<Self>(entity).unwrap().0 {
                resume_unwind(Box::new(()));
            }
            log(world, "user");
            (world.own_queue().0).push(|world, _| log(world, "command"));
        })
        .user(Phase::Remove, |world, _| log(as_world(world), "user"));
}

const OBSERVERS: Observers = Observers {
    run: |deferred, phase, _, types| log(deferred.world, format!("{phase:?} {}", types.len())),
    listen: |_, _, _, _| true,
};

#[test]
fn observers_of_a_type_or_of_all_hear_every_edit() {
    for ty in [Some(TypeId::of::<Plain>()), None] {
        let mut world = World::new();
        let old = world.spawn(Plain).id();
        world.observe_edits(OBSERVERS, ty);
        world.spawn(Plain).insert(Plain).remove::<Plain>();
        let heard = [
            "Add 1",
            "Insert 1",
            "Discard 1",
            "Insert 1",
            "Discard 1",
            "Remove 1",
        ];
        assert_eq!(take_log(&mut world), heard);

        let new = world.spawn_batch([Plain]).next().unwrap();
        world.insert_batch([(new, Plain)]);
        world.remove_batch::<Plain>([new]);
        assert_eq!(take_log(&mut world), heard);

        world.despawn(old);
        assert_eq!(take_log(&mut world), ["Despawn 1", "Discard 1", "Remove 1"]);
    }
}

#[test]
fn hooks_are_nearer_to_the_change_than_observers() {
    let mut world = World::new();
    world.observe_edits(OBSERVERS, None);
    let entity = world.spawn((Plain, Hooked(false))).id();
    let heard = ["Add 2", "user", "built in", "Insert 2", "command"];
    assert_eq!(take_log(&mut world), heard);
    world.despawn_batch([entity]);
    let heard = ["Despawn 2", "Discard 2", "Remove 2", "user"];
    assert_eq!(take_log(&mut world), heard);
}

#[test]
fn a_built_in_hook_runs_although_the_users_panics() {
    let mut world = World::new();
    assert!(catch_unwind(AssertUnwindSafe(|| _ = world.spawn(Hooked(true)))).is_err());
    assert_eq!(take_log(&mut world), ["built in"]);
}

struct Echo(&'static str);

impl Bundle for Echo {
    fn shape() -> impl Shape<Self> {
        with_effect(|Self(line)| {
            let effect = move |entity: &mut EntityWorldMut<'_>| {
                assert!(entity.contains::<Hooked>());
                entity.world_scope(|world| log(world, line));
            };
            ((), effect)
        })
    }
}

#[test]
fn effects_run_in_order_after_the_commands_of_hooks() {
    let bundle = || (Echo("first"), (Hooked(false), Echo("second")));
    let mut world = World::new();
    let entity = world.spawn(bundle()).insert(bundle()).id();
    world.spawn_batch([bundle()]);
    world.insert_batch([(entity, bundle())]);
    let once = ["user", "built in", "command", "first", "second"];
    assert_eq!(take_log(&mut world), once.repeat(4));
}
