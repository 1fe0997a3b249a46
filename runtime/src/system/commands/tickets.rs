//! Gives the spawns of parallel loops the ids of a serial loop.
//!
//! A spawn reserves an id at once, so the loop takes the same ids in any order. But it gets only a
//! ticket. The ids are dealt to the tickets in the serial order, when one is asked for or the
//! commands are applied.

use std::{
    collections::{BTreeMap, VecDeque},
    mem,
    ops::Range,
};

use crate::base::{
    entity::{Directory, Entity},
    sync::{
        Mutex, MutexGuard, PoisonError,
        position::{LANES, Lanes, Position},
    },
};

/// The spawns of one system's `ParallelCommands`.
#[derive(Default)]
pub(super) struct Tickets {
    recent: Lanes<Recent>,
    ledger: Mutex<Ledger>,
}

/// The spawns of one lane that the ledger has yet to hear of.
#[derive(Default)]
struct Recent {
    /// Each id, after how many others the directory had promised.
    reserved: Vec<(usize, Entity)>,
    tickets: Vec<(Position, Range<usize>)>,
    issued: usize,
}

#[derive(Default)]
struct Ledger {
    /// The ids that no ticket has, in the order of reserving. A gap is an id that others took.
    undealt: VecDeque<Option<Entity>>,
    /// How many ids the directory promised before the first of `undealt`.
    passed: usize,
    /// The tickets that have no id, with their lanes.
    waiting: BTreeMap<Position, Vec<(usize, Range<usize>)>>,
    /// By lane, the ids of its tickets.
    ids: [Vec<Option<Entity>>; LANES],
    /// The ids that `take_reserved` has yet to return.
    unreported: Vec<Entity>,
}

/// A ticket travels as an `Entity` with the index that no world hands out, and a generation above
/// that of `Entity::PLACEHOLDER`.
const FIRST_TICKET: u32 = Entity::FIRST_GENERATION + 1;

/// A ticket's lane, and its number in that.
#[inline]
pub(super) fn ticket_of(entity: Entity) -> Option<(usize, usize)> {
    let ticket = entity.generation().checked_sub(FIRST_TICKET)? as usize;
    (entity.index() == Entity::PLACEHOLDER.index()).then_some((ticket % LANES, ticket / LANES))
}

impl Tickets {
    pub fn issue(&self, directory: &Directory, position: Position) -> Entity {
        let lane = position.lane();
        let mut recent = self.recent.lock(lane);
        let number = recent.issued;
        let generation = u32::try_from(FIRST_TICKET as usize + number * LANES + lane).expect(
            "`ParallelCommands` can queue only 2^27 spawns from one batch; apply them sooner",
        );
        // Under the lock, so that the ledger hears of every id that was reserved before it asks.
        recent.reserved.push(directory.reserve_numbered_id());
        recent.issued += 1;
        match recent.tickets.last_mut() {
            Some((at, numbers)) if *at == position => numbers.end += 1,
            _ => recent.tickets.push((position, number..number + 1)),
        }
        Entity::new(u32::MAX, generation)
    }

    /// The ledger, with all spawns so far.
    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        let mut ledger = self.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        (0..LANES).for_each(|lane| ledger.take_in(lane, &mut self.recent.lock(lane)));
        ledger
    }

    /// A function that turns a ticket into its id, and leaves any other entity as it is. No spawn
    /// that is before that ticket in the serial order may still be to come.
    pub fn redeemer(&self) -> impl FnMut(Entity) -> Entity {
        let mut ledger = self.ledger();
        move |entity| ledger.redeem(entity).unwrap_or(entity)
    }

    /// Gives every ticket its id, as the directory may have begun to count afresh.
    pub fn restart(&self, directory: &Directory) {
        let mut ledger = self.ledger();
        while ledger.deal_earliest().is_some() {}
        ledger.passed = directory.promised_count();
    }

    /// The ids that were reserved since the last call.
    pub fn take_reserved(&self) -> Vec<Entity> {
        mem::take(&mut self.ledger().unreported)
    }
}

impl Ledger {
    fn take_in(&mut self, lane: usize, recent: &mut Recent) {
        self.ids[lane].resize(recent.issued, None);
        for (position, numbers) in recent.tickets.drain(..) {
            self.waiting
                .entry(position)
                .or_default()
                .push((lane, numbers));
        }
        for (number, id) in recent.reserved.drain(..) {
            self.unreported.push(id);
            let Some(index) = number.checked_sub(self.passed) else {
                // A thread outside the loops asked for an id, and went past this one's gap.
                self.passed -= 1;
                self.undealt.push_front(Some(id));
                continue;
            };
            if index >= self.undealt.len() {
                self.undealt.resize(index + 1, None);
            }
            self.undealt[index] = Some(id);
        }
    }

    #[inline]
    fn redeem(&mut self, entity: Entity) -> Option<Entity> {
        let (lane, number) = ticket_of(entity)?;
        while self.ids[lane].get(number)?.is_none() {
            self.deal_earliest()?;
        }
        self.ids[lane][number]
    }

    /// Gives ids to the tickets of the earliest position, if any waits.
    fn deal_earliest(&mut self) -> Option<()> {
        for (lane, numbers) in self.waiting.pop_first()?.1 {
            for id in &mut self.ids[lane][numbers] {
                while id.is_none() {
                    *id = self
                        .undealt
                        .pop_front()
                        .expect("each ticket has reserved an id");
                    self.passed += 1;
                }
            }
        }
        Some(())
    }
}
