//! A list of sources from which any one can be removed without moving the others.

use std::{
    fmt, iter,
    ops::{Deref, DerefMut},
    slice,
    sync::OnceLock,
};

use super::sources::{RelationshipSourceCollection, Sources};
use crate::base::entity::{Entity, EntityHashMap};

/// A list of up to so many is quicker to search and shift than to leave gaps in.
const SHORT: usize = 64;

/// Up to so many gaps are quicker to search for one by one than to look up.
const FEW_GAPS: usize = 4;

/// What [`Children`](super::Children) keeps its entities in. Use it in place of a `Vec<Entity>` in a
/// target that has thousands of sources.
///
/// It derefs to a slice. Unlinking any source takes constant time on average. If some have left the
/// middle of a long list, the next read of the slice closes those gaps in one pass.
#[derive(Default)]
pub struct EntityList {
    /// The list is `slots[start..]`, less what is in `gaps`.
    slots: Vec<Entity>,
    start: usize,
    gaps: Option<Box<Gaps>>,
}

#[derive(Default)]
struct Gaps {
    /// Each stands for the first slot that has it, as an entity that came back is in a later one.
    gone: Vec<Entity>,
    /// The list itself, once somebody has read it.
    closed: OnceLock<Vec<Entity>>,
}

fn without(slots: &[Entity], gone: &[Entity]) -> Vec<Entity> {
    let mut list = slots.to_vec();
    if gone.len() <= FEW_GAPS {
        for entity in gone {
            let index = list.iter().position(|it| it == entity);
            index.map(|index| list.remove(index));
        }
        return list;
    }
    let mut counts = EntityHashMap::<usize>::with_capacity(gone.len());
    for &entity in gone {
        *counts.entry(entity).or_default() += 1;
    }
    list.retain(|entity| match counts.get_mut(entity) {
        None | Some(0) => true,
        Some(count) => {
            *count -= 1;
            false
        }
    });
    list
}

impl EntityList {
    #[inline]
    fn close_gaps(&mut self) {
        #[cold]
        fn close(list: &mut EntityList, Gaps { gone, closed }: Gaps) {
            let slots = &list.slots[list.start..];
            *list = (closed.into_inner().unwrap_or_else(|| without(slots, &gone))).into();
        }

        if let Some(gaps) = self.gaps.take() {
            close(self, *gaps);
        }
    }

    /// Comes before an edit of the slots, which would leave a reader's copy out of date.
    #[inline]
    fn close_gaps_if_read(&mut self) {
        if (self.gaps.as_ref()).is_some_and(|gaps| gaps.closed.get().is_some()) {
            self.close_gaps();
        }
    }

    #[inline]
    fn push(&mut self, entity: Entity) {
        self.close_gaps_if_read();
        let is_full = self.slots.len() == self.slots.capacity();
        if is_full && self.start > self.slots.len() / 2 {
            self.slots.drain(..std::mem::take(&mut self.start));
        }
        self.slots.push(entity);
    }

    fn remove_from_long(&mut self, source: Entity) {
        self.close_gaps_if_read();
        if self.slots[self.start] == source {
            self.start += 1;
        } else if self.slots.pop_if(|last| *last == source).is_none() {
            self.gaps.get_or_insert_default().gone.push(source);
        }
        if (self.gaps.as_ref()).is_some_and(|gaps| gaps.gone.len() > self.source_count()) {
            self.close_gaps();
        }
    }
}

impl RelationshipSourceCollection for EntityList {}

impl Sources for EntityList {
    #[inline]
    fn with_room(capacity: usize) -> Self {
        Vec::with_capacity(capacity).into()
    }

    #[inline]
    fn sources(&self) -> &[Entity] {
        self
    }

    #[inline]
    fn sources_mut(&mut self) -> &mut [Entity] {
        self
    }

    #[inline]
    fn end_address(&self) -> *const Entity {
        self.slots.as_ptr_range().end
    }

    #[inline]
    fn source_count(&self) -> usize {
        self.slots.len() - self.start - self.gaps.as_ref().map_or(0, |gaps| gaps.gone.len())
    }

    #[inline]
    fn insert_source(&mut self, index: usize, source: Entity) {
        let count = self.source_count();
        if index == count {
            return self.push(source);
        }
        self.close_gaps();
        if count <= SHORT || index > count / 2 {
            return self.slots.insert(self.start + index, source);
        }
        if self.start == 0 {
            self.start = count / 2;
            self.slots.splice(..0, iter::repeat_n(source, self.start));
        }
        self.start -= 1;
        let front = &mut self[..=index];
        front.copy_within(1.., 0);
        front[index] = source;
    }

    #[inline]
    fn remove_source_at(&mut self, index: usize) -> Entity {
        let source = self.sources_mut()[index];
        let count = self.source_count();
        if count > SHORT && index < count / 2 {
            self.copy_within(..index, 1);
            self.start += 1;
        } else {
            self.slots.remove(self.start + index);
        }
        source
    }

    #[inline]
    fn remove_member(&mut self, source: Entity) {
        if self.source_count() > SHORT {
            return self.remove_from_long(source);
        }
        // One pass with no branch on the contents, which are likely still on their way from memory.
        let (list, mut kept) = (self.sources_mut(), 0);
        for index in 0..list.len() {
            let entity = list[index];
            list[kept] = entity;
            kept += usize::from(entity != source);
        }
        self.slots.truncate(self.start + kept);
    }
}

impl Deref for EntityList {
    type Target = [Entity];

    #[inline]
    fn deref(&self) -> &[Entity] {
        let slots = &self.slots[self.start..];
        match &self.gaps {
            None => slots,
            Some(gaps) => gaps.closed.get_or_init(|| without(slots, &gaps.gone)),
        }
    }
}

impl DerefMut for EntityList {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Entity] {
        self.close_gaps();
        &mut self.slots[self.start..]
    }
}

impl From<Vec<Entity>> for EntityList {
    #[inline]
    fn from(slots: Vec<Entity>) -> Self {
        let (start, gaps) = (0, None);
        Self { slots, start, gaps }
    }
}

impl<'a> IntoIterator for &'a EntityList {
    type Item = &'a Entity;
    type IntoIter = slice::Iter<'a, Entity>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl Clone for EntityList {
    fn clone(&self) -> Self {
        self.to_vec().into()
    }
}

impl PartialEq for EntityList {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for EntityList {}

impl fmt::Debug for EntityList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for EntityList {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for EntityList {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from)
    }
}
