//! Runs the turns of a round, one at a time.

#[cfg(feature = "serde")]
mod snapshot;

use std::sync::Arc;

use super::{
    actor::{self, Actor},
    param::CurrentTurn,
    roster::{Roster, State},
    source::Poll,
    wait::{NEVER, Wait},
};
use crate::{
    base::{entity::Entity, panics::FirstPanic, tick::Tick},
    component::{
        Disabled,
        history::{HistoryEvent, Rewindable},
    },
    system::{RunSystemError, System},
    world::{World, WorldId, simulation::Simulator},
};

/// All that a rewind restores beside the roster.
#[derive(Clone, Copy, Default, PartialEq)]
struct Progress {
    completed: u64,
    /// The lowest index that can still have a turn in this round, once that has begun.
    next: Option<usize>,
    /// The writes up to this tick have woken their watchers.
    polled: Tick,
    /// How many of the actor systems have their entities in the roster.
    enlisted: usize,
    /// Whether the roster has loaded actors that their systems have yet to claim.
    loaded: bool,
    /// How many sources the roster had open at the last `follow`.
    sources: usize,
}

#[derive(Default)]
pub(super) struct Rounds {
    actors: Vec<Actor>,
    roster: Roster,
    /// The roster at the first checkpoint that knew of it, while a seek has gone back beyond that,
    /// and its bytes.
    roster_ahead: Option<Box<(Roster, usize)>>,
    progress: Rewindable<Progress>,
    current: Arc<CurrentTurn>,
    pub simulator: Simulator,
    /// Whether the logs of events have been read since the last frame ended.
    resumed: bool,
}

impl Rounds {
    pub fn completed(&self) -> u64 {
        self.progress.completed
    }

    pub fn enrol(&mut self, system: System<(), Wait>, world: &mut World) -> Result<(), String> {
        let actor = Actor::new(system, &self.actors, &self.current, world)?;
        self.actors.push(actor);
        self.claim_loaded(self.actors.len() - 1, world);
        Ok(())
    }

    /// Gives the systems from `first` on their loaded actors. That cannot wait for the next turn,
    /// by which an entity may have swapped the actor component that its wait was saved with.
    fn claim_loaded(&mut self, first: usize, world: &World) {
        if self.progress.loaded {
            for (actor, number) in self.actors.iter_mut().zip(0..).skip(first) {
                actor.subscribe_again(world);
                for entity in actor.holders(world) {
                    self.roster.claim(entity, number);
                }
            }
        }
    }

    pub fn waiting_for(&self, entity: Entity) -> Option<Wait> {
        let slot = self.roster.slot_of(entity)?;
        if slot.state != State::Asleep {
            return Some(Wait::next_round());
        }
        let mut wait = slot.wait.clone();
        if wait.rounds != NEVER {
            wait.rounds = wait.rounds - self.progress.completed + 1;
        }
        Some(wait)
    }

    /// Catches up with what was done outside turns, and begins a round if none is under way.
    pub fn resume(&mut self, world: &mut World) {
        self.resumed = true;
        self.note_sources();
        self.catch_up(true, world);
        if self.progress.next.is_none() {
            self.roster.begin_round(self.progress.completed);
            self.progress.next = Some(0);
        }
    }

    /// Reads the logs of events if no round has in this frame, so that they do not grow during a pause.
    pub fn end_frame(&mut self, world: &World) {
        if !std::mem::take(&mut self.resumed) {
            self.roster.set_events_aside(world);
            actor::set_events_aside(&mut self.actors, &mut self.roster, world);
        }
    }

    /// Wakes watchers and, if the structure may have been `edited`, finds the new actors.
    fn catch_up(&mut self, edited: bool, world: &mut World) {
        if self.roster.sources() != 0 {
            let since = world.stamp_of(self.progress.polled);
            self.roster.poll(Poll {
                world,
                since,
                edited,
                watched: true,
            });
            self.close_tick(world);
        }
        if edited {
            let start = if self.progress.next.is_some() {
                State::Newborn
            } else {
                State::Started
            };
            let known = std::mem::replace(&mut self.progress.enlisted, self.actors.len());
            let outcome = actor::enlist(&mut self.actors, known, &mut self.roster, start, world);
            if std::mem::take(&mut self.progress.loaded) {
                self.roster.dismiss_unclaimed();
            }
            if let Err(problem) = outcome {
                panic!("{problem}");
            }
        }
    }

    /// Updates `needs_end_turn`, so that a turn tests one flag for both edits and watchers.
    fn note_sources(&mut self) {
        for actor in &mut self.actors {
            actor.needs_end_turn = actor.edits || self.roster.sources() != 0;
        }
    }

    /// Makes every later write newer than those that have been looked at.
    fn close_tick(&mut self, world: &mut World) {
        self.progress.polled = world.tick();
        world.advance(1);
    }

    /// Runs the next turn of a round that has begun, or ends the round.
    #[inline]
    pub fn take_turn(&mut self, world: &mut World) -> Option<Entity> {
        if world.storage.tables().has_had_disabled() {
            self.pass_disabled(world);
        }
        let Some(index) = self.roster.next_awake(self.progress.next?) else {
            self.roster.end_round();
            self.progress.completed += 1;
            self.progress.next = None;

            return None;
        };
        self.progress.next = Some(index + 1);
        let slot = self.roster.slot(index);
        let entity = Entity::new(index as u32, slot.generation);
        self.current.set(entity, self.progress.completed, slot);
        let (was_due, actor) = (
            slot.state == State::Due,
            &mut self.actors[usize::from(slot.actor)],
        );

        let (home, mut first_panic) = (world.id(), FirstPanic::default());
        let mut wait = None;
        let ran = first_panic.catch(|| actor.system.run_into((), world, &mut wait));
        if !matches!(ran, Some(Ok(()))) {
            let error = ran.and_then(Result::err).map(|error| *error);
            wait = Some(failed_turn(
                error,
                &mut actor.system,
                &mut first_panic,
                world,
            ));
        }
        // An actor that is busy, in a world without watchers, is done here.
        let busy = wait.as_ref().is_some_and(Wait::is_next_round);
        if actor.needs_end_turn || !busy || !was_due {
            let (edits, wait) = (actor.edits, wait.expect("a turn that ends well has a wait"));
            self.end_turn(entity, wait, edits, home, &mut first_panic, world);
        } else {
            // This wait owns no memory, so forgetting it saves the call of its destructor.
            std::mem::forget(wait);
        }
        first_panic.resume();
        Some(entity)
    }

    /// Moves the round past the disabled actors that are next. They stay awake, and so keep their turn
    /// and its reason until they are enabled.
    #[cold]
    #[inline(never)]
    fn pass_disabled(&mut self, world: &World) {
        while let Some(index) = (self.progress.next).and_then(|next| self.roster.next_awake(next)) {
            let entity = Entity::new(index as u32, self.roster.slot(index).generation);
            if world.get::<Disabled>(entity).is_none() {
                return;
            }
            self.progress.next = Some(index + 1);
        }
    }

    /// Applies the turn's commands and wakes others, and only then starts the actor's own wait.
    #[inline(never)]
    fn end_turn(
        &mut self,
        entity: Entity,
        mut wait: Wait,
        edits: bool,
        home: WorldId,
        first_panic: &mut FirstPanic,
        world: &mut World,
    ) {
        let index = entity.index();
        let system = &mut self.actors[usize::from(self.roster.slot(index).actor)].system;
        let edited = edits && (system.access().exclusive || !system.deferred().is_empty());
        first_panic.catch(|| system.deferred().apply(world));
        if world.id() != home {
            // The turn has put another world here, which has actors of its own.
            self.progress.next = None;
            return;
        }
        first_panic.catch(|| self.catch_up(edited, world));
        let Some(state) = self
            .roster
            .slot_of(entity)
            .map(|slot| slot.state)
            .filter(|&state| state != State::Newborn)
        else {
            return;
        };
        let mut targets = wait.watches().iter().filter_map(|watch| watch.entity());
        if wait.rounds == 1 || targets.any(|target| world.get_entity(target).is_err()) {
            if state != State::Due {
                self.roster.put(index, State::Due, Wait::forever());
            }
            return;
        }
        if self.roster.open_sources(&wait, world) {
            self.note_sources();
            self.close_tick(world);
        }
        wait.rounds = wait.rounds.saturating_add(self.progress.completed);
        self.roster.put(index, State::Asleep, wait);
    }

    pub fn history_bytes(&self) -> usize {
        let ahead = self.roster_ahead.as_deref().map_or(0, |&(_, bytes)| bytes);
        self.progress.history_bytes() + self.roster.history_bytes() + ahead
    }

    pub fn shrink_to_fit(&mut self, world: &World) {
        self.progress.shrink_to_fit();
        self.roster.shrink_to_fit(world);
        for actor in &mut self.actors {
            actor.inserts.skip_dead(&world.storage, |_| false);
            actor.removals.skip_dead(&world.storage, |_| false);
        }
    }

    /// It finishes although the `Drop` of a key panics.
    pub fn follow(
        &mut self,
        history_event: HistoryEvent,
        world: &World,
        first_panic: &mut FirstPanic,
    ) {
        self.progress.sources = self.roster.sources();
        self.progress.follow(history_event);
        let is_known = self.progress.saved_count() != 0;
        if history_event.restores() && (!is_known || self.roster_ahead.is_some()) {
            self.change_roster(history_event, is_known, first_panic);
        }
        (self.roster).follow(history_event, self.progress.sources, first_panic);
        first_panic.drop_each(self.roster_ahead.take_if(|_| history_event.ends_ahead()));
        if history_event.restores() {
            self.claim_loaded(0, world);
        }
    }

    /// Follows the world from or to a checkpoint that is older than the roster. `is_known` tells
    /// whether the one that it has reached is not.
    #[cold]
    fn change_roster(&mut self, event: HistoryEvent, is_known: bool, first_panic: &mut FirstPanic) {
        let next = self.roster_ahead.take_if(|_| is_known);
        let mut left = std::mem::replace(
            &mut self.roster,
            next.map_or_else(Roster::default, |it| it.0),
        );
        let is_seek = matches!(event, HistoryEvent::Sought(_));
        if is_seek && !is_known && self.roster_ahead.is_none() && self.progress.is_saved() {
            // Its slots go back only to its first checkpoint, where they may wait on any source.
            left.follow(event, left.sources(), first_panic);
            let bytes = left.bytes_ahead();
            self.roster_ahead = Some(Box::new((left, bytes)));
        } else {
            first_panic.catch(|| drop(left));
        }
    }
}

/// The wait of an actor whose system gave an `error`, or else panicked.
#[cold]
fn failed_turn(
    error: Option<RunSystemError>,
    system: &mut System<(), Wait>,
    first_panic: &mut FirstPanic,
    world: &mut World,
) -> Wait {
    first_panic.catch(|| match error {
        Some(error) if error.is_skip() => {}
        Some(error) => panic!("{error}"),
        None => system.abandon_unfinished(world),
    });
    Wait::next_round()
}
