//! Finds the few steps that have the same effect as a whole log.

use std::any::TypeId;

use super::rows::{Map, Rows};
use crate::{
    base::entity::Entity,
    storage::{Column, EditLog, Step, Storage},
};

/// A log without what came and went.
pub(super) struct Plan {
    /// In the order of a reversal: newest first.
    pub steps: Vec<Step>,
    /// The kind and owner of each value that the steps bring back, in the same order.
    pub values: Vec<(TypeId, Entity)>,
}

struct Planner<'a> {
    storage: &'a Storage,
    /// The rows at the checkpoint.
    start: Rows<'a>,
    /// The rows once the plan so far is reversed.
    rows: Rows<'a>,
    /// How often each owner's value of each kind in a table was replaced.
    replacements: Map<(TypeId, Entity), usize>,
    plan: Plan,
}

impl Plan {
    /// `log` leads up to the present. `losses` tells how many values it has of a kind and an owner.
    pub fn new(storage: &Storage, log: &EditLog, losses: impl Fn(TypeId, Entity) -> usize) -> Self {
        let (mut start, mut replacements) = (Rows::new(storage), Map::default());
        for &step in log.steps.iter().rev() {
            if let Step::Replaced(entity, index) = step {
                let at = start.locate(entity).expect("later steps have been undone");
                let kind = storage.tables[at.table].columns()[index as usize]
                    .ty()
                    .kind();
                *replacements.entry((kind, entity)).or_default() += 1;
            }
            start.reverse(step);
        }
        let (rows, steps, values) = (Rows::new(storage), Vec::new(), Vec::new());
        let mut planner = Planner {
            storage,
            start,
            rows,
            replacements,
            plan: Self { steps, values },
        };
        let mut planned = Map::default();
        for &step in log.steps.iter().rev() {
            if let Step::Spawned(entity)
            | Step::Despawned(entity, _)
            | Step::Moved(entity, _)
            | Step::Exchanged(entity, _)
            | Step::Replaced(entity, _) = step
                && planned.insert(entity, ()).is_none()
            {
                planner.plan_table_values(entity, &losses);
            }
        }
        planner.plan_other_values(log);
        planner.plan_order();
        planner.plan
    }
}

impl Planner<'_> {
    fn add(&mut self, step: Step) {
        self.rows.reverse(step);
        self.plan.steps.push(step);
    }

    fn bring_back(&mut self, column: &Column, owner: Entity) {
        self.plan.values.push((column.ty().kind(), owner));
    }

    /// Takes an entity straight to the table that it had at the checkpoint, if it existed.
    fn plan_table_values(&mut self, entity: Entity, losses: impl Fn(TypeId, Entity) -> usize) {
        let (storage, present) = (self.storage, self.storage.directory.locate(entity));
        let Some(was) = self.start.locate(entity) else {
            return present
                .into_iter()
                .for_each(|_| self.add(Step::Spawned(entity)));
        };
        let near = self.rows.nearest(was);
        match present {
            None => self.add(Step::Despawned(entity, near)),
            Some(at) if at.table != was.table => self.add(Step::Moved(entity, near)),
            Some(_) => {}
        }
        for (column, index) in storage.tables[was.table].columns().iter().zip(0..) {
            let (kind, lost) = (column.ty().kind(), losses(column.ty().kind(), entity));
            if lost != 0 {
                self.bring_back(column, entity);
                if self.replacements.get(&(kind, entity)) == Some(&lost) {
                    self.add(Step::Replaced(entity, index));
                } else if present
                    .is_some_and(|at| storage.tables[at.table].column(column.id()).is_some())
                {
                    self.add(Step::Exchanged(entity, index));
                }
            }
        }
    }

    /// The steps of one sparse value, or of one resource, add and remove it in turn. Only the last counts
    /// if it adds, and the first if it removes.
    fn plan_other_values(&mut self, log: &EditLog) {
        let subject = |step| match step {
            Step::SparseAdded(entity, set) | Step::SparseRemoved(entity, set) => {
                Some((entity, set))
            }
            Step::ResourceAdded(index) | Step::ResourceRemoved(index) => {
                Some((Entity::PLACEHOLDER, index))
            }
            _ => None,
        };
        let steps = (log.steps.iter().enumerate())
            .filter_map(|(place, &step)| Some((place, step, subject(step)?)));
        let mut spans = Map::default();
        for (place, _, subject) in steps.clone() {
            spans.entry(subject).or_insert((place, place)).1 = place;
        }
        for (place, step, subject @ (owner, _)) in steps.rev() {
            // The sparse values of a newer entity go with it.
            if owner != Entity::PLACEHOLDER && self.start.locate(owner).is_none() {
                continue;
            }
            let (first, last) = spans[&subject];
            match step {
                Step::SparseAdded(..) | Step::ResourceAdded(_) if place == last => {}
                Step::SparseRemoved(_, set) if place == first => {
                    self.bring_back(self.storage.sparse[set].column(), owner);
                }
                Step::ResourceRemoved(index) if place == first => {
                    self.bring_back(&self.storage.resources.columns[index as usize], owner);
                }
                _ => continue,
            }
            self.add(step);
        }
        // A sparse value that was only ever replaced needs one step.
        for &step in log.steps.iter().rev() {
            if let Step::SparseReplaced(owner, set) = step
                && self.start.locate(owner).is_some()
                && spans.insert((owner, set), (0, 0)).is_none()
            {
                self.bring_back(self.storage.sparse[set].column(), owner);
                self.add(step);
            }
        }
    }

    /// Every entity is in its table by now. This sends each to its row.
    fn plan_order(&mut self) {
        for entity in [&self.start.touched[..], &self.rows.touched].concat() {
            if let Some(was) = self.start.locate(entity)
                && self.rows.locate(entity) != Some(was)
            {
                self.add(Step::Displaced(entity, was.row));
            }
        }
    }
}
