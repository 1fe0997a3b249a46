//! Random rewindable schedules, whose systems feed each other through every kind of reader.

use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use pagemark::{
    ScheduleConfigs, ScheduleSystem,
    all::*,
    snapshot::{Registry, Schema},
};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Debug, Hash, Serialize, Deserialize)]
#[component(history, change = "indexed", page = 16)]
pub struct A(pub u8);

#[derive(Component, Clone, Debug, Hash, Serialize, Deserialize)]
#[component(history)]
pub struct B(pub u8);

#[derive(Component, Clone, Debug, Hash, Serialize, Deserialize)]
#[component(history, storage = "SparseSet")]
pub struct C(pub u8);

#[derive(Component, Hash, Serialize, Deserialize)]
#[component(change = "none")]
pub struct Mark;

#[derive(Component, Clone, Hash, Serialize, Deserialize)]
#[component(history)]
pub struct Sum(pub u8);

impl Inherit for Sum {
    type Local = A;
    type Along = ChildOf;

    fn inherit(parent: Option<&Self>, local: &A) -> Self {
        Self(parent.map_or(0, |it| it.0).wrapping_add(local.0))
    }
}

#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(history)]
pub struct Weather(pub u8);

#[derive(Message, Debug, Hash, Serialize, Deserialize)]
pub struct Ping(pub u8);

/// A digest of all that any system has seen, which also decides what they do.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(history)]
pub struct Trace(u64);

impl Trace {
    fn see(&mut self, seen: impl Hash) -> u8 {
        let mut hasher = DefaultHasher::new();
        (self.0, seen).hash(&mut hasher);
        self.0 = hasher.finish();
        self.0 as u8
    }
}

pub struct Simulated;

impl Schema for Simulated {
    fn register(types: &mut impl Registry) {
        types.component::<A>("a");
        types.component::<B>("b");
        types.component::<C>("c");
        types.component::<Mark>("mark");
        types.component::<Sum>("sum");
        types.relationship::<ChildOf>("parent");
        types.resource::<Weather>("weather");
        types.resource::<Trace>("trace");
        types.message::<Ping>("ping");
        types.wait_changed::<B>("b");
    }
}

type Seer<'w> = ResMut<'w, Trace>;

fn b_to_a(mut rows: Query<(Entity, &B, &mut A), Changed<B>>, mut trace: Seer) {
    for (entity, b, mut a) in &mut rows {
        a.0 = trace.see((entity, b));
    }
}

fn a_to_b(mut rows: Query<(Entity, Ref<A>, &mut B), Changed<A>>, mut trace: Seer) {
    for (entity, a, mut b) in &mut rows {
        if !trace.see((entity, a.is_added())).is_multiple_of(4) {
            b.0 = a.0;
        }
    }
}

type Newcomer = Or<(Added<B>, Added<C>)>;

fn greet(new: Query<Entity, Newcomer>, mut pings: MessageWriter<Ping>, mut trace: Seer) {
    pings.write_batch(new.iter().map(|entity| Ping(trace.see(entity))));
}

/// It falls behind the other readers.
fn one_ping(mut pings: MessageReader<Ping>, mut commands: Commands, mut trace: Seer) {
    if let Some(ping) = pings.read().next() {
        commands.insert_resource(Weather(trace.see(ping)));
    }
}

fn one_loss(mut b: RemovedComponents<B>, mut c: RemovedComponents<C>, mut trace: Seer) {
    trace.see((b.len(), b.read().next(), Vec::from_iter(c.read())));
}

fn forecast(weather: Option<Res<Weather>>, mut rows: Query<&mut C>, mut trace: Seer) {
    let news = weather.map(|it| (it.is_added(), it.is_changed()));
    if let (Some(mut c), value @ ..128) = (rows.iter_mut().next(), trace.see(news)) {
        c.0 = value;
    }
}

type Rows<'w, 's> = QueryChanges<'w, 's, (&'static A, Option<&'static C>, Has<Mark>), Without<B>>;

fn net_rows(rows: Rows, mut trace: Seer) {
    let [entered, updated] = [rows.entered(), rows.updated()].map(Vec::from_iter);
    trace.see((Vec::from_iter(rows.left()), entered, updated));
}

fn net_values(values: ValueChanges<B>, sums: Query<Entity, Changed<Sum>>) -> Vec<String> {
    let changes = values
        .iter()
        .map(|it| format!("{:?}", (it.entity, it.old, it.new)));
    changes
        .chain(sums.iter().map(|it| it.to_string()))
        .collect()
}

fn note(In(seen): In<Vec<String>>, mut trace: Seer) {
    trace.see(seen);
}

/// It is skipped in some runs, after its ledger has caught up.
fn in_weather(values: ValueChanges<C>, _: If<Res<Weather>>, mut trace: Seer) {
    values
        .iter()
        .for_each(|it| _ = trace.see((it.entity, it.old, it.new)));
}

fn meddle(world: &mut World) {
    let changed = Vec::from_iter(world.query_filtered::<Entity, Changed<C>>().iter(world));
    let seed = world.resource_mut::<Trace>().see(changed);
    edit(world, &mut Rng::with_seed(seed.into()));
}

fn by_command(mut commands: Commands) {
    commands.queue(meddle);
}

/// The cached system is a group of its own.
fn delegate(world: &mut World) {
    world.run_system_cached(one_loss).unwrap();
}

pub fn actor(turn: Turn<Mark>, changed: Query<Entity, Changed<A>>, mut trace: Seer) -> Wait {
    trace.see((turn.entity(), Vec::from_iter(changed.iter())));
    Wait::changed::<B>(turn.entity()).or(Wait::rounds(3))
}

/// Tells schedules apart that are otherwise equal.
fn tag<const N: usize>() {}

pub const SCHEDULES: usize = 3;

pub fn schedules(seed: u64) -> [Schedule; SCHEDULES] {
    let mut random = Rng::with_seed(seed);
    let mut all = [(); SCHEDULES].map(|()| Schedule::rewindable());
    all[0].add_systems((tag::<0>, delegate));
    all[1].add_systems(tag::<1>);
    all[2].add_systems(tag::<2>);
    for _ in 0..16 {
        let system: ScheduleConfigs<ScheduleSystem> = match random.u8(..12) {
            0 => b_to_a.into_configs(),
            1 => a_to_b.into_configs(),
            2 => greet.into_configs(),
            3 => one_ping.into_configs(),
            4 => one_loss.into_configs(),
            5 => forecast.into_configs(),
            6 => net_rows.into_configs(),
            7 => net_values.pipe(note).into_configs(),
            8 => in_weather.into_configs(),
            9 => meddle.into_configs(),
            10 => by_command.into_configs(),
            _ => propagate::<Sum>.into_configs(),
        };
        all[random.usize(..SCHEDULES)].add_systems(match random.u8(..12) {
            0 => system.run_if(run_once),
            1 => system.run_if(on_message::<Ping>),
            2 => system.run_if(any_component_removed::<B>.or_else(resource_added::<Weather>)),
            3 => system.run_if(resource_changed_or_removed::<Weather>),
            4 => system.run_if(|trace: Res<Trace>| trace.0.is_multiple_of(5)),
            _ => system,
        });
    }
    all
}

pub fn edit(world: &mut World, random: &mut Rng) {
    let all = Vec::from_iter(world.query::<Entity>().iter(world));
    let (value, other) = (random.u8(..), random.choice(&all).copied());
    let Some(&target) = random.choice(&all).filter(|_| all.len() > 5) else {
        world.spawn((A(value), B(value), Sum(0)));
        return;
    };
    let mut entity = world.entity_mut(target);
    match random.u8(..14) {
        0 => entity.despawn(),
        1 => _ = entity.insert(A(value)),
        2 => _ = entity.insert(B(value)),
        3 | 4 => _ = entity.insert(C(value)),
        // Restarting an actor is a known exception: see `a_restart_gets_the_credit_over_a_later_write`.
        5 => _ = entity.insert_if_new(Mark),
        6 => _ = entity.remove::<B>(),
        7 => _ = entity.remove::<(C, Mark)>(),
        8 => _ = entity.remove::<ChildOf>(),
        9 => _ = entity.insert(ChildOf(other.filter(|&it| it < target).unwrap_or(all[0]))),
        10 => _ = world.write_message(Ping(value)),
        11 => world.insert_resource(Weather(value)),
        12 => _ = world.remove_resource::<Weather>(),
        _ => _ = world.spawn((A(value), Sum(0), ChildOf(target))),
    }
}

pub struct Running {
    pub world: World,
    seed: u64,
    schedules: [Schedule; SCHEDULES],
}

impl Running {
    /// Each of its schedules has run.
    pub fn new(seed: u64) -> Self {
        let mut game = Self::of(World::new(), seed);
        game.world.init_resource::<Trace>();
        (game.schedules.iter_mut()).for_each(|it| it.run(&mut game.world));
        game
    }

    pub fn resumed(mut world: World, seed: u64) -> Self {
        world.resume_simulation();
        Self::of(world, seed)
    }

    fn of(mut world: World, seed: u64) -> Self {
        world.add_actor(actor);
        let schedules = schedules(seed);
        Self {
            world,
            seed,
            schedules,
        }
    }

    pub fn save(&self) -> Vec<u8> {
        let mut file = Vec::new();
        self.world.save::<Simulated>(&mut file).unwrap();
        file
    }

    pub fn reloaded(&self) -> Self {
        let file = self.save();
        let world = World::load::<Simulated>(&file[..]).unwrap();
        Self::resumed(world, self.seed)
    }

    fn play(&mut self, random: &mut Rng) {
        let world = &mut self.world;
        match random.u8(..8) {
            0 => world.clear_trackers(),
            1 => _ = world.step_turn(),
            2 | 3 => (0..4).for_each(|_| edit(world, random)),
            _ => self.schedules[random.usize(..SCHEDULES)].run(world),
        }
    }

    /// Plays a little, or does so on a branch that it then undoes, and may redo. Returns all its values.
    pub fn step(&mut self, seed: u64) -> Vec<u8> {
        let mut random = Rng::with_seed(seed);
        if random.u8(..5) == 0 {
            let start = self.world.checkpoint();
            (0..4).for_each(|_| self.play(&mut random));
            let end = self.world.checkpoint();
            self.world.seek(start).unwrap();
            match random.u8(..3) {
                0 => self.world.rewind(start).unwrap(),
                1 => self.world.seek(end).unwrap(),
                _ => {}
            }
        } else {
            self.play(&mut random);
        }
        bincode::serialize(&self.world.snapshot::<Simulated>().unwrap()).unwrap()
    }
}
