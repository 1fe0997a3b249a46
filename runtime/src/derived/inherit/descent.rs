//! Rewrites whole subtrees, in one of two ways that give the same values.
//!
//! Where the subtrees lie close together, the processor loads their rows ahead by itself, and a plain
//! walk is fastest. Scattered ones go in batches of entities that do not depend on each other, so that
//! their cache misses overlap.

use std::slice;

use super::{Forest, Inherit, tops::IndexSet};
use crate::{
    base::{
        entity::{Entity, EntityHashMap},
        memory::prefetch,
    },
    relation::{RelationshipTarget, Sources},
};

/// A batch's new values should stay in the nearest cache until they are stored.
const BATCH: usize = 128;

/// Subtrees lie close together if they have one in so many of the entity indexes that their tops span.
const CLOSE: usize = 3;

/// An entity to rewrite, with all below it.
#[derive(Clone, Copy)]
struct Task {
    entity: Entity,
    /// Its nearest ancestor that is a holder.
    holder: Option<Entity>,
}

impl<G: Inherit> Forest<'_, '_, G> {
    /// Rewrites `tops` and all below them, and takes those out of `unwritten`.
    pub(super) fn rewrite_from(&mut self, tops: &[Entity], unwritten: &mut IndexSet) {
        let mut far_holders = EntityHashMap::default();
        // How many entities the last tops stood for, as a guess for the next.
        let mut passed = tops.len().min(BATCH);
        for tops in tops.chunks(BATCH) {
            let tasks = Vec::from_iter(tops.iter().rev().map(|&entity| Task {
                entity,
                holder: self.holder_above(entity, &mut far_holders),
            }));
            let span = tops[0].index().abs_diff(tops[tops.len() - 1].index());
            passed = if span <= passed * CLOSE {
                self.walk(&tasks, unwritten)
            } else {
                self.do_in_batches(tasks, unwritten)
            };
        }
    }

    /// Does the tasks depth first, from the last. Returns how many entities it passed.
    #[inline(never)]
    fn walk(&mut self, tasks: &[Task], unwritten: &mut IndexSet) -> usize {
        let (nodes, mut values) = (self.nodes.as_readonly(), self.values.reborrow());
        // The holders above the walk, with their new values. Each is stored when the walk leaves it.
        let mut open = Vec::<(Entity, G)>::new();
        // For each entity above the walk, its later siblings, and whether it is in `open`.
        let mut path = Vec::<(&[Entity], bool)>::new();
        let mut passed = 0;
        for task in tasks.iter().rev() {
            let mut siblings = slice::from_ref(&task.entity);
            loop {
                let Some(&entity) = siblings.split_off_first() else {
                    let Some((later, is_open)) = path.pop() else {
                        break;
                    };
                    if is_open && let Some((holder, value)) = open.pop() {
                        *values.get_mut(holder).expect("it is a holder") = value;
                    }
                    siblings = later;
                    continue;
                };
                passed += 1;
                unwritten.remove(entity);
                let Ok((local, has_value, list)) = nodes.get(entity) else {
                    continue;
                };
                let local = local.filter(|_| has_value);
                if let Some(local) = local {
                    let above = match open.last() {
                        Some((_, value)) => Some(value),
                        None => task.holder.and_then(|it| values.get(it).ok()),
                    };
                    let value = G::inherit(above, local);
                    match list {
                        Some(_) => open.push((entity, value)),
                        None => *values.get_mut(entity).expect("it is a holder") = value,
                    }
                }
                if let Some(list) = list {
                    path.push((siblings, local.is_some()));
                    siblings = list.collection().sources();
                }
            }
        }
        passed
    }

    /// Like `walk`. An entity becomes a task only when all above it are written.
    #[inline(never)]
    fn do_in_batches(&mut self, mut tasks: Vec<Task>, unwritten: &mut IndexSet) -> usize {
        let (nodes, mut values) = (self.nodes.as_readonly(), self.values.reborrow());
        let (mut batch, mut lists) = (Vec::new(), Vec::with_capacity(BATCH));
        let (mut holders, mut new_values) = (Vec::with_capacity(BATCH), Vec::new());
        let mut passed = 0;
        while !tasks.is_empty() {
            let first = tasks.len().saturating_sub(BATCH);
            batch.clear();
            batch.extend(tasks[first..].iter().rev().map(|task| task.entity));
            passed += batch.len();
            new_values.reserve(batch.len());

            // Siblings come together, and share the look-up of what they inherit.
            let mut above = (None, None);
            for (task, node) in tasks.drain(first..).rev().zip(nodes.iter_many(&batch)) {
                let Task { entity, mut holder } = task;
                unwritten.remove(entity);
                let Ok((local, has_value, list)) = node else {
                    continue;
                };
                if let (Some(local), true) = (local, has_value) {
                    if above.0 != holder {
                        above = (holder, holder.and_then(|it| values.get(it).ok()));
                    }
                    new_values.push(G::inherit(above.1, local));
                    holders.push(entity);
                    holder = Some(entity);
                }
                if let Some(list) = list {
                    let children = list.collection().sources();
                    prefetch(children.as_ptr());
                    lists.push((children, holder));
                }
            }

            let mut places = values.iter_many_mut(&holders).unwrapped();
            for value in new_values.drain(..) {
                *places.fetch_next().expect("there is one for each value") = value;
            }
            holders.clear();
            for (children, holder) in lists.drain(..).rev() {
                tasks.extend(children.iter().rev().map(|&entity| Task { entity, holder }));
            }
        }
        passed
    }
}
