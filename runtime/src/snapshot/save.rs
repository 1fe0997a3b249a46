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
    plan::SavePlan,
    schema::{SCHEMA_VARIES, TypeTask, with_type},
};
use crate::{
    component::{Component, Resource},
    turns::Wait,
    world::World,
};

/// A world that is ready to be serialised. See [`World::snapshot`].
#[must_use = "nothing is saved until this is serialised"]
pub struct Snapshot<'w, S> {
    world: &'w World,
    catalog: Catalog,
    plan: SavePlan<'w>,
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
            plan: SavePlan::new(self, &catalog)?,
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
                .filter(|&(index, entry)| entry.section == section && self.plan.used[index])
                .map(|(index, entry)| (&*entry.name, Values(self, index)))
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

/// The values of the type at one index in the schema.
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
        let (name, path) = (&entry.name, entry.path);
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
        with_type::<S, _>(self.1, Write(self, serializer))
    }
}

struct Write<'a, S, W>(&'a Values<'a, S>, W);

impl<S, W: Serializer> TypeTask for Write<'_, S, W> {
    type Output = Result<W::Ok, W::Error>;

    fn component<T: Component, V: Serialize>(
        self,
        view: impl Fn(&T) -> &V,
        _: impl Fn(V) -> T,
    ) -> Self::Output {
        let Self(Values(Snapshot { world, plan, .. }, _), serializer) = self;
        if T::SPARSE {
            let set = world.storage.sparse().find(TypeId::of::<T>());
            let mut pairs: Vec<_> = (set.into_iter().flat_map(|set| set.entities()))
                .filter_map(|&entity| Some((entity, view(world.get::<T>(entity)?))))
                .collect();
            // The set's own order depends on rewinds, and equal worlds should give equal files.
            pairs.sort_unstable_by_key(|&(entity, _)| entity);
            return pairs.serialize(serializer);
        }
        let columns = || (plan.tables.iter()).filter_map(|&table| world.column_values::<T>(table));
        let count = columns().map(<[T]>::len).sum();
        let mut values = serializer.serialize_seq(Some(count))?;
        for column in columns() {
            (column.iter()).try_for_each(|value| values.serialize_element(view(value)))?;
        }
        values.end()
    }

    fn resource<R: Resource + Serialize>(self) -> Self::Output {
        let Self(Values(snapshot, _), serializer) = self;
        snapshot.world.resource::<R>().serialize(serializer)
    }

    fn wait<A: Serialize + 'static>(self, _: fn(A) -> Wait) -> Self::Output {
        let Self(Values(snapshot, index), serializer) = self;
        let waits = snapshot.plan.waits[*index].iter();
        serializer.collect_seq(waits.map(|&(actor, position, watching)| {
            let argument = watching.argument().downcast_ref::<A>();
            (actor, position, argument.expect(SCHEMA_VARIES))
        }))
    }
}
