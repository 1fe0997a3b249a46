//! Which steps of a stage must wait for which.

use std::{ops::Range, time::Duration};

use fixedbitset::FixedBitSet;

use super::step::ScheduleStep;

/// Steps are counted from the start of their stage.
///
/// Invariant: of two steps that conflict or are ordered, the later waits for the earlier, directly
/// or through others.
pub(super) struct Links {
    /// For each step, the later ones that wait for it directly.
    pub followers: Vec<Vec<usize>>,
    /// For each step, how many it waits for directly.
    pub awaited: Vec<usize>,
}

impl Links {
    pub fn new(steps: &[ScheduleStep], indices: Range<usize>) -> Self {
        let (first, steps) = (indices.start, &steps[indices]);
        let mut links = Self {
            followers: vec![Vec::new(); steps.len()],
            awaited: vec![0; steps.len()],
        };
        let mut ancestors: Vec<FixedBitSet> = Vec::new();
        for (later, step) in steps.iter().enumerate() {
            let mut before = FixedBitSet::with_capacity(later);
            // From the nearest, so that a link which others imply is neither tested nor made.
            for earlier in (0..later).rev() {
                if !before.contains(earlier)
                    && (step.follows.contains(first + earlier)
                        || step.guards.contains(&(first + earlier))
                        || step.access().excludes(steps[earlier].access()))
                {
                    before.insert(earlier);
                    before.union_with(&ancestors[earlier]);
                    links.followers[earlier].push(later);
                    links.awaited[later] += 1;
                }
            }
            ancestors.push(before);
        }
        links
    }

    /// For each step, the cost of the longest chain that starts with it.
    pub fn chains(&self, costs: &[Duration]) -> Vec<Duration> {
        let mut chains = costs.to_vec();
        for step in (0..chains.len()).rev() {
            let rest = self.followers[step].iter().map(|&next| chains[next]).max();
            chains[step] += rest.unwrap_or_default();
        }
        chains
    }
}
