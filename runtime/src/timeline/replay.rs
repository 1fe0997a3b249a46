//! What the past accessor does beyond the present one.

use std::{any::Any, borrow::Cow, collections::VecDeque};

use elsa::FrozenVec;

use super::{
    EventId,
    access::RunAccessor,
    log::{RunId, RunState, Touch},
    order::Order,
    records::Records,
    store::Store,
    undo::Undo,
};
use crate::{Entity, History, Mut, World, component::change::WriteFlag, storage::Parts};

/// The state of a run in the past.
#[derive(Default)]
pub(super) struct Replay {
    /// The ids of the event's last run that this one has yet to use.
    pub children: VecDeque<EventId>,
    spawns: VecDeque<Entity>,
    /// No standing run is later, so the current values are the right ones.
    pub is_last: bool,
    draft: Option<Box<dyn AnyDraft>>,
    /// Values put together from kept fields, which `get` has lent out.
    composed: FrozenVec<Box<dyn Any>>,
}

impl Replay {
    /// Takes over the ids of an undone run.
    pub fn inherit(&mut self, records: &mut Records, world: &World, run: RunId) {
        records.log.runs[run].state = RunState::Replaced;
        for touch in records.log.touches_of(run) {
            match records.log.touches[touch] {
                Touch::Schedule(id) | Touch::SpareEvent(id) => self.children.push_back(id),
                Touch::Spawn(index) | Touch::SpareEntity(index) => {
                    self.spawns.extend(world.storage.directory().holder(index));
                }
                _ => {}
            }
        }
    }
}

/// A copy of a value that later runs have used. They are undone only if it is written.
struct Draft<T> {
    entity: Entity,
    value: T,
    written: WriteFlag,
}

trait AnyDraft: Any {
    fn commit(self: Box<Self>, store: &mut Store, records: &mut Records, current: &(Order, RunId));
}

impl<T: History> AnyDraft for Draft<T> {
    fn commit(self: Box<Self>, store: &mut Store, records: &mut Records, current: &(Order, RunId)) {
        if self.written.is_set() {
            let kind = records.cells.kind_of::<T>();
            records.replace::<T, true>(store, current, kind, self.entity, Some(self.value));
        }
    }
}

impl<const PAST: bool> RunAccessor<'_, PAST> {
    /// Takes back what `choose` picks among the later runs, and all that follows from it.
    pub fn undo_later(&mut self, choose: impl FnOnce(&mut Undo<'_>, Order)) {
        let from = self.current.0.next();
        (self.records.get_mut()).undo(self.store, |undo| choose(undo, from));
    }

    /// Drops what the last `get`s lent out, and commits the draft of the last `get_mut`. It comes
    /// before any other edit.
    #[inline]
    pub fn settle(&mut self) {
        self.replay.composed.as_mut().clear();
        if let Some(draft) = self.replay.draft.take() {
            draft.commit(self.store, self.records.get_mut(), &self.current);
        }
    }

    /// Holds on to the ids that this run did not use, in case a later one does.
    pub fn keep_spare_ids(&mut self) {
        let touches = &mut self.records.get_mut().log.touches;
        for child in self.replay.children.drain(..) {
            touches.push(Touch::SpareEvent(child));
        }
        for entity in self.replay.spawns.drain(..) {
            touches.push(Touch::SpareEntity(entity.index() as u32));
        }
    }

    pub fn get_in_past<T: History>(&self, entity: Entity) -> Option<&T> {
        if let Some(draft) = &self.replay.draft
            && let Some(draft) = (&**draft as &dyn Any).downcast_ref::<Draft<T>>()
            && draft.entity == entity
        {
            self.note_read::<T>(entity, true);
            return Some(&draft.value);
        }
        let from = self.current.0.next();
        let exists = self.records.borrow_mut().existed(self.store, entity, from);
        self.note_read::<T>(entity, exists);
        if !exists {
            return None;
        }
        let writes = (self.records.borrow_mut()).first_writes::<T>(self.store, entity, from);
        match self.store.value_before::<T>(entity, writes)? {
            Cow::Borrowed(value) => Some(value),
            Cow::Owned(value) => (self.replay.composed.push_get(Box::new(value))).downcast_ref(),
        }
    }

    pub fn get_mut_in_past<T: History>(&mut self, entity: Entity) -> Option<Mut<'_, T>> {
        self.settle();
        let (records, from) = (self.records.get_mut(), self.current.0.next());
        let kind = records.cells.kind_of::<T>();
        let exists = records.existed(self.store, entity, from);
        if exists && self.store.world.get_entity(entity).is_ok() {
            let cell = records.recover(self.store, (kind, entity.index() as u32), true);
            if !cell.is_some_and(|cell| cell.is_read_from(from)) {
                return self.get_row_mut(entity);
            }
        }
        let writes = exists.then(|| records.first_writes::<T>(self.store, entity, from));
        let found = writes.and_then(|writes| self.store.value_before::<T>(entity, writes));
        let Some(value) = found.map(Cow::into_owned) else {
            self.note_read::<T>(entity, exists);
            return None;
        };
        self.touch::<true>(kind, entity);
        let written = WriteFlag::new();
        let draft = (self.replay.draft).insert(Box::new(Draft {
            entity,
            value,
            written,
        }));
        let draft = (&mut **draft as &mut dyn Any).downcast_mut::<Draft<T>>()?;
        let scratch = self.store.old.of::<T>(kind);
        Some(draft.written.watch(&mut draft.value, [false; 2], scratch))
    }

    pub fn spawn_in_past<P: Parts>(&mut self, parts: P) -> Entity {
        self.settle();
        // The id of an undone spawn stays reserved.
        let reserved = self.replay.spawns.front().copied();
        let (entity, _) = self.store.world.spawn_quietly(reserved, parts);
        self.replay.spawns.pop_front();
        entity
    }
}
