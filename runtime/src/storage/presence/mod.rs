//! Which rows of one table are in which sparse sets.

use std::mem;

use crate::component::change::{Bits, RowSet};

/// Up to so many presences are simply gone through whenever a row moves.
const FEW: usize = 8;

/// The rows of a table whose entities are in one sparse set.
pub(crate) struct Presence {
    pub set: u32,
    pub rows: RowSet,
    pub count: usize,
}

impl Presence {
    fn new(set: u32) -> Self {
        Self {
            set,
            rows: RowSet::default(),
            count: 0,
        }
    }

    #[inline(always)]
    fn contains(&self, row: usize) -> bool {
        self.count != 0 && self.rows.contains(row)
    }

    /// For a row that is absent.
    #[inline(always)]
    fn insert(&mut self, row: usize) {
        self.count += 1;
        self.rows.insert(row);
    }

    /// For a row that is present.
    #[inline(always)]
    fn remove(&mut self, row: usize) {
        self.count -= 1;
        self.rows.remove(row);
    }

    /// Returns whether the row was present.
    #[inline(always)]
    fn take(&mut self, row: usize) -> bool {
        let was_present = self.contains(row);
        if was_present {
            self.remove(row);
        }
        was_present
    }
}

/// Narrows down which presences of a [`Crowd`] have a row.
///
/// Their indexes are laid out in a square, and a hint has a bit for each line and each column in which
/// the row has been put. Only the crossings need to be tested.
#[derive(Clone, Copy, Default)]
struct Hint {
    lines: u32,
    columns: u32,
}

impl Hint {
    const SIDE: usize = u32::BITS as usize;

    #[inline]
    fn add(&mut self, index: usize) {
        self.lines |= 1 << (index / Self::SIDE % Self::SIDE);
        self.columns |= 1 << (index % Self::SIDE);
    }

    /// Shows each index below `count` that may have been added.
    #[inline(always)]
    fn for_each_candidate(self, count: usize, mut visit: impl FnMut(usize)) {
        for line in Bits(self.lines.into()) {
            for column in Bits(self.columns.into()) {
                let first = line * Self::SIDE + column;
                (first..count)
                    .step_by(Self::SIDE.pow(2))
                    .for_each(&mut visit);
            }
        }
    }
}

/// Too many presences to go through for each row that moves.
#[derive(Default)]
struct Crowd {
    all: Vec<Presence>,
    /// By set, the index in `all`.
    indexes: Vec<Option<u32>>,
    /// By row.
    hints: Vec<Hint>,
}

impl Crowd {
    #[inline]
    fn index_of(&self, set: u32) -> Option<usize> {
        Some((*self.indexes.get(set as usize)?)? as usize)
    }

    #[cold]
    fn adopt(&mut self, presence: Presence) -> usize {
        let (index, set) = (self.all.len(), presence.set as usize);
        self.indexes.resize(self.indexes.len().max(set + 1), None);
        self.indexes[set] = Some(index as u32);
        presence
            .rows
            .for_each_row(|row| self.hint_mut(row).add(index));
        self.all.push(presence);
        index
    }

    #[inline]
    fn hint_mut(&mut self, row: usize) -> &mut Hint {
        if row >= self.hints.len() {
            self.hints.resize(row + 1, Hint::default());
        }
        &mut self.hints[row]
    }

    #[inline]
    fn hint(&self, row: usize) -> Hint {
        self.hints.get(row).copied().unwrap_or_default()
    }

    #[inline]
    fn insert(&mut self, index: usize, row: usize) {
        self.all[index].insert(row);
        self.hint_mut(row).add(index);
    }

    #[inline(always)]
    fn replace_row(&mut self, row: usize, last: usize, mut was_in: impl FnMut(u32)) {
        if self.hint(row).lines != 0 {
            self.clear_row(row, |crowd, index| was_in(crowd.all[index].set));
        }
        if self.hint(last).lines != 0 {
            self.clear_row(last, |crowd, index| crowd.insert(index, row));
        }
    }

    /// Takes `row` out of every presence, and shows the index of each that had it.
    #[inline(never)]
    fn clear_row(&mut self, row: usize, mut was_in: impl FnMut(&mut Self, usize)) {
        let hint = mem::take(&mut self.hints[row]);
        hint.for_each_candidate(self.all.len(), |index| {
            if self.all[index].take(row) {
                was_in(self, index);
            }
        });
    }
}

/// The presences of one table.
#[derive(Default)]
pub(super) struct Presences {
    /// Beside a crowd it has only the first, so it is empty only if there are no presences at all.
    few: Vec<Presence>,
    crowd: Option<Box<Crowd>>,
}

impl Presences {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.few.is_empty()
    }

    #[cfg(test)]
    pub fn iter(&self) -> impl Iterator<Item = &Presence> {
        (self.few.iter()).chain(self.crowd.iter().flat_map(|crowd| &crowd.all))
    }

    #[inline]
    pub fn get(&self, set: u32) -> Option<&Presence> {
        self.few.iter().find(|it| it.set == set).or_else(|| {
            let crowd = self.crowd.as_ref()?;
            Some(&crowd.all[crowd.index_of(set)?])
        })
    }

    /// Many tables have only one, and testing that first saves setting up a loop.
    #[inline(always)]
    fn among_few(&mut self, set: u32) -> Option<&mut Presence> {
        let (first, others) = self.few.split_first_mut()?;
        if first.set == set {
            return Some(first);
        }
        std::hint::cold_path();
        others.iter_mut().find(|it| it.set == set)
    }

    /// Marks a row that is not in `set`.
    #[inline(always)]
    pub fn insert(&mut self, set: u32, row: usize) {
        match self.among_few(set) {
            Some(presence) => presence.insert(row),
            None => self.insert_beyond_few(set, row),
        }
    }

    #[cold]
    fn insert_beyond_few(&mut self, set: u32, row: usize) {
        if let Some(crowd) = &mut self.crowd {
            let index = (crowd.index_of(set)).unwrap_or_else(|| crowd.adopt(Presence::new(set)));
            return crowd.insert(index, row);
        }
        let mut presence = Presence::new(set);
        presence.insert(row);
        self.adopt(presence);
    }

    fn adopt(&mut self, presence: Presence) {
        self.few.push(presence);
        if self.crowd.is_some() || self.few.len() > FEW {
            let crowd = self.crowd.get_or_insert_default();
            self.few.drain(1..).for_each(|it| _ = crowd.adopt(it));
        }
    }

    /// Unmarks a row that is in `set`.
    #[inline(always)]
    pub fn remove(&mut self, set: u32, row: usize) {
        match self.among_few(set) {
            Some(presence) => presence.remove(row),
            None => self.remove_from_crowd(set, row),
        }
    }

    #[cold]
    fn remove_from_crowd(&mut self, set: u32, row: usize) {
        let crowd = self.crowd.as_mut().expect("the row is in the set");
        let index = crowd.index_of(set).expect("the row is in the set");
        crowd.all[index].remove(row);
    }

    /// Shows each set that `row` is in.
    #[inline]
    pub fn for_each_set(&self, row: usize, mut visit: impl FnMut(u32)) {
        let mut test = |presence: &Presence| {
            if presence.contains(row) {
                visit(presence.set);
            }
        };
        self.few.iter().for_each(&mut test);
        if let Some(crowd) = &self.crowd {
            (crowd.hint(row)).for_each_candidate(crowd.all.len(), |index| test(&crowd.all[index]));
        }
    }

    /// Shows each set that `row` is in, and gives it the sets of `last` instead, which is left in none.
    ///
    /// It is not inlined, so that a table without sparse components does not pay for its registers.
    #[inline(never)]
    pub fn replace_row(&mut self, row: usize, last: usize, mut was_in: impl FnMut(u32)) {
        for presence in &mut self.few {
            if presence.take(row) {
                was_in(presence.set);
            }
            if presence.take(last) {
                presence.insert(row);
            }
        }
        if let Some(crowd) = &mut self.crowd {
            crowd.replace_row(row, last, was_in);
        }
    }

    /// Exchanges the sets of `row` and of `last`, which is the last row.
    #[inline]
    pub fn swap_rows(&mut self, row: usize, last: usize) {
        for presence in &mut self.few {
            if presence.contains(row) != presence.contains(last) {
                let (from, to) = if presence.contains(row) {
                    (row, last)
                } else {
                    (last, row)
                };
                presence.insert(to);
                presence.remove(from);
            }
        }
        if let Some(crowd) = self.crowd.as_mut().filter(|_| row != last) {
            // The row past the end holds the sets of `row` meanwhile.
            for (to, from) in [(last + 1, row), (row, last), (last, last + 1)] {
                crowd.replace_row(to, from, |_| {});
            }
        }
    }

    pub fn shrink_to_fit(&mut self) {
        let Self { few, crowd } = mem::take(self);
        let all = few
            .into_iter()
            .chain(crowd.into_iter().flat_map(|it| it.all));
        for mut presence in all.filter(|presence| presence.count != 0) {
            presence.rows.shrink_to_fit();
            self.adopt(presence);
        }
        self.few.shrink_to_fit();
        if let Some(crowd) = &mut self.crowd {
            crowd.all.shrink_to_fit();
            crowd.hints.shrink_to_fit();
        }
    }
}

#[cfg(test)]
mod tests;
