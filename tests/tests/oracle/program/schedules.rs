//! Random schedules. Each has one total order, stated in random ways, as bevy_ecs leaves ties open.
//!
//! Systems decide by an entity's `Name`, so that neither ids nor the order of rows matter.

use super::prelude::*;
use fastrand::Rng;
use std::collections::HashMap;
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Name(u64);

#[derive(Component, PartialEq)]
struct Health(u64);

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Poison(u64);

#[derive(Component)]
struct Armour;

#[derive(Resource, PartialEq)]
struct Score(u64);

#[derive(Resource)]
struct Bonus(u64);

#[derive(Resource)]
struct Frame(u64);

/// The name of every entity so far, dead ones too.
#[derive(Resource, Default)]
struct Names(HashMap<Entity, Name>);

#[derive(Message)]
struct Hit(u64);

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
enum Set {
    Slot(usize),
    Group(usize),
}

#[derive(SystemParam)]
struct Spawner<'w, 's> {
    commands: Commands<'w, 's>,
    names: ResMut<'w, Names>,
    frame: Res<'w, Frame>,
    living: Query<'w, 's, (Entity, &'static Name)>,
}

/// What one system draws from and writes to.
#[derive(Clone)]
struct Scribe {
    slot: usize,
    salt: u64,
    lines: Arc<Mutex<Vec<String>>>,
}

impl Scribe {
    fn roll(&self, about: impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.salt, about).hash(&mut hasher);
        hasher.finish() >> 16
    }

    fn picks(&self, name: &Name, frame: &Frame) -> bool {
        self.roll((name.0, frame.0)).is_multiple_of(4)
    }

    fn note(&self, what: &str, value: impl Debug) {
        let line = format!("{} {what} {value:?}", self.slot);
        self.lines.lock().unwrap().push(line);
    }

    fn note_set<T: Ord + Debug>(&self, what: &str, items: impl Iterator<Item = T>) {
        let mut items: Vec<_> = items.collect();
        items.sort();
        self.note(what, items);
    }
}

type AnyChange = Or<(Changed<Health>, Added<Poison>)>;
type Healths<'w, 's> = Query<'w, 's, (&'static Name, &'static mut Health)>;
type Hurt<'w, 's> = Query<'w, 's, &'static Name, Changed<Health>>;

fn add_system(schedule: &mut Schedule, rng: &mut Rng, s: Scribe) {
    let slot = Set::Slot(s.slot);
    macro_rules! add {
        ($system:expr) => {
            _ = schedule.add_systems($system.in_set(slot))
        };
    }
    match rng.u8(..16) {
        0 | 1 => add!(move |mut spawner: Spawner| {
            for nth in 0..s.roll(spawner.frame.0) % 4 {
                let name = Name(s.roll((spawner.frame.0, nth)));
                let entity = spawner.commands.spawn((name, Health(nth))).id();
                if let (Ok(mut entity), 0) = (spawner.commands.get_entity(entity), name.0 % 2) {
                    entity.insert(Poison(nth));
                }
                spawner.names.0.insert(entity, name);
            }
        }),
        2 => add!(move |mut spawner: Spawner| {
            for (entity, name) in spawner
                .living
                .iter()
                .filter(|(_, name)| s.picks(name, &spawner.frame))
            {
                let mut entity = spawner.commands.entity(entity);
                match s.roll((name.0, spawner.frame.0, "edit")) % 6 {
                    0 => entity.despawn(),
                    1 => _ = entity.insert(Poison(name.0)),
                    2 => _ = entity.try_insert((Armour, Health(7))),
                    3 => _ = entity.remove::<Poison>(),
                    4 => _ = entity.remove::<(Armour, Health)>(),
                    _ => _ = entity.remove::<Health>().insert(Health(1)),
                }
            }
        }),
        3 => add!(
            move |mut set: ParamSet<(Healths, Hurt)>, frame: Res<Frame>| {
                s.note_set("hurt before", set.p1().iter().copied());
                for (name, mut health) in &mut set.p0() {
                    if s.picks(name, &frame) {
                        health.set_if_neq(Health(frame.0 % 2));
                    }
                }
                s.note_set("hurt after", set.p1().iter().copied());
            }
        ),
        4 => add!(move |mut sick: Query<(&Name, &mut Health, &Poison)>,
                        mut well: Query<(&Name, &mut Health), Without<Poison>>,
                        frame: Res<Frame>| {
            for (name, mut health, poison) in &mut sick {
                if s.picks(name, &frame) {
                    health.0 ^= poison.0;
                }
            }
            let flags = well
                .iter_mut()
                .map(|(name, health)| (*name, health.is_changed()));
            s.note_set("well", flags);
        }),
        5 => add!(
            move |changed: Query<(&Name, Option<Ref<Health>>), AnyChange>| {
                let state =
                    |health: Ref<Health>| (health.0, health.is_added(), health.is_changed());
                let rows = changed
                    .iter()
                    .map(|(name, health)| (*name, health.map(state)));
                s.note_set("changed", rows);
            }
        ),
        6 => add!(move |mut poison: RemovedComponents<Poison>,
                        mut health: RemovedComponents<Health>,
                        names: Res<Names>| {
            s.note("removals", (poison.len(), health.is_empty()));
            s.note_set("cured", poison.read().map(|entity| names.0[&entity]));
            s.note_set("lost health", health.read().map(|entity| names.0[&entity]));
        }),
        7 => add!(move |mut hits: MessageWriter<Hit>, frame: Res<Frame>| {
            hits.write_batch((0..s.roll(frame.0) % 3).map(Hit));
            if s.roll(frame.0) > 1 << 47 {
                hits.write(Hit(s.salt));
            }
        }),
        8 => add!(move |mut hits: MessageReader<Hit>, mut runs: Local<u64>| {
            *runs += 1;
            let some = hits.read().take(s.roll(*runs) as usize % 4);
            s.note("hits", some.map(|hit| hit.0).collect::<Vec<_>>());
            s.note("hits left", hits.len());
            if runs.is_multiple_of(5) {
                hits.clear();
            }
        }),
        9 => add!(move |mut score: ResMut<Score>, bonus: Option<Res<Bonus>>| {
            s.note("score", (score.0, score.is_added(), score.is_changed()));
            s.note(
                "bonus",
                bonus.as_ref().map(|it| (it.is_added(), it.is_changed())),
            );
            score.set_if_neq(Score(bonus.map_or(0, |bonus| bonus.0)));
        }),
        10 => add!(
            move |mut commands: Commands, frame: Res<Frame>| match s.roll(frame.0) % 4 {
                0 => commands.remove_resource::<Bonus>(),
                1 => commands.insert_resource(Bonus(frame.0)),
                2 => commands.queue(|world: &mut World| _ = world.write_message(Hit(0))),
                _ => {}
            }
        ),
        11 => add!(move |world: &mut World| {
            let mut hurt = world.query_filtered::<&Name, Changed<Health>>();
            s.note_set("exclusive", hurt.iter(world).copied());
            for (name, mut health) in world.query::<(&Name, &mut Health)>().iter_mut(world) {
                if s.roll(name.0).is_multiple_of(5) {
                    health.0 += 1;
                }
            }
        }),
        12 => add!(move |one: Single<&Name, Changed<Poison>>| s.note("single", *one)),
        13 => add!(move |one: Option<Single<&Name, With<Armour>>>| -> Result {
            s.note("armoured", one.map(Single::into_inner));
            Ok(())
        }),
        14 => add!(move |world: &World, all: Query<(Entity, &Name)>| {
            let health = |entity| world.get::<Health>(entity).map(|health| health.0);
            s.note_set(
                "world",
                all.iter().map(|(entity, name)| (*name, health(entity))),
            );
        }),
        _ => add!(move |world: &mut World| {
            fn fresh(added: Query<(), Added<Health>>) -> usize {
                added.iter().count()
            }
            s.note("nested", world.run_system_cached(fresh).unwrap());
        }),
    }
}

fn add_condition(schedule: &mut Schedule, rng: &mut Rng, set: Set) {
    let period = rng.u64(2..5);
    let sometimes = move |frame: Res<Frame>| frame.0.is_multiple_of(period);
    let changed = resource_changed::<Score>;
    _ = match rng.u8(..9) {
        0 => schedule.configure_sets(set.run_if(sometimes)),
        1 => schedule.configure_sets(set.run_if(not(sometimes))),
        2 => schedule.configure_sets(set.run_if(changed)),
        3 => schedule.configure_sets(set.run_if(on_message::<Hit>)),
        4 => schedule.configure_sets(set.run_if(any_component_removed::<Poison>)),
        5 => schedule.configure_sets(set.run_if(sometimes.or_else(changed))),
        6 => schedule.configure_sets(set.run_if(sometimes.and_eager(on_message::<Hit>))),
        7 => schedule.configure_sets(set.run_if(resource_changed_or_removed::<Bonus>)),
        _ => schedule.configure_sets(set.run_if(any_match_filter::<Changed<Health>>)),
    };
}

/// Builds a random schedule, runs it, and returns what its systems observed.
pub fn run(mut rng: Rng, configure: fn(&mut Schedule)) -> Vec<String> {
    let lines = Arc::default();
    let mut schedule = Schedule::default();
    configure(&mut schedule);
    let mut slots: Vec<usize> = (0..rng.usize(4..24)).collect();
    rng.shuffle(&mut slots);
    for slot in slots {
        let (salt, lines) = (rng.u64(..), Arc::clone(&lines));
        add_system(&mut schedule, &mut rng, Scribe { slot, salt, lines });
        let (this, next) = (Set::Slot(slot), Set::Slot(slot + 1));
        schedule.configure_sets(this.clone().in_set(Set::Group(slot / 3)));
        _ = match rng.u8(..3) {
            _ if slot % 3 == 2 => {
                schedule.configure_sets(Set::Group(slot / 3).before(Set::Group(slot / 3 + 1)))
            }
            0 => schedule.configure_sets((this.clone(), next).chain()),
            1 => schedule.configure_sets(this.clone().before(next)),
            _ => schedule.configure_sets(next.after(this.clone())),
        };
        match rng.u8(..8) {
            0 | 1 => add_condition(&mut schedule, &mut rng, this),
            2 => add_condition(&mut schedule, &mut rng, Set::Group(slot / 3)),
            _ => {}
        }
    }

    let mut world = World::new();
    world.insert_resource(Score(0));
    world.init_resource::<Names>();
    world.init_resource::<Messages<Hit>>();
    for frame in 0..30 {
        world.insert_resource(Frame(frame));
        schedule.run(&mut world);
    }
    std::mem::take(&mut lines.lock().unwrap())
}
