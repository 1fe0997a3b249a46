//! A plain model of a world's contents.

use super::{
    edit::{Edit, Write},
    script::Script,
};
use crate::values::*;
use fastrand::Rng;
use pagemark::prelude::*;
use std::{
    cell::Cell,
    collections::BTreeMap,
    rc::Rc,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

fn unique() -> u64 {
    static ISSUED: AtomicU64 = AtomicU64::new(0);
    ISSUED.fetch_add(1, Relaxed)
}

#[derive(Clone)]
pub struct Row {
    /// Names the insert that added it.
    pub life: u64,
    /// The value, and a name for the write that made it. Without history, clones share it.
    content: Rc<Cell<(u8, u64)>>,
}

impl Row {
    fn new(value: u8) -> Self {
        Self {
            life: unique(),
            content: Rc::new(Cell::new((value, unique()))),
        }
    }

    pub fn value(&self) -> u8 {
        self.content.get().0
    }

    pub fn version(&self) -> u64 {
        self.content.get().1
    }

    fn write(&mut self, kind: usize, value: u8) {
        if has_history(kind) {
            self.content = Rc::default();
        }
        self.content.set((value, unique()));
    }
}

/// An entity's actor component.
#[derive(Clone, Copy, PartialEq)]
pub struct Part {
    pub role: usize,
    /// Names the insert that added it.
    pub life: u64,
    /// Names its latest insert.
    pub version: u64,
}

/// A clone is a checkpoint.
#[derive(Clone, Default)]
pub struct Store {
    pub alive: BTreeMap<Entity, Option<Part>>,
    pub rows: [BTreeMap<Entity, Row>; LOOSE_RESOURCE + 1],
    /// Names the latest removal of each component.
    pub removals: BTreeMap<(Entity, usize), u64>,
    spawned: Vec<Entity>,
    crowd: usize,
}

impl Store {
    pub fn new(crowd: &[Edit]) -> Self {
        let mut store = Self::default();
        for rows in &mut store.rows[KINDS..] {
            rows.insert(Entity::PLACEHOLDER, Row::new(0));
        }
        store.apply(crowd);
        store.crowd = store.spawned.len();
        store
    }

    /// A script about the latest entities, and a few from all over the crowd.
    pub fn script(&self, rng: &mut Rng, exact: bool) -> Script {
        let (crowd, others) = self.spawned.split_at(self.crowd);
        let latest = others.iter().rev().take(14);
        let targets = crowd.iter().step_by(211).chain(latest).copied().collect();
        Script {
            rng: rng.fork(),
            targets,
            exact,
            done: Vec::new(),
        }
    }

    pub fn apply(&mut self, edits: &[Edit]) {
        edits.iter().for_each(|&edit| self.apply_one(edit));
    }

    fn apply_one(&mut self, edit: Edit) {
        match edit {
            Edit::Write(Write::One(entity, kind, value)) => {
                if let Some(row) = self.rows[kind].get_mut(&entity) {
                    row.write(kind, value);
                }
            }
            Edit::Write(Write::Sweep(kind, value, stride)) => self.rows[kind]
                .iter_mut()
                .filter(|(entity, _)| entity.to_bits().is_multiple_of(stride))
                .for_each(|(_, row)| row.write(kind, value)),
            Edit::Spawn(entity) => {
                assert!(self.alive.insert(entity, None).is_none());
                self.spawned.push(entity);
                self.apply_one(Edit::Insert(entity, LOOSE, 0));
            }
            Edit::Insert(entity, kind, value) => {
                if self.alive.contains_key(&entity) {
                    let row = self.rows[kind].entry(entity);
                    row.or_insert_with(|| Row::new(value)).write(kind, value);
                }
            }
            Edit::Remove(entity, kind) => {
                if self.rows[kind].remove(&entity).is_some() {
                    self.removals.insert((entity, kind), unique());
                }
            }
            Edit::Despawn(entity) => {
                self.alive.remove(&entity);
                (0..KINDS).for_each(|kind| self.apply_one(Edit::Remove(entity, kind)));
            }
            Edit::Cast(entity, role) => {
                if let Some(part) = self.alive.get_mut(&entity) {
                    let same = part.filter(|part| Some(part.role) == role);
                    let life = same.map_or_else(unique, |part| part.life);
                    *part = role.map(|role| Part {
                        role,
                        life,
                        version: unique(),
                    });
                }
            }
        }
    }
}
