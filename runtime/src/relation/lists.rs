//! Edits of a target's list that a rewind can take back.
//!
//! To history, a target is a struct with two fields. A user's write keeps [`LIST`], a copy of the
//! collection. Until one does, each of our edits logs a [`ListEdit`] and keeps only [`STAMP`].

use super::{
    RelationshipTarget,
    sources::{Sources, position},
};
use crate::{
    base::entity::{Entity, EntityHashMap},
    component::change::{Mut, write_field},
    storage::{ListEdit, Storage},
    world::World,
};

/// A field with nothing in it. Keeping it has a rewind restore the row's header, and mark it changed.
const STAMP: usize = 0;
const LIST: usize = 1;

/// A search and a shift of so many sources cost about as much as one logged edit.
const SOURCES_PER_EDIT: usize = 8;

/// What a write through a `Mut` of a target does first.
#[inline]
pub fn keep_list<T: RelationshipTarget>(target: &mut Mut<'_, T>) {
    write_field(target, LIST, T::collection_mut_risky);
}

/// Marks the list changed. If the flag is set, the caller must `log` its edit.
#[inline(always)]
fn open<T: RelationshipTarget>(
    world: &mut World,
    target: Entity,
) -> Option<(&mut T::Collection, bool)> {
    if T::KEEP_LIST.is_some() && world.storage.undo().is_recording() {
        return open_under_checkpoint::<T>(world, target);
    }
    let list = world.get_entity_mut(target).ok()?.into_mut::<T>()?;
    Some((list.into_inner().collection_mut_risky(), false))
}

#[inline(never)]
fn open_under_checkpoint<T: RelationshipTarget>(
    world: &mut World,
    target: Entity,
) -> Option<(&mut T::Collection, bool)> {
    let list = world.get_mut::<T>(target)?;
    let count = list.len();
    let must_log = list.has_yet_to_keep(LIST) && !world.storage.pay_for_list_copy(count);
    let mut list = world.get_mut::<T>(target)?;
    let list = if must_log {
        write_field(&mut list, STAMP, |_| Box::leak(Box::new(())));
        list.into_unkept()
    } else {
        list.into_inner()
    };
    Some((list.collection_mut_risky(), must_log))
}

fn apply(list: &mut impl Sources, edit: ListEdit) -> ListEdit {
    match edit {
        ListEdit::Insert(index, source) => {
            list.insert_source(index as usize, source);
            ListEdit::Remove(index)
        }
        ListEdit::Remove(index) => ListEdit::Insert(index, list.remove_source_at(index as usize)),
    }
}

/// `moved` is about how many sources the edit searched or shifted.
fn log<T: RelationshipTarget>(world: &mut World, target: Entity, inverse: ListEdit, moved: usize) {
    let reverse = |storage: &mut Storage, target, edit| {
        apply(storage.list_mut::<T>(target).collection_mut_risky(), edit)
    };
    (world.storage).log_list_edit(target, inverse, reverse, 1 + moved / SOURCES_PER_EDIT);
}

/// Returns whether the target has a list.
#[inline]
pub(super) fn push<T: RelationshipTarget>(
    world: &mut World,
    target: Entity,
    source: Entity,
) -> bool {
    let Some((list, must_log)) = open::<T>(world, target) else {
        return false;
    };
    let end = list.source_count();
    list.insert_source(end, source);
    if must_log {
        log::<T>(world, target, ListEdit::Remove(end as u32), 0);
    }
    true
}

/// Removes `source` if it is listed, and returns how many are left, if the target has a list.
#[inline]
pub(super) fn remove<T: RelationshipTarget>(
    world: &mut World,
    target: Entity,
    source: Entity,
) -> Option<usize> {
    // A source that a sweep has yet to reach may name a target whose new list does not have it.
    let is_member = world.links.sweeps == 0;
    let (list, must_log) = open::<T>(world, target)?;
    if is_member && !must_log {
        list.remove_member(source);
    } else if let Some(index) = position(list.sources_mut(), source) {
        let inverse = apply(list, ListEdit::Remove(index as u32));
        let left = list.source_count();
        if must_log {
            log::<T>(world, target, inverse, index.min(left - index));
        }
        return Some(left);
    }
    Some(list.source_count())
}

/// Moves `source`, if it is listed, to `index` or else to the end.
pub(super) fn place<T: RelationshipTarget>(
    world: &mut World,
    target: Entity,
    source: Entity,
    index: usize,
) {
    if let Some((list, must_log)) = open::<T>(world, target)
        && let Some(from) = position(list.sources_mut(), source)
    {
        let to = index.min(list.source_count() - 1);
        let edits = [
            ListEdit::Remove(from as u32),
            ListEdit::Insert(to as u32, source),
        ];
        for inverse in edits.map(|edit| apply(list, edit)) {
            if must_log {
                log::<T>(world, target, inverse, 0);
            }
        }
    }
}

/// The first place of each entity in `order`.
pub(super) fn places(order: &[Entity]) -> EntityHashMap<usize> {
    EntityHashMap::from_iter(order.iter().copied().zip(0..order.len()).rev())
}

/// Sorts the target's list, if it has one. Sources without a place go last.
pub(super) fn sort<T: RelationshipTarget>(
    world: &mut World,
    target: Entity,
    places: &EntityHashMap<usize>,
) {
    if let Some(mut list) = world.get_mut::<T>(target) {
        let sources = list.collection_mut_risky().sources_mut();
        sources.sort_by_cached_key(|source| places.get(source).copied().unwrap_or(usize::MAX));
    }
}
