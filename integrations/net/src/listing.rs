//! What both sides agree on about a schema.
//!
//! Each listed type is a *kind*, numbered in the schema's order. A relationship is two: its link, and then its list.

use std::{
    any::{TypeId, type_name},
    collections::HashSet,
};

use pagemark::{
    Component, Resource,
    relationship::Relationship,
    snapshot::{Schema, SchemaVisitor, visit_schema},
};
use xxhash_rust::xxh3::Xxh3Default;

/// Raise it when the messages change, so that the two sides refuse each other.
const PROTOCOL: u32 = 1;

/// The number of a kind.
pub(crate) type Kind = u16;

/// A hash of the protocol, and of the version and names of `S`. Rust's own names are no part of it,
/// since the server and the client may be different programs.
///
/// # Panics
/// If `S` has a name or a type twice, a relationship as a component, or more kinds than can be numbered.
pub(crate) fn fingerprint<S: Schema>() -> u32 {
    let mut listing = Listing::default();
    listing.hash.update(&PROTOCOL.to_le_bytes());
    listing.hash.update(&S::VERSION.to_le_bytes());
    visit_schema::<S>(&mut listing);
    let limit = usize::from(Kind::MAX / 2);
    assert!(
        listing.types.len() <= limit,
        "a replicated schema can list at most {limit} types"
    );
    listing.hash.digest() as u32
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Component,
    Relationship,
    Resource,
}

#[derive(Default)]
struct Listing {
    hash: Xxh3Default,
    /// Each with whether it is a resource, which may share a name or a type with a component.
    names: HashSet<(&'static str, bool)>,
    types: HashSet<(TypeId, bool)>,
}

impl Listing {
    fn add<T: 'static>(&mut self, name: &'static str, role: Role) {
        let is_resource = role == Role::Resource;
        let is_new = self.types.insert((TypeId::of::<T>(), is_resource));
        assert!(
            is_new,
            "the schema lists `{}` twice; list each type once",
            type_name::<T>()
        );
        let is_new = self.names.insert((name, is_resource));
        assert!(
            is_new,
            "the schema has the name `{name}` twice; give each type its own"
        );
        self.hash.update(name.as_bytes());
        // No text has the byte 0xFF, so it ends the name.
        self.hash.update(&[0xFF, role as u8]);
    }
}

impl SchemaVisitor for Listing {
    fn component<T: Component>(&mut self, name: &'static str) {
        self.add::<T>(name, Role::Component);
    }

    fn relationship<R: Relationship>(&mut self, name: &'static str) {
        self.add::<R>(name, Role::Relationship);
    }

    fn resource<R: Resource>(&mut self, name: &'static str) {
        self.add::<R>(name, Role::Resource);
    }
}
