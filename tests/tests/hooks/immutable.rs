//! Immutable values against a model, through rewinds and the condensing of the undo log.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use pagemark::all::*;
use pagemark_tests::{for_each_seed, ledger, ledger::Token, panic_message};

trait Sample: Indexed + Tracked {
    fn new(number: u32) -> Self;
    fn number(&self) -> u32;
    fn holders(world: &World, number: u32) -> BTreeSet<Entity>;
}

macro_rules! sample {
    ($name:ident, $test:ident $(, $($option:tt)*)?) => {
        #[derive(Component, Clone)]
        #[component(immutable $(, $($option)*)?)]
        struct $name {
            #[index]
            number: u32,
            _token: Token,
        }

        impl Sample for $name {
            fn new(number: u32) -> Self {
                let _token = Token::issue();
                Self { number, _token }
            }

            fn number(&self) -> u32 {
                self.number
            }

            fn holders(world: &World, number: u32) -> BTreeSet<Entity> {
                world.index::<Self>().by_number().get(&number).collect()
            }
        }

        #[test]
        fn $test() {
            for_each_seed(40, follow_the_model::<$name>);
        }
    };
}

sample!(InTable, table_values_are_rewound);
sample!(InSet, sparse_values_are_rewound, storage = "SparseSet");
sample!(Kept, values_with_history_are_rewound, history);

#[derive(Component)]
struct Ballast;

#[derive(Clone, Default)]
struct Model {
    values: BTreeMap<Entity, u32>,
    entities: Vec<Entity>,
    /// What a system in simulated time has yet to see.
    added: BTreeSet<Entity>,
    changed: BTreeSet<Entity>,
}

#[derive(Resource, Default)]
struct Seen([BTreeSet<Entity>; 2]);

fn look<T: Sample>(
    added: Query<Entity, Added<T>>,
    changed: Query<Entity, Changed<T>>,
    mut seen: ResMut<Seen>,
) {
    seen.0 = [added.iter().collect(), changed.iter().collect()];
}

fn follow_the_model<T: Sample>(mut rng: Rng) {
    let (mut world, mut model, mut saved) = (World::new(), Model::default(), Vec::new());
    world.init_resource::<Seen>();
    let mut schedule = Schedule::rewindable();
    schedule
        .allow_without_history::<Seen>()
        .add_systems(look::<T>);
    schedule.run(&mut world);
    for _ in 0..300 {
        if model.entities.len() < 4 {
            model.entities.push(world.spawn_empty().id());
        }
        let (entity, n) = (
            model.entities[rng.usize(..model.entities.len())],
            rng.u32(..3),
        );
        match rng.u8(..20) {
            0..6 => {
                world.entity_mut(entity).insert(T::new(n));
                if model.values.insert(entity, n).is_none() {
                    model.added.insert(entity);
                }
                model.changed.insert(entity);
            }
            6 | 7 => {
                let old = world.modify_component(entity, |it| std::mem::replace(it, T::new(n)));
                assert_eq!(
                    old.unwrap().as_ref().map(T::number),
                    model.values.get(&entity).copied()
                );
                model.values.entry(entity).and_modify(|it| *it = n);
                model.added.insert(entity);
                model.changed.insert(entity);
            }
            8 => {
                let taken = world.entity_mut(entity).take::<T>();
                assert_eq!(taken.as_ref().map(T::number), model.values.remove(&entity));
            }
            9 => _ = world.entity_mut(entity).insert(Ballast),
            10 => _ = world.entity_mut(entity).retain::<T>(),
            11 => {
                world.despawn(entity);
                model.values.remove(&entity);
                model.entities.retain(|&it| it != entity);
            }
            12 | 13 => saved.push((world.checkpoint(), model.clone())),
            14 | 15 if !saved.is_empty() => {
                saved.truncate(rng.usize(saved.len().saturating_sub(2)..saved.len()) + 1);
                let (checkpoint, then) = saved.last().unwrap();
                world.rewind(*checkpoint).unwrap();
                model = then.clone();
            }
            16 => world.shrink_to_fit(),
            17 if rng.u8(..5) == 0 => {
                world.forget_all();
                saved.clear();
            }
            _ => {
                schedule.run(&mut world);
                let expected = [&mut model.added, &mut model.changed].map(|unseen| {
                    let unseen = std::mem::take(unseen).into_iter();
                    BTreeSet::from_iter(unseen.filter(|it| model.values.contains_key(it)))
                });
                assert_eq!(world.resource::<Seen>().0, expected);
            }
        }
        let mut query = world.query::<(Entity, &T)>();
        let values = query.iter(&world).map(|(entity, it)| (entity, it.number()));
        assert_eq!(BTreeMap::from_iter(values), model.values);
        let holders = model.values.iter().filter(|it| *it.1 == n).map(|it| *it.0);
        assert_eq!(T::holders(&world, n), holders.collect());
    }
    drop(world);
    assert_eq!(ledger::live(), [0; 0]);
}

#[derive(Component)]
#[component(immutable)]
struct Unique(u32);

#[test]
fn an_undone_replacement_is_a_write_and_needs_no_clone() {
    fn news(
        added: Query<(), Added<Unique>>,
        changed: Query<(), Changed<Unique>>,
        mut removed: RemovedComponents<Unique>,
    ) -> [usize; 3] {
        [
            added.iter().len(),
            changed.iter().len(),
            removed.read().count(),
        ]
    }

    let mut world = World::new();
    let entity = world.spawn(Unique(0)).id();
    let start = world.checkpoint();
    for number in 1..=5_000 {
        world.entity_mut(entity).insert(Unique(number));
        world.clear_trackers();
    }
    assert!(
        world.history_bytes() < 64 << 10,
        "the values in between are dropped"
    );
    let modify = || world.modify_component(entity, |it: &mut Unique| it.0 = 1);
    assert!(panic_message(modify).contains("`insert` a new value"));
    world.shrink_to_fit();
    world.run_system_cached(news).unwrap();
    world.rewind(start).unwrap();
    assert_eq!(world.get::<Unique>(entity).unwrap().0, 0);
    assert_eq!(world.run_system_cached(news).unwrap(), [0, 1, 0]);
}

#[test]
fn the_past_has_what_was_modified() {
    let mut world = World::new();
    let entity = world.spawn(Kept::new(0)).id();
    let checkpoints = [1, 2].map(|number| {
        let checkpoint = world.checkpoint();
        world
            .modify_component(entity, |it: &mut Kept| it.number = number)
            .unwrap();
        checkpoint
    });
    for (checkpoint, number) in checkpoints.into_iter().zip(0..) {
        let past = world.past(checkpoint).unwrap();
        assert_eq!(past.get::<Kept>(entity).unwrap().number, number);
        let changes = past
            .changes::<Kept>()
            .map(|it| (it.old.unwrap().number, it.new.unwrap().number));
        assert_eq!(Vec::from_iter(changes), [(number, 2)]);
    }
}
