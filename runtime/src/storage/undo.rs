//! What the structure of the world was at each kept checkpoint.

use std::{any::TypeId, collections::VecDeque};

use super::{Column, ColumnType};
use crate::{
    entity::{Entity, Location, Trail},
    history::Serial,
    tick::{Rebase, Stamp, Stamped, Tick},
};

/// One structural edit, with what it takes to reverse it. The values that it removed are the
/// newest in their graves.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// The entity is the last row of its table.
    Spawned(Entity),
    /// It had no sparse component left.
    Despawned(Entity, Location),
    /// The entity left this place for the last row of its table.
    Moved(Entity, Location),
    SparseAdded(Entity, u32),
    SparseRemoved(Entity, u32),
    ResourceAdded(u32),
    ResourceRemoved(u32),
}

/// The values of one type that left the world in one interval, oldest first.
pub(crate) struct Grave {
    pub column: Column,
    pub owners: Vec<Entity>,
}

/// The time from one checkpoint to the next, or to the present.
pub(crate) struct Interval {
    pub checkpoint: Serial,
    pub tick: Tick,
    /// How many tables there were at the checkpoint.
    pub tables: usize,
    /// Empty for the newest interval, whose trail is still in the directory.
    pub trail: Trail,
    pub steps: Vec<Step>,
    pub graves: Vec<Grave>,
}

impl Interval {
    pub fn grave(&self, kind: TypeId) -> Option<&Grave> {
        self.graves
            .iter()
            .find(|grave| grave.column.ty().kind() == kind)
    }

    pub(super) fn grave_mut(&mut self, ty: &ColumnType) -> &mut Grave {
        match self
            .graves
            .iter()
            .position(|grave| grave.column.ty().kind() == ty.kind())
        {
            Some(place) => &mut self.graves[place],
            None => self.graves.push_mut(Grave {
                column: Column::new(*ty, None),
                owners: Vec::new(),
            }),
        }
    }

    /// Moves `row` of `column`, which was `owner`'s, to its grave.
    pub(super) fn bury(&mut self, column: &mut Column, row: usize, owner: Entity) {
        let grave = self.grave_mut(column.ty());
        let stamps = column.own_stamps(row, owner);
        column.move_to(row, &mut grave.column);
        grave.column.restamp(grave.owners.len(), stamps);
        grave.owners.push(owner);
    }

    fn bytes(&self) -> usize {
        let grave =
            |grave: &Grave| grave.column.bytes() + grave.owners.capacity() * size_of::<Entity>();
        self.steps.capacity() * size_of::<Step>()
            + self.graves.capacity() * size_of::<Grave>()
            + self.graves.iter().map(grave).sum::<usize>()
            + self.trail.bytes()
    }
}

#[derive(Default)]
pub(crate) struct UndoLog {
    /// Oldest first.
    pub intervals: VecDeque<Interval>,
    /// How many checkpoints there have been.
    pub checkpoints: Serial,
    /// Rises whenever links, stamps or places in graves that were read earlier become invalid.
    pub edition: u64,
    /// Until a rewind, simulated time and ordinary time have the same stamps.
    pub has_rewound: bool,
    /// How many callers forbid checkpoints and rewinds at present.
    pub holds: usize,
}

impl UndoLog {
    /// The newest interval, if anything is being recorded.
    #[inline]
    pub fn current(&mut self) -> Option<&mut Interval> {
        self.intervals.back_mut()
    }

    #[inline]
    pub fn is_recording(&self) -> bool {
        !self.intervals.is_empty()
    }

    #[inline]
    pub(super) fn note(&mut self, step: Step) {
        if let Some(interval) = self.current() {
            interval.steps.push(step);
        }
    }

    #[inline(never)]
    pub(super) fn note_spawns(&mut self, entities: &[Entity]) {
        if let Some(interval) = self.current() {
            interval
                .steps
                .extend(entities.iter().copied().map(Step::Spawned));
        }
    }

    /// The place of the first interval at or after `checkpoint`.
    pub fn place_from(&self, checkpoint: Serial) -> usize {
        self.intervals
            .partition_point(|interval| interval.checkpoint < checkpoint)
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.intervals.shrink_to_fit();
        for interval in &mut self.intervals {
            interval.steps.shrink_to_fit();
            for grave in &mut interval.graves {
                grave.column.shrink_to_fit();
                grave.owners.shrink_to_fit();
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.intervals.capacity() * size_of::<Interval>()
            + self.intervals.iter().map(Interval::bytes).sum::<usize>()
    }
}

impl Stamped for UndoLog {
    fn stamps_in_use(&self, found: &mut dyn FnMut(&[Stamp])) {
        let graves = self.intervals.iter().flat_map(|interval| &interval.graves);
        graves.for_each(|grave| grave.column.stamps_in_use(found));
    }

    fn renumber(&mut self, rebase: &Rebase) {
        self.edition += 1;
        let graves = self
            .intervals
            .iter_mut()
            .flat_map(|interval| &mut interval.graves);
        graves.for_each(|grave| grave.column.renumber(rebase));
    }
}
