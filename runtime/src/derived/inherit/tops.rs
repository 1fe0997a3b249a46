//! Picks the *tops*: the seeds with no other seed above them. So no entity is written twice.
//!
//! Roots are tops, and go first. A walk up from each seed that they leave would cost its depth. So that
//! goes only a few links, which settles most. The other seeds are settled by a walk down, which costs no
//! more than rewriting what it passes.
//!
//! A new link is *unlisted* until the world's queue is applied, so no walk down follows it. Its source is a
//! seed, and waits until its target has been rewritten.

use super::{
    Forest, Inherit,
    descent::{Rewrite, rewrite_from},
};
use crate::{
    base::entity::{Entity, EntityHashMap, IndexSet},
    relation::{Relationship, RelationshipTarget},
};

/// The nearest holder above each of some entities.
type KnownHolders = EntityHashMap<Option<Entity>>;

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
        let known = &mut KnownHolders::default();
        let seeds = self.rewrite(&tops, &self.holders_above(&tops, known), &seeds, set);

        let tops = self.tops_among(&seeds, set);
        let unreached = self.rewrite(&tops, &self.holders_above(&tops, known), &seeds, set);
        if !unreached.is_empty() {
            self.follow_unlisted(tops, &unreached, known, set);
        }
    }

    /// Goes on from the rewritten `tops` to the `seeds` that are below unlisted links, one such link at a
    /// time. It gets to none of a cycle, whose last link is about to be removed.
    #[cold]
    fn follow_unlisted(
        &mut self,
        mut tops: Vec<Entity>,
        seeds: &[Entity],
        known: &mut KnownHolders,
        set: &mut IndexSet,
    ) {
        let mut by_parent = EntityHashMap::<Vec<Entity>>::default();
        for &seed in seeds {
            if let Some(parent) = self.parent_of(seed) {
                by_parent.entry(parent).or_default().push(seed);
            }
        }
        while !tops.is_empty() {
            let written = self.mark_subtrees(&tops, set);
            let below = written.iter().filter_map(|it| by_parent.remove(it));
            tops = Vec::from_iter(below.flatten().filter(|&it| !set.contains(it)));
            written.into_iter().for_each(|it| set.remove(it));
            self.rewrite(&tops, &self.holders_above(&tops, known), &[], set);
        }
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

    /// The target of the entity's link, if that is alive.
    fn parent_of(&self, entity: Entity) -> Option<Entity> {
        let parent = self.links.get(entity).ok()?.get();
        self.nodes.contains(parent).then_some(parent)
    }

    /// The `seeds` that are not below another.
    fn tops_among(&self, seeds: &[Entity], set: &mut IndexSet) -> Vec<Entity> {
        if seeds.len() <= 1 {
            return seeds.to_vec();
        }
        let marked = self.mark_subtrees(seeds, set);
        let is_top = |&seed: &Entity| self.parent_of(seed).is_none_or(|it| !set.contains(it));
        let tops = Vec::from_iter(seeds.iter().copied().filter(is_top));
        marked.into_iter().for_each(|it| set.remove(it));
        tops
    }

    /// Puts `from` and all that is listed below them in `set`, and returns those.
    fn mark_subtrees(&self, from: &[Entity], set: &mut IndexSet) -> Vec<Entity> {
        let (mut pending, mut marked) = (from.to_vec(), Vec::new());
        while let Some(entity) = pending.pop() {
            if !set.contains(entity)
                && let Ok((_, list)) = self.nodes.get(entity)
            {
                set.insert(entity);
                marked.push(entity);
                pending.extend(list.map(RelationshipTarget::iter).unwrap_or_default());
            }
        }
        marked
    }

    fn holders_above(&self, tops: &[Entity], known: &mut KnownHolders) -> Vec<Option<Entity>> {
        Vec::from_iter(tops.iter().map(|&top| self.holder_above(top, known)))
    }

    /// The nearest ancestor that is a holder. `known` has the answers along earlier long walks, so that
    /// many tops under one chain of other entities share the way.
    #[inline]
    fn holder_above(&self, entity: Entity, known: &mut KnownHolders) -> Option<Entity> {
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
