//! Picks the *tops*: the seeds with no other seed above them. So no entity is written twice.
//!
//! Roots are tops, and go first. A walk up from each seed that they leave would cost its depth. So that
//! goes only a few links, which settles most. The other seeds are settled by a walk down, which costs no
//! more than rewriting what it passes.

use super::{
    Forest, Inherit,
    descent::{Rewrite, rewrite_from},
};
use crate::{
    base::entity::{Entity, EntityHashMap, IndexSet},
    relation::{Relationship, RelationshipTarget},
};

/// So many links are followed upwards before another way is cheaper.
const SHORT_WALK: usize = 8;

impl<G: Inherit> Forest<'_, '_, G> {
    /// Rewrites the seeds and all below them. `set` is empty before and after.
    #[inline(never)]
    pub(super) fn update(&mut self, roots: &[Entity], others: &[Entity], set: &mut IndexSet) {
        let mut seeds = self.rewrite(roots, &[], others, set);

        seeds.retain(|&seed| set.insert(seed));
        let mut tops = Vec::new();
        for (&seed, link) in seeds.iter().zip(self.links.iter_many(&seeds)) {
            if self.is_shallow_top(link.ok(), set) {
                tops.push(seed);
            }
        }
        seeds.iter().for_each(|&seed| set.remove(seed));
        let mut seeds = self.rewrite(&tops, &self.holders_above(&tops), &seeds, set);

        if seeds.len() > 1 {
            self.keep_tops(&mut seeds, set);
        }
        self.rewrite(&seeds, &self.holders_above(&seeds), &[], set);
    }

    /// Rewrites `tops` and all below them, and returns the `seeds` that are not among those. `holders` has
    /// the one above each top, or is empty for roots.
    fn rewrite(
        &mut self,
        tops: &[Entity],
        holders: &[Option<Entity>],
        seeds: &[Entity],
        set: &mut IndexSet,
    ) -> Vec<Entity> {
        if tops.is_empty() {
            return seeds.to_vec();
        }
        let mut rewrite = Rewrite::new(self.values.reborrow(), self.nodes.as_readonly(), set);
        let above = Vec::from_iter(holders.iter().map(|&holder| rewrite.read(holder?)));
        rewrite_from::<G>(&mut rewrite, tops, &above);
        Vec::from_iter(seeds.iter().copied().filter(|&it| !rewrite.is_claimed(it)))
    }

    /// Whether a short walk from `link` gets to a root without meeting one of `seeds`.
    #[inline]
    fn is_shallow_top<'a>(&'a self, mut link: Option<&'a G::Along>, seeds: &IndexSet) -> bool {
        for _ in 0..SHORT_WALK {
            match link.map(Relationship::get) {
                None => return true,
                Some(parent) if seeds.contains(parent) => return false,
                Some(parent) => link = self.links.get(parent).ok(),
            }
        }
        false
    }

    /// Takes out the `seeds` that are below another. Each walk stops at the next seeds, so none overlap.
    fn keep_tops(&self, seeds: &mut Vec<Entity>, set: &mut IndexSet) {
        seeds.iter().for_each(|&seed| _ = set.insert(seed));
        let (mut pending, mut covered) = (seeds.clone(), Vec::new());
        while let Some(entity) = pending.pop() {
            let list = self.nodes.get(entity).ok().and_then(|(_, list)| list);
            for child in list.map(RelationshipTarget::iter).unwrap_or_default() {
                if set.contains(child) {
                    covered.push(child);
                } else {
                    pending.push(child);
                }
            }
        }
        covered.into_iter().for_each(|it| set.remove(it));
        seeds.retain(|&seed| set.contains(seed));
        seeds.iter().for_each(|&seed| set.remove(seed));
    }

    fn holders_above(&self, tops: &[Entity]) -> Vec<Option<Entity>> {
        let mut known = EntityHashMap::default();
        Vec::from_iter(tops.iter().map(|&top| self.holder_above(top, &mut known)))
    }

    /// The nearest ancestor that is a holder. `known` has the answers along earlier long walks, so that
    /// many tops under one chain of other entities share the way.
    #[inline]
    fn holder_above(
        &self,
        entity: Entity,
        known: &mut EntityHashMap<Option<Entity>>,
    ) -> Option<Entity> {
        let (mut holder, mut passed) = (None, Vec::new());
        for (steps, ancestor) in self.links.iter_ancestors::<G::Along>(entity).enumerate() {
            if matches!(self.nodes.get(ancestor), Ok((Some(_), _)))
                && self.values.contains(ancestor)
            {
                holder = Some(ancestor);
                break;
            } else if steps >= SHORT_WALK {
                if let Some(&answer) = known.get(&ancestor) {
                    holder = answer;
                    break;
                }
                passed.push(ancestor);
            }
        }
        passed
            .into_iter()
            .for_each(|it| _ = known.insert(it, holder));
        holder
    }
}
