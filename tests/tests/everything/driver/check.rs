//! Asks a world what it holds, in the present, in the past and through indexes.

use super::{
    dice::Dice,
    edit::{Lurker, Walker},
    store::{Row, Store},
};
use crate::values::*;
use pagemark::all::*;
use std::collections::{BTreeMap, BTreeSet};

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

fn values(rows: &BTreeMap<Entity, Row>) -> Vec<(Entity, u8)> {
    rows.iter().map(|(&it, row)| (it, row.value())).collect()
}

fn holders(rows: &BTreeMap<Entity, Row>, test: impl Fn(Entity, &Row) -> bool) -> Vec<Entity> {
    let passing = rows.iter().filter(|(entity, row)| test(**entity, row));
    passing.map(|(entity, _)| *entity).collect()
}

fn resource(store: &Store, kind: usize) -> &Row {
    &store.rows[kind][&Entity::PLACEHOLDER]
}

/// `frame` is the moment of the last `clear_trackers`.
pub fn present(world: &World, store: &Store, frame: u64) {
    let everyone = sorted(world.iter_entities().map(|it| it.id()));
    assert_eq!(everyone, Vec::from_iter(store.alive.keys().copied()));
    store.ties.check(world);
    for kind in 0..KINDS {
        with_kind!(kind, T => column::<T>(world, store, kind, frame));
    }
    let kept = world.get_resource_ref::<KeptResource>().unwrap();
    let loose = world.get_resource_ref::<LooseResource>().unwrap();
    assert_eq!(
        [(kept.0, kept.is_changed()), (loose.0, loose.is_changed())],
        [KEPT_RESOURCE, LOOSE_RESOURCE]
            .map(|kind| resource(store, kind))
            .map(|row| (row.value(), row.shown[0] > frame))
    );
}

fn column<T: Value>(world: &World, store: &Store, kind: usize, frame: u64) {
    let name = std::any::type_name::<T>();
    let mut query = world.query::<(Entity, Ref<T>)>();
    let flagged = |it: &Ref<T>| (it.get(), [it.is_changed(), it.is_added()]);
    let found = Vec::from_iter(query.iter(world).map(|(entity, it)| (entity, flagged(&it))));
    let expected =
        |(&entity, row): (_, &Row)| (entity, (row.value(), row.shown.map(|at| at > frame)));
    let enabled = (store.rows[kind].iter()).filter(|(it, _)| store.is_enabled(**it));
    let expected = Vec::from_iter(enabled.map(expected));
    assert_eq!(sorted(found.clone()), expected, "{name}");
    for (entity, (value, _)) in expected {
        assert_eq!(world.get::<T>(entity).map(T::get), Some(value), "{name}");
    }
    // A filter never reorders rows.
    let filtered = [
        Vec::from_iter(world.query_filtered::<Entity, Changed<T>>().iter(world)),
        Vec::from_iter(world.query_filtered::<Entity, Added<T>>().iter(world)),
    ];
    let scanned = [0, 1].map(|flag| {
        let passing = found.iter().filter(|(_, (_, flags))| flags[flag]);
        Vec::from_iter(passing.map(|(entity, _)| *entity))
    });
    assert_eq!(filtered, scanned, "changed and added {name}");
    let mut changed = world.query_filtered::<Entity, Changed<T>>();
    assert_eq!(
        Vec::from_iter(changed.slices(world)).concat(),
        scanned[0],
        "runs of {name}"
    );
}

/// Reads a checkpoint that was taken of `then`. `asked` are read one by one.
pub fn past(past: Past, then: &Store, now: &Store, asked: &[Entity]) {
    for entity in asked {
        assert_eq!(past.contains(*entity), then.alive.contains_key(entity));
        let was_disabled = past.get::<Disabled>(*entity).is_some();
        assert_eq!(was_disabled, !then.is_enabled(*entity));
    }
    let kept = past.resource::<KeptResource>().unwrap();
    assert_eq!(kept.0, resource(then, KEPT_RESOURCE).value());
    for kind in 0..LOOSE {
        let (then, now) = (&then.rows[kind], &now.rows[kind]);
        let differs = |it: &Entity| then.get(it).map(Row::version) != now.get(it).map(Row::version);
        let change = |it| {
            (
                it,
                then.get(&it).map(Row::value),
                now.get(&it).map(Row::value),
            )
        };
        let either: BTreeSet<_> = then.keys().chain(now.keys()).copied().collect();
        let changes = Vec::from_iter(either.into_iter().filter(differs).map(change));
        with_kind!(kind, T: History => {
            for entity in asked {
                let found = past.get::<T>(*entity).map(|it| it.get());
                assert_eq!(found, then.get(entity).map(Row::value), "{kind} of {entity:?}");
            }
            let listed = past.iter::<T>().map(|(entity, it)| (entity, it.get()));
            assert_eq!(sorted(listed), values(then), "kind {kind}");
            let read = |it: Change<T>| (it.entity, it.old.map(|it| it.get()), it.new.map(T::get));
            assert_eq!(Vec::from_iter(past.changes().map(read)), changes, "kind {kind}");
        });
    }
}

struct Rank;

impl<T: Value> Indexer<T> for Rank {
    type Key = u8;
    type Kind = Ordered;

    fn key(value: &T) -> u8 {
        value.get()
    }
}

struct Place;

impl<T: Value> Indexer<T> for Place {
    type Key = [f32; 2];
    type Kind = Spatial;
    const CELL: f32 = 1.5;

    fn key(value: &T) -> [f32; 2] {
        [value.get().into(), 0.0]
    }
}

/// Asks one index, so that each catches up at its own times.
pub fn index(world: &mut World, store: &Store, kind: usize, dice: &mut Dice) {
    let rows = &store.rows[kind];
    let has_role = |entity, role| store.alive[&entity].is_some_and(|part| part.role == role);
    let keys = rows.values().map(Row::value).chain(0..3);
    let keys: BTreeSet<u8> = keys.collect();
    let which = dice.below(4);
    for key in keys {
        let holders = |test: &dyn Fn(Entity) -> bool| {
            holders(rows, |entity, row| {
                row.value() == key && store.is_enabled(entity) && test(entity)
            })
        };
        let (found, expected) = match which {
            0 => (
                with_kind!(kind, T => by_rank::<T>(world, key)),
                holders(&|entity| !has_role(entity, 1)),
            ),
            1 => (
                with_kind!(kind, T => by_place::<T>(world, key)),
                holders(&|entity| has_role(entity, 0) || store.rows[2].contains_key(&entity)),
            ),
            _ => (by_value(world, kind, key), holders(&|_| true)),
        };
        assert_eq!(found, expected, "index {which} of kind {kind}, at {key}");
    }
}

fn by_rank<T: Value>(world: &World, key: u8) -> Vec<Entity> {
    let index = world.index_filtered::<T, Without<Lurker>, Rank>();
    index.range(key..=key).collect()
}

fn by_place<T: Value>(world: &World, key: u8) -> Vec<Entity> {
    let index = world.index_filtered::<T, Or<(With<Walker>, With<KeptSparse>)>, Place>();
    index.within([key.into(), 0.0], 0.5).collect()
}

/// The types that declare an index are asked from a system.
fn by_value(world: &mut World, kind: usize, key: u8) -> Vec<Entity> {
    macro_rules! declared {
        ($T:ident) => {{
            let ask = |In(key): In<u8>, index: Index<$T>| Vec::from_iter(index.get(&$T::new(key)));
            world.run_system_cached_with(ask, key).unwrap()
        }};
    }
    match kind {
        3 => declared!(KeptKey),
        7 => declared!(LooseKey),
        _ => with_kind!(kind, T => {
            world.index_filtered::<T, (), ByValue>().get(&T::new(key)).collect()
        }),
    }
}
