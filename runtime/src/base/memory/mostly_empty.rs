//! An array with a place for every entity or row, whose memory follows the places in use.

use std::mem;

use super::{LargeVec, prefetch};

/// The items of a page.
const PAGE: usize = 256;

/// The front grows to an index only if one in so many places up to there would be in use.
const PLACES_PER_ITEM: usize = 64;

struct Page<T> {
    items: [T; PAGE],
    used: usize,
}

/// An endless array, in which `T::default()` marks an empty place.
///
/// Dense items are in one plain array, the front. Those beyond it are in pages, which exist only while
/// they have items. No page overlaps the front.
pub(crate) struct MostlyEmpty<T: Copy> {
    front: LargeVec<T>,
    /// By `index / PAGE`.
    pages: Vec<Option<Box<Page<T>>>>,
    /// The last page to become empty, so that an item that comes and goes allocates nothing.
    spare: Option<Box<Page<T>>>,
}

impl<T: Copy> Default for MostlyEmpty<T> {
    fn default() -> Self {
        Self {
            front: LargeVec::new(),
            pages: Vec::new(),
            spare: None,
        }
    }
}

impl<T: Copy + Default + PartialEq> MostlyEmpty<T> {
    /// It only loads, so that the compiler removes it where nobody uses the answer.
    #[inline(always)]
    pub fn get(&self, index: usize) -> T {
        self.place(index).copied().unwrap_or_default()
    }

    #[inline(always)]
    fn place(&self, index: usize) -> Option<&T> {
        self.front.get(index).or_else(|| {
            std::hint::cold_path();
            Some(&self.pages.get(index / PAGE)?.as_ref()?.items[index % PAGE])
        })
    }

    /// The first places, which can be written with no upkeep.
    #[inline(always)]
    pub fn front_mut(&mut self) -> &mut [T] {
        &mut self.front
    }

    #[inline(always)]
    pub fn prefetch(&self, index: usize) {
        if let Some(place) = self.place(index) {
            prefetch(place);
        }
    }

    /// Replaces an item with what `change` makes of it, and returns the old one. `used` is about how
    /// many places are in use.
    #[inline(always)]
    pub fn update(&mut self, index: usize, used: usize, change: impl FnOnce(T) -> T) -> T {
        match self.front.get_mut(index) {
            Some(item) => mem::replace(item, change(*item)),
            None => self.update_beyond(index, used, change),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, used: usize, item: T) {
        self.update(index, used, move |_| item);
    }

    #[cold]
    #[inline(never)]
    fn update_beyond(&mut self, index: usize, used: usize, change: impl FnOnce(T) -> T) -> T {
        let old = self.get(index);
        let new = change(old);
        if new != old {
            self.set_beyond(index, used, new);
        }
        old
    }

    fn set_beyond(&mut self, index: usize, used: usize, item: T) {
        let (empty, number) = (T::default(), index / PAGE);
        if number == 0 || index / PLACES_PER_ITEM <= used {
            let paged = (self.pages.len() * PAGE).min(used.saturating_mul(PLACES_PER_ITEM));
            self.extend_front(index.max(paged.saturating_sub(1)));
            self.front[index] = item;
            return;
        }
        if number >= self.pages.len() {
            self.pages.resize_with(number + 1, || None);
        }
        let page = self.pages[number].get_or_insert_with(|| {
            let items = [empty; PAGE];
            (self.spare.take()).unwrap_or_else(|| Box::new(Page { items, used: 0 }))
        });
        let old = mem::replace(&mut page.items[index % PAGE], item);
        page.used = page.used + usize::from(item != empty) - usize::from(old != empty);
        if page.used == 0 {
            self.spare = self.pages[number].take();
        }
    }

    /// The front ends within the first page, so that a small world stays small, or else with a page.
    fn extend_front(&mut self, index: usize) {
        let covered = self.front.len() / PAGE;
        let length = if index < PAGE {
            (index + 1).next_power_of_two()
        } else {
            (index + 1).next_multiple_of(PAGE)
        };
        self.front.resize(length, T::default());
        let places = self.front.chunks_exact_mut(PAGE).zip(&mut self.pages);
        for (places, page) in places.skip(covered) {
            if let Some(page) = page.take() {
                places.copy_from_slice(&page.items);
            }
        }
    }

    /// Leaves the room that the items would have if they had all just been set.
    pub fn shrink_to_fit(&mut self) {
        let old = mem::take(self);
        let pages = old.pages.iter().enumerate();
        let pages =
            pages.filter_map(|(number, page)| Some((number * PAGE, &page.as_ref()?.items[..])));
        let items = ([(0, &old.front[..])].into_iter().chain(pages))
            .flat_map(|(first, items)| (first..).zip(items))
            .filter(|&(_, &item)| item != T::default());
        let used = items.clone().count();
        items.for_each(|(index, &item)| self.set(index, used, item));
        self.front.shrink_to_fit();
        self.pages.shrink_to_fit();
    }

    pub fn bytes(&self) -> usize {
        let pages = self.pages.iter().chain([&self.spare]).flatten().count();
        self.front.capacity() * size_of::<T>()
            + size_of_val(&self.pages[..])
            + pages * size_of::<Page<T>>()
    }

    /// How many places take memory.
    #[cfg(test)]
    pub fn room(&self) -> usize {
        self.front.capacity() + self.pages.iter().chain([&self.spare]).flatten().count() * PAGE
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_agrees_with_a_map() {
        let mut random = fastrand::Rng::with_seed(17);
        for places in [10, 3 * PAGE, 40 * PAGE] {
            let (mut array, mut model) = (MostlyEmpty::<u32>::default(), BTreeMap::new());
            let candidates = [(); 150].map(|()| random.usize(..places));
            for step in 0..1500 {
                let index = random.choice(candidates).unwrap();
                // It fills up, and then empties again.
                let item = random.u32(1..) * u32::from(random.u32(..1500) > step);
                let old = array.update(index, model.len(), |_| item);
                assert_eq!(old, model.insert(index, item).unwrap_or(0));
                model.retain(|_, item| *item != 0);
                if step % 300 == 299 {
                    array.shrink_to_fit();
                }
                for index in candidates.iter().step_by(7) {
                    assert_eq!(array.get(*index), model.get(index).copied().unwrap_or(0));
                }
            }
        }
    }

    #[test]
    fn an_item_that_wanders_leaves_no_room_behind() {
        let mut array = MostlyEmpty::<u32>::default();
        for index in 1..100 * PAGE {
            array.set(index, 1, 7);
            array.set(index - 1, 2, 0);
        }
        assert!(array.room() <= 3 * PAGE);
    }

    #[test]
    fn dense_items_end_up_in_the_front() {
        let mut array = MostlyEmpty::<u32>::default();
        for (used, index) in (0..100 * PAGE).rev().enumerate() {
            array.set(index, used, 7);
        }
        assert!(array.front.len() >= 98 * PAGE);
    }
}
