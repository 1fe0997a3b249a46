//! The two accessors. The present one acts on the current values and appends nodes. The past one
//! first takes back the later runs that it would disturb, and then does the same.

use std::cell::RefCell;

use super::{
    Accessor, Event, EventId, TimelineErrorKind,
    accessor::Sealed,
    cells::{Existence, LIFE},
    events::State,
    log::{RunId, Touch},
    order::Order,
    payload::payload_of,
    records::Records,
    replay::Replay,
    store::{Store, exchange},
};
use crate::{
    Bundle, Component, Entity, History, Mut,
    component::{Phase, is_transient},
    world::NoRow,
};

/// Invariant: unless `PAST`, no standing run is after `current`.
pub(super) struct RunAccessor<'a, const PAST: bool> {
    pub store: &'a mut Store,
    /// A `get` records its read through `&self`.
    pub records: RefCell<&'a mut Records>,
    pub replay: &'a mut Replay,
    pub current: (Order, RunId),
    /// How many events this run has scheduled.
    pub scheduled: usize,
    pub fault: Option<TimelineErrorKind>,
}

impl Records {
    /// Gives a live entity `value`, in a cell that the `current` run has touched, and keeps the old
    /// one. In the `PAST`, it first takes back the later runs that used the cell. Returns whether there
    /// was an old one.
    pub fn replace<T: Component, const PAST: bool>(
        &mut self,
        store: &mut Store,
        &(order, run): &(Order, RunId),
        kind: u16,
        entity: Entity,
        value: Option<T>,
    ) -> bool {
        let index = entity.index();
        if PAST {
            self.undo(store, |undo| {
                undo.component(kind, index as u32, order.next())
            });
        }
        let old = exchange(&mut store.world, entity, value);
        let (had_one, head) = (old.is_some(), &mut self.cells[kind].heads[index].writes);
        store.old.of::<T>(kind).keep(head, run as u32, old);
        had_one
    }
}

impl<'a, const PAST: bool> RunAccessor<'a, PAST> {
    #[inline(always)]
    pub fn new(
        store: &'a mut Store,
        records: &'a mut Records,
        replay: &'a mut Replay,
        current: (Order, RunId),
    ) -> Self {
        Self {
            store,
            records: RefCell::new(records),
            replay,
            current,
            scheduled: 0,
            fault: None,
        }
    }

    #[inline(always)]
    fn indexes(&self) -> usize {
        self.store.world.storage.directory().indexes()
    }

    #[inline(always)]
    pub fn touch<const MAY_WRITE: bool>(&mut self, kind: u16, entity: Entity) {
        let indexes = self.indexes();
        let Records { cells, log, .. } = &mut **self.records.get_mut();
        cells.touch::<MAY_WRITE>(log, indexes, &self.current, kind, entity);
    }

    /// Notes a read of a `T`. If the entity is missing, what was read is its existence.
    #[inline(always)]
    pub fn note_read<T: Component>(&self, entity: Entity, exists: bool) {
        if is_transient::<T>() {
            return;
        }
        let Records { cells, log, .. } = &mut **self.records.borrow_mut();
        let kind = if exists { cells.kind_of::<T>() } else { LIFE };
        cells.touch::<false>(log, self.indexes(), &self.current, kind, entity);
    }

    /// Notes a spawn or a despawn, as a write of the entity's existence.
    #[inline]
    fn note_life(&mut self, touch: fn(u32) -> Touch, entity: Entity) {
        let (indexes, index) = (self.indexes(), entity.index());
        let Records { cells, log, .. } = &mut **self.records.get_mut();
        if index >= cells[LIFE].heads.len() {
            cells[LIFE].cover(indexes);
        }
        log.touches.push(touch(index as u32));
        let (head, run) = (&mut cells[LIFE].heads[index].writes, self.current.1 as u32);
        (self.store.old.of::<Existence>(LIFE)).keep::<Existence>(head, run, None);
    }

    /// Whether the entity exists, as a read.
    #[inline]
    fn exists(&mut self, entity: Entity) -> bool {
        self.touch::<false>(LIFE, entity);
        if PAST {
            self.settle();
            let from = self.current.0.next();
            return self.records.get_mut().existed(self.store, entity, from);
        }
        self.store.world.get_entity(entity).is_ok()
    }

    /// A `Mut` on the row itself, for a cell that no later run has used.
    #[inline(always)]
    pub fn get_row_mut<T: History>(&mut self, entity: Entity) -> Option<Mut<'_, T>> {
        let (indexes, current) = (self.indexes(), &self.current);
        let Records { cells, log, .. } = &mut **self.records.get_mut();
        let row = match self.store.world.exclusive_row::<T>(entity) {
            Ok(row) => row,
            Err(missing) => {
                let exists = missing != NoRow::NoEntity;
                let kind = if exists { cells.kind_of::<T>() } else { LIFE };
                cells.touch::<false>(log, indexes, current, kind, entity);
                return None;
            }
        };
        let kind = cells.kind_of::<T>();
        cells.touch::<true>(log, indexes, current, kind, entity);
        let head = &mut cells[kind].heads[entity.index()].writes;
        Some(row.kept_in(self.store.old.of::<T>(kind), head, current.1 as u32))
    }

    /// Inserts or removes one component of an entity that exists.
    pub fn set<T: Component>(&mut self, entity: Entity, value: Option<T>) {
        if const { is_transient::<T>() } {
            // Nothing would take back this edit of an event that has failed.
            return match self.fault {
                None => self.store.set_transient(entity, value),
                Some(_) => self.store.dispose_of(value),
            };
        }
        let kind = self.records.get_mut().cells.kind_of::<T>();
        self.touch::<true>(kind, entity);
        let (records, is_insert) = (self.records.get_mut(), value.is_some());
        let had_one = records.replace::<T, PAST>(self.store, &self.current, kind, entity, value);
        if is_insert && had_one {
            self.store.world.storage.announce_replaced::<T>(entity);
        }
    }

    #[cold]
    fn refuse(&mut self, time: u64) -> EventId {
        self.fault.get_or_insert(if time < self.current.0.time {
            TimelineErrorKind::ScheduledIntoPast { requested: time }
        } else {
            TimelineErrorKind::ChainTooLong
        });
        EventId::PLACEHOLDER
    }
}

impl<const PAST: bool> Sealed for RunAccessor<'_, PAST> {}

impl<const PAST: bool> Accessor for RunAccessor<'_, PAST> {
    #[inline]
    fn now(&self) -> u64 {
        self.current.0.time
    }

    #[inline]
    fn get<T: History>(&self, entity: Entity) -> Option<&T> {
        if PAST && !self.replay.is_last {
            return self.get_in_past(entity);
        }
        let found = self.store.world.get_entity(entity).ok();
        self.note_read::<T>(entity, found.is_some());
        found?.get()
    }

    #[inline]
    fn get_mut<T: History>(&mut self, entity: Entity) -> Option<Mut<'_, T>> {
        if PAST && !self.replay.is_last {
            return self.get_mut_in_past(entity);
        }
        self.get_row_mut(entity)
    }

    fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        let parts = self.split(&B::shape(), bundle);
        let entity = if PAST {
            self.spawn_in_past(parts)
        } else {
            self.store.world.spawn_quietly(None, parts).0
        };
        self.refuse_hooks_of_all(&[Phase::Add, Phase::Insert], entity);
        self.note_life(Touch::Spawn, entity);
        if PAST {
            self.undo_later(|undo, from| undo.life(entity.index() as u32, from));
        }
        entity
    }

    fn despawn(&mut self, entity: Entity) -> bool {
        if !self.exists(entity) {
            return false;
        }
        if PAST {
            // The first step takes back later inserts and removals, which the second must not see.
            self.undo_later(|undo, from| undo.life(entity.index() as u32, from));
            self.undo_later(|undo, from| undo.components(entity, from));
        }
        self.refuse_hooks_of_all(&[Phase::Despawn, Phase::Discard, Phase::Remove], entity);
        let mut transients = Vec::new();
        // The entity comes back whole if the event has failed.
        let to_drop = self.fault.is_none().then_some(&mut transients);
        (self.store.parked).park(&mut self.store.world.storage, entity, to_drop);
        self.note_life(Touch::Despawn, entity);
        if !transients.is_empty() {
            self.store.dispose(transients);
        }
        true
    }

    fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) -> bool {
        let exists = self.exists(entity);
        if exists {
            let parts = self.split(&B::shape(), bundle);
            self.insert_parts(entity, parts);
        }
        exists
    }

    fn remove<B: Bundle>(&mut self, entity: Entity) -> bool {
        let exists = self.exists(entity);
        if exists {
            self.remove_parts(entity, &B::shape());
        }
        exists
    }

    #[inline]
    fn schedule<E: Event>(&mut self, time: u64, event: E) -> EventId {
        let parent = self.current.0;
        let Some(order) = (parent.child(self.scheduled, time)).filter(|_| time >= parent.time)
        else {
            return self.refuse(time);
        };
        self.scheduled += 1;
        let (records, payload) = (self.records.get_mut(), payload_of(event));
        let kept = PAST.then(|| self.replay.children.pop_front()).flatten();
        let id = match kept.filter(|&id| records.events.find(id).is_some()) {
            Some(id) => {
                records.events.set_payload(id.slot, Some(payload));
                records.events.make_pending(id.slot, order);
                id
            }
            None => records.events.add(order, payload),
        };
        records.queue.push(records.events.order(id.slot));
        records.log.touches.push(Touch::Schedule(id));
        id
    }

    #[inline]
    fn cancel(&mut self, event: EventId) {
        let Records { events, log, .. } = &mut **self.records.get_mut();
        let Some(slot) = events.find(event) else {
            return;
        };
        // This is noted even if the event has run, since a repair may move it to a later time.
        log.push_on(&mut slot.cancels, self.current.1, |link| {
            Touch::Cancel(event.slot, event.generation.get() as u16, link)
        });
        let (state, run) = (slot.state, slot.run);
        if PAST && state == State::Ran && events.order(event.slot) > self.current.0 {
            self.settle();
            self.undo_later(|undo, _| undo.run(run));
        }
    }
}
