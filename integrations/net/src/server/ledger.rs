//! When each part of each entity last changed. It holds no values.

use fixedbitset::FixedBitSet;
use pagemark::Entity;
use smallvec::SmallVec;

use crate::{listing::Kind, wire::Key};

/// Counts the calls of `send`, from 1.
pub(super) type Tick = u64;

/// What a client has at a key: nothing, or what the ledger had there at the end of a tick.
pub(super) type Held = Option<Tick>;

/// One kind of value on an entity, or a record that it was removed, in a word.
#[derive(Clone, Copy)]
pub(super) struct Part(u64);

impl Part {
    fn new(kind: Kind, is_present: bool, changed: Tick) -> Self {
        Self(changed << 17 | u64::from(is_present) << 16 | u64::from(kind))
    }

    pub fn kind(self) -> Kind {
        self.0 as Kind
    }

    pub fn is_present(self) -> bool {
        self.0 >> 16 & 1 == 1
    }

    pub fn changed(self) -> Tick {
        self.0 >> 17
    }
}

/// What is at one key.
#[derive(Default)]
pub(super) struct Slot {
    /// The live entity that has a part, or is shown by name. For a resource, always the placeholder.
    pub entity: Option<Entity>,
    /// When `entity` was set. The parts say nothing of earlier ticks.
    pub since: Tick,
    touched: Tick,
    /// By kind.
    pub parts: SmallVec<[Part; 4]>,
}

impl Slot {
    /// The entity, if `show_all` covers it.
    pub fn listed(&self) -> Option<Entity> {
        self.entity
            .filter(|_| self.parts.iter().any(|part| part.is_present()))
    }
}

/// A key that was touched in this tick, and what it held before.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub key: Key,
    pub entity: Option<Entity>,
    was_listed: bool,
}

pub(super) struct Ledger {
    pub tick: Tick,
    /// How many keys are of resources.
    pub resources: usize,
    pub slots: Vec<Slot>,
    pub touches: Vec<Touch>,
    /// By kind, the keys that have it.
    holders: Vec<FixedBitSet>,
}

impl Ledger {
    pub fn new(kinds: usize, resources: usize) -> Self {
        let resource = |_| Slot {
            entity: Some(Entity::PLACEHOLDER),
            ..Slot::default()
        };
        Self {
            tick: 0,
            resources,
            slots: (0..resources).map(resource).collect(),
            touches: Vec::new(),
            holders: vec![FixedBitSet::new(); kinds],
        }
    }

    pub fn begin_tick(&mut self) {
        self.tick += 1;
        // The first tick touches the whole world, and that room should not stay.
        self.touches.shrink_to(2 * self.touches.len() + 1024);
        self.touches.clear();
    }

    pub fn key(&self, entity: Entity) -> Key {
        self.resources.saturating_add(entity.index())
    }

    /// The entity at `key`, unless that is a resource's.
    pub fn entity_at(&self, key: Key) -> Option<Entity> {
        self.slots[key].entity.filter(|_| key >= self.resources)
    }

    /// What `show_all` covers at `key`.
    pub fn shown_to_all(&self, key: Key) -> Option<Entity> {
        let slot = &self.slots[key];
        if key < self.resources {
            slot.entity
        } else {
            slot.listed()
        }
    }

    /// What a client that saw everything had before `touch`.
    pub fn held_under_show_all(&self, touch: &Touch) -> Held {
        let entity = touch
            .entity
            .filter(|_| touch.was_listed || touch.key < self.resources);
        entity.map(|_| self.tick - 1)
    }

    /// The slot of `entity`, if it is in one.
    pub fn slot(&self, entity: Entity) -> Option<&Slot> {
        self.slots
            .get(self.key(entity))
            .filter(|slot| slot.entity == Some(entity))
    }

    pub fn has(&self, entity: Entity, kind: Kind) -> bool {
        self.holders[usize::from(kind)].contains(self.key(entity)) && self.slot(entity).is_some()
    }

    /// Reads the slots in a loop so short that their cache misses overlap.
    pub fn load_ahead(&self, entities: impl Iterator<Item = Entity>) {
        let slots = entities.filter_map(|entity| self.slots.get(self.key(entity)));
        std::hint::black_box(slots.fold(0, |sum, slot| {
            sum ^ slot.touched ^ slot.since ^ slot.parts.len() as u64
        }));
    }

    fn touch(&mut self, key: Key) -> &mut Slot {
        if key >= self.slots.len() {
            self.slots.resize_with(key + 1, Slot::default);
        }
        let slot = &mut self.slots[key];
        if slot.touched != self.tick {
            slot.touched = self.tick;
            self.touches.push(Touch {
                key,
                entity: slot.entity,
                was_listed: slot.listed().is_some(),
            });
        }
        slot
    }

    /// Puts `entity`, or nobody, in the place of whoever was at `key`.
    pub fn set_entity(&mut self, key: Key, entity: Option<Entity>) {
        let tick = self.tick;
        let slot = self.touch(key);
        (slot.entity, slot.since) = (entity, tick);
        for part in std::mem::take(&mut slot.parts) {
            self.holders[usize::from(part.kind())].remove(key);
        }
    }

    /// Notes that the part was written, inserted or removed. Removing one that is not there does nothing.
    pub fn set_part(&mut self, key: Key, kind: Kind, is_present: bool) {
        if !is_present && !self.holders[usize::from(kind)].contains(key) {
            return;
        }
        let part = Part::new(kind, is_present, self.tick);
        let parts = &mut self.touch(key).parts;
        let was_present = match parts.binary_search_by_key(&kind, |part| part.kind()) {
            Ok(place) => std::mem::replace(&mut parts[place], part).is_present(),
            Err(place) => {
                parts.insert(place, part);
                false
            }
        };
        let holders = &mut self.holders[usize::from(kind)];
        if !is_present {
            holders.remove(key);
        } else if !was_present {
            if key >= holders.len() {
                holders.grow((key + 1).next_power_of_two());
            }
            holders.insert(key);
        }
    }

    /// `set_part` for what a feed says of an entity, which may be dead if it lacks the part.
    pub fn note(&mut self, entity: Entity, kind: Kind, is_present: bool) {
        let key = self.key(entity);
        if self.slot(entity).is_none() {
            if !is_present {
                return;
            }
            self.set_entity(key, Some(entity));
        }
        self.set_part(key, kind, is_present);
    }

    /// Takes `kind` from all that have it.
    pub fn remove_all(&mut self, kind: Kind) {
        for key in Vec::from_iter(self.holders[usize::from(kind)].ones()) {
            self.set_part(key, kind, false);
        }
    }
}
