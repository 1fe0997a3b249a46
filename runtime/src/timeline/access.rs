//! The two accessors. The present one acts on the current values and appends nodes. The past one
//! first takes back the later runs that it would disturb, and then does the same.
#![expect(
    unsafe_code,
    reason = "makes `Mut`s that write to the timeline's lanes"
)]

use std::{any::TypeId, cell::RefCell};

use super::{
    Accessor, Event, EventId, TimelineErrorKind,
    accessor::Sealed,
    cells::{LIFE, exchange},
    events::State,
    log::{Act, RunId, Touch},
    order::Order,
    payload::Payload,
    records::Records,
    replay::Replay,
};
use crate::{
    Bundle, Component, Entity, History, Mut, World,
    component::history::Link,
    storage::{ParkedEntities, Parts, Sink, View, Visitor, bundle::Shape},
};

/// Invariant: unless `PAST`, no standing run is after `current`.
pub(super) struct At<'a, const PAST: bool> {
    pub world: &'a mut World,
    pub parked: &'a mut ParkedEntities,
    /// A `get` records its read through `&self`.
    pub records: RefCell<&'a mut Records>,
    pub replay: &'a mut Replay,
    pub current: (Order, RunId),
    pub scheduled: usize,
    pub fault: Option<TimelineErrorKind>,
}

impl<const PAST: bool> At<'_, PAST> {
    #[inline(always)]
    pub fn touch(&mut self, act: Act, kind: u16, entity: Entity) {
        let Records { cells, log, .. } = &mut **self.records.get_mut();
        cells.touch(log, self.world, &self.current, (act, kind), entity);
    }

    /// Notes a look for a `T`. What is not there depends on the entity, if that is missing too.
    #[inline(always)]
    pub fn note_read<T: Component>(&self, entity: Entity, exists: bool) {
        let Records { cells, log, .. } = &mut **self.records.borrow_mut();
        let kind = if exists { cells.kind_of::<T>() } else { LIFE };
        cells.touch(log, self.world, &self.current, (Act::Read, kind), entity);
    }

    /// Notes an id that this run owns.
    #[inline]
    pub fn note_child(&mut self, act: Act, child: EventId) {
        self.records.get_mut().log.push(Touch {
            act,
            kind: LIFE,
            subject: child.slot,
            owner: child.generation.get(),
            before: Link::NONE,
        });
    }

    /// Whether the entity exists, as a read.
    #[inline]
    fn exists(&mut self, entity: Entity) -> bool {
        self.touch(Act::Read, LIFE, entity);
        if PAST {
            self.settle();
            let from = self.current.0.next();
            return self.records.get_mut().existed(self.world, entity, from);
        }
        self.world.get_entity(entity).is_ok()
    }

    /// A `Mut` on the row itself, for a cell that no later run has used.
    #[inline(always)]
    pub fn get_row_mut<T: History>(&mut self, entity: Entity) -> Option<Mut<'_, T>> {
        let storage = &self.world.storage;
        let location = storage.directory().locate(entity);
        let found = location
            .and_then(|at| storage.find_with_owners(TypeId::of::<T>(), T::SPARSE, entity, at));
        let Some((column, owners, row)) = found else {
            self.note_read::<T>(entity, location.is_some());
            return None;
        };
        let Records { cells, log, .. } = &mut **self.records.get_mut();
        let kind = cells.kind_of::<T>();
        cells.touch(log, self.world, &self.current, (Act::Edit, kind), entity);
        let history_target = cells[kind].history_target(entity.index(), self.current.1);
        // SAFETY: the column is of `T` and has the row. The `Mut` borrows all of `self`, so
        // nothing else uses the world or the kind, which is of `T` and has reserved a slot.
        Some(unsafe {
            View::new(column, owners, self.world.window()).get_kept_by(row, history_target)
        })
    }

    /// Inserts or removes one component of an entity that exists.
    pub fn set<T: Component>(&mut self, entity: Entity, value: Option<T>) {
        let kind = self.records.get_mut().cells.kind_of::<T>();
        self.touch(Act::Edit, kind, entity);
        if PAST {
            self.undo_later(|undo, from| undo.component(kind, entity.index() as u32, from));
        }
        let old = exchange(self.world, entity, value);
        self.records.get_mut().cells[kind].keep_optional(entity.index(), self.current.1, old);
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

impl<const PAST: bool> Sealed for At<'_, PAST> {}

impl<const PAST: bool> Accessor for At<'_, PAST> {
    #[inline]
    fn now(&self) -> u64 {
        self.current.0.time
    }

    #[inline]
    fn get<T: History>(&self, entity: Entity) -> Option<&T> {
        if PAST && !self.replay.is_last {
            return self.get_in_past(entity);
        }
        let found = self.world.get_entity(entity).ok();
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
        let entity = if PAST {
            self.spawn_in_past(bundle)
        } else {
            self.world.spawn(bundle).id()
        };
        self.touch(Act::Spawn, LIFE, entity);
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
        self.parked.park(&mut self.world.storage, entity);
        self.touch(Act::Despawn, LIFE, entity);
        true
    }

    fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) -> bool {
        let exists = self.exists(entity);
        if exists {
            let parts = B::shape().split(bundle);
            crate::storage::assert_distinct(&parts);
            // SAFETY: this sink takes any type.
            unsafe { parts.put(&mut EachPart(self, entity)) };
        }
        exists
    }

    fn remove<B: Bundle>(&mut self, entity: Entity) -> bool {
        fn visit<B, S: Shape<B>>(_: S, visitor: &mut impl Visitor) {
            S::Parts::visit(visitor);
        }

        let exists = self.exists(entity);
        if exists {
            visit(B::shape(), &mut EachPart(self, entity));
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
        let (records, payload) = (self.records.get_mut(), Payload::new(event));
        let kept = if PAST {
            self.replay.children.pop_front()
        } else {
            None
        };
        let id = match kept.filter(|&id| records.events.find(id).is_some()) {
            Some(id) => {
                records.events.set_payload(id.slot, Some(payload));
                records.events.make_pending(id.slot, order);
                id
            }
            None => records.events.add(order, payload),
        };
        records.queue.push(records.events[id.slot].order);
        self.note_child(Act::Schedule, id);
        id
    }

    #[inline]
    fn cancel(&mut self, event: EventId) {
        let Records { events, log, .. } = &mut **self.records.get_mut();
        let Some(slot) = events.find(event) else {
            return;
        };
        // This is noted even if the event has run, since a repair may move it to a later time.
        slot.cancels = log.push(Touch {
            act: Act::Cancel,
            kind: event.generation.get() as u16,
            subject: event.slot,
            owner: self.current.1 as u32,
            before: slot.cancels,
        });
        if PAST && slot.state == State::Ran && slot.order > self.current.0 {
            let run = slot.run;
            self.settle();
            self.undo_later(|undo, _| undo.run(run));
        }
    }
}

/// Inserts or removes the parts of a bundle one by one, since each is a cell of its own.
struct EachPart<'a, 'b, const PAST: bool>(&'a mut At<'b, PAST>, Entity);

impl<const PAST: bool> Sink for EachPart<'_, '_, PAST> {
    unsafe fn put<T: Component>(&mut self, value: T) -> Option<T> {
        self.0.set(self.1, Some(value));
        None
    }
}

impl<const PAST: bool> Visitor for EachPart<'_, '_, PAST> {
    fn visit<T: Component>(&mut self) {
        let Self(at, entity) = self;
        let has = if PAST {
            let (records, from) = (at.records.get_mut(), at.current.0.next());
            (records.find::<T>(at.world, at.parked, *entity, from)).is_some()
        } else {
            at.world.get::<T>(*entity).is_some()
        };
        if has {
            at.set::<T>(*entity, None);
        } else {
            at.note_read::<T>(*entity, true);
        }
    }
}
