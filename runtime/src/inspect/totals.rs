//! All that the samples have shown of one component.

use std::sync::{Weak, atomic::Ordering::Relaxed};

use fixedbitset::FixedBitSet;

use super::{
    Setting,
    census::{Census, Clustering},
    heat::HeatMap,
    model::{self, Work, WriteStyle},
    setting::USUAL_PAGE,
};
use crate::{
    base::tick::{Stamp, Tick},
    component::change::{RowSorter, Signal, WORD},
    storage::{ColumnType, IdleColumn, backlog::NOT_STARTED},
    world::{
        World,
        inspection::{Need, StampReader},
    },
};

/// A figure under two guesses: that all rows were written by loops, and that all were written one at
/// a time. A column's journal shows which it was, so with a journal the two are equal.
pub(super) type Guesses<T> = [T; 2];

/// What one setting would have done, over all frames.
#[derive(Clone, Copy, Default)]
struct ModelledWork {
    writing: Guesses<Work>,
    finding_changed: Guesses<Work>,
    finding_added: Work,
}

/// A number of stamped rows, and of the stretches that they form.
#[derive(Clone, Copy, Default)]
pub(super) struct StampedRows {
    pub rows: u64,
    runs: u64,
}

impl StampedRows {
    fn add(&mut self, census: &Census) {
        self.rows += census.stamped as u64;
        self.runs += census.runs as u64;
    }
}

/// The counts are sums over all frames.
pub(super) struct ComponentTotals {
    pub ty: ColumnType,
    pub rows: u64,
    pub written: StampedRows,
    added: StampedRows,
    pub clustering: Clustering,
    pub moves: u64,
    /// The world's count of moves at the last sample.
    moves_seen: u64,
    /// For each of the type's readers in the world, how often it ran.
    runs: Vec<u64>,
    /// In the order of `Setting::ALL`, or empty until something is written.
    by_setting: Vec<ModelledWork>,
    pub heat: HeatMap,
    /// For the frame being sampled: the pages of all columns so far, and which have a write.
    pages: usize,
    dirty: FixedBitSet,
}

impl ComponentTotals {
    pub fn new(ty: &ColumnType, moves_seen: u64) -> Self {
        Self {
            ty: *ty,
            rows: 0,
            written: StampedRows::default(),
            added: StampedRows::default(),
            clustering: Clustering::default(),
            moves: 0,
            moves_seen,
            runs: Vec::new(),
            by_setting: Vec::new(),
            heat: HeatMap::default(),
            pages: 0,
            dirty: FixedBitSet::new(),
        }
    }

    pub fn setting(&self) -> Setting {
        Setting::of(self.ty.mode())
    }

    /// The rows of a page of the heat map.
    pub fn page(&self) -> usize {
        self.setting().page().unwrap_or(USUAL_PAGE)
    }

    pub fn add_column(&mut self, idle: IdleColumn<'_>, since: Stamp, sorter: &mut RowSorter) {
        let (column, first_page, page) = (idle.column(), self.pages, self.page());
        let rows = column.len();
        self.rows += rows as u64;
        self.pages += rows.div_ceil(page);
        let was_opened = |signal| column.summary(signal).latest() > since;
        if rows == 0 || self.setting() == Setting::None || !was_opened(Signal::Changed) {
            return;
        }

        let (mut written, mut added) = (Census::of(rows), Census::of(rows));
        self.dirty.grow(self.pages);
        for (word, mask) in idle.newer_rows(Signal::Changed, since, sorter) {
            written.add(word, mask);
            // No page has fewer than 16 rows.
            let lines = (0..4).filter(|line| (mask >> (line * 16)) as u16 != 0);
            let pages = lines.map(|line| (word * WORD + line * 16) >> page.ilog2());
            pages.for_each(|page| self.dirty.insert(first_page + page));
        }
        if was_opened(Signal::Added) {
            idle.newer_rows(Signal::Added, since, sorter)
                .for_each(|(word, mask)| added.add(word, mask));
        }
        self.written.add(&written);
        self.added.add(&added);
        self.clustering.add(&written);

        let points = if self.ty.key().sparse {
            [1.0; 2]
        } else if self.setting().page().is_some() && idle.can_journal() {
            [model::share_of_points(&written, idle, since); 2]
        } else {
            [0.0, 1.0]
        };
        self.project(&written, &added, points);
    }

    /// `points` is the share of the writes that were made one at a time.
    fn project(&mut self, written: &Census, added: &Census, points: Guesses<f64>) {
        let styles = if added.stamped != 0 && added.stamped == written.stamped {
            [WriteStyle::Edits; 2]
        } else {
            [WriteStyle::Loop, WriteStyle::Points]
        };
        self.by_setting
            .resize(Setting::ALL.len(), ModelledWork::default());
        for (modelled, setting) in self.by_setting.iter_mut().zip(Setting::ALL) {
            let writing = styles.map(|style| model::writing(setting, written, style));
            let finding = styles.map(|style| model::finding(setting, written, style));
            for (guess, points) in points.into_iter().enumerate() {
                let mix =
                    |[by_loop, by_points]: [Work; 2]| by_loop * (1.0 - points) + by_points * points;
                modelled.writing[guess] += mix(writing);
                modelled.finding_changed[guess] += mix(finding);
            }
            if added.stamped != 0 {
                modelled.finding_added += model::finding(setting, added, WriteStyle::Edits);
            }
        }
    }

    /// Ends the frame with the number `frame`, which began after the tick `start`.
    pub fn end_frame(&mut self, world: &World, frame: u64, start: Tick) {
        let id = self.ty.key().id;
        let moves = world.storage.moves_of(id);
        self.moves += moves - std::mem::replace(&mut self.moves_seen, moves);
        world.readers_of(id, |readers| {
            self.runs.resize(readers.len(), 0);
            for (runs, reader) in self.runs.iter_mut().zip(readers) {
                *runs += runs_after(reader, start) as u64;
            }
        });
        let pages = std::mem::take(&mut self.pages);
        if !self.dirty.is_clear() {
            self.dirty.grow(pages);
            self.heat.add(frame, &self.dirty, pages);
            self.dirty.clear();
        }
    }

    /// The mean work of a frame under `setting`. `readers` are the type's.
    pub fn work_per_frame(
        &self,
        setting: Setting,
        readers: &[StampReader],
        frames: u64,
    ) -> Guesses<Work> {
        let mut by_setting = self.by_setting.iter().zip(Setting::ALL);
        let modelled = by_setting.find(|(_, projected)| *projected == setting);
        let modelled = modelled.map_or_else(ModelledWork::default, |(found, _)| *found);
        [0, 1].map(|guess| {
            let mut work = modelled.writing[guess] + model::moving(setting, self.moves as f64);
            for (reader, &runs) in readers.iter().zip(&self.runs) {
                let (finding, found) = match reader.need {
                    Need::Ref => continue,
                    Need::AddedFilter => (modelled.finding_added, self.added),
                    _ => (modelled.finding_changed[guess], self.written),
                };
                let rate = runs as f64 / frames as f64;
                // A reader that skips frames finds their rows later, but never scans more than all.
                let at_most = model::scanning(self.rows as f64 * rate);
                work += if rate < 1.0 && at_most.nanoseconds() < finding.nanoseconds() {
                    at_most
                } else {
                    finding * rate.max(1.0)
                };
                work += model::reading(found.rows as f64, found.runs as f64) * rate;
            }
            work * (frames as f64).recip()
        })
    }
}

/// How many readers of this name have run after `tick`. Only a system can tell, so anything else is
/// taken to have run.
fn runs_after(reader: &StampReader, tick: Tick) -> usize {
    if reader.last_runs.is_empty() {
        return 1;
    }
    (reader.last_runs.iter().filter_map(Weak::upgrade))
        .map(|last_run| last_run.load(Relaxed))
        .filter(|&last_run| last_run > tick && last_run != NOT_STARTED)
        .count()
}
