//! Finds the first write of each field after some time, without walking a chain.

use super::{KeptNode, Link};

/// One node of a chain, under a key that ascends with the time of the write.
pub(crate) struct IndexedWrite<K> {
    pub key: K,
    pub link: Link,
    /// 0 for the whole value, and otherwise the field's number plus one.
    part: u8,
}

/// The nodes of one chain, oldest first.
pub(crate) struct WriteIndex<K> {
    writes: Vec<IndexedWrite<K>>,
    /// For each part, its indexes in `writes`. It is empty until a field is written alone.
    by_part: Vec<Vec<usize>>,
}

impl<K> Default for WriteIndex<K> {
    fn default() -> Self {
        let (writes, by_part) = Default::default();
        Self { writes, by_part }
    }
}

impl<K> WriteIndex<K> {
    #[inline]
    pub fn writes(&self) -> &[IndexedWrite<K>] {
        &self.writes
    }

    /// Adds nodes that are newer than all that it has. They come newest first, as on a chain.
    pub fn append<'a>(&mut self, nodes: impl Iterator<Item = (K, KeptNode<'a>)>) {
        let start = self.writes.len();
        self.writes.extend(nodes.map(|(key, node)| IndexedWrite {
            key,
            link: node.link,
            part: node.field().map_or(0, |field| field as u8 + 1),
        }));
        self.writes[start..].reverse();
        self.index_parts(start);
    }

    /// Brings `by_part` up to date with the writes from `start` on.
    fn index_parts(&mut self, mut start: usize) {
        if self.by_part.is_empty() {
            if self.writes[start..].iter().all(|write| write.part == 0) {
                return;
            }
            start = 0;
        }
        for (index, write) in self.writes.iter().enumerate().skip(start) {
            let part = usize::from(write.part);
            if part >= self.by_part.len() {
                self.by_part.resize_with(part + 1, Vec::new);
            }
            self.by_part[part].push(index);
        }
    }

    /// The nodes that make up the value before write number `start`, newest first: the first whole
    /// value from there on, and the first node of each field that was written before that.
    pub fn first_writes(&self, start: usize) -> impl Iterator<Item = Link> + use<K> {
        let first = |all: &Vec<usize>| all.get(all.partition_point(|&it| it < start)).copied();
        let whole = self.by_part.first().map_or(Some(start), first);
        let mut fields: Vec<_> = (self.by_part.iter().skip(1).filter_map(first))
            .filter(|&field| whole.is_none_or(|whole| field < whole))
            .map(|field| (field, self.writes[field].link))
            .collect();
        fields.sort_unstable();
        let whole = whole.and_then(|whole| Some(self.writes.get(whole)?.link));
        (whole.into_iter()).chain(fields.into_iter().rev().map(|(_, link)| link))
    }

    /// Takes the newest write, if its key `is_wanted`.
    pub fn pop_if(&mut self, is_wanted: impl FnOnce(&K) -> bool) -> Option<IndexedWrite<K>> {
        let write = self.writes.pop_if(|write| is_wanted(&write.key))?;
        if let Some(indexes) = self.by_part.get_mut(usize::from(write.part)) {
            indexes.pop();
        }
        Some(write)
    }

    /// Drops the oldest `count` writes.
    pub fn forget(&mut self, count: usize) {
        self.writes.drain(..count);
        self.writes.shrink_to(2 * self.writes.len());
        self.by_part.clear();
        self.index_parts(0);
    }

    pub fn bytes(&self) -> usize {
        self.writes.capacity() * size_of::<IndexedWrite<K>>()
            + self.by_part.capacity() * size_of::<Vec<usize>>()
            + self.by_part.iter().map(Vec::capacity).sum::<usize>() * size_of::<usize>()
    }
}
