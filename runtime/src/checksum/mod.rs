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
mod report;
mod shape;
mod sources;
mod tally;

use std::{any::TypeId, fmt};

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use encode::Encoder;
pub use report::{Difference, Mismatch, Report};
use sources::{OfComponent, OfResource, Source};
#[cfg(feature = "ggrs")]
pub(crate) use tally::Log;
use tally::{Edits, Tally};

use crate::{
    component::{Resource, Tracked},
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
    sources: Vec<Box<dyn Source>>,
    /// One for each source.
    tallies: Vec<Tally>,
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
        self.with(name, OfComponent::<T>::default())
    }

    /// Adds the resource `R`, which reports call `name`. It may be absent.
    ///
    /// # Panics
    /// If the name or the resource is listed already.
    #[must_use]
    #[track_caller]
    pub fn resource<R: Resource + Serialize>(self, name: &'static str) -> Self {
        self.with(name, OfResource::<R>::default())
    }

    fn lists(&self, id: TypeId, as_resource: bool) -> bool {
        (self.sources.iter()).any(|it| it.key().id == id && it.is_resource() == as_resource)
    }

    #[track_caller]
    fn with(mut self, name: &'static str, source: impl Source + 'static) -> Self {
        let key = source.key();
        assert!(
            !self.lists(key.id, source.is_resource())
                && self.tallies.iter().all(|it| it.name() != name),
            "the checksums have `{}` or \"{name}\" twice; list each type once, under its own name",
            key.name
        );
        self.resources_checked = 0;
        self.sources.push(Box::new(source));
        self.tallies.push(Tally::new(name));
        self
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
        Report::of(&self.tallies)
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
        for key in self.sources.iter().map(|source| source.key()) {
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
    pub(crate) fn update(&mut self, world: &World, mut log: Option<&mut tally::Log>) -> u64 {
        self.claim(world);
        self.check_resources(world);
        let mut checksum = 0;
        for ((source, tally), place) in self.sources.iter_mut().zip(&mut self.tallies).zip(0..) {
            let edits = Edits::new(tally, place, log.as_deref_mut());
            source.catch_up(world, &mut self.encoder, edits);
            checksum = xxh3_64_with_seed(&tally.sum().to_le_bytes(), checksum);
        }
        checksum
    }

    /// The report from before the updates of `logs`, which come newest first.
    #[cfg(feature = "ggrs")]
    pub(crate) fn report_before<'a>(&self, logs: impl Iterator<Item = &'a Log>) -> Report {
        let mut tallies = self.tallies.clone();
        logs.for_each(|log| log.undo(&mut tallies));
        Report::of(&tallies)
    }
}

impl fmt::Debug for Checksums {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.tallies.iter().map(Tally::name).collect();
        f.debug_tuple("Checksums").field(&names).finish()
    }
}
