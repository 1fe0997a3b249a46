//! The entities that lost a component.

use std::{
    any::{TypeId, type_name},
    fmt,
    iter::FusedIterator,
    marker::PhantomData,
};

use super::claimed::DependsOn;
use crate::{
    base::entity::Entity,
    component::{Component, is_transient},
    storage::{
        LogKey,
        backlog::{Backlog, Reader, Unread},
    },
    system::{ParamState, ReadOnlySystemParam, SystemParam, compose},
    world::{World, WorldCell},
};

/// The entities that lost their `T`, by a removal or a despawn, in the order that they did.
///
/// It has every removal since its system was initialised that it has not yet read, however rarely
/// the system runs.
///
/// ```
/// # use pagemark::prelude::*;
/// # #[derive(Component)] struct Shield;
/// fn unshielded(mut removed: RemovedComponents<Shield>) -> Vec<Entity> {
///     removed.read().collect()
/// }
///
/// let mut world = World::new();
/// let ship = world.spawn(Shield).id();
/// assert_eq!(world.run_system_cached(unshielded).unwrap(), []);
/// world.entity_mut(ship).remove::<Shield>();
/// assert_eq!(world.run_system_cached(unshielded).unwrap(), [ship]);
/// ```
pub struct RemovedComponents<'w, 's, T: Component> {
    reader: Reader<'w, Entity>,
    types: PhantomData<(&'s (), T)>,
}

impl<T: Component> RemovedComponents<'_, '_, T> {
    /// The unread removals. Those that the iterator does not reach stay unread.
    #[inline]
    pub fn read(&mut self) -> RemovedIter<'_> {
        RemovedIter(self.reader.read())
    }

    /// The number of unread removals.
    #[inline]
    #[must_use]
    pub fn len(&self) -> usize {
        self.reader.len()
    }

    /// Whether all removals are read.
    #[inline]
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Marks all removals read.
    #[inline]
    pub fn clear(&mut self) {
        self.reader.clear();
    }
}

impl<T: Component> fmt::Debug for RemovedComponents<'_, '_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(&format!("RemovedComponents<{}>", type_name::<T>()))
            .field("unread", &self.len())
            .finish()
    }
}

impl<T: Component> ReadOnlySystemParam for RemovedComponents<'_, '_, T> {}

impl<'w, 's, T: Component> SystemParam for RemovedComponents<'w, 's, T> {
    type Static = RemovedComponents<'static, 'static, T>;
    type Item<'a> = RemovedComponents<'a, 'a, T>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<'w, 's, T> {
        fn key<T: 'static>(simulated: bool) -> LogKey {
            LogKey::losses(TypeId::of::<T>(), simulated)
        }

        // No rewind takes back the loss of a transient value, so its reader stays in ordinary time.
        let simulated = world.is_simulating() && !is_transient::<T>();
        let subscription = world.storage.subscribe(key::<T>(simulated));
        if !is_transient::<T>() {
            world.ordinary_cursors.stays_ordinary = Some("RemovedComponents");
            world.rewind_if_simulating(subscription.cursor.place(), |world| {
                (world.storage.events().log(key::<T>(true))).map_or(0, Backlog::end)
            });
        }
        #[cfg(feature = "save")]
        world.list_removals(&subscription);
        let name = Some(type_name::<Self>());
        compose::<Self::Static, (WorldCell, DependsOn<T>), _, _>(
            world,
            name,
            subscription,
            |(world, _), subscription| RemovedComponents {
                reader: subscription.reader(world.events()),
                types: PhantomData,
            },
        )
    }
}

/// What [`RemovedComponents::read`] returns.
#[must_use = "removals stay unread until the iterator yields them; `clear` skips them all"]
pub struct RemovedIter<'a>(Unread<'a, Entity>);

impl Iterator for RemovedIter<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        self.0.next().copied()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for RemovedIter<'_> {}
impl FusedIterator for RemovedIter<'_> {}

impl fmt::Debug for RemovedIter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RemovedIter")
            .field("left", &self.len())
            .finish()
    }
}
