//! Which steps of a stage must wait for which.
//!
//! Comparing every pair of steps would take quadratic time. So a step is compared only with the
//! [`WINDOW`] steps before it. Of the earlier ones, it waits for all that share a type with it which
//! either writes, even if their filters keep them apart.

use std::{any::TypeId, collections::HashMap, hash::BuildHasher, ops::Range, time::Duration};

use super::{
    precedence::{Joins, Milestone},
    step::ScheduleStep,
};
use crate::{base::type_map::TypeMap, system::Access};

/// A set of the steps before some step. Bit 0 is the nearest.
type Recent = u128;

const WINDOW: usize = Recent::BITS as usize;

/// The nodes of this graph are the steps, counted from the start of their stage, and then the joins.
/// A join does no work, and is done as soon as all that it waits for are.
///
/// Invariant: of two steps that conflict or are ordered, the later waits for the earlier, directly
/// or through others.
pub(super) struct Links {
    /// For each node, those that wait for it directly.
    pub followers: Vec<Vec<usize>>,
    /// For each node, how many it waits for directly. A join waits for at least one.
    pub awaited: Vec<usize>,
    /// All nodes, each after those that it waits for.
    pub order: Vec<usize>,
}

impl Links {
    pub fn new(steps: &[ScheduleStep], indices: Range<usize>, joins: &Joins) -> Self {
        let (first, steps) = (indices.start, &steps[indices]);
        let mut links = Self {
            followers: vec![Vec::new(); steps.len()],
            awaited: vec![0; steps.len()],
            order: Vec::new(),
        };
        let mut milestones = Milestones {
            joins,
            first,
            nodes: HashMap::new(),
        };
        let mut distant = DistantUsers::default();
        let sketches: Vec<_> = steps.iter().map(|it| Sketch::of(it.access())).collect();
        let mut ancestors: Vec<Recent> = Vec::with_capacity(steps.len());
        for (later, step) in steps.iter().enumerate() {
            if let Some(leaving) = later.checked_sub(WINDOW + 1) {
                distant.add(leaving, steps[leaving].access());
            }
            let mut awaited = distant.in_conflict_with(step.access(), &mut links);
            awaited.extend(
                step.after
                    .all
                    .and_then(|it| milestones.node(it, &mut links)),
            );
            awaited.extend(step.guards.iter().filter_map(|it| it.checked_sub(first)));

            let with_ancestors = |earlier: usize| {
                let distance = later.checked_sub(earlier + 1).filter(|&it| it < WINDOW);
                distance.map_or(0, |distance| (ancestors[earlier] << 1 | 1) << distance)
            };
            let mut before = awaited.iter().fold(0, |all, &it| all | with_ancestors(it));
            // From the nearest, so that a link which others imply is neither tested nor made.
            for (distance, earlier) in (0..later).rev().take(WINDOW).enumerate() {
                if before >> distance & 1 == 0
                    && sketches[later].may_conflict_with(sketches[earlier])
                    && step.access().excludes(steps[earlier].access())
                {
                    before |= with_ancestors(earlier);
                    awaited.push(earlier);
                }
            }
            ancestors.push(before);
            links.link(&awaited, later);
        }
        links
    }

    fn link(&mut self, awaited: &[usize], node: usize) {
        for &earlier in awaited {
            self.followers[earlier].push(node);
        }
        self.awaited[node] = awaited.len();
        self.order.push(node);
    }

    /// A node that is done when all of `members` are, unless there are none.
    fn join(&mut self, members: &[usize]) -> Option<usize> {
        if members.len() < 2 {
            return members.first().copied();
        }
        let join = self.followers.len();
        self.followers.push(Vec::new());
        self.awaited.push(0);
        self.link(members, join);
        Some(join)
    }

    /// For each step, the cost of the longest chain that starts with it.
    pub fn chains(&self, costs: &[Duration]) -> Vec<Duration> {
        let mut chains = costs.to_vec();
        chains.resize(self.followers.len(), Duration::ZERO);
        for &node in self.order.iter().rev() {
            let rest = self.followers[node].iter().map(|&next| chains[next]).max();
            chains[node] += rest.unwrap_or_default();
        }
        chains.truncate(costs.len());
        chains
    }
}

/// Turns the schedule's milestones into nodes of one stage.
struct Milestones<'a> {
    joins: &'a Joins,
    /// The index of the stage's first step.
    first: usize,
    /// The node of each of the schedule's joins that has one.
    nodes: HashMap<usize, usize>,
}

impl Milestones<'_> {
    /// `None` if `milestone` is reached before the stage begins.
    fn node(&mut self, milestone: Milestone, links: &mut Links) -> Option<usize> {
        // Joins can nest too deep for recursion. Each is met once to queue its members, and again
        // when they have nodes.
        let mut pending = vec![(milestone, false)];
        while let Some((next, has_members)) = pending.pop() {
            let Milestone::Join(join) = next else {
                continue;
            };
            let members = self.joins.members(join).iter();
            if has_members {
                let members: Vec<_> = members.filter_map(|&it| self.known(it)).collect();
                self.nodes.extend(links.join(&members).map(|it| (join, it)));
            } else if self.joins.last_step(next) >= self.first && self.known(next).is_none() {
                pending.push((next, true));
                pending.extend(members.map(|&member| (member, false)));
            }
        }
        self.known(milestone)
    }

    fn known(&self, milestone: Milestone) -> Option<usize> {
        match milestone {
            Milestone::Step(index) => index.checked_sub(self.first),
            Milestone::Join(join) => self.nodes.get(&join).copied(),
        }
    }
}

/// For each type, the nodes that stand for the steps before the window which use it.
#[derive(Default)]
struct DistantUsers(TypeMap<Users>);

#[derive(Default)]
struct Users {
    all: Vec<usize>,
    writers: Vec<usize>,
}

impl DistantUsers {
    fn add(&mut self, step: usize, access: &Access) {
        access.for_each_type(&mut |id, writes| {
            let users = self.0.entry(id).or_default();
            users.all.push(step);
            users.writers.extend(writes.then_some(step));
        });
    }

    fn in_conflict_with(&mut self, access: &Access, links: &mut Links) -> Vec<usize> {
        let mut nodes = Vec::new();
        access.for_each_type(&mut |id, writes| {
            if let Some(Users { all, writers }) = self.0.get_mut(&id) {
                // The join takes its members' place, so that no later step goes through them again.
                let rivals = if writes { all } else { writers };
                let join = links.join(rivals);
                rivals.clear();
                rivals.extend(join);
                nodes.extend(join);
            }
        });
        nodes
    }
}

/// The types that a step uses and writes, each hashed to one bit. It rules most pairs out quickly.
#[derive(Clone, Copy, Default)]
struct Sketch {
    uses: u64,
    writes: u64,
}

impl Sketch {
    fn of(access: &Access) -> Self {
        let mut sketch = Self::default();
        access.for_each_type(&mut |id: TypeId, writes| {
            let bit = 1 << (foldhash::fast::FixedState::default().hash_one(id) % 64);
            sketch.uses |= bit;
            sketch.writes |= if writes { bit } else { 0 };
        });
        sketch
    }

    fn may_conflict_with(self, other: Self) -> bool {
        (self.writes & other.uses) | (self.uses & other.writes) != 0
    }
}

#[cfg(test)]
mod tests;
