//! What a frame does.

use std::ops::Range;

use fastrand::Rng;

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub rows: usize,
    pub writes: Writes,
    /// Entities that gain or lose a marker, and so change table.
    pub moves: usize,
    /// Systems with `Changed`.
    pub readers: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writes {
    Nothing,
    /// Through `get_mut`.
    Points(Runs),
    /// In a loop that visits every row.
    Loop(Runs),
    Everything,
}

/// So many runs of rows, each of so many rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Runs(pub usize, pub usize);

impl Plan {
    /// A million rows, with one reader.
    pub const fn of(writes: Writes) -> Self {
        Self {
            rows: 1_000_000,
            writes,
            moves: 0,
            readers: 1,
        }
    }

    pub const fn rows(self, rows: usize) -> Self {
        Self { rows, ..self }
    }

    pub const fn moves(self, moves: usize) -> Self {
        Self { moves, ..self }
    }

    pub const fn readers(self, readers: usize) -> Self {
        Self { readers, ..self }
    }
}

impl Runs {
    /// Places the runs at random among `rows`. They may overlap.
    pub fn draw(self, rows: usize, random: &mut Rng) -> impl Iterator<Item = Range<usize>> {
        let Self(count, len) = self;
        let firsts = (0..count).map(move |_| random.usize(..=rows - len));
        firsts.map(move |first| first..first + len)
    }
}
