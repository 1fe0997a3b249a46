//! Picks the *tops*: the seeds with no other seed above them. So no entity is written twice.
//!
//! A walk up from each seed would cost its depth. So that goes only a few links, which settles most. The
//! other seeds are settled by a walk down, which costs no more than rewriting what it passes.

use super::{Forest, Inherit};
use crate::{
    base::entity::{Entity, EntityHashMap},
    component::change::WORD,
    relation::{Relationship, RelationshipTarget},
};

/// So many links are followed upwards before another way is cheaper.
const SHORT_WALK: usize = 8;

/// A bit for each entity index. Only `insert` needs a live entity, as a link or a list may name any.
#[derive(Default)]
pub(super) struct IndexSet(Vec<u64>);

impl IndexSet {
    pub fn make_room(&mut self, indexes: usize) {
        self.0.resize(indexes.div_ceil(WORD), 0);
    }

    #[inline]
    fn contains(&self, entity: Entity) -> bool {
        (self.0.get(entity.index() / WORD)).is_some_and(|word| word & bit(entity) != 0)
    }

    /// Returns whether it is new.
    #[inline]
    fn insert(&mut self, entity: Entity) -> bool {
        let is_new = !self.contains(entity);
        self.0[entity.index() / WORD] |= bit(entity);
        is_new
    }

    #[inline]
    pub fn remove(&mut self, entity: Entity) {
        if let Some(word) = self.0.get_mut(entity.index() / WORD) {
            *word &= !bit(entity);
        }
    }
}

#[inline]
fn bit(entity: Entity) -> u64 {
    1 << (entity.index() % WORD)
}

impl<G: Inherit> Forest<'_, '_, G> {
    /// Rewrites the seeds and all below them. `unwritten` is empty before and after.
    pub(super) fn update(&mut self, seeds: &[Entity], unwritten: &mut IndexSet) {
        let mut seeds = Vec::from_iter(seeds.iter().copied().filter(|&it| unwritten.insert(it)));
        let mut tops = Vec::new();
        for (&seed, link) in seeds.iter().zip(self.links.iter_many(&seeds)) {
            if self.is_shallow_top(link.ok(), unwritten) {
                tops.push(seed);
            }
        }
        self.rewrite_from(&tops, unwritten);

        seeds.retain(|&seed| unwritten.contains(seed));
        if seeds.len() > 1 {
            let covered = self.seeds_below(&seeds, unwritten);
            covered.into_iter().for_each(|it| unwritten.remove(it));
            seeds.retain(|&seed| unwritten.contains(seed));
        }
        self.rewrite_from(&seeds, unwritten);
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

    /// Those of `seeds` that are below another. Each walk stops at the next seeds, so none overlap.
    fn seeds_below(&self, seeds: &[Entity], set: &IndexSet) -> Vec<Entity> {
        let (mut pending, mut covered) = (seeds.to_vec(), Vec::new());
        while let Some(entity) = pending.pop() {
            let list = self.nodes.get(entity).ok().and_then(|(.., list)| list);
            for child in list.map(RelationshipTarget::iter).unwrap_or_default() {
                if set.contains(child) {
                    covered.push(child);
                } else {
                    pending.push(child);
                }
            }
        }
        covered
    }

    /// The nearest ancestor that is a holder. `known` has the answers along earlier long walks, so that
    /// many tops under one chain of other entities share the way.
    #[inline]
    pub(super) fn holder_above(
        &self,
        entity: Entity,
        known: &mut EntityHashMap<Option<Entity>>,
    ) -> Option<Entity> {
        let (mut holder, mut passed) = (None, Vec::new());
        for (steps, ancestor) in self.links.iter_ancestors::<G::Along>(entity).enumerate() {
            if let Ok((Some(_), true, _)) = self.nodes.get(ancestor) {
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
