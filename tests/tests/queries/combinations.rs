//! Combinations, against nested loops over a list.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use pagemark::all::*;
use pagemark_tests::for_each_seed;

trait Counter: History + Default {
    fn get(&self) -> usize;
    fn bump(&mut self);
}

macro_rules! counters {
    ($($name:ident: $options:tt;)*) => {$(
        #[derive(Component, Clone, Copy, Default)]
        #[component $options]
        struct $name(usize);

        impl Counter for $name {
            fn get(&self) -> usize { self.0 }
            fn bump(&mut self) { self.0 += 1; }
        }
    )*};
}

counters! {
    Rows: (history);
    Pages: (history, change = "indexed", page = 16);
    Sparse: (history, change = "indexed", storage = "SparseSet");
}

#[derive(Component, Clone, Default)]
#[component(history, change = "indexed")]
struct Owning(String);

impl Counter for Owning {
    fn get(&self) -> usize {
        self.0.len()
    }
    fn bump(&mut self) {
        self.0.push('|');
    }
}

#[derive(Component)]
struct Elsewhere;

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Chosen;

fn subsets<T: Copy>(items: &[T], size: usize) -> Vec<Vec<T>> {
    if size == 0 {
        return vec![Vec::new()];
    }
    let starting_at = |first: usize| {
        let rests = subsets(&items[first + 1..], size - 1).into_iter();
        rests.map(move |rest| [vec![items[first]], rest].concat())
    };
    (0..items.len()).flat_map(starting_at).collect()
}

fn check_sets<const K: usize>(world: &World) {
    let mut query = world.query::<Entity>();
    let expected = subsets(&Vec::from_iter(query.iter(world)), K);
    let mut sets = query.iter_combinations::<K>(world);
    for (done, set) in expected.iter().enumerate() {
        let left = expected.len() - done;
        assert_eq!(sets.size_hint(), (left, Some(left)));
        assert_eq!(sets.next().unwrap(), set[..]);
    }
    assert_eq!(
        (sets.next(), sets.next(), sets.size_hint()),
        (None, None, (0, Some(0)))
    );
}

#[test]
fn sets_come_in_order_and_are_counted_exactly() {
    let mut world = World::new();
    for number in 0..9 {
        check_sets::<1>(&world);
        check_sets::<2>(&world);
        check_sets::<3>(&world);
        check_sets::<5>(&world);
        match number % 3 {
            0 => world.spawn(Elsewhere),
            _ => world.spawn_empty(),
        };
    }
    world.spawn_batch((0..1_000).map(|_| Elsewhere));
    let mut query = world.query::<()>();
    assert_eq!(
        query.iter_combinations::<30>(&world).size_hint(),
        (usize::MAX, None)
    );
}

fn values<T: Counter>(world: &World) -> BTreeMap<Entity, usize> {
    let mut query = world.query::<(Entity, &T)>();
    query
        .iter(world)
        .map(|(entity, it)| (entity, it.get()))
        .collect()
}

fn check_writes<T: Counter, F: QueryFilter>(rng: &mut Rng) {
    let mut world = World::new();
    for _ in 0..rng.usize(..150) {
        let mut entity = world.spawn(T::default());
        rng.bool().then(|| entity.insert(Elsewhere));
        rng.bool().then(|| entity.insert(Chosen));
    }
    let (mut model, mut saved) = (values::<T>(&world), Vec::new());
    for _ in 0..3 {
        saved.push((world.checkpoint(), model.clone()));
        world.clear_trackers();
        let mut written = BTreeSet::new();
        for (&entity, value) in model.iter_mut().filter(|_| rng.u8(..3) == 0) {
            world.get_mut::<T>(entity).unwrap().bump();
            *value += 1;
            written.insert(entity);
        }
        let members = Vec::from_iter(world.query_filtered::<Entity, F>().iter(&world));
        let mut query = world.query_filtered::<(Entity, &mut T), F>();
        let mut pairs = query.iter_combinations_mut::<2>(&mut world);
        let rarity = rng.choice([1, 500]).unwrap();
        for expected in subsets(&members, 2) {
            for ((entity, mut value), expected) in
                pairs.fetch_next().unwrap().into_iter().zip(expected)
            {
                assert_eq!((entity, value.get()), (expected, model[&entity]));
                if rng.u32(..rarity) == 0 {
                    value.bump();
                    *model.get_mut(&entity).unwrap() += 1;
                    written.insert(entity);
                }
            }
        }
        assert!(pairs.fetch_next().is_none());
        drop(pairs);
        let mut changed = world.query_filtered::<Entity, Changed<T>>();
        assert_eq!(BTreeSet::from_iter(changed.iter(&world)), written);
    }
    for (checkpoint, expected) in saved.into_iter().rev() {
        world.rewind(checkpoint).unwrap();
        assert_eq!(values::<T>(&world), expected);
    }
}

#[test]
fn writes_to_pairs_are_marked_and_rewound() {
    fn each_filter<T: Counter>(rng: &mut Rng) {
        check_writes::<T, ()>(rng);
        check_writes::<T, With<Chosen>>(rng);
        check_writes::<T, Changed<T>>(rng);
    }
    for_each_seed(4, |mut rng| {
        each_filter::<Rows>(&mut rng);
        each_filter::<Pages>(&mut rng);
        each_filter::<Sparse>(&mut rng);
        each_filter::<Owning>(&mut rng);
    });
}
