//! For each kind, the generic code that puts its values in the client's world.

use std::{any::TypeId, marker::PhantomData};

use pagemark::{
    Component, Entity, Resource, World,
    lifecycle::required_types,
    relationship::Relationship,
    snapshot::{SchemaVisitor, SerdeSide},
};
use serde::de::DeserializeOwned;

use super::{
    ids::{Encoded, Ids, Mapper},
    links::{Links, Lists},
};
use crate::{
    listing::Kind,
    value::{Format, decode},
};

/// Each method passes over an entity that the game has despawned.
pub(super) trait Sink: Send + Sync {
    /// Checks the value at the start of `input`, and gives its length.
    fn measure(&self, format: Format, input: &[u8]) -> Result<usize, String>;

    /// Inserts a value that has been measured.
    fn put(
        &mut self,
        world: &mut World,
        local: Entity,
        value: Encoded<'_>,
        mapper: &mut Mapper<'_>,
    );

    fn remove(&mut self, world: &mut World, local: Entity);

    /// Whether a value must be kept though it names no entity, since it cannot always be applied at once.
    fn is_always_kept(&self) -> bool {
        false
    }

    /// For a list: whether `local` lacks one to put the other fields in.
    fn is_waiting(&self, _world: &World, _local: Entity) -> bool {
        false
    }

    /// For a link: readies `local` to be despawned.
    fn release(&mut self, _world: &mut World, _ids: &Ids, _local: Entity) {}

    /// For a link: the sources that lack theirs though its target is shown, if it is time to try them again.
    /// `partial` is the update's count of records, if more are waiting.
    fn take_dropped(&mut self, _partial: Option<usize>) -> Vec<Entity> {
        Vec::new()
    }

    /// For a link: orders the lists, and gives the targets that may have a new one since the last call.
    fn finish(&mut self, _world: &mut World, _partial: Option<usize>) -> Vec<Entity> {
        Vec::new()
    }
}

/// Decodes a value that `measure` has passed.
pub(super) fn measured<T: DeserializeOwned>(value: Encoded<'_>) -> T {
    let decoded = decode(value.format, value.bytes);
    decoded
        .expect("a value that was read once can be read again")
        .0
}

pub(super) struct Listed {
    pub name: &'static str,
    pub sink: Box<dyn Sink>,
    /// The listed kinds that inserting it brings along, at any depth.
    pub required: Vec<Kind>,
    /// For a component, its type and all that it requires.
    types: Option<(TypeId, Vec<TypeId>)>,
}

/// The schema's kinds, in order.
#[derive(Default)]
pub(super) struct Sinks {
    pub kinds: Vec<Listed>,
    /// The kind of each resource's key.
    pub resources: Vec<Kind>,
    /// The kinds of links. That of a list is the next.
    pub links: Vec<Kind>,
}

impl Sinks {
    pub fn get(&mut self, kind: Kind) -> &mut dyn Sink {
        &mut *self.kinds[usize::from(kind)].sink
    }

    /// Fills in `required`, once every kind is listed.
    pub fn resolve_requirements(&mut self) {
        let ids = self.kinds.iter().zip(0..);
        let ids = ids.filter_map(|(listed, kind)| Some((listed.types.as_ref()?.0, kind)));
        let kind_of = foldhash::HashMap::<TypeId, Kind>::from_iter(ids);
        for listed in &mut self.kinds {
            let required = listed.types.iter().flat_map(|types| &types.1);
            listed.required = required.filter_map(|id| kind_of.get(id).copied()).collect();
        }
    }

    fn add(
        &mut self,
        name: &'static str,
        sink: impl Sink + 'static,
        types: Option<(TypeId, Vec<TypeId>)>,
    ) -> Kind {
        self.kinds.push(Listed {
            name,
            sink: Box::new(sink),
            required: Vec::new(),
            types,
        });
        (self.kinds.len() - 1) as Kind
    }
}

fn types_of<T: Component>() -> Option<(TypeId, Vec<TypeId>)> {
    Some((TypeId::of::<T>(), required_types::<T>()))
}

impl SchemaVisitor for Sinks {
    fn component<T: Component + DeserializeOwned>(&mut self, name: &'static str) {
        self.add(name, Components::<T>(PhantomData), types_of::<T>());
    }

    fn relationship<R>(&mut self, name: &'static str)
    where
        R: Relationship<RelationshipTarget: SerdeSide> + SerdeSide,
    {
        let kind = self.add(name, Links::<R>::new(), types_of::<R>());
        self.links.push(kind);
        self.add(
            name,
            Lists::<R::RelationshipTarget>(PhantomData),
            types_of::<R::RelationshipTarget>(),
        );
    }

    fn resource<R: Resource + DeserializeOwned>(&mut self, name: &'static str) {
        let kind = self.add(name, OneResource::<R>(PhantomData), None);
        self.resources.push(kind);
    }
}

fn mapped<T: Component + DeserializeOwned>(value: Encoded<'_>, mapper: &mut Mapper<'_>) -> T {
    let mut value = measured(value);
    T::map_entities(&mut value, mapper);
    value
}

struct Components<T>(PhantomData<T>);

impl<T: Component + DeserializeOwned> Sink for Components<T> {
    fn measure(&self, format: Format, input: &[u8]) -> Result<usize, String> {
        Ok(decode::<T>(format, input)?.1)
    }

    fn put(
        &mut self,
        world: &mut World,
        local: Entity,
        value: Encoded<'_>,
        mapper: &mut Mapper<'_>,
    ) {
        if let Ok(mut entity) = world.get_entity_mut(local) {
            entity.insert(mapped::<T>(value, mapper));
        }
    }

    fn remove(&mut self, world: &mut World, local: Entity) {
        if let Ok(mut entity) = world.get_entity_mut(local) {
            entity.remove::<T>();
        }
    }
}

struct OneResource<R>(PhantomData<R>);

impl<R: Resource + DeserializeOwned> Sink for OneResource<R> {
    fn measure(&self, format: Format, input: &[u8]) -> Result<usize, String> {
        Ok(decode::<R>(format, input)?.1)
    }

    fn put(&mut self, world: &mut World, _: Entity, value: Encoded<'_>, mapper: &mut Mapper<'_>) {
        world.insert_resource(mapped::<R>(value, mapper));
    }

    fn remove(&mut self, world: &mut World, _: Entity) {
        world.remove_resource::<R>();
    }
}
