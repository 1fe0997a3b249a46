//! The reverse map of an index: what it knows of each entity.

use std::num::NonZeroU32;

use super::bytes;
use crate::base::entity::Entity;

/// Pages keep an index of a few entities small in a large world.
const PAGE: usize = 256;

/// A generation, and its value.
type Slot<V> = Option<(NonZeroU32, V)>;

/// A map from entities that holds one generation of each entity index.
pub(super) struct Members<V> {
    pages: Vec<Page<V>>,
    len: usize,
}

struct Page<V> {
    /// `None` while `len` is 0.
    slots: Option<Box<[Slot<V>; PAGE]>>,
    len: usize,
}

impl<V> Members<V> {
    pub fn new() -> Self {
        Self {
            pages: Vec::new(),
            len: 0,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        let filled = self.pages.iter().filter(|page| page.slots.is_some());
        bytes::of_vec(&self.pages) + filled.count() * size_of::<[Slot<V>; PAGE]>()
    }

    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&V> {
        let slots = self.pages.get(entity.index() / PAGE)?.slots.as_ref()?;
        let (generation, value) = slots[entity.index() % PAGE].as_ref()?;
        (generation.get() == entity.generation()).then_some(value)
    }

    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut V> {
        let slots = self.pages.get_mut(entity.index() / PAGE)?.slots.as_mut()?;
        let (generation, value) = slots[entity.index() % PAGE].as_mut()?;
        (generation.get() == entity.generation()).then_some(value)
    }

    /// Returns what this displaces: the entity's old value, or that of another generation.
    #[inline]
    pub fn insert(&mut self, entity: Entity, value: V) -> Option<(Entity, V)> {
        let index = entity.index();
        if index / PAGE >= self.pages.len() {
            self.pages.resize_with(index / PAGE + 1, || Page {
                slots: None,
                len: 0,
            });
        }
        let page = &mut self.pages[index / PAGE];
        let generation = NonZeroU32::new(entity.generation()).expect("generations start at 1");
        let slot = &mut page.slots.get_or_insert_with(empty_page)[index % PAGE];
        let old = slot.replace((generation, value));
        page.len += usize::from(old.is_none());
        self.len += usize::from(old.is_none());
        old.map(|(generation, value)| (Entity::new(index as u32, generation.get()), value))
    }

    /// Inserts `value`, or with `None` removes the entity. Returns what that displaces.
    #[inline]
    pub fn exchange(&mut self, entity: Entity, value: Option<V>) -> Option<(Entity, V)> {
        match value {
            Some(value) => self.insert(entity, value),
            None => self.remove(entity).map(|old| (entity, old)),
        }
    }

    #[inline]
    pub fn remove(&mut self, entity: Entity) -> Option<V> {
        let page = self.pages.get_mut(entity.index() / PAGE)?;
        let (_, value) = page.slots.as_mut()?[entity.index() % PAGE]
            .take_if(|(generation, _)| generation.get() == entity.generation())?;
        self.len -= 1;
        page.len -= 1;
        if page.len == 0 {
            page.slots = None;
        }
        Some(value)
    }
}

/// Made on the heap, as a page of large keys could overflow the stack.
#[cold]
fn empty_page<V>() -> Box<[Slot<V>; PAGE]> {
    let slots: Box<[Slot<V>]> = (0..PAGE).map(|_| None).collect();
    slots.try_into().ok().expect("it has `PAGE` slots")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_pages_with_members_take_memory() {
        let (old, new) = (Entity::new(100_000, 1), Entity::new(100_000, 2));
        let mut members = Members::new();
        let pages = |members: &Members<u8>| members.pages.iter().flat_map(|p| &p.slots).count();
        assert_eq!(members.insert(old, 1), None);
        assert_eq!(members.insert(new, 2), Some((old, 1)));
        assert_eq!((members.remove(old), pages(&members)), (None, 1));
        assert_eq!((members.remove(new), pages(&members)), (Some(2), 0));
    }
}
