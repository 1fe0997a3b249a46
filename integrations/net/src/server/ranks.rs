//! Numbers the sources of a relationship along their target's list.
//!
//! A link is sent with its rank, and the list is not sent. So an edit of a long list takes few bytes,
//! and a client learns nothing of the sources that it is not shown.

use crate::value::Rank;

/// The gap that is left between neighbours, for those that come between them later.
const SPACING: Rank = 1 << 12;

/// Ranks that ascend, and keep as many of `old` as they readily can.
pub(super) fn rerank(old: &[Option<Rank>]) -> Vec<Rank> {
    let mut ranks = Vec::with_capacity(old.len());
    for (place, next) in longest_ascent(old) {
        let count = (place - ranks.len()) as Rank;
        match ranks.last().copied() {
            None => ranks.extend((-count..0).map(|step| next + step * SPACING)),
            // Asking for the square spreads a crowded stretch so thinly that it is seldom ranked again.
            Some(last) if next - last > count.saturating_mul(count) => {
                let gap = (next - last) / (count + 1);
                ranks.extend((1..=count).map(|step| last + step * gap));
            }
            Some(_) => continue,
        }
        ranks.push(next);
    }
    let first = ranks.last().map_or(0, |last| last + SPACING);
    let count = (old.len() - ranks.len()) as Rank;
    ranks.extend((0..count).map(|step| first + step * SPACING));
    ranks
}

/// The places and values of a longest subsequence that strictly ascends.
fn longest_ascent(ranks: &[Option<Rank>]) -> Vec<(usize, Rank)> {
    // The lowest end of an ascent of each length, and what stood before each place in its ascent.
    let mut ends = Vec::<(usize, Rank)>::new();
    let mut before = vec![None; ranks.len()];
    for (place, &rank) in ranks.iter().enumerate() {
        let Some(rank) = rank else { continue };
        if ends.last().is_none_or(|end| end.1 < rank) {
            before[place] = ends.last().copied();
            ends.push((place, rank));
        } else {
            let length = ends.partition_point(|end| end.1 < rank);
            before[place] = ends[..length].last().copied();
            ends[length] = (place, rank);
        }
    }
    let backwards = std::iter::successors(ends.last().copied(), |&(place, _)| before[place]);
    let mut ascent = Vec::from_iter(backwards);
    ascent.reverse();
    ascent
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ranks `list` again, and counts those that changed.
    fn settle(list: &mut [Option<Rank>]) -> usize {
        let ranks = rerank(list);
        assert!(ranks.len() == list.len() && ranks.is_sorted_by(|a, b| a < b));
        let changes = list.iter_mut().zip(ranks);
        changes
            .map(|(old, new)| usize::from(old.replace(new) != Some(new)))
            .sum()
    }

    #[test]
    fn any_old_ranks_become_ascending() {
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..2_000 {
            let len = rng.usize(..12);
            settle(&mut Vec::from_iter(
                (0..len).map(|_| rng.bool().then(|| rng.i64(-8..8))),
            ));
        }
    }

    #[test]
    fn moving_one_source_changes_one_rank() {
        let mut list = vec![None; 100];
        settle(&mut list);
        for (from, to) in [(99, 0), (0, 99), (20, 70), (70, 21)] {
            let moved = list.remove(from);
            list.insert(to, moved);
            assert_eq!(settle(&mut list), 1);
        }
    }

    #[test]
    fn inserts_at_one_spot_change_few_ranks_on_average() {
        let mut list = vec![None; 100];
        let mut changed = settle(&mut list);
        for _ in 0..1_000 {
            list.insert(50, None);
            changed += settle(&mut list);
        }
        assert!(changed < 20_000, "{changed}");
    }
}
