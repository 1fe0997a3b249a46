//! The cost model: from what was written, to the work that each setting would have done.

use std::ops::{Add, AddAssign, Mul};

use super::{
    Setting,
    census::{Census, LEAST_SHIFT, Spread},
    prices::{PRICES, Task},
};
use crate::component::change::{Journal, WORD};

/// An amount of each `Task`.
#[derive(Clone, Copy, Default)]
pub(super) struct Work([f64; PRICES.len()]);

impl Work {
    fn and(mut self, task: Task, amount: f64) -> Self {
        self.0[task as usize] += amount;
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
        Self(std::array::from_fn(|task| self.0[task] + other.0[task]))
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
pub(super) enum Manner {
    /// By a loop over the table, which opens all its pages and stamps those that it writes.
    Loop,
    /// One at a time, which notes the first row of each run in the journal.
    Points,
    /// By spawns and inserts, which stamp just their pages.
    Edits,
}

/// The work of stamping the rows of `census`.
pub(super) fn writing(setting: Setting, census: &Census, manner: Manner) -> Work {
    let (stamped, runs) = (census.stamped as f64, census.runs as f64);
    let work = match manner {
        Manner::Loop => Work::default().and(Task::VisitRow, census.rows as f64),
        Manner::Points => (Work::default().and(Task::FetchRow, stamped)).and(Task::FetchRun, runs),
        Manner::Edits => Work::default().and(Task::FetchRow, stamped),
    };
    if setting == Setting::None {
        return work;
    }
    let lines = census.spread.blocks(LEAST_SHIFT);
    let work = work
        .and(Task::StampRow, stamped)
        .and(Task::StampLine, lines);
    let Some(shift) = setting.page().map(usize::ilog2) else {
        return work;
    };
    // An entry of the journal reaches its page too, when it is folded.
    let work = work.and(
        Task::StampPageLine,
        census.spread.blocks(shift + LEAST_SHIFT),
    );
    match manner {
        Manner::Points if Journal::limit(census.rows) != 0 => {
            (work.and(Task::ChooseBound, stamped)).and(Task::WriteEntry, runs)
        }
        Manner::Points => work.and(Task::ChooseBound, stamped),
        Manner::Loop | Manner::Edits => work.and(Task::StampPage, stamped),
    }
}

/// The work of carrying so many values from table to table.
pub(super) fn moving(setting: Setting, moves: f64) -> Work {
    let only_if = |needed: bool| if needed { moves } else { 0.0 };
    Work::default()
        .and(Task::MoveRow, moves)
        .and(Task::MoveStamps, only_if(setting != Setting::None))
        .and(Task::MovePages, only_if(setting.page().is_some()))
}

/// The work of a reader that looks at the stamps of so many rows.
pub(super) fn scanning(rows: f64) -> Work {
    Work::default().and(Task::ScanStamp, rows)
}

/// The work of a reader that has found so many rows, in so many runs.
pub(super) fn reading(rows: f64, runs: f64) -> Work {
    (Work::default().and(Task::ReadRow, rows)).and(Task::ReadRun, runs)
}

/// The work of one reader to find the rows of `census`, in a column that was opened for writing.
pub(super) fn finding(setting: Setting, census: &Census, manner: Manner) -> Work {
    let Some(shift) = setting.page().map(usize::ilog2) else {
        return scanning(census.rows as f64);
    };
    let pages = census.rows.div_ceil(1 << shift) as f64;
    let through_pages = |spread: &Spread, entries: f64| {
        let opened = match manner {
            Manner::Loop => pages,
            _ => pages.min(spread.blocks(shift + WORD.ilog2()) * WORD as f64),
        };
        let (work, dirty) = (
            Work::default().and(Task::ScanPage, opened),
            spread.blocks(shift),
        );
        // With most pages dirty, a reader scans every row and needs no journal.
        if dirty > pages / 2.0 {
            return work + scanning(census.rows as f64);
        }
        work.and(Task::EnterPage, dirty)
            .and(Task::ScanPagedStamp, dirty * f64::from(1 << shift))
            .and(Task::ReadEntry, entries)
    };
    let (runs, limit) = (census.runs as f64, Journal::limit(census.rows) as f64);
    if manner != Manner::Points || limit == 0.0 {
        return through_pages(&census.spread, 0.0);
    }
    // A full journal folds its older half into the pages. This is the chance that the half had
    // entries of this frame.
    let overflow = (runs / (limit / 2.0) - 1.0).clamp(0.0, 1.0);
    through_pages(&census.followers, runs) * (1.0 - overflow)
        + through_pages(&census.spread, runs.min(limit)) * overflow
}

/// The share of the writes that were made one at a time, given the entries that they left in the
/// journal. Such writes leave one in each word that they touch, for as long as there is room.
pub(super) fn share_of_points(census: &Census, entries: usize) -> f64 {
    let room = Journal::limit(census.rows) as f64 / 2.0;
    let expected = census.spread.blocks(WORD.ilog2()).min(room).max(1.0);
    (entries as f64 / expected).min(1.0)
}
