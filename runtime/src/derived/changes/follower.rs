//! What one reader of changes keeps between runs, and how that is taken back.
//!
//! A run updates the ledger before its body. If the body then does not start, or panics, the update is
//! reversed, so that the next run hears the same again. A rewind reverses the updates of a reader in
//! simulated time in the same way. Such a reader needs no simulated logs: it empties the ordinary ones
//! into its inbox at each checkpoint, and skips what they hold after a rewind.

#[cfg(feature = "save")]
pub(super) mod resuming;

use std::{
    any::TypeId,
    mem,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use super::{
    followers::{AnyFollower, Followers},
    inbox::{Inbox, Marks},
    lasting::LastingEvents,
};
use crate::{
    base::{
        entity::Entity,
        panics::FirstPanic,
        sync::{AtomicU64, Ordering::Relaxed},
        tick::{Stamp, Tick},
    },
    component::{
        TypeKey,
        history::{HistoryEvent, Rewindable, UndoEntry, UndoStack},
    },
    storage::{Drain, Events, LogKey, Subscription, Topic},
    world::{ClaimedTypes, World},
};

/// What a reader's system has been told.
pub(super) trait Ledger: Default + Send + 'static {
    /// Names the place in the ledger of one entity, and a content for it.
    type Entry: Clone + Send + Sync;

    /// Exchanges the contents of `entries`, which are ascending, with its own. Doing that again
    /// reverses it.
    fn exchange(&mut self, entries: &mut [Self::Entry]);

    /// Whether the ledger has `entity`, or `entries` do.
    fn knows(&self, entries: &[Self::Entry], entity: Entity) -> bool;

    /// Its memory, apart from what users' values own.
    fn bytes(&self) -> usize;

    fn shrink_to_fit(&mut self);
}

/// The events of one type that a reader needs.
#[derive(Clone, Copy)]
pub(super) struct Interest {
    pub ty: TypeId,
    pub topic: Topic,
    /// Whether such an event updates an entity that the ledger has.
    pub alters: bool,
    pub transient: bool,
}

/// What a run finds waiting.
pub(super) struct Unread<'a> {
    /// The stamp up to which the ledger has all writes, or `None` at the first run.
    pub since: Option<Stamp>,
    pub simulated: bool,
    pub marks: &'a [Marks],
    /// At a first run in a resumed game: the stamp up to which it counts as having seen everything.
    #[cfg(feature = "save")]
    pub assumed: Option<Stamp>,
}

/// The last run, until it is known whether that counted.
struct OpenRun<E> {
    /// It counted if this no longer has the value beside it.
    receipt: (Arc<AtomicU64>, u64),
    seen_before: Option<Tick>,
    marks: Vec<Marks>,
    /// Reverses its update of the ledger.
    replaced: Arc<Vec<E>>,
}

struct Replaced<E>(Vec<E>);

impl<E> UndoEntry for Replaced<E> {
    fn owned_bytes(&self) -> usize {
        self.0.capacity() * size_of::<E>()
    }
}

struct State<L: Ledger> {
    ledger: L,
    /// The ledger as the first run left it, while a seek has undone that run. No undo entry covers it.
    ledger_ahead: Option<Box<L>>,
    /// The tick up to which the ledger has all writes, or `None` before the first run.
    seen: Rewindable<Option<Tick>>,
    subscriptions: Vec<(Subscription, Interest)>,
    /// The count of logged events when they were last read.
    heard: u64,
    inbox: Inbox,
    open_run: Option<OpenRun<L::Entry>>,
    simulated: bool,
    /// Empty in ordinary time.
    undo: UndoStack<Replaced<L::Entry>>,
    /// Likewise.
    lasting: LastingEvents,
    #[cfg(feature = "save")]
    start: resuming::Start,
}

impl<L: Ledger> State<L> {
    fn new(subscriptions: Vec<(Subscription, Interest)>, simulated: bool) -> Self {
        Self {
            ledger: L::default(),
            ledger_ahead: None,
            seen: Rewindable::new(None),
            subscriptions,
            heard: 0,
            inbox: Inbox::default(),
            open_run: None,
            simulated,
            undo: UndoStack::default(),
            lasting: LastingEvents::default(),
            #[cfg(feature = "save")]
            start: resuming::Start::Fresh,
        }
    }

    /// Moves the unread events to the inbox, unless they are not `wanted`.
    fn read_logs(&mut self, events: &Events, wanted: bool) {
        if mem::replace(&mut self.heard, events.logged()) == events.logged() {
            return;
        }
        let replaced = (self.open_run.as_ref()).map_or(&[][..], |run| &run.replaced);
        for (
            subscription,
            Interest {
                alters, transient, ..
            },
        ) in &mut self.subscriptions
        {
            if *transient {
                (subscription.peek(events)).for_each(|entity| self.lasting.add(entity, *alters));
            }
            let mut log = subscription.reader(events);
            if !wanted || self.seen.is_none() {
                log.clear();
            }
            for &entity in log.read() {
                let is_altered = *alters && self.ledger.knows(replaced, entity);
                self.inbox.add(Marks::of(entity.index(), is_altered));
            }
        }
    }

    /// Keeps the last run's update if that counted, and otherwise reverses it.
    fn close_run(&mut self) {
        let Some(run) = &mut self.open_run else {
            return;
        };
        // This clones only if a parameter was leaked. A panic in that leaves all as it was.
        let mut replaced = mem::take(Arc::make_mut(&mut run.replaced));
        let run = self.open_run.take().expect("it was there just now");
        if run.receipt.0.load(Relaxed) != run.receipt.1 {
            if run.seen_before.is_some() && !replaced.is_empty() {
                self.undo.push(Replaced(replaced));
            }
        } else if run.seen_before.is_some() {
            *self.seen = run.seen_before;
            run.marks.into_iter().for_each(|it| self.inbox.add(it));
            self.ledger.exchange(&mut replaced);
        } else {
            *self.seen = None;
            drop(mem::take(&mut self.ledger));
        }
    }

    fn follow(&mut self, event: HistoryEvent, events: &Events) {
        // A user's value may panic as it is dropped.
        let mut first_panic = FirstPanic::default();
        first_panic.catch(|| self.close_run());
        self.read_logs(events, !event.restores());
        self.inbox.follow(event);
        #[cfg(feature = "save")]
        self.start.follow(event);
        let had_run = self.seen.is_some();
        self.seen.follow(event);
        let (has_run, is_seek) = (
            self.seen.is_some(),
            matches!(event, HistoryEvent::Sought(_)),
        );
        if has_run && !had_run {
            self.ledger = *self
                .ledger_ahead
                .take()
                .expect("a seek undid the first run");
        }
        let ended = self.undo.follow(event, |replaced| {
            if has_run || is_seek {
                self.ledger.exchange(&mut replaced.0);
            }
        });
        if had_run && !has_run && is_seek {
            self.ledger_ahead = Some(Box::new(mem::take(&mut self.ledger)));
        } else if !has_run {
            first_panic.catch(|| drop(mem::take(&mut self.ledger)));
        }
        self.lasting.follow(event, |entity, alters| {
            if self.seen.is_some() {
                let is_altered = alters && self.ledger.knows(&[], entity);
                self.inbox.add(Marks::of(entity.index(), is_altered));
            }
        });
        first_panic.drop_each(self.ledger_ahead.take_if(|_| event.ends_ahead()));
        first_panic.drop_each(ended);
        first_panic.resume();
    }
}

/// The state of a reader, which its world can reach too.
struct Shared<L: Ledger>(Mutex<State<L>>);

impl<L: Ledger> Shared<L> {
    /// User code runs only where the state is whole, so a panic in it spoils nothing.
    fn lock(&self) -> MutexGuard<'_, State<L>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<L: Ledger> Drain for Shared<L> {
    fn drain(&self, events: &Events) {
        self.lock().read_logs(events, true);
    }
}

/// A system's hold on its reader.
pub(super) struct Follower<L: Ledger>(Arc<Shared<L>>);

impl<L: Ledger> Follower<L> {
    /// Makes the reader for the parameter `name`, in the time that `world` is in.
    pub fn new(world: &mut World, name: &'static str, interests: &[Interest]) -> Self {
        world.ordinary_cursors.stays_ordinary = Some(name);
        let simulated = world.is_simulating();
        Self::in_time(world, interests, simulated)
    }

    fn in_time(world: &mut World, interests: &[Interest], simulated: bool) -> Self {
        let subscribe = |&interest @ Interest { ty, topic, .. }| {
            let simulated = false;
            let key = LogKey {
                ty,
                topic,
                simulated,
            };
            (world.storage.subscribe(key), interest)
        };
        let state = State::new(interests.iter().map(subscribe).collect(), simulated);
        let shared = Arc::new(Shared(Mutex::new(state)));
        world.storage.add_drain(Arc::downgrade(&shared) as _);
        Followers::add(world, Arc::downgrade(&shared) as _, simulated);
        Self(shared)
    }

    /// Starts a run. Unless nothing has happened, `update` brings the ledger up to date, and returns
    /// what it replaced there; at the first run it need not. It may panic only before it alters the ledger.
    pub fn begin_run(
        &self,
        types: ClaimedTypes<'_>,
        receipt: &Arc<AtomicU64>,
        update: impl FnOnce(&mut L, Unread<'_>) -> Vec<L::Entry>,
    ) {
        let (state, world) = (&mut *self.0.lock(), types.cell());
        state.close_run();
        state.read_logs(world.events(), true);
        #[cfg(feature = "save")]
        let assumed = state.start.begin_run(&mut state.inbox, world);
        let seen_before = *state.seen;
        let since = seen_before.map(|tick| world.stamp_of(tick));
        if state.inbox.is_empty() && since.is_some_and(|since| types.latest() <= since) {
            return;
        }
        let run = state.open_run.insert(OpenRun {
            receipt: (Arc::clone(receipt), receipt.load(Relaxed)),
            seen_before,
            marks: state.inbox.take(),
            replaced: Arc::default(),
        });
        let unread = Unread {
            since,
            simulated: state.simulated,
            marks: &run.marks,
            #[cfg(feature = "save")]
            assumed: assumed.filter(|_| since.is_none()),
        };
        run.replaced = Arc::new(update(&mut state.ledger, unread));
        *state.seen = seen_before.max(Some(types.close_tick()));
    }

    /// Shows the ledger, and what the present run has replaced in it.
    pub fn look<T>(&self, look: impl FnOnce(&L, Option<&Arc<Vec<L::Entry>>>) -> T) -> T {
        let state = self.0.lock();
        look(
            &state.ledger,
            state.open_run.as_ref().map(|it| &it.replaced),
        )
    }
}

impl Ledger for () {
    type Entry = ();

    fn exchange(&mut self, _: &mut [()]) {}

    fn knows(&self, _: &[()], _: Entity) -> bool {
        false
    }

    fn bytes(&self) -> usize {
        0
    }

    fn shrink_to_fit(&mut self) {}
}

/// A reader without a ledger, which stays where it is until it is moved: a tick, and the losses since.
pub(crate) struct Bookmark(Follower<()>);

impl Bookmark {
    pub fn new(world: &mut World, types: &[TypeKey], simulated: bool) -> Self {
        let interests = Vec::from_iter(types.iter().map(|key| Interest {
            ty: key.id,
            transient: key.transient,
            topic: Topic::Losses,
            alters: false,
        }));
        Self(Follower::in_time(world, &interests, simulated))
    }

    /// Its tick, unless it has never been moved. Shows each entity index that has lost a type since.
    pub fn peek(&self, events: &Events, lost: impl FnMut(u32)) -> Option<Tick> {
        let mut state = self.0.0.lock();
        state.read_logs(events, true);
        let indexes = state.inbox.iter().flat_map(Marks::indexes);
        indexes.map(|(index, _)| index).for_each(lost);
        *state.seen
    }

    /// Moves it past all events, and the writes up to `tick`.
    pub fn move_to(&self, events: &Events, tick: Tick) {
        let mut state = self.0.0.lock();
        state.read_logs(events, false);
        if !state.inbox.is_empty() {
            state.inbox.take();
        }
        *state.seen = Some(tick);
    }
}

impl<L: Ledger> Drop for Follower<L> {
    /// A drain on another thread may have the last hold, and must not be the one to drop users' values.
    fn drop(&mut self) {
        *self.0.lock() = State::new(Vec::new(), false);
    }
}

impl<L: Ledger> AnyFollower for Shared<L> {
    fn follow(&self, event: HistoryEvent, events: &Events) {
        self.lock().follow(event, events);
    }

    fn history_bytes(&self) -> usize {
        let state = self.lock();
        state.ledger_ahead.as_deref().map_or(0, L::bytes)
            + state.seen.history_bytes()
            + state.inbox.history_bytes()
            + state.undo.history_bytes()
            + state.lasting.history_bytes()
    }

    fn shrink_to_fit(&self) {
        let mut state = self.lock();
        state.close_run();
        state.ledger.shrink_to_fit();
        state.seen.shrink_to_fit();
        state.inbox.shrink_to_fit();
        state.undo.shrink_to_fit();
        state.lasting.shrink_to_fit();
    }
}
