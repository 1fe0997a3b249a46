//! A system that hears of net changes, and a model that compares copies of everything instead.

use super::{
    edit::Lurker,
    society::Badge,
    store::{Row, Store, now},
};
use crate::{support::Notes, values::*};
use pagemark::all::*;
use std::collections::{BTreeMap, BTreeSet};

/// An entity's `Kept` and `Badge`.
type Item = [Option<u8>; 2];

type OldAndNew = Vec<(Entity, Option<u8>, Option<u8>)>;

/// The kinds whose old and new values are followed.
const FOLLOWED: [usize; 2] = [1, 2];

#[derive(Debug)]
pub struct Heard {
    left: Vec<Entity>,
    entered: BTreeMap<Entity, Item>,
    updated: BTreeMap<Entity, Item>,
    values: [OldAndNew; 2],
}

type Data = (Option<&'static Kept>, Option<&'static Badge>);
type Filter = (Or<(With<Kept>, With<Badge>)>, Without<Lurker>);

fn by_entity<'a>(
    rows: impl Iterator<Item = (Entity, (Option<&'a Kept>, Option<&'a Badge>))>,
) -> BTreeMap<Entity, Item> {
    let mut items = BTreeMap::new();
    for (entity, (kept, badge)) in rows {
        let item = [kept.map(Kept::get), badge.map(|it| it.0)];
        assert_eq!(items.insert(entity, item), None, "{entity:?} comes twice");
    }
    items
}

fn values<T: Value>(changes: &ValueChanges<T>) -> OldAndNew {
    let read = |it: Change<T>| (it.entity, it.old.map(|it| it.get()), it.new.map(T::get));
    changes.iter().map(read).collect()
}

pub fn follower(
    notes: Notes<Heard>,
) -> impl Fn(QueryChanges<Data, Filter>, ValueChanges<KeptPaged>, ValueChanges<KeptSparse>) {
    move |rows, paged, sparse| {
        notes.push(Heard {
            left: rows.left().collect(),
            entered: by_entity(rows.entered()),
            updated: by_entity(rows.updated()),
            values: [values(&paged), values(&sparse)],
        });
    }
}

/// What there was at the last run of one follower.
#[derive(Clone, Default)]
pub struct Follower {
    moment: u64,
    items: BTreeMap<Entity, Item>,
    values: [BTreeMap<Entity, u8>; 2],
}

impl Follower {
    fn at_present(store: &Store) -> Self {
        let item = |it| {
            let kept = store.rows[0].get(&it).map(Row::value);
            (it, [kept, store.ties.badges.get(&it).copied()])
        };
        let holders = store.rows[0].keys().chain(store.ties.badges.keys());
        let passes = |it: &Entity| {
            store.is_enabled(*it) && store.alive[it].is_none_or(|part| part.role != 1)
        };
        let copy = |kind: usize| store.rows[kind].iter().map(|(&it, row)| (it, row.value()));
        Self {
            moment: now(),
            items: holders.copied().filter(passes).map(item).collect(),
            values: FOLLOWED.map(|kind| copy(kind).collect()),
        }
    }

    pub fn check(&mut self, heard: &Heard, store: &Store, simulated: bool) {
        let then = std::mem::replace(self, Self::at_present(store));
        let is_newer = |moment: Option<&u64>| moment.is_some_and(|&it| it > then.moment);
        let is_written = |kind: usize, entity: &Entity| {
            let row = store.rows[kind].get(entity);
            row.is_some_and(|row| row.moments(simulated)[0] > then.moment)
        };
        let left = then.items.keys().filter(|it| !self.items.contains_key(it));
        assert_eq!(heard.left, Vec::from_iter(left.copied()));
        let (mut stayed, entered): (BTreeMap<_, _>, _) =
            (self.items.clone().into_iter()).partition(|(it, _)| then.items.contains_key(it));
        assert_eq!(heard.entered, entered);
        stayed.retain(|it, item| {
            is_written(0, it)
                || is_newer(store.last_removals.get(&(*it, 0)))
                || is_newer(store.ties.badge_edits.get(it))
                || then.items[it] != *item
                // The model does not keep what an undone branch did to badges.
                || !simulated && store.last_rewind > then.moment && heard.updated.contains_key(it)
        });
        assert_eq!(heard.updated, stayed);

        for (place, kind) in FOLLOWED.into_iter().enumerate() {
            let (old, new) = (&then.values[place], &self.values[place]);
            let either = BTreeSet::from_iter(old.keys().chain(new.keys()));
            let changed = (either.into_iter())
                .filter(|it| !new.contains_key(it) || is_written(kind, it))
                .map(|it| (*it, old.get(it).copied(), new.get(it).copied()));
            assert_eq!(heard.values[place], Vec::from_iter(changed), "kind {kind}");
        }
    }
}
