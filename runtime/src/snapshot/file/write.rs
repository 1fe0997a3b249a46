//! Turns a world into the values of a save.

use std::any::TypeId;

use serde::Serialize;

use super::{
    envelope::Body,
    progress,
    stream::{IN_MEMORY, Output, Written},
};
use crate::{
    component::{Component, Resource},
    snapshot::{
        SaveError, Schema,
        catalog::{Catalog, SchemaEntry},
        format::Section,
        plan::SavePlan,
        schema::{SCHEMA_VARIES, TypeTask, with_type},
    },
    turns::Wait,
    world::World,
};

pub(super) fn world<S: Schema>(world: &World) -> Result<Body, SaveError> {
    let catalog = Catalog::of::<S>();
    let (plan, mut output) = (SavePlan::new(world, &catalog)?, Output::new());
    output.layout(&plan.layout).expect(IN_MEMORY);
    for section in Section::ALL {
        for (index, entry) in catalog.entries.iter().enumerate() {
            if entry.section == section && plan.used[index] {
                output.value(&entry.name).expect(IN_MEMORY);
                let values = Values {
                    world,
                    plan: &plan,
                    index,
                    output: &mut output,
                };
                with_type::<S, _>(index, values).map_err(|error| entry.unwritable(&error))?;
            }
        }
        output.value(&()).expect(IN_MEMORY);
    }
    progress::write::<S>(world, &catalog, &plan, &mut output)?;
    output.value(&plan.turns).expect(IN_MEMORY);
    Ok(output.finish())
}

impl SchemaEntry {
    #[cold]
    pub(super) fn unwritable(&self, error: &rmp_serde::encode::Error) -> SaveError {
        SaveError::Unwritable {
            name: self.name.to_string(),
            ty: self.path,
            cause: error.to_string(),
        }
    }
}

/// Writes the values of the type at `index` in the schema.
struct Values<'a> {
    world: &'a World,
    plan: &'a SavePlan<'a>,
    index: usize,
    output: &'a mut Output,
}

impl TypeTask for Values<'_> {
    type Output = Written;

    fn component<T: Component, V: Serialize>(
        self,
        view: impl Fn(&T) -> &V,
        _: impl Fn(V) -> T,
    ) -> Written {
        let world = self.world;
        if T::SPARSE {
            let set = world.storage.sparse().find(TypeId::of::<T>());
            let owners = set.expect("a type in the file has values").by_entity();
            let pairs = owners.filter_map(|(owner, _)| Some((owner, view(world.get(owner)?))));
            return self.output.list(pairs);
        }
        let columns = (self.plan.tables.iter()).filter_map(|&table| world.column_values(table));
        self.output.list(columns.flatten().map(view))
    }

    fn resource<R: Resource + Serialize>(self) -> Written {
        self.output.value(self.world.resource::<R>())
    }

    fn wait<A: Serialize + 'static>(self, _: fn(A) -> Wait) -> Written {
        let waits = self.plan.waits[self.index].iter();
        self.output.list(waits.map(|&(actor, position, watching)| {
            let argument = watching.argument().downcast_ref::<A>();
            (actor, position, argument.expect(SCHEMA_VARIES))
        }))
    }
}
