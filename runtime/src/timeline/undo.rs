//! Taking runs back, each with every run that depends on it and no other.
//!
//! An undone event goes back to the queue. Values are only swapped, so no user code runs here.
#![expect(unsafe_code, reason = "swaps kept values back into rows")]

use super::{
    cells::LIFE,
    events::State,
    log::{Act, Fate, RunId},
    order::Order,
    records::Records,
};
use crate::{
    Entity, World, base::panics::between_steps, component::reclaim::Batch, storage::ParkedEntities,
};

/// Collects the runs to take back. `finish` must follow.
pub(super) struct Undo<'a> {
    world: &'a mut World,
    parked: &'a mut ParkedEntities,
    records: &'a mut Records,
    doomed: Vec<RunId>,
    /// The values of entities whose spawn was undone.
    discarded: Vec<Batch>,
}

impl<'a> Undo<'a> {
    pub fn new(
        world: &'a mut World,
        parked: &'a mut ParkedEntities,
        records: &'a mut Records,
    ) -> Self {
        records.begin_edit();
        Self {
            world,
            parked,
            records,
            doomed: Vec::new(),
            discarded: Vec::new(),
        }
    }

    pub fn run(&mut self, run: RunId) {
        self.doomed.push(run);
    }

    /// Every run at or after `time`.
    pub fn runs_from(&mut self, time: u64) {
        let runs = self.records.standing_from(time);
        self.doomed.extend(runs.map(|(_, run)| run));
    }

    fn entity(&self, index: u32) -> Entity {
        let holder = self.world.storage.directory().holder(index);
        holder.expect("an id is held until its runs are forgotten")
    }

    /// Puts a component back as it was before `from`, for a write there.
    pub fn component(&mut self, kind: u16, index: u32, from: Order) {
        self.despawn(index, from);
        let (entity, undo) = (self.entity(index), self.records.cells[kind].undo);
        let Some(story) = self.records.recover(kind, index, true) else {
            return;
        };
        // A writer is a reader too, so the second loop finds it.
        while let Some(write) = story.pop_write(from) {
            // SAFETY: the write is the cell's newest, `from` is not forgotten, and the entity lives.
            unsafe { undo(self.world, entity, &write) };
        }
        self.doomed
            .extend(std::iter::from_fn(|| story.pop_read(from)));
    }

    /// Takes back a despawn at or after `from`.
    fn despawn(&mut self, index: u32, from: Order) {
        if self.world.storage.directory().occupant(index).is_some() {
            return;
        }
        let story = self.records.recover(LIFE, index, false);
        if let Some(despawn) = story.and_then(|story| story.pop_write(from)) {
            let (entity, now) = (self.entity(index), self.world.window().now);
            self.parked.unpark(&mut self.world.storage, entity, now);
            between_steps();
            self.doomed.push(despawn.run);
            self.life_readers(index, despawn.order);
        }
    }

    fn life_readers(&mut self, index: u32, from: Order) {
        if let Some(story) = self.records.recover(LIFE, index, true) {
            self.doomed
                .extend(std::iter::from_fn(|| story.pop_read(from)));
        }
    }

    /// Takes back what relies, at or after `from`, on whether the entity exists.
    pub fn life(&mut self, index: u32, from: Order) {
        self.despawn(index, from);
        self.life_readers(index, from);
    }

    /// Takes back every use at or after `from` of the components that a live entity has.
    pub fn components(&mut self, entity: Entity, from: Order) {
        for kind in self.records.cells.components() {
            if (self.records.cells[kind].has)(self.world, entity) {
                self.component(kind, entity.index() as u32, from);
            }
        }
    }

    fn spawn(&mut self, index: u32, from: Order) {
        self.life(index, from);
        for kind in self.records.cells.components() {
            self.component(kind, index, from);
        }
        let story = self.records.recover(LIFE, index, false);
        (story.and_then(|story| story.pop_write(from))).expect("the spawn is on its chain");
        let entity = self.entity(index);
        self.parked.park(&mut self.world.storage, entity);
        between_steps();
        self.parked.discard(entity, &mut self.discarded);
    }

    /// Whether `run`, at `order`, has a write on the cell that is not yet taken back.
    fn wrote(&mut self, kind: u16, index: u32, order: Order, run: RunId) -> bool {
        let story = self.records.recover(kind, index, false);
        story.is_some_and(|story| {
            story
                .writes_from(order)
                .first()
                .is_some_and(|w| w.run == run)
        })
    }

    /// Takes back the runs collected so far, and all that follows from them.
    #[inline]
    pub fn finish(&mut self) {
        while let Some(run) = self.doomed.pop() {
            if self.records.log.stands(run) {
                self.take_back(run);
            }
        }
        for batch in self.discarded.drain(..) {
            self.world.storage.outbox_mut().forget(batch);
        }
        self.records.end_edit();
    }

    fn take_back(&mut self, run: RunId) {
        let slot = self.records.log[run].event;
        let order = self.records.events[slot].order;
        for number in self.records.log.touches_of(run).rev() {
            let touch = self.records.log.touch(number);
            let (kind, subject) = (touch.kind, touch.subject);
            between_steps();
            match touch.act {
                Act::Edit if self.wrote(kind, subject, order, run) => {
                    self.component(kind, subject, order);
                }
                Act::Despawn => self.despawn(subject, order),
                Act::Spawn => self.spawn(subject, order),
                Act::Schedule => {
                    let id = touch.child(&self.records.events);
                    if let Some(child) = self.records.events.find(id) {
                        if child.state == State::Ran {
                            self.doomed.push(child.run);
                        }
                        child.state = State::Retracted;
                    }
                }
                Act::Cancel if self.records.events[subject].state == State::Skipped => {
                    self.records.requeue(subject);
                }
                _ => {}
            }
        }
        self.records.log[run].fate = Fate::Undone;
        self.records.undone += 1;
        if self.records.events[slot].state == State::Ran {
            self.records.requeue(slot);
        }
    }
}
