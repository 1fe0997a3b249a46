//! Commands for one entity.

use std::{any::type_name, fmt};

use super::{Commands, EntityCommand, Ids, command::CommandOutput, parallel::ParallelIds};
use crate::{
    base::entity::{Entity, NoSuchEntity},
    storage::{Storage, bundle::Bundle},
    world::{EntityWorldMut, Flush},
};

/// Queues edits of one entity.
///
/// | if the entity is gone when it is applied | |
/// |---|---|
/// | `remove`, `remove_if`, `despawn` | warn through the `log` crate |
/// | those with `try` in their names, `queue_silenced` | do nothing |
/// | all others | panic |
pub struct EntityCommands<'a> {
    /// It may be a ticket of `parallel`, which only `push_for` can take. All else must call `id`.
    entity: Entity,
    parallel: Option<&'a ParallelIds<'a>>,
    pub(super) commands: Commands<'a, 'a>,
}

impl<'a> EntityCommands<'a> {
    #[inline]
    pub(super) fn new(entity: Entity, mut commands: Commands<'a, 'a>) -> Self {
        let parallel = match *commands.ids.get_mut() {
            Ids::InParallel(ids) => Some(ids),
            Ids::OfSystem { .. } | Ids::OfWorld(_) => None,
        };
        Self {
            entity,
            parallel,
            commands,
        }
    }

    /// The entity's id. For a spawn of [`ParallelCommands`](super::ParallelCommands), this waits for
    /// the earlier rows.
    #[inline]
    #[must_use]
    pub fn id(&self) -> Entity {
        self.parallel.map_or(self.entity, |ids| ids.id(self.entity))
    }

    /// A shorter handle to the same entity, to pass on without giving this one up.
    #[inline]
    #[must_use]
    pub fn reborrow(&mut self) -> EntityCommands<'_> {
        self.commands.entity(self.entity)
    }

    /// The queue that these commands go to.
    #[inline]
    #[must_use]
    pub fn commands(&mut self) -> Commands<'_, '_> {
        self.commands.reborrow()
    }

    /// Adds or replaces the components of `bundle`. Applying it to a dead entity panics.
    #[inline]
    pub fn insert<B: Bundle>(&mut self, bundle: B) -> &mut Self {
        self.insert_or(bundle, refuse_insert::<B>)
    }

    /// Like [`insert`](Self::insert), but only drops `bundle` if the entity is dead.
    #[inline]
    pub fn try_insert<B: Bundle>(&mut self, bundle: B) -> &mut Self {
        self.insert_or(bundle, ignore)
    }

    /// Adds those components of `bundle` that the entity lacks.
    pub fn insert_if_new<B: Bundle>(&mut self, bundle: B) -> &mut Self {
        self.insert_new_or(bundle, refuse_insert::<B>)
    }

    /// Like [`insert_if_new`](Self::insert_if_new), but only drops `bundle` if the entity is dead.
    pub fn try_insert_if_new<B: Bundle>(&mut self, bundle: B) -> &mut Self {
        self.insert_new_or(bundle, ignore)
    }

    /// [Inserts](Self::insert) `bundle` if `condition` holds. That is asked at once, as in the
    /// methods below.
    pub fn insert_if<F: FnOnce() -> bool>(
        &mut self,
        bundle: impl Bundle,
        condition: F,
    ) -> &mut Self {
        self.when(condition, |this| this.insert(bundle))
    }

    /// [`try_insert`](Self::try_insert), if `condition` holds.
    pub fn try_insert_if<F: FnOnce() -> bool>(
        &mut self,
        bundle: impl Bundle,
        condition: F,
    ) -> &mut Self {
        self.when(condition, |this| this.try_insert(bundle))
    }

    /// [`insert_if_new`](Self::insert_if_new), if `condition` holds.
    pub fn insert_if_new_and<F: FnOnce() -> bool>(
        &mut self,
        bundle: impl Bundle,
        condition: F,
    ) -> &mut Self {
        self.when(condition, |this| this.insert_if_new(bundle))
    }

    /// [`try_insert_if_new`](Self::try_insert_if_new), if `condition` holds.
    pub fn try_insert_if_new_and<F: FnOnce() -> bool>(
        &mut self,
        bundle: impl Bundle,
        condition: F,
    ) -> &mut Self {
        self.when(condition, |this| this.try_insert_if_new(bundle))
    }

    /// [`remove`](Self::remove), if `condition` holds.
    pub fn remove_if<B: Bundle>(&mut self, condition: impl FnOnce() -> bool) -> &mut Self {
        self.when(condition, Self::remove::<B>)
    }

    /// [`try_remove`](Self::try_remove), if `condition` holds.
    pub fn try_remove_if<B: Bundle>(&mut self, condition: impl FnOnce() -> bool) -> &mut Self {
        self.when(condition, Self::try_remove::<B>)
    }

    /// Removes those components of `B` that the entity has.
    #[inline]
    pub fn remove<B: Bundle>(&mut self) -> &mut Self {
        self.remove_or::<B>(|system, error| {
            log::warn!(
                "system `{system}` cannot remove `{}`: {error}; use `try_remove` where the entity may be gone",
                type_name::<B>()
            );
        })
    }

    /// Like [`remove`](Self::remove), with no warning if the entity is dead.
    #[inline]
    pub fn try_remove<B: Bundle>(&mut self) -> &mut Self {
        self.remove_or::<B>(ignore)
    }

    /// Removes the components of `B` and all that they require.
    pub fn remove_with_requires<B: Bundle>(&mut self) -> &mut Self {
        self.edit_or::<B>(refuse_edit, |mut entity, _| {
            entity.remove_required_shaped(&B::shape(), Flush::Later);
        })
    }

    /// Removes every component but those of `B`, and those that they require.
    pub fn retain<B: Bundle>(&mut self) -> &mut Self {
        self.edit_or::<()>(refuse_edit, |mut entity, _| {
            entity.retain_shaped(&B::shape(), Flush::Later);
        })
    }

    /// Removes every component.
    #[inline]
    pub fn clear(&mut self) -> &mut Self {
        self.retain::<()>()
    }

    /// Queues any [`EntityCommand`], such as a closure that takes an [`EntityWorldMut`]. If it returns
    /// an `Err`, applying it panics.
    pub fn queue(&mut self, command: impl EntityCommand) -> &mut Self {
        self.edit_or::<()>(refuse_edit, |entity, system| {
            let id = entity.id();
            if let Some(error) = command.apply(entity).into_error() {
                panic!("a command of system `{system}` for entity {id} failed: {error}");
            }
        })
    }

    /// Like [`queue`](Self::queue), but a dead entity or an `Err` is ignored.
    pub fn queue_silenced(&mut self, command: impl EntityCommand) -> &mut Self {
        self.edit_or::<()>(ignore, |entity, _| drop(command.apply(entity)))
    }

    /// Removes the entity and drops its components.
    #[inline]
    pub fn despawn(&mut self) {
        self.despawn_or(|system, error| {
            log::warn!(
                "system `{system}` cannot despawn: {error}; use `try_despawn` where the entity may be gone"
            );
        });
    }

    /// Like [`despawn`](Self::despawn), with no warning if the entity is dead.
    #[inline]
    pub fn try_despawn(&mut self) {
        self.despawn_or(ignore);
    }

    fn when(
        &mut self,
        condition: impl FnOnce() -> bool,
        queue: impl FnOnce(&mut Self) -> &mut Self,
    ) -> &mut Self {
        if condition() { queue(self) } else { self }
    }

    #[inline]
    fn insert_or<B: Bundle>(&mut self, bundle: B, if_dead: impl IfDead) -> &mut Self {
        self.edit_or::<B>(if_dead, |mut entity, _| {
            entity.insert_shaped(&B::shape(), bundle, Flush::Later);
        })
    }

    fn insert_new_or<B: Bundle>(&mut self, bundle: B, if_dead: impl IfDead) -> &mut Self {
        self.edit_or::<B>(if_dead, |mut entity, _| {
            entity.insert_new_shaped(&B::shape(), bundle, Flush::Later);
        })
    }

    #[inline]
    fn remove_or<B: Bundle>(&mut self, if_dead: impl IfDead) -> &mut Self {
        self.edit_or::<B>(if_dead, |mut entity, _| {
            entity.remove_shaped(&B::shape(), Flush::Later);
        })
    }

    /// Queues `edit`, which gets the name of the system. What an edit of `B` touches is loaded ahead.
    #[inline]
    pub(super) fn edit_or<B: Bundle>(
        &mut self,
        if_dead: impl IfDead,
        edit: impl FnOnce(EntityWorldMut<'_>, &'static str) + Send + 'static,
    ) -> &mut Self {
        let load = Storage::load_for::<B, _>(&B::shape());
        (self.commands.queue).push_for(self.entity, load, move |world, entity, system| match world
            .get_entity_mut(entity)
        {
            Ok(entity) => edit(entity, system),
            Err(error) => if_dead(system, error),
        });
        self
    }

    #[inline]
    fn despawn_or(&mut self, if_dead: impl IfDead) {
        let queue = &mut self.commands.queue;
        queue.push_for(
            self.entity,
            Storage::load_row,
            move |world, entity, system| {
                if !world.despawn_then(entity, Flush::Later) {
                    if_dead(system, NoSuchEntity { entity });
                }
            },
        );
    }
}

/// What a command does, given the name of its system, when its entity is gone.
pub(super) trait IfDead: FnOnce(&'static str, NoSuchEntity) + Send + 'static {}

impl<F: FnOnce(&'static str, NoSuchEntity) + Send + 'static> IfDead for F {}

#[inline]
pub(super) fn ignore(_: &'static str, _: NoSuchEntity) {}

#[cold]
pub(super) fn refuse_insert<B>(system: &'static str, error: NoSuchEntity) {
    panic!(
        "system `{system}` cannot insert `{}`: {error}; use `try_insert` where the entity may be gone",
        type_name::<B>()
    )
}

#[cold]
fn refuse_edit(system: &'static str, error: NoSuchEntity) {
    panic!(
        "system `{system}` cannot edit an entity: {error}; use `queue_silenced` where the entity may be gone"
    )
}

impl fmt::Debug for EntityCommands<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("EntityCommands").field(&self.id()).finish()
    }
}
