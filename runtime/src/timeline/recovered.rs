//! The chains of the cells that the past has needed, in a form that can be searched.
//!
//! Recovering a chain empties it, so no node is walked twice.

use std::{
    collections::{BinaryHeap, HashMap},
    hash::BuildHasherDefault,
    iter, mem,
};

use super::{
    log::{NO_TOUCH, RunId},
    order::Order,
    records::Records,
    store::Store,
};
use crate::{
    Entity,
    base::type_map::TypeHasher,
    component::history::{IndexedWrite, Link, WriteIndex},
};

/// What is recovered of one cell.
#[derive(Default)]
pub(super) struct CellHistory {
    /// The writes of standing runs. All are older than those still on the chain.
    pub writes: WriteIndex<(Order, RunId)>,
    /// Latest first. A run that is undone stays, and is passed over.
    reads: BinaryHeap<(Order, RunId)>,
}

impl CellHistory {
    #[inline]
    pub fn count_writes_before(&self, from: Order) -> usize {
        (self.writes.writes()).partition_point(|write| write.key.0 < from)
    }

    #[inline]
    pub fn writes_from(&self, from: Order) -> &[IndexedWrite<(Order, RunId)>] {
        &self.writes.writes()[self.count_writes_before(from)..]
    }

    /// Takes the last write, if it is at or after `from`.
    pub fn pop_write(&mut self, from: Order) -> Option<IndexedWrite<(Order, RunId)>> {
        self.writes.pop_if(|&(order, _)| order >= from)
    }

    /// Takes the readers at or after `from`.
    pub fn take_reads(&mut self, from: Order) -> impl Iterator<Item = RunId> {
        iter::from_fn(move || Some(self.is_read_from(from).then(|| self.reads.pop())??.1))
    }

    pub fn is_read_from(&self, from: Order) -> bool {
        self.reads.peek().is_some_and(|(order, _)| *order >= from)
    }
}

/// The recovered cells of one kind.
#[derive(Default)]
pub(super) struct Recovered(HashMap<u64, CellHistory, BuildHasherDefault<TypeHasher>>);

impl Recovered {
    /// The hasher takes a key as it is, so this spreads the index.
    #[inline]
    fn key(index: u32) -> u64 {
        u64::from(index).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// Notes a read of an entity whose index the world has yet to use.
    #[cold]
    pub fn note_unused_index(&mut self, entity: Entity, order: Order, run: RunId) {
        if entity != Entity::PLACEHOLDER {
            let cell = self.0.entry(Self::key(entity.index() as u32));
            cell.or_default().reads.push((order, run));
        }
    }

    /// Drops what concerns the times before `time`, and returns how many entries are left.
    pub fn prune(&mut self, time: u64, stands: impl Fn(RunId) -> bool) -> usize {
        let mut left = 0;
        self.0.retain(|_, cell| {
            (cell.writes).forget(cell.count_writes_before(Order::start_of(time)));
            (cell.reads).retain(|&(order, run)| order.time >= time && stands(run));
            cell.reads.shrink_to(2 * cell.reads.len());
            let entries = cell.writes.writes().len() + cell.reads.len();
            left += entries;
            entries != 0
        });
        self.0.shrink_to(2 * self.0.len());
        left
    }
}

impl Records {
    /// The history of a cell with all its writes, and with all its reads if `with_reads`. `None` if
    /// it has neither.
    pub fn recover(
        &mut self,
        store: &Store,
        (kind, index): (u16, u32),
        with_reads: bool,
    ) -> Option<&mut CellHistory> {
        let (log, events, cells) = (&self.log, &self.events, &mut self.cells[kind]);
        let (mut writes, mut reads) = (Link::NONE, NO_TOUCH);
        if let Some(heads) = cells.heads.get_mut(index as usize) {
            writes = mem::replace(&mut heads.writes.header.link, Link::NONE);
            if with_reads {
                reads = mem::replace(&mut heads.reads, NO_TOUCH);
            }
        }
        let (recovered, key) = (&mut cells.recovered.0, Recovered::key(index));
        if writes == Link::NONE && reads == NO_TOUCH {
            return recovered.get_mut(&key);
        }
        let cell = recovered.entry(key).or_default();
        if reads != NO_TOUCH {
            cell.reads.extend(log.chain(reads, events));
        }
        cell.writes.append(iter::from_fn(|| {
            let node = store
                .old
                .follow(kind, Some(writes).filter(|&link| link != Link::NONE)?)?;
            writes = node.header.link;
            // A run that is being undone counts as standing until its writes are off the chains.
            let writer = log.standing(node.header.owner, events);
            Some((
                writer.expect("undoing a write takes it off its chain"),
                node,
            ))
        }));
        Some(cell)
    }
}
