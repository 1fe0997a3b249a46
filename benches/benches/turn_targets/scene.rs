//! Watchers that read a signal, and the writes that wake them.

use pagemark::prelude::*;

pub const MILLION: usize = 1_000_000;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
#[component(change = "indexed")]
pub struct Signal(pub u64);

#[derive(Component)]
pub struct Watcher {
    pub target: Entity,
}

/// A digest of what watchers have seen, in any order.
#[derive(Resource, Default)]
pub struct Seen(pub u64);

/// Says who watches whom, and draws the same writes for every engine.
pub struct Script {
    /// For each watcher, the number of its target.
    pub targets: Vec<usize>,
    random: fastrand::Rng,
}

impl Script {
    /// Each watcher has a target of its own.
    pub fn new(watchers: usize, shuffled: bool) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut targets: Vec<_> = (0..watchers).collect();
        if shuffled {
            random.shuffle(&mut targets);
        }
        Self { targets, random }
    }

    /// Draws `count` different targets, each with a new value. The values are wide enough not to
    /// repeat, since a repeat would wake a second watcher of keys.
    pub fn writes(&mut self, count: usize) -> impl Iterator<Item = (usize, u64)> {
        let (stride, random) = (self.targets.len() / count, &mut self.random);
        (0..count).map(move |n| (n * stride + random.usize(..stride), random.u64(..1 << 56)))
    }
}

/// A world of signals and their watchers, which are not yet actors.
pub struct Scene {
    pub world: World,
    signals: Vec<Entity>,
    script: Script,
}

impl Scene {
    pub fn new(script: Script) -> Self {
        let mut world = World::new();
        world.init_resource::<Seen>();
        let signals = (0..script.targets.len() as u64).map(Signal);
        let signals: Vec<_> = world.spawn_batch(signals).collect();
        let targets = script.targets.iter().map(|&target| signals[target]);
        world.spawn_batch(targets.map(|target| Watcher { target }));
        Self {
            world,
            signals,
            script,
        }
    }

    /// Gives each watcher its first turn. `wait` is given the target and its value.
    pub fn asleep(mut self, wait: impl Fn(Entity, &Signal) -> Wait + Send + 'static) -> Self {
        self.world.add_actor(
            move |turn: Turn<Watcher>,
                  watchers: Query<&Watcher>,
                  signals: Query<&Signal>,
                  mut seen: ResMut<Seen>| {
                let target = watchers.get(turn.entity()).expect("it is one").target;
                let signal = signals.get(target).expect("it has one");
                seen.0 += signal.0;
                wait(target, signal)
            },
        );
        assert_eq!(self.world.run_round(), self.signals.len());
        self.take_seen();
        self
    }

    /// Writes `count` signals, and runs the round in which their watchers react.
    pub fn wake(&mut self, count: usize) {
        for (target, value) in self.script.writes(count) {
            let signal = self.world.get_mut::<Signal>(self.signals[target]);
            signal.expect("it has one").0 = value;
        }
        assert_eq!(self.world.run_round(), count);
    }

    pub fn take_seen(&mut self) -> u64 {
        std::mem::take(&mut self.world.resource_mut::<Seen>().0)
    }
}

pub fn until_changed(target: Entity, _: &Signal) -> Wait {
    Wait::changed::<Signal>(target)
}
