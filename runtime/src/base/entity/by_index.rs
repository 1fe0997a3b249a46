//! A table by the index of an entity, which can give back the room of any that it no longer needs.
//!
//! Unlike a `Mirror`, it knows no generations, and its look-up is cheap enough for a query's fetch.

const PAGE: usize = u64::BITS as usize;

/// Invariant: `values` has one item for each bit of `present`, in order.
struct Page<T> {
    present: u64,
    values: Box<[T]>,
}

impl<T> Default for Page<T> {
    fn default() -> Self {
        Self {
            present: 0,
            values: Box::default(),
        }
    }
}

impl<T> Page<T> {
    /// Empties the page, and gives what each of its indexes had.
    fn take(&mut self) -> impl Iterator<Item = Option<T>> + use<T> {
        let Self { present, values } = std::mem::take(self);
        let mut values = values.into_iter();
        (0..PAGE).map(move |bit| (present >> bit & 1 == 1).then(|| values.next())?)
    }
}

/// A write gives a default value to all the neighbours of its index, until the next `retain`.
pub(crate) struct ByIndex<T>(Vec<Page<T>>);

impl<T> Default for ByIndex<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Default> ByIndex<T> {
    /// It only loads, so that the compiler removes it where nobody uses the answer.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&T> {
        let (page, bit) = (self.0.get(index / PAGE)?, 1 << (index % PAGE));
        let position = match page.present {
            u64::MAX => index % PAGE,
            present if present & bit == 0 => return None,
            present => (present & (bit - 1)).count_ones() as usize,
        };
        page.values.get(position)
    }

    #[inline]
    pub fn get_or_default(&mut self, index: usize) -> &mut T {
        let page = index / PAGE;
        if self.0.get(page).is_none_or(|page| page.present != u64::MAX) {
            self.fill(page);
        }
        &mut self.0[page].values[index % PAGE]
    }

    #[cold]
    fn fill(&mut self, page: usize) {
        self.0
            .resize_with(self.0.len().max(page + 1), Page::default);
        let page = &mut self.0[page];
        page.values = page.take().map(Option::unwrap_or_default).collect();
        page.present = u64::MAX;
    }

    /// Frees the room of all that `keep` refuses.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, &T) -> bool) {
        for (number, page) in self.0.iter_mut().enumerate() {
            let mut present = 0;
            let kept = page.take().enumerate().filter_map(|(bit, value)| {
                let value = value.filter(|value| keep(number * PAGE + bit, value))?;
                present |= 1 << bit;
                Some(value)
            });
            page.values = kept.collect();
            page.present = present;
        }
        while self.0.pop_if(|page| page.present == 0).is_some() {}
        self.0.shrink_to_fit();
    }

    pub fn pages(&self) -> impl Iterator<Item = &[T]> {
        self.0.iter().map(|page| &*page.values)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().flat_map(|page| &mut page.values)
    }
}
