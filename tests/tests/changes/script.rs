//! Random edits, and readers that tell what they heard of them.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use fastrand::Rng;
use pagemark::all::*;

#[derive(Component, Clone, Debug, PartialEq)]
#[component(history, change = "indexed")]
pub struct A(pub u32);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(history)]
pub struct B(pub u32);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(history, storage = "SparseSet")]
pub struct Sparse(pub u32);

#[derive(Component)]
#[component(change = "none")]
pub struct Plain;

/// A set of the types above, and `Disabled`.
pub type Types = u8;
pub const OF_A: Types = 1;
pub const OF_B: Types = 2;
pub const OF_SPARSE: Types = 4;
const OF_PLAIN: Types = 8;
const OF_DISABLED: Types = 16;
/// Stands for a spawn, or for a rewind that brings the entity back.
pub const BIRTH: Types = 32;

/// Makes the edits that `seed` stands for, to between none and all of the entities. Shows each type that
/// it writes, inserts or removes.
pub fn edit(world: &mut World, seed: u64, mut note: impl FnMut(Entity, Types)) {
    let mut rng = Rng::with_seed(seed);
    let mut all = world.query_filtered::<Entity, Allow<Disabled>>();
    let mut entities = Vec::from_iter(all.iter(world));
    entities.sort_unstable();
    let (share, kinds) = ([0.002, 0.05, 0.5, 1.0][rng.usize(..4)], rng.u8(1..=14));
    for entity in entities {
        if rng.f32() < share {
            let touched = edit_one(world, entity, rng.u8(..kinds), rng.u32(..));
            note(entity, touched);
        }
    }
    for _ in 0..rng.usize(..8) {
        let entity = match rng.u8(..5) {
            0 => world.spawn_empty().insert(B(0)).id(),
            1 => world.spawn((A(0), Sparse(0))).id(),
            2 => world.spawn(Plain).id(),
            3 => world.commands().spawn((A(0), B(0))).id(),
            _ => world.spawn((A(0), Plain)).id(),
        };
        world.flush();
        note(entity, Types::MAX);
    }
    match rng.u8(..12) {
        0 => world.shrink_to_fit(),
        1 => pagemark::__private::skip_ticks(world, 1 << 31),
        2..6 => world.clear_trackers(),
        _ => {}
    }
}

fn edit_one(world: &mut World, entity: Entity, kind: u8, value: u32) -> Types {
    fn toggle<T: Component>(mut entity: EntityWorldMut<'_>, value: T, of: Types) -> Types {
        match entity.contains::<T>() {
            true => entity.remove::<T>(),
            false => entity.insert(value),
        };
        of
    }
    let mut it = world.entity_mut(entity);
    match kind {
        0 => (it.get_mut::<A>().map(|mut a| a.0 = value)).map_or(0, |()| OF_A),
        1 => (it.get_mut::<B>().map(|mut b| b.0 = value)).map_or(0, |()| OF_B),
        2 => (it.get_mut::<Sparse>().map(|mut s| s.0 = value)).map_or(0, |()| OF_SPARSE),
        3 | 4 => toggle(it, B(value), OF_B),
        5 | 6 => toggle(it, Sparse(value), OF_SPARSE),
        7 => toggle(it, Plain, OF_PLAIN),
        8 => toggle(it, A(value), OF_A),
        9 => toggle(it, Disabled, OF_DISABLED),
        10 | 11 => {
            it.insert((A(value), Plain));
            OF_A | OF_PLAIN
        }
        _ => {
            it.despawn();
            0
        }
    }
}

pub fn populate(world: &mut World, count: u32) {
    world.spawn_batch((0..count).map(|n| (A(n), B(n))));
}

/// What a reader heard in one run, and what a plain query gave beside it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heard {
    pub left: Vec<Entity>,
    pub entered: Vec<(Entity, String)>,
    pub updated: Vec<(Entity, String)>,
    pub all: Vec<(Entity, String)>,
}

pub struct Reader {
    /// The types that its data names.
    pub named: Types,
    schedule: Schedule,
    heard: Arc<Mutex<Heard>>,
}

impl Reader {
    pub fn run(&mut self, world: &mut World) -> Heard {
        self.schedule.run(world);
        std::mem::take(&mut self.heard.lock().unwrap())
    }
}

#[derive(QueryData)]
#[query_data(derive(Debug))]
struct Both {
    a: &'static A,
    b: Option<&'static B>,
}

#[derive(QueryFilter)]
struct Unmarked {
    plain: Without<Plain>,
}

/// Readers of many kinds of query, each in a schedule of its own.
pub fn readers(new_schedule: fn() -> Schedule) -> Vec<Reader> {
    macro_rules! reader {
        ($data:ty, $filter:ty, $named:expr) => {{
            let (mut schedule, heard) = (new_schedule(), Arc::<Mutex<Heard>>::default());
            let out = Arc::clone(&heard);
            schedule.add_systems(
                move |changes: QueryChanges<$data, $filter>,
                      all: Query<(Entity, $data), $filter>| {
                    let show = |(entity, item)| (entity, format!("{item:?}"));
                    let mut heard = out.lock().unwrap();
                    heard.left = changes.left().collect();
                    heard.entered = changes.entered().map(show).collect();
                    heard.updated = changes.updated().map(show).collect();
                    heard.all = all.iter().map(show).collect();
                    assert_eq!(changes.updated().len(), heard.updated.len());
                    let count = heard.left.len() + heard.entered.len() + heard.updated.len();
                    assert_eq!(changes.is_empty(), count == 0);
                },
            );
            let named = $named;
            Reader {
                named,
                schedule,
                heard,
            }
        }};
    }
    vec![
        reader!(&A, (), OF_A),
        reader!(Both, Unmarked, OF_A | OF_B),
        reader!((&Sparse, Has<Plain>), With<A>, OF_SPARSE | OF_PLAIN),
        reader!(
            (&B, Option<&Sparse>),
            Or<(With<Sparse>, Without<A>)>,
            OF_B | OF_SPARSE
        ),
        reader!(AnyOf<(&A, &B)>, Without<Sparse>, OF_A | OF_B),
        reader!((Has<Disabled>, Has<B>), (), OF_DISABLED | OF_B),
        reader!(Entity, (With<B>, Allow<Disabled>), 0),
        reader!((), Without<Plain>, 0),
    ]
}

/// An entity, and its old and new value.
pub type Changes = Vec<(Entity, Option<u32>, Option<u32>)>;

pub struct ValueReader {
    pub named: Types,
    schedule: Schedule,
    heard: Arc<Mutex<(Changes, BTreeMap<Entity, u32>)>>,
}

impl ValueReader {
    /// What it heard, and all present values.
    pub fn run(&mut self, world: &mut World) -> (Changes, BTreeMap<Entity, u32>) {
        self.schedule.run(world);
        std::mem::take(&mut self.heard.lock().unwrap())
    }
}

pub fn value_readers(new_schedule: fn() -> Schedule) -> Vec<ValueReader> {
    macro_rules! reader {
        ($type:ty, $named:expr) => {{
            let (mut schedule, heard) = (new_schedule(), Arc::<Mutex<_>>::default());
            let out = Arc::clone(&heard);
            schedule.add_systems(
                move |changes: ValueChanges<$type>,
                      all: Query<(Entity, &$type), Allow<Disabled>>| {
                    let numbers = |it: Change<$type>| {
                        (it.entity, it.old.map(|it| it.0), it.new.map(|it| it.0))
                    };
                    let all = all.iter().map(|(entity, value)| (entity, value.0));
                    *out.lock().unwrap() = (changes.iter().map(numbers).collect(), all.collect());
                },
            );
            let named = $named;
            ValueReader {
                named,
                schedule,
                heard,
            }
        }};
    }
    vec![reader!(A, OF_A), reader!(Sparse, OF_SPARSE)]
}
