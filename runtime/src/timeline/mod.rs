//! Events in time order, where a late one re-runs only what it affects.
//!
//! ```
//! use pagemark::prelude::*;
//! use pagemark::timeline::{Accessor, Event, Timeline};
//!
//! #[derive(Component, Clone)]
//! #[component(history)]
//! struct Balance(u64);
//!
//! struct Interest(Entity);
//!
//! impl Event for Interest {
//!     fn run(&self, at: &mut impl Accessor) {
//!         let mut balance = at.get_mut::<Balance>(self.0).unwrap();
//!         balance.0 += balance.0 / 10;
//!     }
//! }
//!
//! let mut world = World::new();
//! let [mine, yours] = [100, 500].map(|sum| world.spawn(Balance(sum)).id());
//! let mut timeline = Timeline::new(world);
//! timeline.insert(30, 0, Interest(mine))?;
//! timeline.insert(30, 1, Interest(yours))?;
//! timeline.run_until(100)?;
//!
//! timeline.insert(10, 0, Interest(mine))?;
//! assert_eq!(timeline.run_until(100)?, 2); // the other account is left alone
//! assert_eq!(timeline.world().get::<Balance>(mine).unwrap().0, 121);
//! # Ok::<(), pagemark::timeline::TimelineError>(())
//! ```

mod access;
mod accessor;
mod cells;
mod check;
mod edits;
mod error;
mod events;
mod forget;
mod log;
mod order;
mod past;
mod payload;
mod queue;
mod records;
mod recovered;
mod replay;
mod run;
mod store;
#[cfg(test)]
mod tests;
mod undo;

use std::{any::type_name, cell::RefCell, fmt, mem};

pub use accessor::{Accessor, Event};
pub use error::{TimelineError, TimelineErrorKind};
pub use events::EventId;
pub use past::Moment;

use self::{
    check::Checked,
    order::Order,
    payload::payload_of,
    records::Records,
    store::{OldValues, Store},
};
use crate::{World, base::tick::Tick, storage::ParkedEntities};

/// A world, and the events that make its history. They can be inserted and removed at any time
/// that is not forgotten.
///
/// After [`run_until`](Self::run_until), the world is what one run from the start with every
/// inserted event would give, but for row order and the ids of spawned entities.
pub struct Timeline {
    /// Reading the past recovers chains, through `&self`.
    records: RefCell<Records>,
    store: Store,
    /// The last tick of the world before the timeline.
    started: Tick,
    /// The last complete instant.
    reached: Option<u64>,
    /// Earlier times are refused. The records follow, once no earlier event is pending.
    horizon: u64,
    /// The slots that `remove` was given since the last run.
    removals: Vec<u32>,
    checked: Vec<Checked>,
}

static_assertions::assert_impl_all!(Timeline: Send);

impl Timeline {
    /// Starts a timeline from `world`, whose queued commands are applied and whose checkpoints end.
    #[must_use]
    pub fn new(mut world: World) -> Self {
        world.flush();
        world.forget_all();
        world.storage.settle_ids();
        Self {
            records: RefCell::default(),
            started: world.tick(),
            store: Store {
                old: OldValues::default(),
                parked: ParkedEntities::default(),
                world,
            },
            reached: None,
            horizon: 0,
            removals: Vec::new(),
            checked: Vec::new(),
        }
    }

    /// The world, as of the last [`run_until`](Self::run_until).
    #[must_use]
    pub fn world(&self) -> &World {
        &self.store.world
    }

    /// Ends the timeline, and drops the events that have not run.
    #[must_use]
    pub fn into_world(mut self) -> World {
        self.close();
        let since = self.store.world.stamp_of(self.started);
        self.store.world.storage.date_headers(since);
        let world = mem::take(&mut self.store.world);
        // If a pending event panicked in an implicit drop, the returned world would leak.
        drop(self);
        world
    }

    /// The last complete instant, or `None` if there is none yet.
    #[must_use]
    pub fn now(&self) -> Option<u64> {
        self.reached
    }

    /// Marks all changes so far as seen, as [`World::clear_trackers`] does. Change filters on
    /// [`world`](Self::world) then show what later runs and repairs touch.
    pub fn clear_trackers(&mut self) {
        self.store.world.clear_trackers();
    }

    /// Adds an event, in the past or the future. It takes effect in a later
    /// [`run_until`](Self::run_until). At one time, inserted events run first, by `key`.
    ///
    /// # Errors
    /// If the time is forgotten, or another inserted event has this time and key.
    pub fn insert<E: Event>(
        &mut self,
        time: u64,
        key: u64,
        event: E,
    ) -> Result<EventId, TimelineError> {
        let name = Some(type_name::<E>());
        self.refuse_forgotten(time, name)?;
        let records = self.records.get_mut();
        if !records.keys.insert((time, key)) {
            return Err(TimelineErrorKind::KeyInUse { key }.at(time, name));
        }
        let id = (records.events).add(Order::inserted(time, key), payload_of(event));
        records.queue.push(records.events.order(id.slot));
        Ok(id)
    }

    /// Takes an inserted event out, and frees its key. If it has run, the next
    /// [`run_until`](Self::run_until) repairs the world.
    ///
    /// # Errors
    /// If the id is stale or that of a scheduled event, or the event's time is forgotten.
    pub fn remove(&mut self, id: EventId) -> Result<(), TimelineError> {
        self.refuse_if_broken(self.reached.unwrap_or(0), None)?;
        let events = &self.records.get_mut().events;
        if events.get(id).is_none_or(|event| event.removed) {
            return Err(TimelineErrorKind::StaleId.at(self.reached.unwrap_or(0), None));
        }
        let (order, name) = (events.order(id.slot), events.name_of(id.slot));
        let not_inserted = || TimelineErrorKind::NotInserted.at(order.time, name);
        let key = order.key().ok_or_else(not_inserted)?;
        self.refuse_forgotten(order.time, name)?;
        let records = self.records.get_mut();
        records.keys.remove(&(order.time, key));
        records.events[id.slot].removed = true;
        self.removals.push(id.slot);
        Ok(())
    }

    /// Repairs what late inserts and removals affect, and runs the events up to and including
    /// `time`. Returns how many events were run or re-run.
    ///
    /// # Errors
    /// If `time` is before [`now`](Self::now); nothing has changed then. If an event schedules
    /// into the past, makes too long a chain or would set off a hook, the world stands at the
    /// instant before that event, and everything from there on is pending.
    ///
    /// # Panics
    /// If an event does. The timeline is left as after an error.
    pub fn run_until(&mut self, time: u64) -> Result<usize, TimelineError> {
        self.refuse_if_broken(time, None)?;
        if let Some(reached) = self.reached.filter(|&reached| time < reached) {
            return Err(TimelineErrorKind::Backwards { reached }.at(time, None));
        }
        self.store.world.advance(1);
        let verify = !self.checked.is_empty() && self.first_unsettled().is_some();
        self.apply_removals();
        let count = self.run_pending(time)?;
        self.reached = Some(time);
        if verify {
            self.verify()?;
        }
        self.catch_up_forgetting();
        Ok(count)
    }

    /// The world after the events up to and including `time`, as of the last
    /// [`run_until`](Self::run_until).
    ///
    /// # Errors
    /// If the time is forgotten, or has not been reached.
    pub fn past(&self, time: u64) -> Result<Moment<'_>, TimelineError> {
        self.refuse_forgotten(time, None)?;
        if self.reached.is_none_or(|reached| reached < time) {
            return Err(TimelineErrorKind::NotReached.at(time, None));
        }
        Ok(Moment {
            timeline: self,
            from: Order::end_of(time),
        })
    }

    /// Makes everything before `time` final, and frees what was kept to repair it. Earlier events
    /// that are still pending are not lost: their part is freed once they have run.
    ///
    /// # Errors
    /// If the time is forgotten already.
    pub fn forget_before(&mut self, time: u64) -> Result<(), TimelineError> {
        self.refuse_forgotten(time, None)?;
        self.horizon = time;
        self.catch_up_forgetting();
        Ok(())
    }

    fn refuse_if_broken(
        &self,
        time: u64,
        event: Option<&'static str>,
    ) -> Result<(), TimelineError> {
        if self.records.borrow().is_half_edited {
            return Err(TimelineErrorKind::Broken.at(time, event));
        }
        Ok(())
    }

    fn refuse_forgotten(
        &self,
        time: u64,
        event: Option<&'static str>,
    ) -> Result<(), TimelineError> {
        self.refuse_if_broken(time, event)?;
        match self.horizon {
            horizon if time < horizon => {
                Err(TimelineErrorKind::Forgotten { horizon }.at(time, event))
            }
            _ => Ok(()),
        }
    }

    /// The earliest time, among those reached, with a late insert or removal to repair.
    fn first_unsettled(&mut self) -> Option<u64> {
        let (reached, records) = (self.reached?, self.records.get_mut());
        let pending = records.queue.peek(reached, &records.events);
        let removed = self.removals.iter().map(|&slot| records.events.order(slot));
        let first = removed.chain(pending).min()?;
        Some(first.time).filter(|&time| time <= reached)
    }

    /// Forgets as far towards the horizon as is settled, and drops the events that have ended.
    fn catch_up_forgetting(&mut self) {
        if self.records.get_mut().floor < self.horizon {
            let unreached = self.reached.map_or(0, |reached| reached.saturating_add(1));
            let settled = self.first_unsettled().unwrap_or(unreached);
            let (records, time) = (self.records.get_mut(), settled.min(self.horizon));
            if time > records.floor {
                records.forget_before(&mut self.store, time);
            }
        }
        self.records.get_mut().events.trash.clear();
    }

    /// Sends the old values to the reclaimer, and frees the ids that are held.
    fn close(&mut self) {
        (self.records.get_mut()).forget_all(&mut self.store);
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        self.close();
    }
}

impl fmt::Debug for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timeline")
            .field("now", &self.reached)
            .field("horizon", &self.horizon)
            .field("world", &self.store.world)
            .finish_non_exhaustive()
    }
}
