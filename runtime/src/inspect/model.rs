//! The cost model: from what was written, to the work that each setting would have done.

use std::ops::{Add, AddAssign, Mul};

use super::{
    Setting,
    census::{Census, LEAST_SHIFT, Spread},
    prices::{PRICES, WorkKind},
};
use crate::{
    base::tick::Stamp,
    component::change::{Journal, WORD},
    storage::IdleColumn,
};

/// An amount of each `WorkKind`.
#[derive(Clone, Copy, Default)]
pub(super) struct Work([f64; PRICES.len()]);

impl Work {
    fn and(mut self, kind: WorkKind, amount: f64) -> Self {
        self.0[kind as usize] += amount;
        self
    }

    pub fn nanoseconds(&self) -> f64 {
        let costs = self.0.iter().zip(PRICES);
        costs.map(|(amount, (_, price))| amount * price).sum()
    }

    pub fn by_name(self) -> impl Iterator<Item = (&'static str, f64)> {
        PRICES.iter().map(|(name, _)| *name).zip(self.0)
    }
}

impl Add for Work {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|kind| self.0[kind] + other.0[kind]))
    }
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul<f64> for Work {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|amount| amount * factor))
    }
}

/// How rows came to be stamped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WriteStyle {
    /// By a loop over the table, which opens all its pages and stamps those that it writes.
    Loop,
    /// One at a time, which notes the first row of each run in the journal.
    Points,
    /// By spawns and inserts, which stamp just their pages.
    Edits,
}

/// The work of stamping the rows of `census`.
pub(super) fn writing(setting: Setting, census: &Census, style: WriteStyle) -> Work {
    let (stamped, runs) = (census.stamped as f64, census.runs as f64);
    let work = match style {
        WriteStyle::Loop => Work::default().and(WorkKind::VisitRow, census.rows as f64),
        WriteStyle::Points => {
            (Work::default().and(WorkKind::FetchRow, stamped)).and(WorkKind::FetchRun, runs)
        }
        WriteStyle::Edits => Work::default().and(WorkKind::FetchRow, stamped),
    };
    if setting == Setting::None {
        return work;
    }
    let lines = census.spread.blocks(LEAST_SHIFT);
    let work = work
        .and(WorkKind::StampRow, stamped)
        .and(WorkKind::StampLine, lines);
    let Some(shift) = setting.page().map(usize::ilog2) else {
        return work;
    };
    // An entry of the journal reaches its page too, when it is folded.
    let work = work.and(
        WorkKind::StampPageLine,
        census.spread.blocks(shift + LEAST_SHIFT),
    );
    match style {
        WriteStyle::Points if Journal::limit(census.rows) != 0 => {
            (work.and(WorkKind::ChooseBound, stamped)).and(WorkKind::WriteEntry, runs)
        }
        WriteStyle::Points => work.and(WorkKind::ChooseBound, stamped),
        WriteStyle::Loop | WriteStyle::Edits => work.and(WorkKind::StampPage, stamped),
    }
}

/// The work of carrying so many values from table to table.
pub(super) fn moving(setting: Setting, moves: f64) -> Work {
    let only_if = |needed: bool| if needed { moves } else { 0.0 };
    Work::default()
        .and(WorkKind::MoveRow, moves)
        .and(WorkKind::MoveStamps, only_if(setting != Setting::None))
        .and(WorkKind::MovePages, only_if(setting.page().is_some()))
}

/// The work of a reader that looks at the stamps of so many rows.
pub(super) fn scanning(rows: f64) -> Work {
    Work::default().and(WorkKind::ScanStamp, rows)
}

/// The work of a reader that has found so many rows, in so many runs.
pub(super) fn reading(rows: f64, runs: f64) -> Work {
    (Work::default().and(WorkKind::ReadRow, rows)).and(WorkKind::ReadRun, runs)
}

/// The work of one reader to find the rows of `census`, in a column that was opened for writing.
pub(super) fn finding(setting: Setting, census: &Census, style: WriteStyle) -> Work {
    let Some(shift) = setting.page().map(usize::ilog2) else {
        return scanning(census.rows as f64);
    };
    let pages = census.rows.div_ceil(1 << shift) as f64;
    let through_pages = |spread: &Spread, entries: f64| {
        let opened = match style {
            WriteStyle::Loop => pages,
            _ => pages.min(spread.blocks(shift + WORD.ilog2()) * WORD as f64),
        };
        let (work, dirty) = (
            Work::default().and(WorkKind::ScanPage, opened),
            spread.blocks(shift),
        );
        // With most pages dirty, a reader scans every row and needs no journal.
        if dirty > pages / 2.0 {
            return work + scanning(census.rows as f64);
        }
        work.and(WorkKind::EnterPage, dirty)
            .and(WorkKind::ScanPagedStamp, dirty * f64::from(1 << shift))
            .and(WorkKind::ReadEntry, entries)
    };
    let (runs, limit) = (census.runs as f64, Journal::limit(census.rows) as f64);
    if style != WriteStyle::Points || limit == 0.0 {
        return through_pages(&census.spread, 0.0);
    }
    // A full journal folds its older half into the pages. This is the chance that the half had
    // entries of this frame.
    let overflow = (runs / (limit / 2.0) - 1.0).clamp(0.0, 1.0);
    through_pages(&census.run_tails, runs) * (1.0 - overflow)
        + through_pages(&census.spread, runs.min(limit)) * overflow
}

/// The share of the writes to `column` that were made one at a time, by what they left in its journal.
pub(super) fn share_of_points(census: &Census, column: IdleColumn<'_>, since: Stamp) -> f64 {
    /// One entry vouches for no more rows, since a loop over them all may follow a fetch of the first.
    const ROWS_OF_ONE_ENTRY: usize = 4096;

    // Scattered writes leave an entry in each word that they touch, for as long as there is room.
    let words = census.spread.blocks(WORD.ilog2());
    let room = Journal::limit(census.rows) as f64 / 2.0;
    let scattered = column.journalled_after(since) as f64 / words.min(room).max(1.0);

    // A run that spans words leaves only one, for its first row.
    let runs = census.runs.max(census.stamped.div_ceil(ROWS_OF_ONE_ENTRY)) as f64;
    let clustered = if runs < words && scattered < 1.0 {
        column.runs_journalled_after(since) as f64 / runs
    } else {
        0.0
    };
    scattered.max(clustered).min(1.0)
}
