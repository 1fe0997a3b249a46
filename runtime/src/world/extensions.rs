//! How the layers above the world keep state in it, without the world knowing them.

use std::{
    any::{Any, TypeId},
    sync::{Arc, Mutex, PoisonError, Weak},
};

use super::World;
use crate::{
    base::{memory::push_weak, once_map::OnceMap, panics::FirstPanic},
    component::history::HistoryEvent,
};

/// What the world calls on behalf of a higher layer's state, which is usually a resource.
#[derive(Clone, Copy)]
pub(crate) struct Extension {
    /// The type of that state.
    pub id: TypeId,
    /// Whether it hears of frames and history before the others, and shrinks after them.
    pub goes_first: bool,
    /// Called by `clear_trackers`.
    pub end_frame: Option<fn(&mut World)>,
    /// Called after each checkpoint, rewind, seek and forgetting.
    pub follow: fn(&mut World, HistoryEvent),
    /// Called before and after the `resource_scope` of a resource that is this extension. The first
    /// is given the events of the scope, which go when that ends.
    pub begin_loan: fn(&mut World, Weak<HistoryEvents>),
    pub end_loan: fn(&mut World),
    /// What it holds for checkpoints.
    pub history_bytes: fn(&World) -> usize,
    pub shrink_to_fit: fn(&mut World),
}

impl Extension {
    /// One for the state `S` that does nothing, to take the other fields from.
    pub const fn of<S: 'static>() -> Self {
        Self {
            id: TypeId::of::<S>(),
            goes_first: false,
            end_frame: None,
            follow: |_, _| {},
            begin_loan: |_, _| {},
            end_loan: |_| {},
            history_bytes: |_| 0,
            shrink_to_fit: |_| {},
        }
    }
}

/// The oldest first.
pub(crate) type HistoryEvents = Mutex<Vec<HistoryEvent>>;

type AnyState = Box<dyn Any + Send + Sync>;

#[derive(Default)]
pub(super) struct Extensions {
    registered: Vec<Extension>,
    collectors: Vec<Weak<HistoryEvents>>,
    /// Invariant: each value has the type of its key. `shrink_to_fit` drops them.
    pub caches: OnceMap<AnyState>,
    /// Like `caches`, for what cannot be made again.
    records: OnceMap<AnyState>,
}

impl World {
    /// Has the world call `extension` from now on, unless it has one for the same state.
    pub(crate) fn register_extension(&mut self, extension: Extension) {
        let all = &mut self.extensions.registered;
        if all.iter().all(|known| known.id != extension.id) {
            all.reserve_exact(1);
            all.insert(if extension.goes_first { 0 } else { all.len() }, extension);
        }
    }

    /// The world's one `V`, made at the first call. Unlike a resource, it needs no `&mut World`.
    pub(crate) fn record<V: Any + Default + Send + Sync>(&self) -> &V {
        let records = &self.extensions.records;
        let record = records.get_or_init(TypeId::of::<V>(), || Box::new(V::default()));
        record.downcast_ref().expect("it is stored under its type")
    }

    #[inline]
    pub(super) fn end_frame_of_extensions(&mut self) {
        for index in 0..self.extensions.registered.len() {
            if let Some(end_frame) = self.extensions.registered[index].end_frame {
                end_frame(self);
            }
        }
    }

    /// Gets each event from now on, for as long as it lives.
    pub(crate) fn collect_history_events(&mut self) -> Arc<HistoryEvents> {
        let events = Arc::default();
        push_weak(&mut self.extensions.collectors, Arc::downgrade(&events));
        events
    }

    /// Tells every extension, even if dropping a user's value panics in one.
    pub(crate) fn announce(&mut self, event: HistoryEvent) {
        self.storage.follow(event);
        self.frame_start.follow(event);
        for events in self.extensions.collectors.iter().filter_map(Weak::upgrade) {
            (events.lock().unwrap_or_else(PoisonError::into_inner)).push(event);
        }
        let mut first_panic = FirstPanic::default();
        for index in 0..self.extensions.registered.len() {
            let follow = self.extensions.registered[index].follow;
            first_panic.catch(|| follow(self, event));
        }
        first_panic.resume();
    }

    /// What the extensions hold for checkpoints.
    pub(crate) fn history_bytes_of_extensions(&self) -> usize {
        let all = self.extensions.registered.iter();
        all.map(|extension| (extension.history_bytes)(self)).sum()
    }

    pub(super) fn shrink_extensions(&mut self) {
        // First, since dropping a cache ends its subscriptions to events.
        drop(std::mem::take(&mut self.extensions.caches));
        for index in (0..self.extensions.registered.len()).rev() {
            (self.extensions.registered[index].shrink_to_fit)(self);
        }
    }
}
