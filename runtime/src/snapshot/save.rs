//! Writes a world.

use std::{any::TypeId, fmt, marker::PhantomData};

use serde::{
    Serialize, Serializer,
    ser::{self, SerializeSeq, SerializeTuple},
};

use super::{
    SaveError, Schema,
    catalog::Catalog,
    dry_run::DryRun,
    format::{MAGIC, PARTS, Section, VERSION},
    plan::Plan,
    schema::{Task, UNSTEADY, with_type},
};
use crate::{
    component::{Component, Resource},
    turns::{Part, Wait, Watching},
    world::World,
};

/// A world that is ready to be serialised. See [`World::snapshot`].
#[must_use = "nothing is saved until this is serialised"]
pub struct Snapshot<'w, S> {
    world: &'w World,
    catalog: Catalog,
    plan: Plan<'w>,
    schema: PhantomData<fn() -> S>,
}

impl World {
    /// Checks the world against the schema `S`, and returns it in a form that any serde format can
    /// write. It borrows the values, and copies none.
    ///
    /// History, change ticks, messages, removals, systems and unapplied commands are not saved.
    ///
    /// # Errors
    /// If the world has a value or a table, even an empty one, of a type that `S` neither saves nor
    /// skips, has an actor whose wait `S` does not name, or is busy.
    ///
    /// # Panics
    /// If `S` has a name or a type twice.
    pub fn snapshot<S: Schema>(&self) -> Result<Snapshot<'_, S>, SaveError> {
        let catalog = Catalog::of::<S>();
        Ok(Snapshot {
            world: self,
            plan: Plan::new(self, &catalog)?,
            catalog,
            schema: PhantomData,
        })
    }
}

impl<S: Schema> Serialize for Snapshot<'_, S> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        let mut parts = serializer.serialize_tuple(PARTS)?;
        parts.serialize_element(MAGIC)?;
        parts.serialize_element(&VERSION)?;
        parts.serialize_element(&self.plan.layout)?;
        for section in Section::ALL {
            let pairs: Vec<_> = (self.catalog.entries.iter().enumerate())
                .filter(|&(place, entry)| entry.section == section && self.plan.used[place])
                .map(|(place, entry)| (entry.name, Values(self, place)))
                .collect();
            parts.serialize_element(&pairs)?;
        }
        parts.serialize_element(&self.plan.turns)?;
        parts.end()
    }
}

impl<S> fmt::Debug for Snapshot<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Snapshot").field(self.world).finish()
    }
}

/// The values of the type at one place in the schema.
struct Values<'a, S>(&'a Snapshot<'a, S>, usize);

impl<S: Schema> Serialize for Values<'_, S> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        let is_text = serializer.is_human_readable();
        (self.write(serializer)).map_err(|error| self.explain(error, is_text))
    }
}

impl<S: Schema> Values<'_, S> {
    /// Puts the type's name into `error` if its values are at fault. That makes a new error of
    /// another kind, so one from the writer is left as it is, for callers who match on it.
    #[cold]
    fn explain<E: ser::Error>(&self, error: E, is_text: bool) -> E {
        if error.source().is_some() || self.write(DryRun::new(is_text)).is_ok() {
            return error;
        }
        let entry = &self.0.catalog.entries[self.1];
        let (name, path) = (entry.name, entry.path);
        let message = format!("the values of \"{name}\" (`{path}`) cannot be saved: {error}");
        let named = E::custom(&message);
        // Some formats drop the message, and their own error then says more.
        if named.to_string().contains(&message) {
            named
        } else {
            error
        }
    }

    fn write<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        let Self(snapshot, place) = *self;
        let write = Write {
            world: snapshot.world,
            tables: &snapshot.plan.tables,
            waits: &snapshot.plan.waits[place],
            serializer,
        };
        with_type::<S, _>(place, write)
    }
}

struct Write<'a, W> {
    world: &'a World,
    tables: &'a [u32],
    waits: &'a [Part<Watching<'a>>],
    serializer: W,
}

impl<W: Serializer> Task for Write<'_, W> {
    type Output = Result<W::Ok, W::Error>;

    fn component<T: Component + Serialize>(self) -> Self::Output {
        let world = self.world;
        if T::SPARSE {
            let set = world.storage.sparse().find(TypeId::of::<T>());
            let mut pairs: Vec<_> = (set.into_iter().flat_map(|set| set.entities()))
                .filter_map(|&entity| Some((entity, world.get::<T>(entity)?)))
                .collect();
            // The set's own order depends on rewinds, and equal worlds should give equal files.
            pairs.sort_unstable_by_key(|&(entity, _)| entity);
            return pairs.serialize(self.serializer);
        }
        let columns = || (self.tables.iter()).filter_map(|&table| world.column_values::<T>(table));
        let count = columns().map(<[T]>::len).sum();
        let mut values = self.serializer.serialize_seq(Some(count))?;
        for column in columns() {
            (column.iter()).try_for_each(|value| values.serialize_element(value))?;
        }
        values.end()
    }

    fn resource<R: Resource + Serialize>(self) -> Self::Output {
        self.world.resource::<R>().serialize(self.serializer)
    }

    fn wait<A: Serialize + 'static>(self, _: fn(A) -> Wait) -> Self::Output {
        self.serializer
            .collect_seq(self.waits.iter().map(|&(actor, place, watching)| {
                let argument = watching.argument().downcast_ref::<A>();
                (actor, place, argument.expect(UNSTEADY))
            }))
    }
}
