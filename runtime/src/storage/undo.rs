//! What the structure of the world was at each kept checkpoint.

use std::{
    any::TypeId,
    collections::VecDeque,
    sync::{Arc, OnceLock, atomic::AtomicBool},
};

use super::{
    Column, ColumnType,
    ahead::Ahead,
    list_log::ListLog,
    running_total::{BytesBefore, total_bytes},
};
use crate::{
    base::{
        entity::{Entity, IdUndo, Location},
        tick::{Rebase, Stamp, Stamped, Tick},
        type_map::TypeMap,
    },
    component::{history::Serial, reclaim::Batch},
};

/// So many kinds of removed values are quicker to go through than to look up.
const FEW_KINDS: usize = 8;

/// One structural edit, with what it takes to reverse it. The values that it removed are the
/// newest of their types in its [`EditLog`].
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Spawned(Entity),
    /// It had no sparse component left.
    Despawned(Entity, Location),
    /// The entity left this row for another table.
    Moved(Entity, Location),
    /// The entity left this row of its table, in exchange for another's. Only condensing makes one.
    Displaced(Entity, u32),
    /// The entity lost its value in this column of its table, and got another. Only condensing makes one.
    Exchanged(Entity, u32),
    /// The entity's value in this column of its table was replaced by one that no history follows.
    Replaced(Entity, u32),
    /// The same in a sparse set.
    SparseReplaced(Entity, u32),
    SparseAdded(Entity, u32),
    SparseRemoved(Entity, u32),
    ResourceAdded(u32),
    ResourceRemoved(u32),
}

/// The values of one type that some edits removed, in the order of their steps.
pub(crate) struct RemovedValues {
    pub column: Column,
    pub owners: Vec<Entity>,
    /// The rows that condensing has rearranged, which come first, in the order that they were removed.
    pub(super) by_loss: Vec<usize>,
}

impl RemovedValues {
    pub(super) fn new(ty: &ColumnType) -> Self {
        Self {
            column: Column::new(*ty, None),
            owners: Vec::new(),
            by_loss: Vec::new(),
        }
    }

    /// All rows, in the order that they were removed.
    pub(super) fn rows_by_loss(&self) -> impl Iterator<Item = usize> {
        (self.by_loss.iter().copied()).chain(self.by_loss.len()..self.owners.len())
    }
}

/// Structural edits in the order that they were made, and the values that they removed.
#[derive(Default)]
pub(crate) struct EditLog {
    pub steps: Vec<Step>,
    /// Only `add` and `drop_empty_kinds` change which kinds it has.
    pub removed: Vec<RemovedValues>,
    /// The index of each kind in `removed`, beyond the first `FEW_KINDS`. Few logs have any.
    later_kinds: Option<Box<TypeMap<usize>>>,
    /// Few logs have any.
    pub(super) lists: Option<Box<ListLog>>,
    /// How many steps it had when it was last reviewed for condensing.
    pub(super) reviewed_steps: usize,
    pub(super) has_seen_a_frame_end: bool,
    /// Whether a reader of the past may remember places in it.
    pub(super) was_indexed: AtomicBool,
}

/// The time from one checkpoint to the next, or to the present.
pub(crate) struct Interval {
    pub checkpoint: Serial,
    pub tick: Tick,
    /// How many tables there were at the checkpoint.
    pub tables: usize,
    /// Empty for the newest interval, whose `IdUndo` is still in the directory.
    pub id_undo: IdUndo,
    pub edits: EditLog,
    /// Set when the interval is undone. It is made for the first who asks.
    pub undone: OnceLock<Arc<AtomicBool>>,
    bytes_before: BytesBefore,
}

impl Interval {
    #[inline]
    pub(super) fn new(checkpoint: Serial, tick: Tick, tables: usize) -> Self {
        Self {
            checkpoint,
            tick,
            tables,
            id_undo: IdUndo::default(),
            edits: EditLog::default(),
            undone: OnceLock::new(),
            bytes_before: BytesBefore::default(),
        }
    }
}

impl EditLog {
    #[inline]
    fn index_of(&self, kind: TypeId) -> Option<usize> {
        (self.removed.iter().take(FEW_KINDS))
            .position(|it| it.column.ty().kind() == kind)
            .or_else(|| self.later_kinds.as_ref()?.get(&kind).copied())
    }

    pub fn removed_of(&self, kind: TypeId) -> Option<&RemovedValues> {
        Some(&self.removed[self.index_of(kind)?])
    }

    pub(super) fn removed_of_mut(&mut self, kind: TypeId) -> Option<&mut RemovedValues> {
        self.index_of(kind).map(|index| &mut self.removed[index])
    }

    pub(super) fn removed_mut(&mut self, ty: &ColumnType) -> &mut RemovedValues {
        let index = (self.index_of(ty.kind())).unwrap_or_else(|| self.add(RemovedValues::new(ty)));
        &mut self.removed[index]
    }

    /// Adds the values of a new kind, and returns their index.
    fn add(&mut self, values: RemovedValues) -> usize {
        let (index, kind) = (self.removed.len(), values.column.ty().kind());
        self.removed.push(values);
        if index >= FEW_KINDS {
            self.later_kinds.get_or_insert_default().insert(kind, index);
        }
        index
    }

    /// Frees the room of the kinds that have no values left.
    pub(super) fn drop_empty_kinds(&mut self) {
        self.removed.retain(|removed| !removed.owners.is_empty());
        self.later_kinds = None;
        for values in self.removed.split_off(self.removed.len().min(FEW_KINDS)) {
            self.add(values);
        }
    }

    /// Takes `row` of `column`, which was `owner`'s.
    pub(super) fn keep_removed(&mut self, column: &mut Column, row: usize, owner: Entity) {
        let removed = self.removed_mut(column.ty());
        let stamps = column.own_stamps(row, owner);
        column.move_to(row, &mut removed.column);
        removed.column.restamp(removed.owners.len(), stamps);
        removed.owners.push(owner);
    }

    /// The removed values of each type.
    pub(super) fn into_batches(self) -> impl Iterator<Item = Batch> {
        (self.removed.into_iter()).map(|mut removed| removed.column.take_values())
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.steps.shrink_to_fit();
        for removed in &mut self.removed {
            removed.column.shrink_to_fit();
            removed.owners.shrink_to_fit();
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let of_type = |it: &RemovedValues| {
            it.column.bytes()
                + it.owners.capacity() * size_of::<Entity>()
                + it.by_loss.capacity() * size_of::<usize>()
        };
        self.steps.capacity() * size_of::<Step>()
            + self.removed.capacity() * size_of::<RemovedValues>()
            + self.later_kinds.as_ref().map_or(0, |it| it.capacity()) * size_of::<(TypeId, usize)>()
            + self.lists.as_ref().map_or(0, |lists| lists.bytes())
            + self.removed.iter().map(of_type).sum::<usize>()
    }
}

#[derive(Default)]
pub(crate) struct UndoLog {
    /// Oldest first. The last is that of the checkpoint that the world last made or went to.
    pub intervals: VecDeque<Interval>,
    /// `None` in a world that has not sought back.
    pub(super) ahead: Option<Box<Ahead>>,
    /// How many checkpoints there have been.
    pub checkpoints: Serial,
    /// Rises whenever renumbering or condensing makes the stamps or places that were read invalid.
    pub edition: u64,
    /// The stamp of the last rewind, or `NEVER`. Later stamps are the same in simulated and in ordinary time.
    pub last_rewind: Stamp,
    /// How many callers forbid checkpoints and rewinds at present.
    pub holds: usize,
}

impl UndoLog {
    /// The edits since the newest checkpoint, if there is one.
    #[inline]
    pub(super) fn current(&mut self) -> Option<&mut EditLog> {
        self.intervals
            .back_mut()
            .map(|interval| &mut interval.edits)
    }

    #[inline]
    pub fn is_recording(&self) -> bool {
        !self.intervals.is_empty()
    }

    #[inline]
    pub(super) fn note(&mut self, step: Step) {
        if let Some(log) = self.current() {
            log.steps.push(step);
        }
    }

    /// A flag that is set once a rewind undoes the present, if one can.
    pub fn undone_flag(&self) -> Option<&Arc<AtomicBool>> {
        Some(self.intervals.back()?.undone.get_or_init(Arc::default))
    }

    /// The index of the first interval at or after `checkpoint`.
    pub fn place_from(&self, checkpoint: Serial) -> usize {
        self.intervals
            .partition_point(|interval| interval.checkpoint < checkpoint)
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.intervals.shrink_to_fit();
        for interval in &mut self.intervals {
            interval.edits.shrink_to_fit();
            interval.bytes_before = BytesBefore::default();
        }
        self.ahead.iter_mut().for_each(|it| it.shrink_to_fit());
    }

    pub fn bytes(&self) -> usize {
        let bytes = |it: &Interval| it.edits.bytes() + it.id_undo.bytes();
        self.intervals.capacity() * size_of::<Interval>()
            + self.ahead.as_deref().map_or(0, Ahead::bytes)
            + total_bytes(self.intervals.iter(), |it| &it.bytes_before, bytes)
    }
}

impl Stamped for UndoLog {
    fn stamps_in_use(&mut self, found: &mut dyn FnMut(&[Stamp])) {
        let removed = self
            .intervals
            .iter_mut()
            .flat_map(|interval| &mut interval.edits.removed);
        removed.for_each(|it| it.column.stamps_in_use(found));
        self.ahead.iter_mut().for_each(|it| it.stamps_in_use(found));
    }

    fn renumber(&mut self, rebase: &Rebase) {
        self.edition += 1;
        rebase.apply(&mut self.last_rewind);
        let removed = self
            .intervals
            .iter_mut()
            .flat_map(|interval| &mut interval.edits.removed);
        removed.for_each(|it| it.column.renumber(rebase));
        self.ahead.iter_mut().for_each(|it| it.renumber(rebase));
    }
}
