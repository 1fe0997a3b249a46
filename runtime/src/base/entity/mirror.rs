//! A reader's own copy of one value for each entity.
//!
//! A feed tells only present values. Putting one into a mirror gives back the old one, so the
//! reader has both. To be rewound, it pushes what `replace` returns onto an `UndoStack`.

use std::{collections::BTreeMap, mem, num::NonZeroU32};

use super::Entity;

/// Pages keep a mirror of a few entities small in a large world.
const PAGE: usize = 256;

/// A generation, and its value.
type Entry<V> = Option<(NonZeroU32, V)>;

/// A map from entities that holds one generation of each entity index.
#[derive(Clone)]
pub(crate) struct Mirror<V> {
    pages: Vec<Page<V>>,
    /// The entries of the nearly empty pages that `shrink_to_fit` has freed, by entity index.
    scattered: BTreeMap<usize, Entry<V>>,
    len: usize,
}

#[derive(Clone)]
struct Page<V> {
    /// `None` while `len` is 0.
    entries: Option<Box<[Entry<V>; PAGE]>>,
    len: usize,
}

impl<V> Mirror<V> {
    pub fn new() -> Self {
        Self {
            pages: Vec::new(),
            scattered: BTreeMap::new(),
            len: 0,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// The memory of its pages.
    pub fn bytes(&self) -> usize {
        let filled = self.pages.iter().flat_map(|page| &page.entries).count();
        self.pages.capacity() * size_of::<Page<V>>() + filled * size_of::<[Entry<V>; PAGE]>()
    }

    #[inline]
    fn entry(&self, index: usize) -> Option<&Entry<V>> {
        match &self.pages.get(index / PAGE)?.entries {
            Some(entries) => Some(&entries[index % PAGE]),
            None => self.scattered.get(&index),
        }
    }

    /// Starts to load the entry of `entity`, so that the cache misses of a batch overlap.
    #[inline]
    pub fn prefetch(&self, entity: Entity) {
        if let Some(entry) = self.entry(entity.index()) {
            crate::base::memory::prefetch(std::ptr::from_ref(entry));
        }
    }

    /// Whichever generation has this entity index, and its value.
    #[inline]
    pub fn at(&self, index: usize) -> Option<(Entity, &V)> {
        let (generation, value) = self.entry(index)?.as_ref()?;
        Some((Entity::new(index as u32, generation.get()), value))
    }

    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&V> {
        let (generation, value) = self.entry(entity.index())?.as_ref()?;
        (generation.get() == entity.generation()).then_some(value)
    }

    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut V> {
        let entry = match &mut self.pages.get_mut(entity.index() / PAGE)?.entries {
            Some(entries) => &mut entries[entity.index() % PAGE],
            None => self.scattered.get_mut(&entity.index())?,
        };
        let (generation, value) = entry.as_mut()?;
        (generation.get() == entity.generation()).then_some(value)
    }

    /// Ascending. `for_each` is faster than a `for` loop.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &V)> {
        #[inline]
        fn filled<V>(index: usize, entry: &Entry<V>) -> Option<(Entity, &V)> {
            let (generation, value) = entry.as_ref()?;
            Some((Entity::new(index as u32, generation.get()), value))
        }
        self.pages.iter().enumerate().flat_map(|(number, page)| {
            let first = number * PAGE;
            let entries = page
                .entries
                .as_ref()
                .map_or(&[][..], |entries| &entries[..]);
            let paged = entries.iter().enumerate();
            let scattered = self.scattered.range(first..first + PAGE);
            (paged.filter_map(move |(offset, entry)| filled(first + offset, entry)))
                .chain(scattered.filter_map(|(&index, entry)| filled(index, entry)))
        })
    }

    /// Sets the entity's value, or with `None` removes it. Returns what that displaces: its old
    /// value, or that of another generation. A removal leaves other generations alone.
    #[inline]
    pub fn set(&mut self, entity: Entity, value: Option<V>) -> Option<(Entity, V)> {
        if value.is_none() {
            self.get(entity)?;
        }
        self.replace(entity.index(), value.map(|value| (entity, value)))
    }

    /// Sets all that is known of one entity index, and returns what was.
    #[inline]
    pub fn replace(&mut self, index: usize, new: Option<(Entity, V)>) -> Option<(Entity, V)> {
        let (page, added) = (index / PAGE, usize::from(new.is_some()));
        if self.pages.get(page).is_none_or(|it| it.entries.is_none()) {
            self.allocate(page);
        }
        let page = &mut self.pages[page];
        let new = new.and_then(|(it, value)| Some((NonZeroU32::new(it.generation())?, value)));
        let old = mem::replace(&mut page.entries.as_mut()?[index % PAGE], new);
        let removed = usize::from(old.is_some());
        if added != removed {
            page.len = page.len + added - removed;
            self.len = self.len + added - removed;
        }
        if page.len == 0 {
            page.entries = None;
        }
        old.map(|(generation, value)| (Entity::new(index as u32, generation.get()), value))
    }

    #[cold]
    fn allocate(&mut self, page: usize) {
        self.pages
            .resize_with(self.pages.len().max(page + 1), || Page {
                entries: None,
                len: 0,
            });
        // Made on the heap, as a page of large values could overflow the stack.
        let mut entries: Box<[_]> = (0..PAGE).map(|_| None).collect();
        for (index, entry) in
            (self.scattered).extract_if(page * PAGE..(page + 1) * PAGE, |_, _| true)
        {
            entries[index % PAGE] = entry;
            self.pages[page].len += 1;
        }
        self.pages[page].entries = entries.try_into().ok();
    }

    /// Frees the pages that are nearly empty. A write to one brings it back.
    pub fn shrink_to_fit(&mut self) {
        for (number, page) in self.pages.iter_mut().enumerate() {
            if let Some(entries) = page.entries.take_if(|_| page.len < PAGE / 4) {
                let entries = (number * PAGE..).zip(entries as Box<[Entry<V>]>);
                self.scattered
                    .extend(entries.filter(|(_, it)| it.is_some()));
                page.len = 0;
            }
        }
        let paged = self.pages.iter().rposition(|page| page.len != 0);
        let last = paged.max(self.scattered.keys().last().map(|index| index / PAGE));
        self.pages.truncate(last.map_or(0, |last| last + 1));
        self.pages.shrink_to_fit();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_pages_with_members_take_memory() {
        let (old, new) = (Entity::new(100_000, 1), Entity::new(100_000, 2));
        let mut mirror = Mirror::new();
        let pages = |mirror: &Mirror<u8>| mirror.pages.iter().flat_map(|p| &p.entries).count();
        assert_eq!(mirror.set(old, Some(1)), None);
        assert_eq!(mirror.set(new, Some(2)), Some((old, 1)));
        assert_eq!((mirror.set(old, None), pages(&mirror)), (None, 1));
        assert_eq!((mirror.set(new, None), pages(&mirror)), (Some((new, 2)), 0));
    }

    #[test]
    fn it_agrees_with_a_plain_map_across_shrinks() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut mirror, mut plain) = (Mirror::new(), BTreeMap::new());
        for step in 0..5_000 {
            let index = rng.usize(..40).pow(2);
            let new = rng.bool().then_some((Entity::new(index as u32, 1), step));
            assert_eq!(
                mirror.at(index).map(|(e, v)| (e, *v)),
                plain.get(&index).copied()
            );
            assert_eq!(mirror.replace(index, new), plain.remove(&index));
            plain.extend(new.map(|new| (index, new)));
            assert_eq!(mirror.len(), plain.len());
            if step % 7 == 0 {
                mirror.shrink_to_fit();
            }
        }
    }
}
