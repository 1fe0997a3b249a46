//! Compares a world with its model and its twin.

use std::collections::{BTreeMap, BTreeSet};

use pagemark::prelude::*;

use super::kinds::{Changes, KINDS, Rows, WORLD};
use super::model::{Cell, Kept, Model};
use crate::subjects::Value;

fn rows_of(column: &BTreeMap<Entity, Cell>) -> Rows {
    let row = |(&entity, cell): (_, &Cell)| (entity, cell.value.clone());
    column.iter().map(row).collect()
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

/// `order` is how `world` iterates its entities.
pub fn present(world: &World, order: Vec<Entity>, twin: &World, model: &Model, kinds: &[usize]) {
    assert_eq!(order, Vec::from_iter(twin.query::<Entity>().iter(twin)));
    assert!(sorted(order).iter().eq(&model.now.alive));
    for &kind in kinds {
        let (column, kind) = (&model.now.columns[kind], &KINDS[kind]);
        let (name, rows, twin_rows) = (kind.name, (kind.rows)(world), (kind.rows)(twin));
        if kind.has_history() {
            assert_eq!(rows, twin_rows, "the twin's {name}");
        } else if !kind.resource {
            let order = |rows: &Rows| Vec::from_iter(rows.iter().map(|row| row.0));
            assert_eq!(order(&rows), order(&twin_rows), "the twin's {name}");
        }
        assert_eq!(sorted(rows), rows_of(column), "{name}");
        if let Some(flagged) = kind.flagged {
            let expected = [0, 1].map(|flag| {
                let cells = column.iter().filter(|(_, cell)| cell.flags[flag]);
                Vec::from_iter(cells.map(|(&entity, _)| entity))
            });
            assert_eq!(flagged(world), expected, "added and changed {name}");
        }
    }
}

/// Reads one checkpoint in every way. `asked` are the entities to ask about one by one.
pub fn past(world: &World, model: &Model, kept: &Kept, kinds: &[usize], asked: &[Entity]) {
    let past = world.past(kept.checkpoint).unwrap();
    for entity in asked {
        let existed = kept.state.alive.contains(entity);
        assert_eq!(past.contains(*entity), existed, "{entity:?} in {past:?}");
    }
    for &kind in kinds {
        let (then, now) = (&kept.state.columns[kind], &model.now.columns[kind]);
        let kind = &KINDS[kind];
        let (name, Some(get)) = (kind.name, kind.past) else {
            continue;
        };
        for &entity in if kind.resource { &[WORLD] } else { asked } {
            let expected = then.get(&entity).map(|cell| cell.value.clone());
            assert_eq!(
                get(past, entity),
                expected,
                "{name} of {entity:?} in {past:?}"
            );
        }
        if let Some(listings) = &kind.listings {
            assert_eq!(
                sorted((listings.iter)(past)),
                rows_of(then),
                "{name} in {past:?}"
            );
            assert_eq!(
                (listings.changes)(past),
                changes(then, now),
                "{name} since {past:?}"
            );
        }
    }
}

fn changes(then: &BTreeMap<Entity, Cell>, now: &BTreeMap<Entity, Cell>) -> Changes {
    let change = |&entity| {
        let cells = [then.get(&entity), now.get(&entity)];
        let [before, after] = cells.map(|cell| cell.map(|cell| cell.version));
        (before != after).then(|| {
            let [old, new] = cells.map(|cell| cell.map(|cell| cell.value.clone()));
            (entity, old, new)
        })
    };
    let holders: BTreeSet<_> = then.keys().chain(now.keys()).collect();
    holders.into_iter().filter_map(change).collect()
}

/// Returns the most versions that any of them has.
pub fn versions(world: &World, model: &Model, kinds: &[usize], asked: &[Entity]) -> usize {
    let mut most = 0;
    for &kind in kinds {
        let Some(listings) = &KINDS[kind].listings else {
            continue;
        };
        for &entity in asked {
            let (found, name) = ((listings.versions)(world, entity), KINDS[kind].name);
            assert_eq!(
                found,
                versions_of(model, kind, entity),
                "{name} of {entity:?}"
            );
            most = most.max(found.len());
        }
    }
    most
}

fn versions_of(model: &Model, kind: usize, entity: Entity) -> Vec<(Checkpoint, Value)> {
    let mut newer = model.now.columns[kind]
        .get(&entity)
        .map(|cell| cell.version);
    let version = |kept: &Kept| {
        let cell = kept.state.columns[kind].get(&entity)?;
        let differs = newer.replace(cell.version) != Some(cell.version);
        differs.then(|| (kept.checkpoint, cell.value.clone()))
    };
    model.kept.iter().rev().filter_map(version).collect()
}
