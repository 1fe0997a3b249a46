//! Reading the world as it was at a place in the order.
#![expect(unsafe_code, reason = "reads old values in lanes")]

use std::{borrow::Cow, fmt};

use super::{
    Timeline,
    cells::{LIFE, Old},
    order::Order,
    records::Records,
};
use crate::{
    Component, Entity, History, World, component::history::Projection, storage::ParkedEntities,
};

/// Where an old value is: a later version, and the fields in which it differs.
pub(super) struct Found<T> {
    base: *const T,
    fields: Vec<(Projection, *mut u8)>,
}

impl<T: Clone> Found<T> {
    /// # Safety
    /// From `find` until the end of `'a`, the world is not edited and no run is undone or forgotten.
    pub unsafe fn value<'a>(self) -> Cow<'a, T> {
        // SAFETY: by the caller's word. Appending to a lane moves no node.
        let mut value = Cow::Borrowed(unsafe { &*self.base });
        for (field, kept) in self.fields {
            // SAFETY: as above, and the field's lane is one of `T`'s.
            unsafe { field.copy_into(std::ptr::from_mut(value.to_mut()).cast(), kept) };
        }
        value
    }
}

impl Records {
    /// Whether the entity existed just before `from`, which is not forgotten.
    #[inline]
    pub fn existed(&mut self, world: &World, entity: Entity, from: Order) -> bool {
        let (directory, index) = (world.storage.directory(), entity.index() as u32);
        if directory.holder(index) != Some(entity) {
            return false;
        }
        let story = self.recover(LIFE, index, false);
        let changes = story.map_or(0, |story| story.writes_from(from).len());
        directory.locate(entity).is_some() == changes.is_multiple_of(2)
    }

    /// The `T` just before `from`, of an entity that `existed` then.
    pub fn find<T: Component>(
        &mut self,
        world: &World,
        parked: &ParkedEntities,
        entity: Entity,
        from: Order,
    ) -> Option<Found<T>> {
        let kind = self.cells.kind_of::<T>();
        let story = self.recover(kind, entity.index() as u32, false);
        let (whole, fields) = story.map_or((None, Vec::new()), |story| story.first_writes(from));
        let base = match whole {
            // SAFETY: `from` is not forgotten, so the node is kept, and it holds what `old` says.
            Some(write) => unsafe {
                match write.old {
                    Old::Optional => (*write.value.cast::<Option<T>>()).as_ref()?,
                    _ => &*write.value.cast::<T>(),
                }
            },
            None => world.get(entity).or_else(|| parked.get(entity))?,
        };
        let fields = fields.into_iter().filter_map(|write| match write.old {
            Old::Field(field) => Some((field, write.value)),
            _ => None,
        });
        Some(Found {
            base,
            fields: fields.collect(),
        })
    }
}

/// The world of a timeline as it was at one time. See [`Timeline::past`].
#[derive(Clone, Copy)]
pub struct Moment<'t> {
    pub(super) timeline: &'t Timeline,
    /// Invariant: it is not before the timeline's floor.
    pub(super) from: Order,
}

impl<'t> Moment<'t> {
    /// Whether the entity existed.
    #[must_use]
    pub fn contains(&self, entity: Entity) -> bool {
        let Timeline { world, records, .. } = self.timeline;
        records.borrow_mut().existed(world, entity, self.from)
    }

    /// The `T` that the entity had. It is borrowed, unless it is put together from kept fields.
    #[must_use]
    pub fn get<T: History>(&self, entity: Entity) -> Option<Cow<'t, T>> {
        if !self.contains(entity) {
            return None;
        }
        let Timeline { world, parked, .. } = self.timeline;
        let found = (self.timeline.records.borrow_mut()).find(world, parked, entity, self.from)?;
        // SAFETY: all of that takes `&mut Timeline`.
        Some(unsafe { found.value() })
    }

    /// Each entity that had a `T`, in ascending order. It looks at every id.
    pub fn iter<T: History>(&self) -> impl Iterator<Item = (Entity, Cow<'t, T>)> + use<'t, T> {
        let (this, directory) = (*self, self.timeline.world.storage.directory());
        (0..directory.indexes() as u32)
            .filter_map(|index| directory.holder(index))
            .filter_map(move |entity| Some((entity, this.get(entity)?)))
    }
}

impl fmt::Debug for Moment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Moment").field(&self.from.time).finish()
    }
}
