//! The chains of the cells that the past has needed, in a form that can be searched.
//!
//! Recovering a chain empties it, so no node is walked twice.

use std::{
    collections::{BinaryHeap, HashMap},
    hash::BuildHasherDefault,
    mem,
};

use super::{
    cells::{LIFE, Old},
    log::RunId,
    order::Order,
    records::Records,
};
use crate::{Entity, base::type_map::TypeHasher, component::history::Link};

/// A "written by" node of a standing run.
pub(super) struct Write {
    pub order: Order,
    pub run: RunId,
    pub old: Old,
    /// Dangles once the run is forgotten. Searches start at a time that is kept, so miss those.
    pub value: *mut u8,
}

#[expect(unsafe_code, reason = "a write points into a lane")]
// SAFETY: the value is `Send`, and its lane moves with the timeline that has the write.
unsafe impl Send for Write {}

impl Write {
    /// 0 for all of the value.
    fn part(&self) -> usize {
        match self.old {
            Old::Field(field) => field.index() + 1,
            _ => 0,
        }
    }
}

/// What is recovered of one cell.
#[derive(Default)]
pub(super) struct Story {
    /// In order, and all before those still on the chain.
    writes: Vec<Write>,
    /// The places in `writes` of each part. It is empty until a field is written alone.
    parts: Vec<Vec<usize>>,
    /// Latest first. A run that is undone stays, and is passed over.
    reads: BinaryHeap<(Order, RunId)>,
}

impl Story {
    #[inline]
    fn place_of(&self, from: Order) -> usize {
        self.writes.partition_point(|write| write.order < from)
    }

    #[inline]
    pub fn writes_from(&self, from: Order) -> &[Write] {
        &self.writes[self.place_of(from)..]
    }

    /// The first write of all of the value at or after `from`, and before that the first of each
    /// field. Their old values make up the value at `from`.
    pub fn first_writes(&self, from: Order) -> (Option<&Write>, Vec<&Write>) {
        let start = self.place_of(from);
        let Some((wholes, fields)) = self.parts.split_first() else {
            return (self.writes.get(start), Vec::new());
        };
        let first = |places: &Vec<usize>| {
            let skipped = places.partition_point(|&place| place < start);
            places.get(skipped).copied()
        };
        let whole = first(wholes);
        let fields = (fields.iter().filter_map(first))
            .filter(|&place| whole.is_none_or(|whole| place < whole))
            .map(|place| &self.writes[place]);
        (whole.map(|place| &self.writes[place]), fields.collect())
    }

    /// Brings `parts` up to date with the writes from `start` on.
    fn index_parts(&mut self, mut start: usize) {
        if self.parts.is_empty() {
            if self.writes[start..].iter().all(|write| write.part() == 0) {
                return;
            }
            start = 0;
        }
        for (place, write) in self.writes.iter().enumerate().skip(start) {
            if write.part() >= self.parts.len() {
                self.parts.resize_with(write.part() + 1, Vec::new);
            }
            self.parts[write.part()].push(place);
        }
    }

    /// Takes the last write, if it is at or after `from`.
    pub fn pop_write(&mut self, from: Order) -> Option<Write> {
        let write = self.writes.pop_if(|write| write.order >= from)?;
        if let Some(places) = self.parts.get_mut(write.part()) {
            places.pop();
        }
        Some(write)
    }

    /// Takes the last reader, if it is at or after `from`.
    pub fn pop_read(&mut self, from: Order) -> Option<RunId> {
        self.reads.peek().filter(|(order, _)| *order >= from)?;
        self.reads.pop().map(|(_, run)| run)
    }

    pub fn is_read_from(&self, from: Order) -> bool {
        self.reads.peek().is_some_and(|(order, _)| *order >= from)
    }
}

/// The stories of one kind.
#[derive(Default)]
pub(super) struct Recovered {
    stories: HashMap<u64, Story, BuildHasherDefault<TypeHasher>>,
}

impl Recovered {
    /// The hasher takes a key as it is, so this spreads the index.
    #[inline]
    fn key(index: u32) -> u64 {
        u64::from(index).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// Notes a read of an entity whose index the world has yet to use.
    #[cold]
    pub fn note_stray(&mut self, entity: Entity, order: Order, run: RunId) {
        if entity != Entity::PLACEHOLDER {
            let story = self.stories.entry(Self::key(entity.index() as u32));
            story.or_default().reads.push((order, run));
        }
    }

    /// Drops what concerns the times before `time`, and returns how many entries are left.
    pub fn prune(&mut self, time: u64, stands: impl Fn(RunId) -> bool) -> usize {
        let mut left = 0;
        self.stories.retain(|_, story| {
            story.writes.drain(..story.place_of(Order::start_of(time)));
            story.parts.clear();
            story.index_parts(0);
            (story.reads).retain(|&(order, run)| order.time >= time && stands(run));
            story.writes.shrink_to(2 * story.writes.len());
            story.reads.shrink_to(2 * story.reads.len());
            left += story.writes.len() + story.reads.len();
            !story.writes.is_empty() || !story.reads.is_empty()
        });
        self.stories.shrink_to(2 * self.stories.len());
        left
    }
}

impl Records {
    /// The story of a cell with all its writes, and with all its reads if `with_reads`. `None` if
    /// there is nothing to tell.
    pub fn recover(&mut self, kind: u16, index: u32, with_reads: bool) -> Option<&mut Story> {
        let (log, events, cells) = (&self.log, &self.events, &mut self.cells[kind]);
        let (mut writes, mut reads) = (Link::NONE, Link::NONE);
        if let Some(head) = cells.heads.get_mut(index as usize) {
            writes = mem::replace(&mut head.writes.header.link, Link::NONE);
            if with_reads {
                reads = mem::replace(&mut head.reads, Link::NONE);
            }
        }
        let (stories, key) = (&mut cells.recovered.stories, Recovered::key(index));
        if writes == Link::NONE && reads == Link::NONE {
            return stories.get_mut(&key);
        }
        let story = stories.entry(key).or_default();
        if reads != Link::NONE {
            story.reads.extend(log.chain(reads, events));
        }
        let start = story.writes.len();
        if kind == LIFE {
            let chain = log.chain(writes, events);
            story.writes.extend(chain.map(|(order, run)| Write {
                order,
                run,
                old: Old::Life,
                value: std::ptr::null_mut(),
            }));
            writes = Link::NONE;
        }
        while writes != Link::NONE {
            let lanes = cells.recorder.lanes();
            let mut lanes = (lanes
                .map(|(lane, field)| (lane, field.map_or(Old::Whole, Old::Field))))
            .chain([(&cells.optionals, Old::Optional)]);
            let Some((node, old)) = lanes.find_map(|(lane, old)| Some((lane.follow(writes)?, old)))
            else {
                break;
            };
            // A run that is being undone counts as standing until its writes are off the chains.
            let writer = log.standing(node.header.owner, events);
            let (order, run) = writer.expect("undoing a write takes it off its chain");
            story.writes.push(Write {
                order,
                run,
                old,
                value: node.value,
            });
            writes = node.header.link;
        }
        story.writes[start..].reverse();
        story.index_parts(start);
        Some(story)
    }
}
