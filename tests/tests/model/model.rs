//! What a world should hold, kept in the plainest way: no ticks, tables or summaries.

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark_tests::components::{KINDS, Kind, Sample};
use std::collections::BTreeMap;

/// One entity. The masks have a bit per component.
pub struct Row {
    pub entity: Entity,
    pub present: u32,
    pub added: u32,
    pub changed: u32,
    values: [u32; KINDS],
}

impl Row {
    pub fn value<T: Kind>(&self) -> Option<u32> {
        let stored = if size_of::<T>() == 0 {
            0
        } else {
            self.values[T::SLOT]
        };
        (self.present & T::MASK != 0).then_some(stored)
    }

    pub fn set_unnoticed<T: Kind>(&mut self, value: u32) {
        self.values[T::SLOT] = value;
    }

    /// Inserting over a component changes it, but does not add it.
    pub fn insert<B: Sample>(&mut self, value: u32) {
        self.added |= B::MASK & !self.present;
        self.changed |= B::MASK;
        self.present |= B::MASK;
        let mut slots = B::MASK;
        while slots != 0 {
            self.values[slots.trailing_zeros() as usize] = value;
            slots &= slots - 1;
        }
    }

    pub fn remove<B: Sample>(&mut self) {
        self.present &= !B::MASK;
        self.added &= !B::MASK;
        self.changed &= !B::MASK;
    }
}

#[derive(Default)]
pub struct Model {
    /// Roughly in spawn order, so neighbours here tend to be neighbours in a table.
    pub rows: Vec<Row>,
    /// Every id ever handed out, and its place in `rows` while it lives.
    places: BTreeMap<Entity, Option<usize>>,
    dead: Vec<Entity>,
}

impl Model {
    pub fn spawn(&mut self, entity: Entity) -> &mut Row {
        let earlier = self.places.insert(entity, Some(self.rows.len()));
        assert_eq!(earlier, None, "{entity:?} was handed out twice");
        self.rows.push_mut(Row {
            entity,
            present: 0,
            added: 0,
            changed: 0,
            values: [0; KINDS],
        })
    }

    pub fn despawn(&mut self, entity: Entity) -> bool {
        let Some(place) = self.places.get_mut(&entity).and_then(Option::take) else {
            return false;
        };
        self.rows.swap_remove(place);
        if let Some(moved) = self.rows.get(place) {
            self.places.insert(moved.entity, Some(place));
        }
        self.dead.push(entity);
        true
    }

    pub fn clear_trackers(&mut self) {
        for row in &mut self.rows {
            (row.added, row.changed) = (0, 0);
        }
    }

    pub fn place(&self, entity: Entity) -> Option<usize> {
        *self.places.get(&entity)?
    }

    pub fn row(&self, entity: Entity) -> Option<&Row> {
        self.place(entity).map(|place| &self.rows[place])
    }

    pub fn row_mut(&mut self, entity: Entity) -> Option<&mut Row> {
        self.place(entity).map(|place| &mut self.rows[place])
    }

    /// Up to `count` entities, with repeats, in one of the patterns that storage treats
    /// differently. A few are dead.
    pub fn pick(&self, rng: &mut Rng, count: usize) -> Vec<Entity> {
        let len = self.rows.len().max(1);
        let start = rng.usize(..len);
        let pattern = rng.u8(..7);
        let mut picked = Vec::new();
        for nth in 0..count {
            let place = match pattern {
                0 => (start + nth) % len,
                1 => len - 1 - nth % len,
                2 => (start + rng.usize(..40)) % len,
                3 => (start + nth % 3 * (len / 3)) % len,
                _ => rng.usize(..len),
            };
            picked.extend(self.rows.get(place).map(|row| row.entity));
            if rng.u8(..32) == 0 {
                picked.push(*rng.choice(&self.dead).unwrap_or(&Entity::PLACEHOLDER));
            }
        }
        picked
    }
}
