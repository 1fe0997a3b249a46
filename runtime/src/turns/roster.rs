//! Each actor's state, and the sets that find the actors in each state.

use std::{any::TypeId, collections::BTreeSet, mem};

use super::{
    hits::{Hit, HitFinder},
    set_aside::{Origin, SetAside},
    slots::ActorSlots,
    source::{Poll, WatchSource},
    wait::{NEVER, Trigger, Wait},
    watchers::Watchers,
};
use crate::{
    base::{entity::Entity, panics::FirstPanic},
    component::{
        change::RowSet,
        history::{HistoryEvent, UndoEntry, UndoStack},
    },
    index::bytes::of_tree,
    world::World,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    /// Not an actor.
    Vacant,
    /// It was made during this round, and starts in the next.
    Newborn,
    /// Awake, because its component was inserted.
    Started,
    /// Awake, because its rounds have passed.
    Due,
    /// Awake, because of the one watch in its `wait`.
    Woken,
    /// Waiting for its `wait`, whose `rounds` is the number of the round that it ends in.
    Asleep,
}

/// The `actor` of a slot that was loaded from a snapshot, until its system is added.
pub(super) const UNCLAIMED: u16 = u16::MAX;

pub(super) struct ActorSlot {
    pub generation: u32,
    /// The number of its system in `Rounds::actors`.
    pub actor: u16,
    pub state: State,
    pub wait: Wait,
}

#[cfg(target_pointer_width = "64")]
static_assertions::const_assert_eq!(size_of::<ActorSlot>(), 40);

impl ActorSlot {
    #[inline]
    pub fn new(generation: u32, actor: u16, state: State, wait: Wait) -> Self {
        Self {
            generation,
            actor,
            state,
            wait,
        }
    }

    pub fn vacant() -> Self {
        Self::new(0, 0, State::Vacant, Wait::forever())
    }
}

impl UndoEntry for (u32, ActorSlot) {
    #[inline]
    fn owned_bytes(&self) -> usize {
        // A woken actor shares its key with the wait that it slept in, which has counted it.
        match self.1.state {
            State::Asleep => self.1.wait.owned_bytes(),
            _ => 0,
        }
    }
}

/// One source of events, and who is waiting on it.
struct Watched {
    kind: TypeId,
    source: Box<dyn WatchSource>,
    watchers: Watchers,
}

impl Watched {
    fn bytes(&self) -> usize {
        self.source.bytes() + self.watchers.bytes()
    }
}

/// Invariant: the sets list exactly what `slots` says. Only `replace` changes either.
#[derive(Default)]
pub(super) struct Roster {
    slots: ActorSlots,
    awake: RowSet,
    awake_count: usize,
    newborn: BTreeSet<u32>,
    /// The round that each wait ends in, and whose it is.
    timers: BTreeSet<(u64, u32)>,
    watched: Vec<Watched>,
    /// The sources whose opening a seek has undone, the first to be opened last.
    watched_ahead: Vec<Watched>,
    /// The sleepers that a poll has found, each with the position of the watch that fired.
    hits: Vec<Hit>,
    /// The entities of a poll whose watchers are being loaded. It is empty between polls.
    batch: Vec<Entity>,
    pub set_aside: SetAside,
    undo: UndoStack<(u32, ActorSlot)>,
}

impl Roster {
    #[inline]
    pub fn slot(&self, index: usize) -> &ActorSlot {
        self.slots.get(index)
    }

    /// The slot of an entity that is an actor.
    #[inline]
    pub fn slot_of(&self, entity: Entity) -> Option<&ActorSlot> {
        Some(self.slots.get(entity.index())).filter(|slot| slot.generation == entity.generation())
    }

    /// The index of the first awake actor from `index` on.
    #[inline]
    pub fn next_awake(&self, index: usize) -> Option<usize> {
        if self.awake_count == 0 {
            None
        } else {
            self.awake.first_from(index)
        }
    }

    /// How many sources are polled.
    #[inline]
    pub fn sources(&self) -> usize {
        self.watched.len()
    }

    /// Makes room for the actors with these indexes, and no more.
    pub fn reserve(&mut self, indexes: impl ExactSizeIterator<Item = usize>) {
        self.slots
            .reserve(indexes.len(), indexes.max().map_or(0, |last| last + 1));
    }

    /// The sources of an asleep slot's watches must be open.
    pub fn set(&mut self, index: usize, slot: ActorSlot) {
        let old = self.replace(index, slot);
        self.undo.push((index as u32, old));
    }

    /// Changes the state of an actor.
    pub fn put(&mut self, index: usize, state: State, wait: Wait) {
        let old = self.slots.get(index);
        self.set(
            index,
            ActorSlot::new(old.generation, old.actor, state, wait),
        );
    }

    /// Gives a loaded actor its system. Other entities are left alone.
    pub fn claim(&mut self, entity: Entity, actor: u16) {
        if let Some(slot) = self.slot_of(entity).filter(|slot| slot.actor == UNCLAIMED) {
            let claimed = ActorSlot::new(slot.generation, actor, slot.state, slot.wait.clone());
            self.set(entity.index(), claimed);
        }
    }

    #[cold]
    pub fn dismiss_unclaimed(&mut self) {
        for index in 0..self.slots.indexes() {
            if self.slots.get(index).actor == UNCLAIMED {
                self.set(index, ActorSlot::vacant());
            }
        }
    }

    fn replace(&mut self, index: usize, slot: ActorSlot) -> ActorSlot {
        self.list(index, false);
        let old = self.slots.replace(index, slot);
        self.list(index, true);
        old
    }

    /// Adds a slot to the sets that its state belongs in, or takes it out.
    #[inline]
    fn list(&mut self, index: usize, add: bool) {
        fn edit<T: Ord>(set: &mut BTreeSet<T>, item: T, add: bool) {
            _ = if add {
                set.insert(item)
            } else {
                set.remove(&item)
            };
        }

        let ActorSlot { state, wait, .. } = self.slots.get(index);
        match state {
            State::Vacant => {}
            State::Newborn => edit(&mut self.newborn, index as u32, add),
            State::Started | State::Due | State::Woken if add => {
                self.awake.insert(index);
                self.awake_count += 1;
            }
            State::Started | State::Due | State::Woken => {
                self.awake_count -= usize::from(self.awake.remove(index))
            }
            State::Asleep => {
                if wait.rounds != NEVER {
                    edit(&mut self.timers, (wait.rounds, index as u32), add);
                }
                for watch in wait.watches() {
                    let watched = self
                        .watched
                        .iter_mut()
                        .find(|watched| watched.kind == watch.kind.id);
                    let watchers = &mut watched.expect("its source is open").watchers;
                    if add {
                        watchers.insert(watch.target.event(), index as u32);
                    } else {
                        watchers.remove(watch.target.event(), index as u32);
                    }
                }
            }
        }
    }

    /// Opens the sources that `wait` needs, and returns whether any is new.
    #[inline]
    pub fn open_sources(&mut self, wait: &Wait, world: &mut World) -> bool {
        let before = self.watched.len();
        for kind in wait.watches().iter().map(|watch| watch.kind) {
            if self.watched.iter().all(|watched| watched.kind != kind.id) {
                self.watched.push(Watched {
                    kind: kind.id,
                    source: (kind.open)(world),
                    watchers: Watchers::default(),
                });
            }
        }
        self.watched.len() != before
    }

    /// Wakes the actors whose watches have fired.
    pub fn poll(&mut self, poll: Poll<'_>) {
        for (it, number) in self.watched.iter_mut().zip(0..) {
            let mut finder = HitFinder::new(
                it.kind,
                &it.watchers,
                &self.slots,
                &mut self.hits,
                &mut self.batch,
            );
            let mut report = |event: Trigger<'_>| finder.report(event);
            for entity in self.set_aside.of(Origin::Source(number)) {
                it.source.poll_set_aside(poll.world, entity, &mut report);
            }
            let watched = !it.watchers.is_empty();
            it.source.poll(Poll { watched, ..poll }, &mut report);
            finder.flush();
        }
        (self.set_aside).remove_if(|origin, _| matches!(origin, Origin::Source(_)));
        // Events come in no fixed order, so the watch that is first in its `Wait` gets the credit.
        sort_for_popping(&mut self.hits);
        while let Some((index, position)) = self.hits.pop() {
            let ActorSlot { state, wait, .. } = self.slots.get(index as usize);
            if *state == State::Asleep
                && let Some(watch) = wait.watches().get(position)
            {
                // Its turn will look it up.
                poll.world.storage.directory().prefetch(index);
                self.put(index as usize, State::Woken, Wait::watching(watch.clone()));
            }
        }
    }

    /// Reads the sources' events, and keeps those that the next poll could need.
    pub fn set_events_aside(&mut self, world: &World) {
        for (it, number) in self.watched.iter_mut().zip(0..) {
            // Only the entity that had an index at the last poll is known, and its event is first.
            let mut keep = |entity| self.set_aside.keep_first(Origin::Source(number), entity);
            it.source.set_aside(world, &it.watchers, &mut keep);
        }
    }

    /// Wakes those whose wait ends in `round`.
    pub fn begin_round(&mut self, round: u64) {
        while let Some(&(_, index)) = self.timers.first().filter(|(due, _)| *due <= round) {
            self.put(index as usize, State::Due, Wait::forever());
        }
    }

    pub fn end_round(&mut self) {
        while let Some(&index) = self.newborn.first() {
            self.put(index as usize, State::Started, Wait::forever());
        }
    }

    pub fn history_bytes(&self) -> usize {
        let open = self.watched.iter().map(|it| it.source.history_bytes());
        let ahead = (self.watched_ahead.iter()).map(|it| it.source.history_bytes() + it.bytes());
        self.undo.history_bytes()
            + self.set_aside.history_bytes()
            + open.chain(ahead).sum::<usize>()
    }

    /// What it holds while all of it lies ahead.
    pub fn bytes_ahead(&self) -> usize {
        self.history_bytes()
            + self.slots.bytes()
            + self.awake.bytes()
            + of_tree::<u32>(self.newborn.len(), false)
            + of_tree::<(u64, u32)>(self.timers.len(), false)
            + self.watched.iter().map(Watched::bytes).sum::<usize>()
            + self.set_aside.bytes()
    }

    /// Dismisses the dead now, which the next round would begin with, and frees their room.
    pub fn shrink_to_fit(&mut self, world: &World) {
        for index in 0..self.slots.indexes() {
            let slot = self.slots.get(index);
            if slot.state != State::Vacant
                && (world.get_entity(Entity::new(index as u32, slot.generation))).is_err()
            {
                self.set(index, ActorSlot::vacant());
            }
        }
        self.set_aside.remove_if(|origin, entity| {
            world.get_entity(entity).is_err()
                && match origin {
                    Origin::Source(number) => {
                        let watched = &mut self.watched[number as usize];
                        watched.source.forget(entity, &watched.watchers)
                    }
                    Origin::Inserts(_) | Origin::Removals(_) => true,
                }
        });
        self.set_aside.shrink_to_fit();
        self.slots.shrink_to_fit();
        self.awake.shrink_to_fit();
        self.hits.shrink_to_fit();
        self.undo.shrink_to_fit();
        for watched in &mut self.watched {
            watched.watchers.shrink_to_fit();
            watched.source.shrink_to_fit(world, &watched.watchers);
        }
    }

    /// After a rewind or a seek, exactly the first `sources` are open.
    pub fn follow(
        &mut self,
        history_event: HistoryEvent,
        sources: usize,
        first_panic: &mut FirstPanic,
    ) {
        while self.watched.len() < sources {
            (self.watched).push(self.watched_ahead.pop().expect("a seek undid its opening"));
        }
        let mut undo = mem::take(&mut self.undo);
        let ended = first_panic.catch(|| {
            undo.follow(history_event, |(index, old)| {
                *old = self.replace(*index as usize, mem::replace(old, ActorSlot::vacant()));
            })
        });
        self.undo = undo;
        first_panic.drop_each(ended.unwrap_or_default());
        self.set_aside.follow(history_event);
        if let HistoryEvent::Rewound(_) = history_event {
            self.hits.clear();
            first_panic.catch(|| self.watched.truncate(sources));
        }
        for watched in &mut self.watched {
            first_panic.catch(|| watched.source.follow(history_event));
        }
        if let HistoryEvent::Sought(_) = history_event {
            (self.watched_ahead).extend(self.watched.drain(sources..).rev());
        } else if history_event.ends_ahead() {
            first_panic.drop_each(mem::take(&mut self.watched_ahead));
        }
    }
}

#[cfg(feature = "serde")]
impl Roster {
    /// The slot of each index, from 0 on.
    pub fn slots(&self) -> impl Iterator<Item = &ActorSlot> {
        (0..self.slots.indexes()).map(|index| self.slots.get(index))
    }

    /// The sleepers that `poll` would wake. Of one's several hits, the last gets the credit.
    pub fn peek(&self, world: &World, since: crate::base::tick::Stamp) -> Vec<Hit> {
        let mut hits = self.hits.clone();
        let (sources, mut batch) = (self.watched.iter().zip(0..), Vec::new());
        for (it, number) in sources.filter(|(it, _)| !it.watchers.is_empty()) {
            let mut finder =
                HitFinder::new(it.kind, &it.watchers, &self.slots, &mut hits, &mut batch);
            let mut report = |event: Trigger<'_>| finder.report(event);
            for entity in self.set_aside.of(Origin::Source(number)) {
                it.source.peek_set_aside(world, entity, &mut report);
            }
            it.source.peek(world, since, &mut report);
            finder.flush();
        }
        sort_for_popping(&mut hits);
        hits
    }
}

fn sort_for_popping<T: Ord>(hits: &mut [T]) {
    hits.sort_unstable_by(|a, b| b.cmp(a));
}
