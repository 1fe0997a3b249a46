//! Which pages were written in which frames, in a grid of a fixed size.

use fixedbitset::FixedBitSet;

/// The pages are cut into so many bands, whatever their number.
pub(super) const BANDS: usize = 128;

/// Beyond so many, neighbouring columns merge.
const MOST_COLUMNS: u64 = 128;

#[derive(Clone, Default)]
pub(super) struct HeatMap {
    /// For each band, the share of its pages with a write, summed over the column's frames. The
    /// columns after the last write are left out.
    columns: Vec<[f32; BANDS]>,
    /// A column has `1 << shift` frames.
    shift: u32,
}

impl HeatMap {
    /// Notes which of so many `pages` are `dirty` in the frame with the number `frame`.
    pub fn add(&mut self, frame: u64, dirty: &FixedBitSet, pages: usize) {
        for (band, sum) in self.column_of(frame).iter_mut().enumerate() {
            let [first, end] =
                [band, band + 1].map(|band| band as u64 * pages as u64 / BANDS as u64);
            // With fewer pages than bands, several bands show one page.
            let pages = first as usize..end.max(first + 1) as usize;
            *sum += dirty.count_ones(pages.clone()) as f32 / pages.len() as f32;
        }
    }

    fn column_of(&mut self, frame: u64) -> &mut [f32; BANDS] {
        while frame >> self.shift >= MOST_COLUMNS {
            let merge = |pair: &[[f32; BANDS]]| {
                std::array::from_fn(|band| pair.iter().map(|column| column[band]).sum())
            };
            self.columns = self.columns.chunks(2).map(merge).collect();
            self.shift += 1;
        }
        let index = (frame >> self.shift) as usize;
        self.columns
            .resize(self.columns.len().max(index + 1), [0.0; BANDS]);
        &mut self.columns[index]
    }

    /// For a run of so many frames, at least one: each column's mean share in each band.
    pub fn shares(&self, frames: u64) -> Vec<[f32; BANDS]> {
        let mut whole = self.clone();
        whole.column_of(frames - 1);
        let mean = |(sums, index): ([f32; BANDS], u64)| {
            let in_column = (frames - (index << whole.shift)).min(1 << whole.shift);
            sums.map(|sum| sum / in_column as f32)
        };
        whole.columns.into_iter().zip(0..).map(mean).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_keeps_the_mean_of_each_stretch_of_frames() {
        let mut random = fastrand::Rng::with_seed(2);
        for (frames, in_column) in [(1, 1), (128, 1), (129, 2), (1_003, 8), (5_000, 64)] {
            let mut map = HeatMap::default();
            // Two pages a band. The last tenth of the run is quiet.
            let page_of = |frame| (frame * 10 <= frames * 9).then(|| random.usize(..2 * BANDS));
            let written: Vec<Option<usize>> = (0..frames).map(page_of).collect();
            for (page, frame) in written.iter().zip(0..) {
                if let Some(page) = *page {
                    let mut dirty = FixedBitSet::with_capacity(2 * BANDS);
                    dirty.insert(page);
                    map.add(frame, &dirty, 2 * BANDS);
                }
            }

            let expected = written.chunks(in_column).map(|frames| {
                std::array::from_fn(|band| {
                    let hits = frames.iter().flatten().filter(|&page| page / 2 == band);
                    hits.count() as f32 / 2.0 / frames.len() as f32
                })
            });
            assert_eq!(map.shares(frames), Vec::from_iter(expected));
        }
    }
}
