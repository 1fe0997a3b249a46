//! Rewrites whole subtrees, a batch of entities at a time.
//!
//! An entity becomes a task only when all above it are written. So the tasks of a batch do not depend on
//! each other, and their cache misses overlap.

use super::{Forest, Inherit, tops::IndexSet};
use crate::{
    base::{entity::Entity, memory::prefetch},
    relation::{RelationshipTarget, Sources},
};

/// A batch's new values should stay in the nearest cache until they are stored.
const BATCH: usize = 64;

/// An entity to rewrite, with all below it.
#[derive(Clone, Copy)]
pub(super) struct Task {
    pub entity: Entity,
    /// Its nearest ancestor that is a holder.
    pub holder: Option<Entity>,
}

impl<G: Inherit> Forest<'_, '_, G> {
    /// Does the tasks, from the last, and takes all that it passes out of `unwritten`.
    pub(super) fn descend(&mut self, mut tasks: Vec<Task>, unwritten: &mut IndexSet) {
        let Self { nodes, values, .. } = self;
        let (mut batch, mut lists) = (Vec::new(), Vec::new());
        let (mut holders, mut new_values) = (Vec::new(), Vec::new());
        while !tasks.is_empty() {
            let first = tasks.len().saturating_sub(BATCH);
            batch.clear();
            batch.extend(tasks[first..].iter().rev().map(|task| task.entity));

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
    }
}
