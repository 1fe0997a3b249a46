//! The hash of each value of one type, and their sum.
//!
//! A sum does not care in what order it was made, and one term can be exchanged for another.

use std::mem;

use crate::base::entity::{Entity, Mirror};

/// A value's owner and hash.
type Term = Option<(Entity, u64)>;

#[derive(Clone)]
pub(super) struct TypeHashes {
    pub name: &'static str,
    /// One type can be listed both as a component and as a resource.
    pub is_resource: bool,
    /// A resource's hash is at index 0.
    pub by_owner: Mirror<u64>,
    pub sum: u64,
}

impl TypeHashes {
    #[inline]
    fn replace(&mut self, index: usize, new: Term) -> Term {
        let hash = |term: Term| term.map_or(0, |(_, hash)| hash);
        let old = self.by_owner.replace(index, new);
        self.sum = self.sum.wrapping_sub(hash(old)).wrapping_add(hash(new));
        old
    }
}

/// What some updates overwrote, oldest first.
#[derive(Default)]
pub(crate) struct HashLog {
    /// Each is a hash that an entity had, unless its place is in `vacant`.
    terms: Vec<(Entity, u64)>,
    /// The places of the terms whose entity index had no hash, ascending.
    vacant: Vec<usize>,
    /// Where each run of terms of one type starts, and the type's number.
    runs: Vec<(usize, u32)>,
}

impl HashLog {
    fn begin_run(&mut self, type_number: u32) {
        if self
            .runs
            .last()
            .is_none_or(|&(_, last)| last != type_number)
        {
            self.runs.push((self.terms.len(), type_number));
        }
    }
}

#[cfg(feature = "ggrs")]
impl HashLog {
    /// An empty log with room for as much as this one has.
    pub fn successor(&self) -> Self {
        let mut next = Self::default();
        next.reserve_for([self]);
        next
    }

    /// Makes room for about as much again as `logs` have.
    pub fn reserve_for<'a>(&mut self, logs: impl IntoIterator<Item = &'a Self>) {
        let terms: usize = logs.into_iter().map(|log| log.terms.len()).sum();
        self.terms.reserve_exact(terms + terms / 8);
    }

    pub(super) fn undo(&self, types: &mut [TypeHashes]) {
        let (mut vacant, mut end) = (self.vacant.iter().rev().peekable(), self.terms.len());
        for &(start, type_number) in self.runs.iter().rev() {
            for place in (start..mem::replace(&mut end, start)).rev() {
                let (owner, hash) = self.terms[place];
                let old = vacant
                    .next_if_eq(&&place)
                    .is_none()
                    .then_some((owner, hash));
                types[type_number as usize].replace(owner.index(), old);
            }
        }
    }
}

/// Changes the hashes of one type, and notes what they were in `log`.
pub(super) struct HashWriter<'a> {
    pub hashes: &'a mut TypeHashes,
    pub type_number: u32,
    pub log: Option<&'a mut HashLog>,
}

impl HashWriter<'_> {
    /// Like `set` for each of `rows`, and quicker for the owners that have a hash and keep one.
    #[inline]
    pub fn set_all(&mut self, rows: impl Iterator<Item = (Entity, Option<u64>)>) {
        if let Some(log) = &mut self.log {
            log.begin_run(self.type_number);
        }
        let mut growth = 0_u64;
        for (owner, hash) in rows {
            let (Some(new), Some(kept)) = (hash, self.hashes.by_owner.get_mut(owner)) else {
                self.set(owner, hash);
                continue;
            };
            let old = mem::replace(kept, new);
            growth = growth.wrapping_add(new.wrapping_sub(old));
            if let Some(log) = &mut self.log
                && old != new
            {
                log.terms.push((owner, old));
            }
        }
        self.hashes.sum = self.hashes.sum.wrapping_add(growth);
    }

    /// `None` removes the hash of `owner`, but not that of a later entity with the same index.
    #[inline(never)]
    pub fn set(&mut self, owner: Entity, hash: Option<u64>) {
        if hash.is_none() && self.hashes.by_owner.get(owner).is_none() {
            return;
        }
        let new = hash.map(|hash| (owner, hash));
        let old = self.hashes.replace(owner.index(), new);
        if let Some(log) = &mut self.log
            && old != new
        {
            log.begin_run(self.type_number);
            if old.is_none() {
                log.vacant.push(log.terms.len());
            }
            log.terms.push(old.unwrap_or((owner, 0)));
        }
    }

    pub fn clear(&mut self) {
        let owners: Vec<_> = self.hashes.by_owner.iter().map(|(it, _)| it).collect();
        owners.into_iter().for_each(|owner| self.set(owner, None));
    }
}
