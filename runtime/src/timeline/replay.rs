//! What the past accessor does beyond the present one.
#![expect(unsafe_code, reason = "lends out old values and drafts")]

use std::{
    any::Any, borrow::Cow, cell::RefCell, collections::VecDeque, rc::Rc, sync::atomic::AtomicU32,
};

use super::{
    EventId,
    access::At,
    cells::{LIFE, exchange},
    log::{Act, Fate, RunId, Touch},
    order::Order,
    records::Records,
    undo::Undo,
};
use crate::{
    Bundle, Entity, History, Mut,
    base::tick::{NEVER, Stamp},
    component::{
        change::{HistoryTarget, Site},
        history::{FieldsHeader, Link},
    },
};

/// The state of a run in the past.
#[derive(Default)]
pub(super) struct Replay {
    /// The ids of the event's last run that this one has yet to use.
    pub children: VecDeque<EventId>,
    spawns: VecDeque<Entity>,
    /// No standing run is later, so the current values are the right ones.
    pub is_last: bool,
    draft: Option<(Entity, Box<dyn AnyDraft>)>,
    /// Values put together from kept fields, which `get` has lent out.
    composed: RefCell<Vec<Rc<dyn Any>>>,
}

impl Replay {
    /// Takes over the ids of an undone run.
    pub fn inherit(&mut self, records: &mut Records, world: &crate::World, run: RunId) {
        records.log[run].fate = Fate::Replaced;
        for number in records.log.touches_of(run) {
            let touch = records.log.touch(number);
            match touch.act {
                Act::Schedule | Act::SpareEvent => {
                    self.children.push_back(touch.child(&records.events));
                }
                Act::Spawn | Act::SpareEntity => {
                    let entity = world.storage.directory().holder(touch.subject);
                    self.spawns.extend(entity);
                }
                _ => {}
            }
        }
    }
}

/// A copy of a value that later runs have used. They are undone only if it is written.
struct Draft<T> {
    value: T,
    changed: Stamp,
    header: FieldsHeader,
    bound: AtomicU32,
}

/// The stamp that a write leaves on a draft.
const WRITTEN: Stamp = 1;

trait AnyDraft: Any {
    fn commit(self: Box<Self>, at: &mut At<'_, true>, entity: Entity);
}

impl<T: History> AnyDraft for Draft<T> {
    fn commit(self: Box<Self>, at: &mut At<'_, true>, entity: Entity) {
        if self.changed == WRITTEN {
            let kind = at.records.get_mut().cells.kind_of::<T>();
            at.undo_later(|undo, from| undo.component(kind, entity.index() as u32, from));
            let old = exchange(at.world, entity, Some(self.value));
            at.records.get_mut().cells[kind].keep_optional(entity.index(), at.current.1, old);
        }
    }
}

impl<const PAST: bool> At<'_, PAST> {
    /// Takes back what `choose` picks among the later runs, and all that follows from it.
    pub fn undo_later(&mut self, choose: impl FnOnce(&mut Undo<'_>, Order)) {
        let mut undo = Undo::new(self.world, self.parked, self.records.get_mut());
        choose(&mut undo, self.current.0.next());
        undo.finish();
    }

    /// Ends the loans of the last `get`s and `get_mut`. It comes before any other edit.
    #[inline]
    pub fn settle(&mut self) {
        self.replay.composed.get_mut().clear();
        if let Some((entity, draft)) = self.replay.draft.take() {
            let mut at = At {
                world: self.world,
                parked: self.parked,
                records: RefCell::new(self.records.get_mut()),
                replay: self.replay,
                current: self.current,
                scheduled: self.scheduled,
                fault: None,
            };
            draft.commit(&mut at, entity);
        }
    }

    /// Holds on to the ids that this run did not use, in case a later one does.
    pub fn keep_spare_ids(&mut self) {
        while let Some(child) = self.replay.children.pop_front() {
            self.note_child(Act::SpareEvent, child);
        }
        for entity in self.replay.spawns.drain(..) {
            self.records.get_mut().log.push(Touch {
                act: Act::SpareEntity,
                kind: LIFE,
                subject: entity.index() as u32,
                owner: self.current.1 as u32,
                before: Link::NONE,
            });
        }
    }

    pub fn get_in_past<T: History>(&self, entity: Entity) -> Option<&T> {
        if let Some((drafted, draft)) = &self.replay.draft
            && *drafted == entity
            && let Some(draft) = (&**draft as &dyn Any).downcast_ref::<Draft<T>>()
        {
            self.note_read::<T>(entity, true);
            return Some(&draft.value);
        }
        let from = self.current.0.next();
        let exists = self.records.borrow_mut().existed(self.world, entity, from);
        self.note_read::<T>(entity, exists);
        if !exists {
            return None;
        }
        let found = (self.records.borrow_mut()).find::<T>(self.world, self.parked, entity, from)?;
        // SAFETY: nodes are swapped or forgotten only through `&mut self`.
        Some(match unsafe { found.value() } {
            Cow::Borrowed(value) => value,
            Cow::Owned(value) => {
                let value = Rc::new(value);
                let lent = Rc::as_ptr(&value);
                self.replay.composed.borrow_mut().push(value);
                // SAFETY: the list is cleared only through `&mut self`.
                unsafe { &*lent }
            }
        })
    }

    pub fn get_mut_in_past<T: History>(&mut self, entity: Entity) -> Option<Mut<'_, T>> {
        self.settle();
        let (records, from) = (self.records.get_mut(), self.current.0.next());
        let kind = records.cells.kind_of::<T>();
        let exists = records.existed(self.world, entity, from);
        if exists && self.world.get_entity(entity).is_ok() {
            let story = records.recover(kind, entity.index() as u32, true);
            if !story.is_some_and(|story| story.is_read_from(from)) {
                return self.get_row_mut(entity);
            }
        }
        let found = exists.then(|| records.find::<T>(self.world, self.parked, entity, from));
        let Some(found) = found.flatten() else {
            self.note_read::<T>(entity, exists);
            return None;
        };
        let draft = Box::new(Draft {
            // SAFETY: nothing has happened since it was found.
            value: unsafe { found.value() }.into_owned(),
            changed: NEVER,
            // To the recorder, all of it is kept already.
            header: FieldsHeader::new(0, WRITTEN),
            bound: AtomicU32::new(NEVER),
        });
        self.touch(Act::Edit, kind, entity);
        let (_, draft) = self.replay.draft.insert((entity, draft));
        let draft = (&mut **draft as &mut dyn Any).downcast_mut::<Draft<T>>()?;
        let cells = &mut self.records.get_mut().cells;
        let history_target = HistoryTarget {
            header: (&raw mut draft.header).cast(),
            ..cells[kind].history_target(entity.index(), self.current.1)
        };
        let site = Site {
            was: [false; 2],
            changed: &raw mut draft.changed,
            bound: &raw const draft.bound,
            history_target,
            now: WRITTEN,
        };
        // SAFETY: the `Mut` borrows all of `self`, which holds the draft and the recorder. That is
        // of `T`, and has reserved a slot.
        Some(unsafe { Mut::new(&mut draft.value, site) })
    }

    pub fn spawn_in_past<B: Bundle>(&mut self, bundle: B) -> Entity {
        self.settle();
        let Some(&entity) = self.replay.spawns.front() else {
            return self.world.spawn(bundle).id();
        };
        let spawned = self.world.spawn_reserved(entity, bundle).is_some();
        assert!(spawned, "the id of an undone spawn stays reserved");
        self.replay.spawns.pop_front();
        entity
    }
}
