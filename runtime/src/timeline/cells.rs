//! Who read and who wrote each cell: one component of one entity, or the entity's existence.
//!
//! A cell heads two chains. That of its readers is in the log, and that of its writers is among the
//! old values.

use std::{
    any::{TypeId, type_name},
    ops::{Index, IndexMut},
};

use super::{
    log::{NO_TOUCH, RunId, RunLog, Touch, TouchId},
    order::Order,
    recovered::Recovered,
    store::Store,
};
use crate::{
    Component, Entity, World,
    base::{memory::LargeVec, tick::NEVER, type_map::TypeMap},
    component::history::{FieldsHeader, Link},
};

/// The kind whose cells are the existence of entities. Its writes are spawns and despawns.
pub(super) const LIFE: u16 = 0;

/// The type of [`LIFE`]. No entity has it.
pub(super) struct Existence;

impl Component for Existence {
    type Tracking = crate::component::change::Untracked;
}

/// The heads of the two chains of a cell. The alignment keeps them in one cache line.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct ChainHeads {
    /// The `owner` of each node on this chain is the low half of the run that wrote.
    pub writes: FieldsHeader,
    pub reads: TouchId,
}

/// The cells of one type. Their kind is their index in [`Cells`].
pub(super) struct CellsOfType {
    pub name: &'static str,
    /// By the entity's index.
    pub heads: LargeVec<ChainHeads>,
    pub recovered: Recovered,
    pub has: fn(&World, Entity) -> bool,
    pub undo: fn(&mut Store, u16, Entity, Link),
}

impl CellsOfType {
    /// Gives heads to `indexes` entities.
    #[cold]
    pub fn cover(&mut self, indexes: usize) {
        let (writes, reads) = (FieldsHeader::new(0, NEVER), NO_TOUCH);
        self.heads.resize(indexes, ChainHeads { writes, reads });
    }
}

/// Every kind that an event has touched.
pub(super) struct Cells {
    pub kinds: Vec<CellsOfType>,
    by_type: TypeMap<u16>,
}

impl Default for Cells {
    fn default() -> Self {
        let (kinds, by_type) = Default::default();
        let mut cells = Self { kinds, by_type };
        assert!(cells.add::<Existence>() == LIFE);
        cells
    }
}

impl Cells {
    #[inline(always)]
    pub fn kind_of<T: Component>(&mut self) -> u16 {
        match self.by_type.get(&TypeId::of::<T>()) {
            Some(&kind) => kind,
            None => self.add::<T>(),
        }
    }

    #[cold]
    fn add<T: Component>(&mut self) -> u16 {
        let kind = u16::try_from(self.kinds.len()).expect("events use at most 65,535 types");
        self.kinds.push(CellsOfType {
            name: type_name::<T>(),
            heads: LargeVec::new(),
            recovered: Recovered::default(),
            has: |world, entity| world.get::<T>(entity).is_some(),
            undo: Store::undo::<T>,
        });
        self.by_type.insert(TypeId::of::<T>(), kind);
        kind
    }

    /// The kinds other than `LIFE`.
    pub fn components(&self) -> impl Iterator<Item = u16> + use<> {
        (1..self.kinds.len()).map(|kind| kind as u16)
    }

    /// Adds `run`, at `order`, to the readers of a cell, as an edit if it `MAY_WRITE`. The world
    /// has used `indexes` entity indexes.
    #[inline(always)]
    pub fn touch<const MAY_WRITE: bool>(
        &mut self,
        log: &mut RunLog,
        indexes: usize,
        &(order, run): &(Order, RunId),
        kind: u16,
        entity: Entity,
    ) {
        let (cells, index) = (&mut self[kind], entity.index());
        let touch = |link| match MAY_WRITE {
            true => Touch::Edit(kind, index as u32, link),
            false => Touch::Read(index as u32, link),
        };
        if index >= cells.heads.len() {
            if index >= indexes {
                // The id may yet be handed out, but is not worth an array that reaches it.
                log.push_on(&mut { NO_TOUCH }, run, touch);
                return cells.recovered.note_unused_index(entity, order, run);
            }
            cells.cover(indexes);
        }
        log.push_on(&mut cells.heads[index].reads, run, touch);
    }
}

impl Index<u16> for Cells {
    type Output = CellsOfType;

    #[inline]
    fn index(&self, kind: u16) -> &CellsOfType {
        &self.kinds[kind as usize]
    }
}

impl IndexMut<u16> for Cells {
    #[inline]
    fn index_mut(&mut self, kind: u16) -> &mut CellsOfType {
        &mut self.kinds[kind as usize]
    }
}
