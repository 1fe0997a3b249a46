//! The state of the actors as a snapshot has it.
//!
//! Systems cannot be saved, so a loaded actor is `UNCLAIMED` until the system for its component is
//! added.

use std::any::{Any, TypeId};

use serde::{Deserialize, Serialize};

use super::{
    Turns,
    roster::{ActorSlot, State, UNCLAIMED},
    source::{KeyMoves, ResourceWrites, RowWrites},
    wait::{NEVER, Target, Wait, Watch},
};
use crate::{
    base::entity::Entity,
    snapshot::{LoadError, SaveError},
    world::World,
};

/// This and `SavedState` are part of the file format.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedTurns {
    /// How many rounds are completed.
    pub(super) round: u64,
    /// The lowest index that can still have a turn, if the round has begun.
    pub(super) next: Option<u32>,
    /// Ascending.
    pub(super) actors: Vec<(Entity, SavedState)>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum SavedState {
    Newborn,
    Started,
    Due,
    Woken,
    /// Until that round, if there is a limit.
    Asleep(Option<u64>),
}

/// One part of an actor's wait: the actor, the part's position, and the part.
pub(crate) type WaitPart<T> = (Entity, u32, T);

/// What an actor watches, without its type.
#[derive(Clone, Copy)]
pub(crate) struct Watching<'w>(&'w Watch);

impl<'w> Watching<'w> {
    pub fn changed<T: 'static>() -> TypeId {
        TypeId::of::<RowWrites<T>>()
    }

    pub fn key<T: 'static>() -> TypeId {
        TypeId::of::<KeyMoves<T>>()
    }

    pub fn resource<R: 'static>() -> TypeId {
        TypeId::of::<ResourceWrites<R>>()
    }

    /// One of the three above.
    pub fn kind(self) -> TypeId {
        self.0.kind.id
    }

    /// What the method of `Wait` was called with.
    pub fn argument(self) -> &'w dyn Any {
        match &self.0.target {
            Target::Key(hashed) => &hashed.key,
            Target::Entity(entity) if self.0.entity().is_some() => entity,
            Target::Entity(_) => &(),
        }
    }

    pub fn unregistered(self) -> SaveError {
        SaveError::UnregisteredWait {
            method: self.0.kind.method,
            ty: (self.0.kind.name)(),
        }
    }
}

impl SavedTurns {
    /// Adds the next actor. `fired` is the position of a watch that has yet to wake it.
    pub(super) fn add<'w>(
        &mut self,
        entity: Entity,
        slot: &'w ActorSlot,
        fired: Option<usize>,
        restarted: bool,
        parts: &mut Vec<WaitPart<Watching<'w>>>,
    ) {
        let (ActorSlot { state, wait, .. }, none) = (slot, &[][..]);
        let (state, watches) = match (state, fired) {
            (State::Vacant, _) => return,
            (State::Newborn, _) => (SavedState::Newborn, none),
            (State::Started, _) => (SavedState::Started, none),
            (State::Due, _) => (SavedState::Due, none),
            (State::Woken, _) => (SavedState::Woken, wait.watches()),
            (State::Asleep, Some(position)) => {
                (SavedState::Woken, &wait.watches()[position..=position])
            }
            (State::Asleep, None) if restarted => (SavedState::Started, none),
            (State::Asleep, None) => {
                let until = Some(wait.rounds).filter(|&round| round != NEVER);
                (SavedState::Asleep(until), wait.watches())
            }
        };
        self.actors.push((entity, state));
        parts.extend(
            (watches.iter().zip(0..)).map(|(it, position)| (entity, position, Watching(it))),
        );
    }

    /// Has the `actors`, which are ascending, start afresh.
    pub fn restart(&mut self, actors: &[Entity]) {
        for (actor, state) in &mut self.actors {
            if actors.binary_search(actor).is_ok() {
                *state = SavedState::Started;
            }
        }
    }

    /// Joins the actors to the parts of their waits, and checks all that the rounds rely on.
    fn slots(
        &self,
        mut parts: Vec<WaitPart<Wait>>,
        world: &World,
    ) -> Result<Vec<(usize, ActorSlot)>, LoadError> {
        if self.round > u64::MAX / 2 {
            return Err(LoadError::corrupt("no world reaches its round"));
        }
        // A round that has begun has already woken those who slept until it.
        let earliest = self.round + u64::from(self.next.is_some());
        parts.sort_unstable_by_key(|&(actor, position, _)| (actor, position));
        let mut parts = parts.into_iter().peekable();
        let mut slots: Vec<(usize, ActorSlot)> = Vec::new();
        for &(entity, saved) in &self.actors {
            let corrupt = |fault| LoadError::corrupt(format_args!("actor {entity} {fault}"));
            world.get_entity(entity).map_err(|_| corrupt("is dead"))?;
            if slots.last().is_some_and(|last| last.0 >= entity.index()) {
                return Err(corrupt("is repeated or out of order"));
            }
            let mut watches = Vec::new();
            while let Some((_, _, part)) = parts.next_if(|part| part.0 == entity) {
                watches.extend_from_slice(part.watches());
            }
            let (state, rounds) = match (saved, watches.len()) {
                (SavedState::Newborn, 0) => (State::Newborn, NEVER),
                (SavedState::Started, 0) => (State::Started, NEVER),
                (SavedState::Due, 0) => (State::Due, NEVER),
                (SavedState::Woken, 1) => (State::Woken, NEVER),
                (SavedState::Asleep(until), _) if until.is_none_or(|it| it >= earliest) => {
                    (State::Asleep, until.unwrap_or(NEVER))
                }
                _ => return Err(corrupt("has a wait that does not fit its state")),
            };
            // Its death would have woken the actor, and watchers are kept by the target's index.
            let mut targets = watches.iter().filter_map(Watch::entity);
            if state == State::Asleep && targets.any(|target| world.get_entity(target).is_err()) {
                return Err(corrupt("sleeps on an entity that is dead"));
            }
            let wait = Wait::from_parts(rounds, watches);
            let slot = ActorSlot::new(entity.generation(), UNCLAIMED, state, wait);
            slots.push((entity.index(), slot));
        }
        match parts.next() {
            Some((entity, ..)) => Err(LoadError::corrupt(format_args!(
                "entity {entity} has a wait, but is no actor"
            ))),
            None => Ok(slots),
        }
    }
}

impl World {
    /// The actors as they would be after a poll of what has happened since the last turn. It only
    /// peeks, since a world must go on the same whether or not it was saved. The entities that are
    /// `left_out`, which ascend, count as despawned.
    pub(crate) fn save_turns(
        &self,
        left_out: &[Entity],
    ) -> Result<(SavedTurns, Vec<WaitPart<Watching<'_>>>), SaveError> {
        match self.get_resource::<Turns>() {
            Some(turns) => Ok((turns.rounds.as_ref().ok_or(SaveError::Busy)?).save(self, left_out)),
            None => Ok(Default::default()),
        }
    }

    /// For a world that has all its values, and has had no actors.
    pub(crate) fn load_turns(
        &mut self,
        saved: &SavedTurns,
        parts: Vec<WaitPart<Wait>>,
    ) -> Result<(), LoadError> {
        let slots = saved.slots(parts, self)?;
        if *saved != SavedTurns::default() {
            self.with_rounds("load", |rounds, world| rounds.load(saved, slots, world));
        }
        Ok(())
    }
}
