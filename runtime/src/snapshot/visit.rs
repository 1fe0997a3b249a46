//! Shows a schema's types to other code.

use std::any::{TypeId, type_name};

use serde::{Deserializer, Serialize, Serializer, de::DeserializeOwned};

use super::{Registry, Schema, schema::Sealed};
use crate::{
    component::{Component, Resource, Tracked},
    relation::{Relationship, RelationshipSide},
    system::messages::Message,
};

/// Generic work on each type of a [`Schema`], for [`visit_schema`]. A method that is left out does nothing.
///
/// ```
/// # use pagemark::all::*;
/// # use pagemark::snapshot::{Registry, Schema, SchemaVisitor, visit_schema};
/// # struct Game;
/// # impl Schema for Game { fn register(types: &mut impl Registry) { types.component::<Name>("name"); } }
/// struct Counts<'w>(&'w World, Vec<(&'static str, usize)>);
///
/// impl SchemaVisitor for Counts<'_> {
///     fn component<T: Component>(&mut self, name: &'static str) {
///         self.1.push((name, self.0.query::<&T>().iter(self.0).count()));
///     }
/// }
///
/// let mut world = World::new();
/// world.spawn(Name::new("hero"));
/// let mut counts = Counts(&world, Vec::new());
/// visit_schema::<Game>(&mut counts);
/// assert_eq!(counts.1, [("name", 1)]);
/// ```
#[expect(unused_variables, reason = "the names document the parameters")]
pub trait SchemaVisitor {
    /// A component that is no side of a relationship.
    fn component<T: Component + Serialize + DeserializeOwned>(&mut self, name: &'static str) {}

    /// Both sides of a relationship.
    fn relationship<R>(&mut self, name: &'static str)
    where
        R: Relationship<RelationshipTarget: SerdeSide> + SerdeSide,
    {
    }

    /// A resource.
    fn resource<R: Resource + Serialize + DeserializeOwned>(&mut self, name: &'static str) {}
}

/// Calls `visitor` for each component, relationship and resource that `S` saves, in its order. Messages,
/// waits, and the types that it only loads, skips or ignores, are left out.
///
/// # Panics
/// If `S` lists a side of a relationship with `Registry::component`.
pub fn visit_schema<S: Schema>(visitor: &mut impl SchemaVisitor) {
    S::register(&mut Visiting(visitor));
}

/// A side of a relationship that a schema can list. It need not have serde's traits itself.
pub trait SerdeSide: RelationshipSide<Contents: Serialize + DeserializeOwned> {
    /// Whether the struct has fields beside its link, or beside its list of sources.
    #[must_use]
    fn has_other_fields() -> bool {
        TypeId::of::<Self::Contents>() == TypeId::of::<Self>()
    }

    /// Writes it as a snapshot does.
    ///
    /// # Errors
    /// Those of the serializer, and of any other fields.
    fn serialize_side<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.side_contents().serialize(serializer)
    }

    /// Reads what [`serialize_side`](Self::serialize_side) wrote.
    ///
    /// # Errors
    /// If the input does not fit.
    fn deserialize_side<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde::Deserialize::deserialize(deserializer).map(Self::from_side_contents)
    }
}

impl<T: RelationshipSide<Contents: Serialize + DeserializeOwned>> SerdeSide for T {}

struct Visiting<'v, V>(&'v mut V);

impl<V> Sealed for Visiting<'_, V> {}

impl<V: SchemaVisitor> Registry for Visiting<'_, V> {
    fn component<T: Component + Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        assert!(
            !T::LIFECYCLE_HOOKS.is_relationship(),
            "`{}` is a side of a relationship, so `component` cannot list it; \
             use `types.relationship::<..>(\"{name}\")` with the side that names one entity",
            type_name::<T>()
        );
        self.0.component::<T>(name);
    }

    fn relationship<R>(&mut self, name: &'static str)
    where
        R: Relationship<Contents: Serialize + DeserializeOwned>,
        R::RelationshipTarget: RelationshipSide<Contents: Serialize + DeserializeOwned>,
    {
        self.0.relationship::<R>(name);
    }

    fn resource<R: Resource + Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        self.0.resource::<R>(name);
    }

    fn message<M: Message>(&mut self, _: &'static str) {}
    fn component_from<Old, New: Component>(&mut self, _: &'static str) {}
    fn resource_from<Old, New: Resource>(&mut self, _: &'static str) {}
    fn ignore(&mut self, _: &'static str) {}
    fn skip<T: Component>(&mut self) {}
    fn wait_changed<T: Tracked>(&mut self, _: &'static str) {}
    fn wait_key<T: Tracked>(&mut self, _: &'static str) {}
    fn wait_resource<R: Resource>(&mut self, _: &'static str) {}
}
