//! A checksum of chosen types that is kept up from what changed, and a report of where two differ.
//!
//! It depends only on which entities have which values: not on the platform, the order of rows, how
//! often it was asked for, or what was rewound on the way.
//!
//! ```
//! use pagemark::checksum::Checksums;
//! use pagemark::prelude::*;
//!
//! #[derive(Component, serde::Serialize)]
//! struct Health(u32);
//!
//! let [mut here, mut there] = [World::new(), World::new()];
//! let hero = here.spawn(Health(10)).id();
//! there.spawn(Health(10));
//! let [mut ours, mut theirs] = [(); 2].map(|()| Checksums::new().component::<Health>("health"));
//! assert_eq!(ours.checksum(&here), theirs.checksum(&there));
//!
//! there.get_mut::<Health>(hero).unwrap().0 = 9;
//! assert_ne!(ours.checksum(&here), theirs.checksum(&there));
//! let difference = ours.report(&here).first_difference(&theirs.report(&there)).unwrap();
//! assert_eq!((difference.name.as_str(), difference.entity), ("health", Some(hero)));
//! ```

mod encode;
mod hashes;
mod report;
mod schema;
mod shape;
mod sources;

use std::{any::TypeId, fmt};

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use encode::Encoder;
pub(crate) use hashes::HashLog;
use hashes::{HashWriter, TypeHashes};
pub use report::{Difference, Mismatch, Report};
use sources::Updater;

use crate::{
    base::entity::Mirror,
    component::{Resource, Tracked, TypeKey},
    relation::{Relationship, RelationshipSide},
    world::{World, WorldId},
};

/// The checksum of some types in one world. Peers must list the same types in the same order.
///
/// Values are read through [`Serialize`], which unlike `Hash` has floats, and has no byte order or
/// pointer width. Writes are found by change detection, so one that bypasses it is not seen.
#[derive(Default)]
pub struct Checksums {
    /// The first that it was used on.
    world: Option<WorldId>,
    sources: Vec<(TypeKey, Updater)>,
    /// One for each source.
    hashes: Vec<TypeHashes>,
    /// How many types of resource the world knew when the list was last checked against them.
    resources_checked: usize,
    encoder: Encoder,
}

static_assertions::assert_impl_all!(Checksums: Send, Sync);

impl Checksums {
    /// A checksum of no types.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the components of type `T`, which reports call `name`. With `change = "indexed"`,
    /// keeping up with them takes time that grows only with the changes.
    ///
    /// # Panics
    /// If the name or the type is listed already.
    #[must_use]
    #[track_caller]
    pub fn component<T: Tracked + Serialize>(self, name: &'static str) -> Self {
        self.with(
            name,
            TypeKey::of::<T>(),
            false,
            sources::of_component::<T>(),
        )
    }

    /// Adds both sides of the relationship `R`, and so the order of each target's sources. Reports call
    /// both `name`. A side needs `Serialize` only if it has fields beside its link.
    ///
    /// # Panics
    /// If the name or either side is listed already.
    #[must_use]
    #[track_caller]
    pub fn relationship<R>(self, name: &'static str) -> Self
    where
        R: Relationship<Contents: Serialize>,
        R::RelationshipTarget: RelationshipSide<Contents: Serialize>,
    {
        let target = TypeKey::of::<R::RelationshipTarget>();
        self.assert_unlisted(name, target, false);
        let mut both = self.with(name, TypeKey::of::<R>(), false, sources::of_side::<R>());
        both.push(
            name,
            target,
            false,
            sources::of_side::<R::RelationshipTarget>(),
        );
        both
    }

    /// Adds the resource `R`, which reports call `name`. It may be absent.
    ///
    /// # Panics
    /// If the name or the resource is listed already.
    #[must_use]
    #[track_caller]
    pub fn resource<R: Resource + Serialize>(self, name: &'static str) -> Self {
        self.with(name, TypeKey::of::<R>(), true, sources::of_resource::<R>())
    }

    fn lists(&self, id: TypeId, as_resource: bool) -> bool {
        let mut types = self.sources.iter().zip(&self.hashes);
        types.any(|((key, _), it)| key.id == id && it.is_resource == as_resource)
    }

    #[track_caller]
    fn with(
        mut self,
        name: &'static str,
        key: TypeKey,
        is_resource: bool,
        update: Updater,
    ) -> Self {
        self.assert_unlisted(name, key, is_resource);
        self.push(name, key, is_resource, update);
        self
    }

    #[track_caller]
    fn assert_unlisted(&self, name: &'static str, key: TypeKey, is_resource: bool) {
        assert!(
            !self.lists(key.id, is_resource) && self.hashes.iter().all(|it| it.name != name),
            "the checksums have `{}` or \"{name}\" twice; list each type once, under its own name",
            key.name
        );
    }

    fn push(&mut self, name: &'static str, key: TypeKey, is_resource: bool, update: Updater) {
        self.resources_checked = 0;
        self.sources.push((key, update));
        self.hashes.push(TypeHashes {
            name,
            is_resource,
            by_owner: Mirror::new(),
            sum: 0,
        });
    }

    /// The checksum of the world as it is now. The first call reads every value, and a later one
    /// only those that were written since.
    ///
    /// # Panics
    /// If this was used on another world before, a value's `Serialize` fails, or a resource of the
    /// world is listed only with [`component`](Self::component).
    #[track_caller]
    pub fn checksum(&mut self, world: &World) -> u64 {
        self.update(world, None)
    }

    /// The hash of each value, for finding where two worlds differ. It visits every entity.
    ///
    /// # Panics
    /// As [`checksum`](Self::checksum) does.
    #[track_caller]
    pub fn report(&mut self, world: &World) -> Report {
        self.checksum(world);
        Report::of(&self.hashes)
    }

    #[track_caller]
    pub(crate) fn claim(&mut self, world: &World) {
        assert!(
            *self.world.get_or_insert(world.id()) == world.id(),
            "these checksums follow another world; make new ones for each world"
        );
    }

    /// Every resource is a component too, so the compiler lets one be listed as the wrong kind.
    #[track_caller]
    fn check_resources(&mut self, world: &World) {
        let resources = world.storage.resources();
        // A type keeps its column for good, so the same count means the same types.
        if self.resources_checked == resources.columns.len() {
            return;
        }
        for (key, _) in &self.sources {
            assert!(
                !resources.knows(key.id) || self.lists(key.id, true),
                "the world has `{}` as a resource, which `component` does not check; list it with `resource`",
                key.name
            );
        }
        self.resources_checked = resources.columns.len();
    }

    /// Catches up with `world`, and appends to `log` what it takes to go back.
    #[track_caller]
    pub(crate) fn update(&mut self, world: &World, mut log: Option<&mut HashLog>) -> u64 {
        self.claim(world);
        self.check_resources(world);
        let mut checksum = 0;
        let types = self.sources.iter_mut().zip(&mut self.hashes);
        for (((_, update), hashes), type_number) in types.zip(0..) {
            let log = log.as_deref_mut();
            let writer = HashWriter {
                hashes,
                type_number,
                log,
            };
            update(world, &mut self.encoder, writer);
            checksum = xxh3_64_with_seed(&hashes.sum.to_le_bytes(), checksum);
        }
        checksum
    }

    /// The report from before the updates of `logs`, which come newest first.
    #[cfg(feature = "ggrs")]
    pub(crate) fn report_before<'a>(&self, logs: impl Iterator<Item = &'a HashLog>) -> Report {
        let mut hashes = self.hashes.clone();
        logs.for_each(|log| log.undo(&mut hashes));
        Report::of(&hashes)
    }
}

impl fmt::Debug for Checksums {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.hashes.iter().map(|it| it.name).collect();
        f.debug_tuple("Checksums").field(&names).finish()
    }
}
