//! Taking runs back, each with every run that depends on it and no other.
//!
//! An undone event goes back to the queue. Values are only swapped, so no user code runs here.

use super::{
    cells::LIFE,
    events::State,
    log::{RunId, RunState, Touch},
    order::Order,
    records::Records,
    store::Store,
};
use crate::{Entity, base::panics::between_steps, component::reclaim::Batch};

/// Collects the runs to take back.
pub(super) struct Undo<'a> {
    store: &'a mut Store,
    records: &'a mut Records,
    to_undo: Vec<RunId>,
    /// The values of entities whose spawn was undone.
    discarded: Vec<Batch>,
}

impl Records {
    /// Takes back what `choose` picks, and all that follows from it.
    #[inline]
    pub fn undo(&mut self, store: &mut Store, choose: impl FnOnce(&mut Undo<'_>)) {
        self.begin_edit();
        let mut undo = Undo {
            store,
            records: self,
            to_undo: Vec::new(),
            discarded: Vec::new(),
        };
        choose(&mut undo);
        while let Some(run) = undo.to_undo.pop() {
            if undo.records.log.stands(run) {
                undo.take_back(run);
            }
        }
        for batch in undo.discarded {
            store.world.storage.outbox_mut().forget(batch);
        }
        self.end_edit();
    }
}

impl Undo<'_> {
    pub fn run(&mut self, run: RunId) {
        self.to_undo.push(run);
    }

    /// Every run at or after `time`.
    pub fn runs_from(&mut self, time: u64) {
        let runs = self.records.standing_from(time);
        self.to_undo.extend(runs.map(|(_, run)| run));
    }

    /// Puts a component back as it was before `from`, for a write there.
    pub fn component(&mut self, kind: u16, index: u32, from: Order) {
        self.despawn(index, from);
        let (entity, undo) = (self.store.entity(index), self.records.cells[kind].undo);
        let Some(cell) = self.records.recover(self.store, (kind, index), true) else {
            return;
        };
        while let Some(write) = cell.pop_write(from) {
            undo(self.store, kind, entity, write.link);
        }
        // A writer is a reader too, so it is among these.
        self.to_undo.extend(cell.take_reads(from));
    }

    /// Takes the last spawn or despawn off its chain, if it is at or after `from`.
    fn pop_life_write(&mut self, index: u32, from: Order) -> Option<(Order, RunId)> {
        let cell = self.records.recover(self.store, (LIFE, index), false)?;
        Some(cell.pop_write(from)?.key)
    }

    /// Takes back a despawn at or after `from`.
    fn despawn(&mut self, index: u32, from: Order) {
        if self
            .store
            .world
            .storage
            .directory()
            .occupant(index)
            .is_none()
            && let Some((order, run)) = self.pop_life_write(index, from)
        {
            let (entity, now) = (self.store.entity(index), self.store.world.window().now);
            (self.store.parked).unpark(&mut self.store.world.storage, entity, now);
            between_steps();
            self.to_undo.push(run);
            self.life_readers(index, order);
        }
    }

    fn life_readers(&mut self, index: u32, from: Order) {
        if let Some(cell) = self.records.recover(self.store, (LIFE, index), true) {
            self.to_undo.extend(cell.take_reads(from));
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
            if (self.records.cells[kind].has)(&self.store.world, entity) {
                self.component(kind, entity.index() as u32, from);
            }
        }
    }

    fn spawn(&mut self, index: u32, from: Order) {
        self.life(index, from);
        for kind in self.records.cells.components() {
            self.component(kind, index, from);
        }
        (self.pop_life_write(index, from)).expect("the spawn is on its chain");
        let entity = self.store.entity(index);
        (self.store.parked).park(&mut self.store.world.storage, entity, None);
        between_steps();
        self.store.parked.discard(entity, &mut self.discarded);
    }

    /// Whether `run`, at `order`, has a write on the cell that is not yet taken back.
    fn wrote(&mut self, cell: (u16, u32), order: Order, run: RunId) -> bool {
        let cell = self.records.recover(self.store, cell, false);
        let first = cell.and_then(|cell| cell.writes_from(order).first());
        first.is_some_and(|write| write.key.1 == run)
    }

    fn take_back(&mut self, run: RunId) {
        let slot = self.records.log.runs[run].event;
        let order = self.records.events.order(slot);
        for touch in self.records.log.touches_of(run).rev() {
            between_steps();
            let touch = self.records.log.touches[touch];
            match touch {
                Touch::Edit(kind, index, _) if self.wrote((kind, index), order, run) => {
                    self.component(kind, index, order);
                }
                Touch::Despawn(index) => self.despawn(index, order),
                Touch::Spawn(index) => self.spawn(index, order),
                Touch::Schedule(id) => {
                    if let Some(child) = self.records.events.find(id) {
                        if child.state == State::Ran {
                            self.to_undo.push(child.run);
                        }
                        child.state = State::Retracted;
                    }
                }
                Touch::Cancel(slot, ..) if self.records.events[slot].state == State::Skipped => {
                    self.records.requeue(slot);
                }
                _ => {}
            }
        }
        self.records.log.runs[run].state = RunState::Undone;
        self.records.undone += 1;
        if self.records.events[slot].state == State::Ran {
            self.records.requeue(slot);
        }
    }
}
