//! How far one inherited type is up to date in a world.
//!
//! All the systems that propagate the type share this. If each had its own, two of them would take each
//! other's writes for changes, and rewrite everything for ever.

use std::{
    any::TypeId,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use crate::{
    base::{entity::IndexSet, tick::Tick, type_map::TypeMap},
    component::{TypeKey, private_resource},
    derived::changes::Bookmark,
    storage::Events,
    world::{Extension, World},
};

pub(super) struct Progress {
    /// The last run in either clock, as ordinary time and as simulated time see it.
    bookmarks: [Bookmark; 2],
    /// Empty. It is kept so that a small run need not clear a bit for every entity.
    spare_set: Mutex<IndexSet>,
    /// Keeps the bookmarks in saves.
    #[cfg(feature = "save")]
    _group: Arc<crate::world::resuming::Group>,
}

#[derive(Default)]
struct ProgressByType(TypeMap<Arc<Progress>>);

private_resource!(ProgressByType);

impl Progress {
    /// That of the type `inherited`, whose values depend on the types `inputs`.
    pub fn of(world: &mut World, inherited: TypeId, inputs: &[TypeKey]) -> Arc<Self> {
        if !world.contains_resource::<ProgressByType>() {
            world.init_resource::<ProgressByType>();
            world.register_extension(Extension {
                shrink_to_fit: |world| {
                    let all = world.resource::<ProgressByType>().0.values();
                    all.for_each(|it| *it.spare_set() = IndexSet::default());
                },
                ..Extension::of::<ProgressByType>()
            });
        }
        if let Some(known) = world.resource::<ProgressByType>().0.get(&inherited) {
            return Arc::clone(known);
        }
        let bookmarks = [false, true].map(|simulated| Bookmark::new(world, inputs, simulated));
        let new = Arc::new(Self {
            #[cfg(feature = "save")]
            _group: Bookmark::enrol(&bookmarks, inputs, world),
            bookmarks,
            spare_set: Mutex::default(),
        });
        (world.resource_mut::<ProgressByType>().0).insert(inherited, Arc::clone(&new));
        new
    }

    pub fn bookmark(&self, simulated: bool) -> &Bookmark {
        &self.bookmarks[usize::from(simulated)]
    }

    pub fn spare_set(&self) -> MutexGuard<'_, IndexSet> {
        (self.spare_set.lock()).unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that every value is right, and that those with the stamp of `tick` are the run's own.
    pub fn finish_run(&self, events: &Events, tick: Tick) {
        (self.bookmarks.iter()).for_each(|it| it.move_to(events, tick));
    }
}
