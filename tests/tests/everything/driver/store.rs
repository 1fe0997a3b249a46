//! A plain model of a world's contents.

use super::{
    edit::{Edit, Write},
    ties::Ties,
};
use crate::values::*;
use pagemark::prelude::*;
use std::{
    cell::Cell,
    collections::BTreeMap,
    rc::Rc,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

/// A moment after all earlier ones, and after 0.
pub fn now() -> u64 {
    static CLOCK: AtomicU64 = AtomicU64::new(1);
    CLOCK.fetch_add(1, Relaxed)
}

#[derive(Clone)]
pub struct Row {
    /// When it was added.
    pub life: u64,
    /// When it was added or renewed.
    renewed: u64,
    /// The value, and when it was written. Without history, clones share it.
    content: Rc<Cell<(u8, u64)>>,
    /// When it was changed and added as an ordinary reader sees it, for whom a rewind is an edit.
    pub shown: [u64; 2],
}

impl Row {
    fn new(value: u8) -> Self {
        let life = now();
        Self {
            life,
            renewed: life,
            content: Rc::new(Cell::new((value, life))),
            shown: [life; 2],
        }
    }

    pub fn value(&self) -> u8 {
        self.content.get().0
    }

    pub fn version(&self) -> u64 {
        self.content.get().1
    }

    /// When it was changed and added, in simulated or in ordinary time.
    pub fn moments(&self, simulated: bool) -> [u64; 2] {
        match simulated {
            true => [self.version(), self.renewed],
            false => self.shown,
        }
    }

    pub fn renew(&mut self, kind: usize, value: u8) {
        self.write(kind, value);
        self.renewed = self.version();
        self.shown[1] = self.renewed;
    }

    fn write(&mut self, kind: usize, value: u8) {
        if has_history(kind) {
            self.content = Rc::default();
        }
        self.shown[0] = now();
        self.content.set((value, self.shown[0]));
    }
}

/// An entity's actor component.
#[derive(Clone, Copy, PartialEq)]
pub struct Part {
    pub role: usize,
    /// When it was added.
    pub life: u64,
    /// When it was last inserted.
    pub version: u64,
}

/// When which kind left whom.
pub type Removal = (u64, usize, Entity);

/// A clone is a checkpoint.
#[derive(Clone, Default)]
pub struct Store {
    pub alive: BTreeMap<Entity, Option<Part>>,
    pub rows: [BTreeMap<Entity, Row>; LOOSE_RESOURCE + 1],
    /// When each component was last removed.
    pub last_removals: BTreeMap<(Entity, usize), u64>,
    /// Those of simulated time.
    pub removals: Vec<Removal>,
    /// Those that an ordinary reader sees: also of undone branches, and by rewinds.
    pub shown_removals: Vec<Removal>,
    pub last_rewind: u64,
    pub ties: Ties,
    /// The entities that were ever given a role, in order.
    cast: Vec<Entity>,
}

impl Store {
    pub fn new() -> Self {
        let mut store = Self::default();
        for rows in &mut store.rows[KINDS..] {
            rows.insert(Entity::PLACEHOLDER, Row::new(0));
        }
        store
    }

    /// The latest actors, dead or alive, and a few entities from all over.
    pub fn targets(&self) -> Vec<Entity> {
        let latest = self.cast.iter().rev().take(14);
        let others = self.alive.keys().step_by(self.alive.len() / 4 + 1);
        (latest.chain(others).chain([&Entity::PLACEHOLDER]).copied()).collect()
    }

    /// Makes this clone what a rewind from `undone` leaves.
    pub fn follow_rewind(&mut self, undone: Self) {
        let moment = now();
        (self.shown_removals, self.last_rewind) = (undone.shown_removals, moment);
        for (kind, (rows, undone)) in self.rows.iter_mut().zip(&undone.rows).enumerate() {
            for (entity, row) in undone {
                if rows.get(entity).is_none_or(|kept| kept.life != row.life) {
                    self.shown_removals.push((moment, kind, *entity));
                }
            }
            for (entity, row) in rows {
                row.shown = match undone.get(entity).filter(|it| it.life == row.life) {
                    Some(stayed) if stayed.version() == row.version() => stayed.shown,
                    Some(stayed) => [moment, stayed.shown[1]],
                    None => [moment; 2],
                };
            }
        }
    }

    pub fn apply(&mut self, edits: &[Edit]) {
        edits.iter().for_each(|&edit| self.apply_one(edit));
    }

    fn apply_one(&mut self, edit: Edit) {
        match edit {
            Edit::Deed(entity, deed) => self.apply_deed(entity, deed),
            Edit::Write(Write::One(entity, ..)) if !self.is_enabled(entity) => {}
            Edit::Write(Write::One(entity, kind, value)) => {
                if let Some(row) = self.rows[kind].get_mut(&entity) {
                    row.write(kind, value);
                }
            }
            Edit::Write(Write::Sweep(kind, value, share, _)) => self.rows[kind]
                .iter_mut()
                .filter(|(entity, _)| share.has(**entity) && !self.ties.disabled.contains(entity))
                .for_each(|(_, row)| row.write(kind, value)),
            Edit::Spawn(entity) => {
                assert!(self.alive.insert(entity, None).is_none());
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
                    let moment = now();
                    self.last_removals.insert((entity, kind), moment);
                    self.removals.push((moment, kind, entity));
                    self.shown_removals.push((moment, kind, entity));
                }
            }
            Edit::Despawn(entity) => {
                self.alive.remove(&entity);
                (0..KINDS).for_each(|kind| self.apply_one(Edit::Remove(entity, kind)));
                for doomed in self.ties.bury(entity) {
                    self.apply_one(Edit::Despawn(doomed));
                }
            }
            Edit::Cast(entity, role) => {
                if let Some(part) = self.alive.get_mut(&entity) {
                    let same = part.filter(|part| Some(part.role) == role);
                    let life = same.map_or_else(now, |part| part.life);
                    *part = role.map(|role| Part {
                        role,
                        life,
                        version: now(),
                    });
                    if !self.cast.contains(&entity) {
                        self.cast.push(entity);
                    }
                }
            }
        }
    }
}
