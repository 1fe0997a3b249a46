//! The hash of each value of one type, and their sum.
//!
//! A sum does not care in what order it was made, and one term can be exchanged for another.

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

/// What some updates overwrote, oldest first: the type's number, an entity index, and its term.
#[derive(Default)]
pub(crate) struct HashLog(Vec<(u32, u32, Term)>);

#[cfg(feature = "ggrs")]
impl HashLog {
    /// An empty log with room for as much as this one has.
    pub fn successor(&self) -> Self {
        Self(Vec::with_capacity(self.0.len() + self.0.len() / 8))
    }

    pub(super) fn undo(&self, types: &mut [TypeHashes]) {
        for &(type_number, index, old) in self.0.iter().rev() {
            types[type_number as usize].replace(index as usize, old);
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
    /// `None` removes the hash of `owner`, but not that of a later entity with the same index.
    #[inline]
    pub fn set(&mut self, owner: Entity, hash: Option<u64>) {
        if hash.is_none() && self.hashes.by_owner.get(owner).is_none() {
            return;
        }
        let new = hash.map(|hash| (owner, hash));
        let old = self.hashes.replace(owner.index(), new);
        if let Some(HashLog(log)) = self.log
            && old != new
        {
            log.push((self.type_number, owner.index() as u32, old));
        }
    }

    pub fn clear(&mut self) {
        let owners: Vec<_> = self.hashes.by_owner.iter().map(|(it, _)| it).collect();
        owners.into_iter().for_each(|owner| self.set(owner, None));
    }
}
