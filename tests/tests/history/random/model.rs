//! A world made of maps, whose checkpoints are clones.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use pagemark::prelude::*;

use super::bundles::BUNDLES;
use super::edits::{Edit, Outcome};
use super::kinds::{KINDS, write_for};
use crate::subjects::Value;

#[derive(Clone)]
pub struct Cell {
    pub value: Value,
    /// Names the addition that made the cell.
    life: u64,
    /// Names the last write.
    pub version: u64,
    /// Whether it is added, and whether it is changed.
    pub flags: [bool; 2],
}

#[derive(Clone)]
pub struct State {
    pub alive: BTreeSet<Entity>,
    /// One for each of `KINDS`.
    pub columns: Vec<BTreeMap<Entity, Cell>>,
}

pub struct Kept {
    pub checkpoint: Checkpoint,
    pub state: State,
    /// The inputs that came before it.
    pub inputs: Vec<Rc<Edit>>,
}

pub struct Model {
    pub now: State,
    /// Oldest first.
    pub kept: Vec<Kept>,
    /// Those that a seek has left ahead, the nearest last.
    pub ahead: Vec<Kept>,
    /// The value that each life had when it last ended.
    last_values: HashMap<u64, Value>,
    versions: u64,
}

impl Model {
    pub fn new() -> Self {
        Self {
            now: State {
                alive: BTreeSet::new(),
                columns: vec![BTreeMap::new(); KINDS.len()],
            },
            kept: Vec::new(),
            ahead: Vec::new(),
            last_values: HashMap::new(),
            versions: 0,
        }
    }

    /// Takes the new ids as given: the twin is the judge of those.
    pub fn apply(&mut self, edit: &Edit, spawned: &[Entity]) -> Outcome {
        let mut outcome = Outcome::default();
        for &entity in spawned {
            assert!(self.now.alive.insert(entity), "{entity:?} is in use");
            outcome.spawned.push(entity);
        }
        match *edit {
            Edit::Spawn {
                bundle,
                ref numbers,
                ..
            } => {
                assert_eq!(spawned.len(), numbers.len());
                for (&entity, &number) in spawned.iter().zip(numbers) {
                    self.insert(entity, bundle, number);
                }
            }
            Edit::SpawnEmpty(_) | Edit::SpawnByCommands => {}
            Edit::Insert(entity, bundle, number) => self.insert(entity, bundle, number),
            Edit::Remove(entity, bundle) => drop(self.remove(entity, &BUNDLES[bundle].kinds)),
            Edit::Take(entity, bundle) => {
                let has_all = self.has_all(entity, bundle);
                outcome.taken = has_all.then(|| self.remove(entity, &BUNDLES[bundle].kinds));
            }
            Edit::Despawn(entity) => outcome.despawned = self.despawn(&[entity]),
            Edit::DespawnBatch(ref entities) => outcome.despawned = self.despawn(entities),
            Edit::Write(kind, _, ref chosen, write) => {
                let fields = &KINDS[kind].fields;
                let field = write.field % fields.len();
                for &entity in chosen {
                    self.written(kind, entity)[field] =
                        write_for(entity, write).number * fields[field];
                }
            }
        }
        outcome
    }

    pub fn has_all(&self, entity: Entity, bundle: usize) -> bool {
        let has = |&kind: &usize| self.now.columns[kind].contains_key(&entity);
        BUNDLES[bundle].kinds.iter().all(has)
    }

    /// Notes a write, which is an addition if there is no such cell.
    fn written(&mut self, kind: usize, entity: Entity) -> &mut Value {
        self.versions += 1;
        let cell = self.now.columns[kind].entry(entity).or_insert(Cell {
            value: Value::new(),
            life: self.versions,
            version: 0,
            flags: [true; 2],
        });
        (cell.version, cell.flags[1]) = (self.versions, true);
        &mut cell.value
    }

    fn insert(&mut self, entity: Entity, bundle: usize, number: u32) {
        for &kind in &BUNDLES[bundle].kinds {
            let fields = KINDS[kind].fields.iter();
            *self.written(kind, entity) = fields.map(|holds| holds * number).collect();
        }
    }

    fn remove(&mut self, entity: Entity, kinds: &[usize]) -> Vec<Value> {
        let remove = |&kind: &usize| {
            let cell = self.now.columns[kind].remove(&entity)?;
            self.last_values.insert(cell.life, cell.value.clone());
            Some(cell.value)
        };
        kinds.iter().filter_map(remove).collect()
    }

    fn despawn(&mut self, entities: &[Entity]) -> usize {
        let (before, kinds) = (self.now.alive.len(), Vec::from_iter(0..KINDS.len()));
        for &entity in entities {
            self.now.alive.remove(&entity);
            self.remove(entity, &kinds);
        }
        before - self.now.alive.len()
    }

    pub fn clear_trackers(&mut self) {
        let cells = self.now.columns.iter_mut().flat_map(BTreeMap::values_mut);
        cells.for_each(|cell| cell.flags = [false; 2]);
    }

    /// Makes the checkpoint at `place`, counted on through those ahead, the last of `kept`.
    pub fn divide_after(&mut self, place: usize) {
        self.kept.extend(self.ahead.drain(..).rev());
        self.ahead.extend(self.kept.drain(place + 1..).rev());
    }

    /// Those whose present value of `kind` is not one that the checkpoint at `place` had.
    pub fn unknown_to(&self, place: usize, kind: usize) -> Vec<Entity> {
        let then = &self.kept[place].state.columns[kind];
        let is_new = |(entity, cell): &(&Entity, &Cell)| {
            then.get(entity).is_none_or(|old| old.life != cell.life)
        };
        let cells = self.now.columns[kind].iter().filter(is_new);
        cells.map(|(&entity, _)| entity).collect()
    }

    pub fn go_to(&mut self, place: usize) {
        let leaving = self.now.columns.iter().flat_map(BTreeMap::values);
        (self.last_values).extend(leaving.map(|cell| (cell.life, cell.value.clone())));
        let mut then = self.kept[place].state.clone();
        for ((kind, column), present) in KINDS.iter().zip(&mut then.columns).zip(&self.now.columns)
        {
            if kind.resource && !kind.has_history() {
                column.clone_from(present);
                continue;
            }
            for (entity, cell) in column {
                let stayed = present.get(entity).filter(|now| now.life == cell.life);
                cell.flags = stayed.map_or([true; 2], |now| now.flags);
                if kind.has_history() {
                    cell.flags[1] |= stayed.is_some_and(|now| now.version != cell.version);
                } else {
                    let latest =
                        stayed.map_or_else(|| &self.last_values[&cell.life], |now| &now.value);
                    cell.value.clone_from(latest);
                }
            }
        }
        self.now = then;
    }
}
