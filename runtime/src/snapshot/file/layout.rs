//! The tables of a save, and lists of ids.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::stream::{Input, Output, Written};
use crate::{
    base::entity::Entity,
    snapshot::{
        LoadError,
        format::{Layout, TableLayout},
    },
};

/// A list of the ids of each table follows this, and then one of the free ids.
#[derive(Serialize, Deserialize)]
struct Outline<'w> {
    schema: u32,
    /// The names of each table's types, and how many rows it has.
    tables: Vec<(Cow<'w, [Cow<'w, str>]>, u32)>,
    free: u32,
    retired: Cow<'w, [u32]>,
}

/// Writes each id as its distance from the one before, which is most often 1.
#[derive(Default)]
pub(super) struct Steps(u64);

impl Steps {
    #[inline]
    pub fn step_to(&mut self, entity: Entity) -> i64 {
        // With the index in the low half.
        let bits = entity.to_bits().rotate_left(32);
        (bits.wrapping_sub(std::mem::replace(&mut self.0, bits))).cast_signed()
    }

    #[inline]
    pub fn follow(&mut self, step: i64) -> Result<Entity, LoadError> {
        self.0 = self.0.wrapping_add_signed(step);
        Entity::try_from_bits(self.0.rotate_right(32))
            .ok_or_else(|| LoadError::corrupt("it has an id of generation 0"))
    }
}

impl Output {
    pub fn ids(&mut self, ids: impl IntoIterator<Item = Entity>) -> Written {
        let (mut steps, mut count) = (Steps::default(), 0);
        self.list((ids.into_iter().inspect(|_| count += 1)).map(|id| steps.step_to(id)))?;
        self.count_ids(count);
        Ok(())
    }

    pub fn layout(&mut self, layout: &Layout<'_>) -> Written {
        let tables = layout.tables.iter();
        self.value(&Outline {
            schema: layout.schema,
            tables: (tables.clone())
                .map(|it| (Cow::from(&it.components[..]), it.entities.len() as u32))
                .collect(),
            free: layout.free.len() as u32,
            retired: Cow::from(&layout.retired[..]),
        })?;
        self.count_ids(layout.retired.len() as u64);
        (tables.map(|table| &table.entities).chain([&layout.free]))
            .try_for_each(|ids| self.ids(ids.iter().copied()))
    }
}

impl Input {
    /// Reads a list of `count` ids. It makes room only for twice as many as it has read.
    pub fn ids(&mut self, count: u32) -> Result<Vec<Entity>, LoadError> {
        self.count_ids(count.into())?;
        let (mut ids, mut steps, count) = (Vec::new(), Steps::default(), count as usize);
        let miscounted = || LoadError::corrupt("a list of ids has another length than it claims");
        while let Some(batch) = self.batch::<i64>()? {
            let room = count - ids.len();
            if batch.len() > room {
                return Err(miscounted());
            }
            if batch.len() > ids.capacity() - ids.len() {
                ids.reserve_exact(ids.len().clamp(batch.len(), room));
            }
            for step in batch {
                ids.push(steps.follow(step)?);
            }
        }
        (ids.len() == count).then_some(ids).ok_or_else(miscounted)
    }

    pub fn layout(&mut self) -> Result<Layout<'static>, LoadError> {
        let outline: Outline<'static> = self.value()?;
        self.count_ids(outline.retired.len() as u64)?;
        let mut tables = Vec::new();
        for (components, rows) in outline.tables {
            tables.push(TableLayout {
                components: components.into_owned(),
                entities: self.ids(rows)?.into(),
            });
        }
        Ok(Layout {
            schema: outline.schema,
            tables,
            free: self.ids(outline.free)?.into(),
            retired: outline.retired.into_owned(),
        })
    }
}
