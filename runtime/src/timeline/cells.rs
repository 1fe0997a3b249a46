//! Who read and who wrote each component of each entity: chains of nodes in paged lanes.
#![expect(unsafe_code, reason = "swaps kept values back into rows")]

use std::{
    any::{TypeId, type_name},
    ops::{Index, IndexMut},
};

use super::{
    log::{Act, Log, RunId, Touch},
    order::Order,
    recovered::{Recovered, Write},
};
use crate::{
    Component, Entity, World,
    base::{memory::LargeVec, tick::NEVER, type_map::TypeMap},
    component::{
        change::HistoryTarget,
        history::{FieldsHeader, Header, Lane, Link, Period, Projection, Recorder},
        reclaim::ValueType,
    },
};

/// The kind whose cells are the existence of entities. Its writes are spawns and despawns, and
/// their nodes are in the log.
pub(super) const LIFE: u16 = 0;

/// The two chains of a cell.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Head {
    /// What a `Mut` copies into the next "written by" node. Its owner is the run.
    pub writes: FieldsHeader,
    pub reads: Link,
}

/// What a "written by" node holds.
#[derive(Clone, Copy)]
pub(super) enum Old {
    /// A `T`.
    Whole,
    Field(Projection),
    /// An `Option<T>`, which was moved and not cloned.
    Optional,
    /// Nothing: a spawn or a despawn.
    Life,
}

/// The cells of one type.
pub(super) struct Kind {
    pub name: &'static str,
    /// By the entity's index.
    pub heads: LargeVec<Head>,
    /// Takes the writes through a `Mut`.
    pub recorder: Recorder,
    /// Takes inserts and removals.
    pub optionals: Lane,
    pub recovered: Recovered,
    pub has: fn(&World, Entity) -> bool,
    /// # Safety
    /// The write is the newest of a live entity's cell of this kind, and its node is kept.
    pub undo: unsafe fn(&mut World, Entity, &Write),
}

impl Kind {
    fn new<T: Component>() -> Self {
        // The cap on reservations is for loops over rows. Here each fetch makes its own.
        let period = Period::after(NEVER, usize::MAX / 2);
        Self {
            name: type_name::<T>(),
            heads: LargeVec::new(),
            recorder: Recorder::new(ValueType::of_component::<T>(), period),
            optionals: Lane::new(ValueType::of_optional::<T>()),
            recovered: Recovered::default(),
            has: |world, entity| world.get::<T>(entity).is_some(),
            undo: undo::<T>,
        }
    }

    /// Gives heads to `indexes` entities.
    #[cold]
    fn cover(&mut self, indexes: usize) {
        let head = Head {
            writes: FieldsHeader::new(0, NEVER),
            reads: Link::NONE,
        };
        self.heads.resize(indexes, head);
    }

    pub fn lanes_mut(&mut self) -> impl Iterator<Item = &mut Lane> {
        self.recorder.lanes_mut().chain([&mut self.optionals])
    }

    /// Where the next write by `run` to a cell that it has touched must be kept. The pointers are
    /// valid until the kind is next used.
    #[inline(always)]
    pub fn history_target(&mut self, index: usize, run: RunId) -> HistoryTarget {
        self.recorder.release();
        self.recorder.reserve(1, NEVER);
        let writes = &mut self.heads[index].writes;
        // To the recorder, a row with this stamp has not been kept yet.
        (writes.header.stamp, writes.header.owner) = (NEVER, run as u32);
        HistoryTarget {
            header: std::ptr::from_mut(writes).cast(),
            recorder: &raw mut self.recorder,
        }
    }

    /// Notes that `run` replaced `old`, in a cell that it has touched.
    pub fn keep_optional<T: Component>(&mut self, index: usize, run: RunId, old: Option<T>) {
        let head = &mut self.heads[index].writes.header;
        let header = Header {
            owner: run as u32,
            ..*head
        };
        head.link = self.optionals.push(header, old);
    }
}

/// Gives a live entity `value`, and returns what it had. It runs no user code.
pub(super) fn exchange<T: Component>(
    world: &mut World,
    entity: Entity,
    value: Option<T>,
) -> Option<T> {
    let Some(value) = value else {
        return world.entity_mut(entity).take::<T>();
    };
    if let Some(current) = world.get_mut::<T>(entity) {
        return Some(std::mem::replace(current.into_unkept(), value));
    }
    world.entity_mut(entity).insert(value);
    None
}

/// The undone value goes to the node, and ends when that is forgotten.
///
/// # Safety
/// As for [`Kind::undo`].
unsafe fn undo<T: Component>(world: &mut World, entity: Entity, write: &Write) {
    if let Old::Optional = write.old {
        // SAFETY: the node is kept, and holds what `old` says.
        let kept = unsafe { &mut *write.value.cast::<Option<T>>() };
        *kept = exchange(world, entity, kept.take());
        return;
    }
    let current = world.get_mut::<T>(entity).expect("it was written");
    let current: *mut T = current.into_unkept();
    // SAFETY: as above, and the row is ours.
    unsafe {
        match write.old {
            Old::Field(field) => field.swap(current.cast(), write.value),
            _ => current.swap(write.value.cast()),
        }
    }
}

/// Every kind that an event has touched.
pub(super) struct Cells {
    pub kinds: Vec<Kind>,
    by_type: TypeMap<u16>,
}

impl Cells {
    pub fn new() -> Self {
        struct Existence;

        impl Component for Existence {
            type Tracking = crate::component::change::Untracked;
        }

        Self {
            kinds: vec![Kind::new::<Existence>()],
            by_type: TypeMap::default(),
        }
    }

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
        self.kinds.push(Kind::new::<T>());
        self.by_type.insert(TypeId::of::<T>(), kind);
        kind
    }

    /// The kinds other than `LIFE`.
    pub fn components(&self) -> impl Iterator<Item = u16> + use<> {
        (1..self.kinds.len()).map(|kind| kind as u16)
    }

    /// Appends a node of `run`, at `order`, to a chain of the cell.
    #[inline(always)]
    pub fn touch(
        &mut self,
        log: &mut Log,
        world: &World,
        &(order, run): &(Order, RunId),
        (act, kind): (Act, u16),
        entity: Entity,
    ) {
        let (cells, index) = (&mut self[kind], entity.index());
        let mut touch = Touch {
            act,
            kind,
            subject: index as u32,
            owner: run as u32,
            before: Link::NONE,
        };
        if index >= cells.heads.len() {
            let indexes = world.storage.directory().indexes();
            if index >= indexes {
                // The id may yet be handed out, but is not worth an array that reaches it.
                log.push(Touch {
                    act: Act::Read,
                    ..touch
                });
                return cells.recovered.note_stray(entity, order, run);
            }
            cells.cover(indexes);
        }
        let head = &mut cells.heads[index];
        let chain = match act {
            Act::Spawn | Act::Despawn => &mut head.writes.header.link,
            _ => &mut head.reads,
        };
        touch.before = *chain;
        *chain = log.push(touch);
    }
}

impl Index<u16> for Cells {
    type Output = Kind;

    #[inline]
    fn index(&self, kind: u16) -> &Kind {
        &self.kinds[kind as usize]
    }
}

impl IndexMut<u16> for Cells {
    #[inline]
    fn index_mut(&mut self, kind: u16) -> &mut Kind {
        &mut self.kinds[kind as usize]
    }
}
