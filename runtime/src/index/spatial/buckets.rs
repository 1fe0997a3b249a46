//! Points sorted into a flat grid that suits one distance, to find those that are near each other.
//!
//! A cell is a little wider than the distance, so near points are in cells that touch. The grid is
//! wound around one array of buckets: a step along the first axis leads to the next bucket, and a step
//! along another a fixed way further. Far cells share buckets, which only costs tests of distance.

use std::ops::Range;

use crate::index::point::{Point, squared_distance};

/// So many points are tested together, without a branch between them.
const LANES: usize = 4;

/// With fewer, cells that touch could share a bucket, and a pair would be found twice.
const LEAST_BUCKETS: usize = 128;

/// Where the cells lie in the array.
#[derive(Clone, Copy)]
struct Layout {
    cells_per_unit: f64,
    /// The number of buckets, which is a power of two, less one.
    mask: usize,
    /// How many buckets a step along each axis leads further.
    strides: [usize; 3],
}

impl Layout {
    fn new(axes: usize, distance: f64, buckets: usize) -> Self {
        // The margin covers rounding. It is no round number, so that a lattice spreads over all buckets.
        const WIDENING: f64 = 1.013_719_540_817_3;
        // Less than the gap between any two keys.
        const LEAST_WIDTH: f64 = 1e-60;
        // The multiples of these fractions spread evenly around a circle.
        let fractions = match axes {
            2 => [0.618_033_988_749_9, 0.0],
            _ => [0.754_877_666_246_7, 0.569_840_290_998_1],
        };
        let buckets = buckets.max(LEAST_BUCKETS).next_power_of_two();
        let [second, third] = fractions.map(|it: f64| (it * buckets as f64) as usize | 1);
        Self {
            cells_per_unit: (distance * WIDENING).max(LEAST_WIDTH).recip(),
            mask: buckets - 1,
            strides: [1, second, third],
        }
    }

    #[inline]
    fn bucket_of<P: Point>(&self, point: P) -> usize {
        // So many cells out, keys that differ are many cells apart, so any number will do as a cell.
        const FAR: f64 = (1_u64 << 40) as f64;
        let (coordinates, mut bucket) = (point.coordinates(), 0_usize);
        for (at, stride) in coordinates.into_iter().zip(self.strides).take(P::AXES) {
            let cells = at * self.cells_per_unit;
            let cell = if cells.abs() < FAR {
                // The sum's last bit is worth 1, so its low bits are the nearest whole number.
                (cells + 6_144.0 * FAR).to_bits()
            } else {
                let mixed = at.to_bits().wrapping_mul(0x9E37_79B9_7F4A_7C15);
                (mixed ^ mixed >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32
            };
            bucket = bucket.wrapping_add((cell as usize).wrapping_mul(stride));
        }
        bucket & self.mask
    }

    /// How far it is to the middle of each row of three cells that touches a cell, and comes after it.
    #[inline]
    fn later_rows(&self, axes: usize) -> impl Iterator<Item = usize> + use<> {
        let [_, second, third] = self.strides;
        let rows = [second, third.wrapping_sub(second), third, third + second];
        rows.into_iter().take(if axes == 2 { 1 } else { 4 })
    }

    /// The first bucket of each row of three around `bucket`, its own row too.
    #[inline]
    fn rows_around(self, axes: usize, bucket: usize) -> impl Iterator<Item = usize> {
        let others = self
            .later_rows(axes)
            .flat_map(|step| [step, step.wrapping_neg()]);
        others.chain([0]).map(move |step| self.row_at(bucket, step))
    }

    /// The first bucket of the row of three whose middle is `step` after `bucket`.
    #[inline]
    fn row_at(&self, bucket: usize, step: usize) -> usize {
        bucket.wrapping_add(step).wrapping_sub(1) & self.mask
    }
}

/// A point, its position in the list that was given, and its bucket.
#[derive(Clone, Copy)]
struct Item<P> {
    point: P,
    number: u32,
    bucket: u32,
}

pub(super) struct Buckets<P> {
    layout: Layout,
    squared_distance: f64,
    /// Where each bucket starts in `items`. The first two come again at the end, so that no row wraps.
    starts: Vec<u32>,
    /// By bucket, and then `LANES` of padding.
    items: Vec<Item<P>>,
}

impl<P: Point> Buckets<P> {
    /// Sorts `points`, of which there is at least one, into about `buckets` buckets.
    pub fn new(points: &[P], distance: f64, buckets: usize) -> Self {
        let layout = Layout::new(P::AXES, distance, buckets);
        let end = layout.mask + 1;
        let homes = Vec::from_iter(points.iter().map(|&point| layout.bucket_of(point) as u32));
        // Each count goes two places on. Summing makes that the start of the next bucket, and
        // filling the bucket moves its start on to its end, which is where it belongs.
        let mut starts = vec![0_u32; end + 3];
        homes
            .iter()
            .for_each(|&home| starts[home as usize + 2] += 1);
        sum_up(&mut starts);
        let padding = Item {
            point: points[0],
            number: 0,
            bucket: 0,
        };
        let repeated = starts[3] as usize;
        let mut items = Vec::with_capacity(points.len() + repeated + LANES);
        items.resize(points.len(), padding);
        for (number, (&point, &bucket)) in (0..).zip(points.iter().zip(&homes)) {
            let next = &mut starts[bucket as usize + 1];
            items[*next as usize] = Item {
                point,
                number,
                bucket,
            };
            *next += 1;
        }
        items.extend_from_within(..repeated);
        items.extend([padding; LANES]);
        starts[end + 1] = starts[end] + starts[1];
        starts[end + 2] = starts[end] + starts[2];
        Self {
            layout,
            squared_distance: distance * distance,
            starts,
            items,
        }
    }

    #[inline]
    fn row(&self, first: usize) -> Range<usize> {
        self.starts[first] as usize..self.starts[first + 3] as usize
    }

    /// The numbers of each two near points, the lower first. `None` if there are more than `most`.
    pub fn pairs(&self, most: usize) -> Option<Vec<[u32; 2]>> {
        let count = self.starts[self.layout.mask + 1] as usize;
        let (mut found, mut len) = (vec![[0; 2]; count], 0);
        for (position, item) in self.items[..count].iter().enumerate() {
            let bucket = item.bucket as usize;
            let own = position + 1..self.starts[bucket + 2] as usize;
            len = self.test(item, own, &mut found, len);
            for step in self.layout.later_rows(P::AXES) {
                len = self.test(
                    item,
                    self.row(self.layout.row_at(bucket, step)),
                    &mut found,
                    len,
                );
            }
            if len > most {
                return None;
            }
        }
        found.truncate(len);
        for pair in &mut found {
            *pair = [pair[0].min(pair[1]), pair[0].max(pair[1])];
        }
        Some(found)
    }

    /// Puts the pairs of `item` with `others` in `found` from `len` on, and returns the new length.
    /// Most ranges take one step, whatever their length, so its branches can be predicted.
    #[inline(always)]
    fn test(
        &self,
        item: &Item<P>,
        mut others: Range<usize>,
        found: &mut Vec<[u32; 2]>,
        mut len: usize,
    ) -> usize {
        loop {
            if len + LANES > found.len() {
                found.resize(2 * len + LANES, [0; 2]);
            }
            let (slots, mut added) = (&mut found[len..len + LANES], 0);
            let lanes = &self.items[others.start..others.start + LANES];
            for (lane, other) in lanes.iter().enumerate() {
                slots[added % LANES] = [item.number, other.number];
                let is_near = squared_distance(item.point, other.point) <= self.squared_distance;
                added += usize::from(is_near & (others.start + lane < others.end));
            }
            len += added;
            others.start += LANES;
            if others.start >= others.end {
                return len;
            }
        }
    }

    /// Shows the number of each point that is near `point`, unsorted.
    #[inline]
    pub fn for_each_near(&self, point: P, mut visit: impl FnMut(u32)) {
        let rows = (self.layout).rows_around(P::AXES, self.layout.bucket_of(point));
        rows.for_each(|first| {
            for other in &self.items[self.row(first)] {
                if squared_distance(point, other.point) <= self.squared_distance {
                    visit(other.number);
                }
            }
        });
    }

    /// A quick test that every point passes if it is near one of these.
    pub fn sieve(&self) -> impl Fn(P) -> bool + use<P> {
        let layout = self.layout;
        let mut is_touched = vec![false; layout.mask + 1];
        for item in &self.items[..self.starts[layout.mask + 1] as usize] {
            layout
                .rows_around(P::AXES, item.bucket as usize)
                .for_each(|first| {
                    (first..first + 3).for_each(|bucket| is_touched[bucket & layout.mask] = true);
                });
        }
        move |point| is_touched[layout.bucket_of(point)]
    }
}

/// Adds to each count all those before it.
pub(super) fn sum_up(counts: &mut [u32]) {
    let mut sum = 0;
    for count in counts {
        sum += *count;
        *count = sum;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn cells_that_touch_never_share_a_bucket() {
        for (axes, cells) in [(2, 9), (3, 27)] {
            for power in 0..30 {
                let layout = Layout::new(axes, 1.0, 1 << power);
                let around = (layout.rows_around(axes, 0)).flat_map(|first| first..first + 3);
                assert_eq!(
                    BTreeSet::from_iter(around.map(|it| it & layout.mask)).len(),
                    cells
                );
            }
        }
    }

    #[test]
    fn lattices_spread_over_the_buckets_at_every_scale() {
        for distance in [0.0, 1e-30, 1e-9, 1.0 / 1_024.0, 1.0] {
            for (shift, width) in [(0, 64), (10, 64), (16, 64), (24, 64), (12, 1), (12, 4_096)] {
                let layout = Layout::new(2, distance, 8_192);
                let mut counts = vec![0; 8_192];
                for serial in 0..4_096 {
                    counts[layout
                        .bucket_of([serial % width, serial / width].map(|at| at << shift))] += 1;
                }
                let tests: usize = counts.iter().map(|count| count * count).sum();
                assert!(
                    tests < 8 * 4_096,
                    "{tests} at {distance}, {shift} and {width}"
                );
            }
        }
    }
}
