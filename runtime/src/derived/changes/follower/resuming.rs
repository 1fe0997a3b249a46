//! Ledgers in a save.
//!
//! A save has all of a ledger's entries. Its first run after the load compares every entity index with
//! them, so of the events until then it needs only those that leave no trace in the world.

use std::{
    any::{Any, TypeId},
    borrow::Cow,
    mem,
    sync::{Arc, Mutex, PoisonError},
};

use super::{Bookmark, Follower, Interest, Ledger, Shared, State};
use crate::{
    base::{
        entity::Entity,
        sync::Ordering::Relaxed,
        tick::{Stamp, Tick},
    },
    component::{
        Tracked, TypeKey,
        history::{HistoryEvent, Rewindable},
    },
    derived::changes::{
        inbox::{Inbox, Marks},
        members::Members,
        values::Copies,
    },
    storage::{Events, Topic},
    world::{
        World, WorldCell,
        readers::{AnyLedger, LedgerKind, LedgerProgress, Reader},
        resuming::Group,
    },
};

/// How a reader came to be.
pub(super) enum Start {
    Fresh,
    /// In a resumed game whose save has nothing of it. It counts as having seen all up to this tick.
    Assumed(Tick),
    /// From a save, with whether its next run is the first since.
    Loaded(Box<Rewindable<bool>>),
}

impl Start {
    pub fn follow(&mut self, event: HistoryEvent) {
        if let Self::Loaded(is_first) = self {
            is_first.follow(event);
        }
    }

    /// Returns the stamp that is assumed to be seen, if any.
    #[inline]
    pub fn begin_run(&mut self, inbox: &mut Inbox, world: WorldCell<'_>) -> Option<Stamp> {
        match self {
            Self::Fresh => None,
            Self::Assumed(tick) => Some(world.stamp_of(*tick)),
            Self::Loaded(is_first) => {
                if mem::take(&mut ***is_first) {
                    (0..world.directory().indexes()).for_each(|it| inbox.add(Marks::of(it, false)));
                }
                None
            }
        }
    }
}

/// A `Vec` of entities and their values, ascending.
pub(crate) trait AnyValues: Any + Send + Sync {
    fn for_each(&self, visit: &mut dyn FnMut(Entity, &dyn Any));
}

impl<T: Any + Send + Sync> AnyValues for Vec<(Entity, T)> {
    fn for_each(&self, visit: &mut dyn FnMut(Entity, &dyn Any)) {
        self.iter()
            .for_each(|(entity, value)| visit(*entity, value));
    }
}

pub(in crate::derived::changes) trait SavedLedger:
    Ledger + Clone
{
    fn kind(simulated: bool) -> LedgerKind;
    fn for_each(&self, visit: &mut dyn FnMut(Entity, &dyn Any));
    /// Makes one of what a stand-in of its kind has.
    fn of(members: Members, values: Option<Box<dyn AnyValues>>) -> Self;
}

impl SavedLedger for Members {
    fn kind(_: bool) -> LedgerKind {
        LedgerKind::Members
    }

    fn for_each(&self, visit: &mut dyn FnMut(Entity, &dyn Any)) {
        (self.iter()).for_each(|(index, generation)| visit(Entity::new(index, generation), &()));
    }

    fn of(members: Members, _: Option<Box<dyn AnyValues>>) -> Self {
        members
    }
}

impl<T: Tracked + Clone> SavedLedger for Copies<T> {
    fn kind(_: bool) -> LedgerKind {
        LedgerKind::Values(TypeId::of::<T>())
    }

    fn for_each(&self, visit: &mut dyn FnMut(Entity, &dyn Any)) {
        self.0
            .iter()
            .for_each(|(entity, value)| visit(entity, value));
    }

    fn of(_: Members, values: Option<Box<dyn AnyValues>>) -> Self {
        let values = values.and_then(|it| (it as Box<dyn Any>).downcast::<Vec<(Entity, T)>>().ok());
        let mut copies = Self::default();
        let mirror = Arc::make_mut(&mut copies.0);
        for (entity, value) in *values.expect("the kinds are equal") {
            mirror.set(entity, Some(value));
        }
        copies
    }
}

impl SavedLedger for () {
    fn kind(simulated: bool) -> LedgerKind {
        LedgerKind::Bookmark { simulated }
    }

    fn for_each(&self, _: &mut dyn FnMut(Entity, &dyn Any)) {}

    fn of(_: Members, _: Option<Box<dyn AnyValues>>) {}
}

impl<L: Ledger> State<L> {
    /// The last run, if it was skipped, panicked or is still going on. A save is as of before it.
    fn uncounted_run(&self) -> Option<&super::OpenRun<L::Entry>> {
        (self.open_run.as_ref()).filter(|run| run.receipt.0.load(Relaxed) == run.receipt.1)
    }

    fn progress(&mut self, kind: LedgerKind, events: &Events) -> LedgerProgress {
        self.read_logs(events, true);
        // A bookmark has no entries to compare.
        let needs_all = matches!(kind, LedgerKind::Bookmark { .. });
        // Only a rewind spawns an id twice, and in simulated time that leaves no trace.
        let interests = (self.subscriptions.iter().map(|(_, interest)| interest))
            .filter(|it| needs_all || it.alters && it.topic != Topic::Spawns);
        let run = self.uncounted_run();
        let marks = (self.inbox.iter()).chain(run.iter().flat_map(|run| run.marks.iter().copied()));
        let needed = |(index, is_altered)| (needs_all || is_altered).then_some(index);
        let mut marked = Vec::from_iter(marks.flat_map(Marks::indexes).filter_map(needed));
        marked.sort_unstable();
        marked.dedup();
        LedgerProgress {
            kind,
            seen: run.map_or(*self.seen, |run| run.seen_before),
            interests: interests.map(|it| (it.ty, it.topic)).collect(),
            marked,
        }
    }
}

impl<L: SavedLedger> AnyLedger for Shared<L> {
    fn progress(&self, events: &Events) -> Option<LedgerProgress> {
        let state = &mut *self.lock();
        let progress = state.progress(L::kind(state.simulated), events);
        (progress.seen.is_some() || !matches!(state.start, Start::Assumed(_))).then_some(progress)
    }

    fn for_each(&self, visit: &mut dyn FnMut(Entity, &dyn Any)) {
        let state = self.lock();
        let mut ledger = Cow::Borrowed(&state.ledger);
        match state.uncounted_run() {
            Some(run) if run.seen_before.is_none() => return,
            Some(run) => ledger.to_mut().exchange(&mut run.replaced.to_vec()),
            None => {}
        }
        ledger.for_each(visit);
    }

    fn take_over(&self, stand_in: &dyn AnyLedger, events: &Events) {
        let (stand_in, ours) = (stand_in as &dyn Any, &mut *self.lock());
        let stand_in = stand_in.downcast_ref::<StandIn>();
        let Some(stand_in) = stand_in.filter(|it| it.kind == L::kind(ours.simulated)) else {
            return;
        };
        let mut theirs = mem::replace(
            &mut *stand_in.follower.0.lock(),
            State::new(Vec::new(), false),
        );
        theirs.read_logs(events, true);
        ours.read_logs(events, false);
        ours.ledger = L::of(theirs.ledger, stand_in.values().take());
        // These have followed the checkpoints since the load, so a rewind can go back to any of those.
        (ours.seen, ours.inbox, ours.undo) = (theirs.seen, theirs.inbox, theirs.undo.retyped());
        ours.lasting = theirs.lasting;
        ours.start = Start::Loaded(Box::new(Rewindable::new(true)));
    }
}

impl<L: SavedLedger> Follower<L> {
    fn reader(&self) -> Reader {
        Reader::Ledger(Arc::downgrade(&self.0) as _)
    }

    /// Adds a new reader to the system that is being initialised.
    pub fn list(&self, world: &mut World) {
        if let Some(tick) = world.resumed_at().filter(|_| world.is_simulating()) {
            self.0.lock().start = Start::Assumed(tick);
        }
        world.list_reader(self.reader());
    }
}

impl Bookmark {
    /// Makes a group of the new `bookmarks` of the types `inputs`.
    pub fn enrol(bookmarks: &[Self], inputs: &[TypeKey], world: &mut World) -> Arc<Group> {
        let mut group = Group::default();
        (inputs.iter()).for_each(|key| group.list.signature.add_name(key.name));
        group.list.readers = bookmarks.iter().map(|it| it.0.reader()).collect();
        world.enrol(group, true)
    }
}

/// Keeps a loaded ledger of any kind, and hears of events for it, until a reader takes over.
pub(crate) struct StandIn {
    kind: LedgerKind,
    follower: Follower<Members>,
    values: Mutex<Option<Box<dyn AnyValues>>>,
}

impl StandIn {
    /// The world must have each entity index that `progress` names.
    pub fn new(world: &mut World, progress: LedgerProgress) -> Self {
        let (alters, sets) = (progress.kind == LedgerKind::Members, world.storage.sparse());
        let interests = Vec::from_iter(progress.interests.iter().map(|&(ty, topic)| Interest {
            ty,
            topic,
            alters,
            // A type without a set has no value to lose.
            transient: (sets.find(ty)).is_some_and(|set| set.column().ty().key().transient),
        }));
        let simulated = progress.kind != LedgerKind::Bookmark { simulated: false };
        let follower = Follower::<Members>::in_time(world, &interests, simulated);
        let mut state = follower.0.lock();
        state.seen = Rewindable::new(progress.seen);
        for index in progress.marked {
            state.inbox.add(Marks::of(index as usize, alters));
        }
        drop(state);
        Self {
            kind: progress.kind,
            follower,
            values: Mutex::default(),
        }
    }

    pub fn add_member(&self, member: Entity) {
        (self.follower.0.lock().ledger).replace(member.index(), member.generation());
    }

    pub fn values(&self) -> std::sync::MutexGuard<'_, Option<Box<dyn AnyValues>>> {
        self.values.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl AnyLedger for StandIn {
    fn progress(&self, events: &Events) -> Option<LedgerProgress> {
        Some(self.follower.0.lock().progress(self.kind, events))
    }

    fn for_each(&self, visit: &mut dyn FnMut(Entity, &dyn Any)) {
        match &*self.values() {
            Some(values) => values.for_each(visit),
            None => self.follower.0.for_each(visit),
        }
    }
}
