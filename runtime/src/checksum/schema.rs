//! Takes the list of types from a schema.

use serde::Serialize;

use super::{Checksums, sources};
use crate::{
    component::{Component, Resource, TypeKey},
    relation::Relationship,
    snapshot::{Schema, SchemaVisitor, SerdeSide, visit_schema},
};

impl Checksums {
    /// Adds the components, relationships and resources that `S` saves, under its names and in its
    /// order. A type with `change = "none"` is read whole at each checksum.
    ///
    /// # Panics
    /// If one of the types is listed already, or `S` lists a side of a relationship as a component.
    #[must_use]
    pub fn schema<S: Schema>(self) -> Self {
        let mut lister = Lister(self);
        visit_schema::<S>(&mut lister);
        lister.0
    }
}

struct Lister(Checksums);

impl Lister {
    /// Unlike `Checksums::with`, it lets a component and a resource share a name, as a schema does.
    fn add<T: Component>(
        &mut self,
        name: &'static str,
        is_resource: bool,
        update: sources::Updater,
    ) {
        let key = TypeKey::of::<T>();
        assert!(
            !self.0.lists(key.id, is_resource),
            "the checksums have `{}` twice; list each type once",
            key.name
        );
        self.0.push(name, key, is_resource, update);
    }
}

impl SchemaVisitor for Lister {
    fn component<T: Component + Serialize>(&mut self, name: &'static str) {
        self.add::<T>(name, false, sources::of_component::<T>());
    }

    fn relationship<R>(&mut self, name: &'static str)
    where
        R: Relationship<RelationshipTarget: SerdeSide> + SerdeSide,
    {
        self.add::<R>(name, false, sources::of_side::<R>());
        let sources = sources::of_side::<R::RelationshipTarget>();
        self.add::<R::RelationshipTarget>(name, false, sources);
    }

    fn resource<R: Resource + Serialize>(&mut self, name: &'static str) {
        self.add::<R>(name, true, sources::of_resource::<R>());
    }
}
