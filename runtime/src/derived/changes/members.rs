//! A set of entities that takes about a bit for each.

/// The entity indexes of one page.
const PAGE: usize = 1024;
const WORD: usize = u64::BITS as usize;

/// The generation at an index that has no member.
pub(super) const NOBODY: u32 = 0;

/// The generation of the member at each entity index.
///
/// A dead entity is in no other place, so the set must know its whole id. Generations start at 1 and
/// stay small, so each page packs them in as few bits as its highest needs.
#[derive(Clone, Default)]
pub(super) struct Members(Vec<Page>);

/// Each generation has 0, 1, 2, 4, 8, 16 or 32 bits. The length tells which.
#[derive(Clone, Default)]
struct Page(Box<[u64]>);

impl Page {
    #[inline]
    fn width(&self) -> usize {
        self.0.len() / (PAGE / WORD)
    }

    /// The highest generation that fits.
    #[inline]
    fn limit(&self) -> u64 {
        (1 << self.width()) - 1
    }

    #[inline]
    fn get(&self, at: usize) -> u32 {
        let bit = at * self.width();
        (self.0.get(bit / WORD)).map_or(NOBODY, |word| (word >> (bit % WORD) & self.limit()) as u32)
    }

    /// The generation must fit.
    #[inline]
    fn set(&mut self, at: usize, generation: u32) {
        let (bit, limit) = (at * self.width(), self.limit());
        if let Some(word) = self.0.get_mut(bit / WORD) {
            *word = *word & !(limit << (bit % WORD)) | u64::from(generation) << (bit % WORD);
        }
    }

    /// Changes to the least width that holds `highest`.
    #[cold]
    fn repack(&mut self, highest: u32) {
        let width = (highest.checked_ilog2()).map_or(0, |log| (log + 1).next_power_of_two());
        let mut packed = Self(vec![0; width as usize * PAGE / WORD].into());
        if self.width() != 0 {
            (0..PAGE).for_each(|at| packed.set(at, self.get(at)));
        }
        *self = packed;
    }
}

impl Members {
    #[inline]
    pub fn generation_at(&self, index: usize) -> u32 {
        (self.0.get(index / PAGE)).map_or(NOBODY, |page| page.get(index % PAGE))
    }

    /// Returns the generation that was there.
    #[inline]
    pub fn replace(&mut self, index: usize, generation: u32) -> u32 {
        let old = self.generation_at(index);
        if old != generation {
            if index / PAGE >= self.0.len() {
                self.0.resize_with(index / PAGE + 1, Page::default);
            }
            let page = &mut self.0[index / PAGE];
            if u64::from(generation) > page.limit() {
                page.repack(generation);
            }
            page.set(index % PAGE, generation);
        }
        old
    }

    pub fn bytes(&self) -> usize {
        let pages = self.0.iter().map(|page| size_of_val(&*page.0));
        self.0.capacity() * size_of::<Page>() + pages.sum::<usize>()
    }

    /// Each member's index and generation, ascending.
    #[cfg(feature = "save")]
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        let pages = self
            .0
            .iter()
            .enumerate()
            .filter(|(_, page)| page.width() != 0);
        pages
            .flat_map(|(number, page)| {
                (0..PAGE).map(move |at| ((number * PAGE + at) as u32, page.get(at)))
            })
            .filter(|&(_, generation)| generation != NOBODY)
    }

    pub fn shrink_to_fit(&mut self) {
        for page in self.0.iter_mut().filter(|page| page.width() != 0) {
            page.repack((0..PAGE).map(|at| page.get(at)).fold(NOBODY, u32::max));
        }
        while self.0.pop_if(|page| page.width() == 0).is_some() {}
        self.0.shrink_to_fit();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_plain_array_at_every_width() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut members, mut plain) = (Members::default(), [NOBODY; 3 * PAGE]);
        for bits in (1..=32).chain([1]) {
            for (index, known) in plain.iter_mut().enumerate() {
                let generation = rng.u32(..) >> (32 - bits);
                assert_eq!(members.replace(index, generation), *known);
                *known = generation;
            }
            members.shrink_to_fit();
            let width = usize::next_power_of_two(bits);
            assert!(members.0.iter().all(|page| page.width() == width));
        }
    }
}
