//! The figures of one component.

use std::{any::TypeId, fmt};

use super::{Advice, Setting, heat::BANDS, totals::ComponentTotals};
use crate::{
    storage::{Column, IdleColumn},
    world::{
        World,
        inspection::{Need, StampReader},
    },
};

/// What a [`Report`](super::Report) says of one component.
///
/// The sizes in bytes count spare capacity, and not what values or keys own on the heap.
#[derive(Clone)]
pub struct ComponentReport {
    pub(super) id: TypeId,
    name: &'static str,
    /// The name without its paths, unless another component would have the same.
    pub(super) label: String,
    setting: Setting,
    rows: usize,
    written_share: Option<f64>,
    clustering: Option<f64>,
    moves_per_frame: f64,
    value_bytes: usize,
    tracking_bytes: usize,
    history_bytes: usize,
    index_bytes: usize,
    pub(super) readers: Vec<ReaderOutline>,
    advice: Option<Advice>,
    /// The rows of a page of `heat`.
    pub(super) page: usize,
    /// Empty if no write was seen.
    pub(super) heat: Vec<[f32; BANDS]>,
    /// Its columns that have rows, in the order of `heat`'s bands.
    pub(super) outlines: Vec<ColumnOutline>,
}

#[derive(Clone)]
pub(super) struct ReaderOutline {
    pub name: &'static str,
    pub need: Need,
    /// How many systems have the name, or 0 if this is no system.
    systems: usize,
}

#[derive(Clone)]
pub(super) struct ColumnOutline {
    pub rows: usize,
    /// The components of the table. A sparse set has none.
    pub table: Vec<&'static str>,
}

impl ComponentReport {
    /// `columns` are the type's, each with those of its table.
    pub(super) fn new(
        world: &World,
        totals: &ComponentTotals,
        columns: &[(IdleColumn<'_>, &[Column])],
        frames: u64,
    ) -> Self {
        let key = totals.ty.key();
        let readers = world.readers_of(key.id, <[_]>::to_vec);
        let sum = |bytes: fn(IdleColumn<'_>) -> usize| -> usize {
            columns.iter().map(|&(column, _)| bytes(column)).sum()
        };
        let tracking_bytes = sum(|column| column.tracking_bytes());
        let history_bytes = sum(|column| column.header_bytes())
            + columns
                .first()
                .map_or(0, |(first, _)| first.type_history_bytes())
            + world.storage.absent_value_bytes(key.id);
        let index_bytes = readers
            .iter()
            .filter_map(|reader| Some(reader.index_bytes?(world)));
        let is_resource = (world.storage.resources().columns.iter()).any(|it| it.id() == key.id);
        let outlines = columns.iter().map(|(column, table)| ColumnOutline {
            rows: column.column().len(),
            table: table.iter().map(|other| other.ty().key().name).collect(),
        });
        let was_sampled = totals.rows != 0;
        Self {
            id: key.id,
            name: key.name,
            label: disqualified::ShortName(key.name).to_string(),
            setting: totals.setting(),
            rows: sum(|column| column.column().len()),
            written_share: (was_sampled && totals.setting() != Setting::None)
                .then(|| totals.written.rows as f64 / totals.rows as f64),
            clustering: totals.clustering.score(),
            moves_per_frame: totals.moves as f64 / frames.max(1) as f64,
            value_bytes: sum(|column| column.value_bytes()),
            tracking_bytes,
            history_bytes,
            index_bytes: index_bytes.sum(),
            readers: readers.iter().map(ReaderOutline::new).collect(),
            advice: was_sampled
                .then(|| Advice::new(totals, &readers, frames, is_resource, tracking_bytes)),
            page: totals.page(),
            heat: match totals.written.rows {
                0 => Vec::new(),
                _ => totals.heat.shares(frames),
            },
            outlines: outlines.filter(|outline| outline.rows != 0).collect(),
        }
    }

    /// The type's name, with its path.
    #[must_use]
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The setting that it has.
    #[must_use]
    pub fn setting(&self) -> Setting {
        self.setting
    }

    /// How many entities had it when the report was made.
    #[must_use]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The share of its rows, from 0 to 1, that were written or added in a frame, over all frames.
    /// `None` if it has `change = "none"`, or no sample had a row of it.
    #[must_use]
    pub fn written_share(&self) -> Option<f64> {
        self.written_share
    }

    /// How close together a frame's writes lie within a table: 0 for as scattered as random rows,
    /// and 1 for one block. `None` if that means nothing, as when none, one or all are written.
    #[must_use]
    pub fn clustering(&self) -> Option<f64> {
        self.clustering
    }

    /// How many systems and conditions have `Changed` or `Added` of it, of those initialised so far.
    #[must_use]
    pub fn filtering_systems(&self) -> usize {
        let filters = |reader: &&ReaderOutline| match reader.need {
            Need::ChangedFilter => true,
            // One with both filters counts once.
            Need::AddedFilter => !(self.readers.iter())
                .any(|other| (other.name, other.need) == (reader.name, Need::ChangedFilter)),
            Need::Ref | Need::Feed => false,
        };
        self.readers
            .iter()
            .filter(filters)
            .map(|reader| reader.systems)
            .sum()
    }

    /// How many of its values went to another table in a frame, on average, because their entity
    /// gained or lost another component.
    #[must_use]
    pub fn moves_per_frame(&self) -> f64 {
        self.moves_per_frame
    }

    /// The memory of its values.
    #[must_use]
    pub fn value_bytes(&self) -> usize {
        self.value_bytes
    }

    /// The memory of its stamps, summaries and journals.
    #[must_use]
    pub fn tracking_bytes(&self) -> usize {
        self.tracking_bytes
    }

    /// The memory of its rows' headers, its old values, and the values that a rewind or a redo may bring back.
    #[must_use]
    pub fn history_bytes(&self) -> usize {
        self.history_bytes
    }

    /// The memory of the value indexes that have been built on it. The part in trees is estimated.
    #[must_use]
    pub fn index_bytes(&self) -> usize {
        self.index_bytes
    }

    /// The setting that it should have. `None` if no sample had a row of it.
    #[must_use]
    pub fn advice(&self) -> Option<&Advice> {
        self.advice.as_ref()
    }

    /// The advice, if it is to change something.
    pub(super) fn change(&self) -> Option<&Advice> {
        self.advice()
            .filter(|advice| advice.setting() != self.setting)
    }
}

impl ReaderOutline {
    fn new(reader: &StampReader) -> Self {
        let alive = reader.last_runs.iter().filter(|it| it.strong_count() != 0);
        // A system that has been dropped was still part of the program.
        let systems = alive.count().max(usize::from(!reader.last_runs.is_empty()));
        Self {
            name: reader.name,
            need: reader.need,
            systems,
        }
    }
}

impl fmt::Debug for ComponentReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ComponentReport")
            .field("name", &self.name)
            .field("setting", &self.setting)
            .field("rows", &self.rows)
            .field("written_share", &self.written_share)
            .field("advice", &self.advice().map(Advice::setting))
            .finish_non_exhaustive()
    }
}
