//! The watchers of `scene` on bevy_ecs, where they have to look for changes.

use bevy_ecs::{entity::EntityHashMap, prelude::*, system::SystemId};
use pagemark_benches::harness::Workload;

use super::{scene::Script, watchers::WOKEN};

#[derive(Component)]
struct Signal(u64);

#[derive(Component)]
struct Watcher {
    target: Entity,
}

/// The watchers of each target. Its upkeep is not timed.
#[derive(Resource, Default)]
struct Audiences(EntityHashMap<Vec<Entity>>);

fn poll_each(watchers: Query<&Watcher>, changed: Query<&Signal, Changed<Signal>>) -> u64 {
    let targets = watchers.iter().map(|watcher| watcher.target);
    let seen = targets.filter_map(|target| changed.get(target).ok());
    seen.map(|signal| signal.0).sum()
}

fn poll_once(
    changed: Query<Entity, Changed<Signal>>,
    audiences: Res<Audiences>,
    watchers: Query<&Watcher>,
    signals: Query<&Signal>,
) -> u64 {
    let woken = changed.iter().flat_map(|target| &audiences.0[&target]);
    let targets = woken.map(|&watcher| watchers.get(watcher).expect("it is one").target);
    let seen = targets.map(|target| signals.get(target).expect("it has one"));
    seen.map(|signal| signal.0).sum()
}

pub struct Polling {
    world: World,
    signals: Vec<Entity>,
    script: Script,
    system: SystemId<(), u64>,
    seen: u64,
}

impl Polling {
    /// Each watcher looks its target up.
    pub fn each(script: Script) -> Self {
        Self::new(script, |world| world.register_system(poll_each))
    }

    /// One pass finds the changed targets, and a map gives their watchers.
    pub fn once(script: Script) -> Self {
        Self::new(script, |world| {
            let mut audiences = Audiences::default();
            for (entity, watcher) in world.query::<(Entity, &Watcher)>().iter(world) {
                audiences.0.entry(watcher.target).or_default().push(entity);
            }
            world.insert_resource(audiences);
            world.register_system(poll_once)
        })
    }

    fn new(script: Script, register: fn(&mut World) -> SystemId<(), u64>) -> Self {
        let mut world = World::new();
        let signals = script.targets.iter().map(|_| Signal(0));
        let signals: Vec<_> = world.spawn_batch(signals).collect();
        let targets = script.targets.iter().map(|&target| signals[target]);
        world.spawn_batch(targets.map(|target| Watcher { target }));
        let system = register(&mut world);
        // To its first run, everything is changed.
        world.run_system(system).expect("it is registered");
        Self {
            world,
            signals,
            script,
            system,
            seen: 0,
        }
    }
}

impl Workload for Polling {
    fn run(&mut self) {
        for (target, value) in self.script.writes(WOKEN) {
            let signal = self.world.get_mut::<Signal>(self.signals[target]);
            signal.expect("it has one").0 = value;
        }
        let seen = self.world.run_system(self.system);
        self.seen = seen.expect("it is registered");
    }

    fn checksum(&mut self) -> u64 {
        self.seen
    }
}
