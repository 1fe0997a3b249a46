//! Changes in place that count as a new value.

use super::Edit;
use crate::{
    base::{
        entity::{Entity, NoSuchEntity},
        name::Name,
    },
    component::{Component, Phase, TypeInfo, duplicate},
    world::{Flush, World},
};

impl World {
    /// Changes the entity's `T` in place, even if it is immutable, and returns what `modify` does, or
    /// `None` if the entity has no `T`.
    ///
    /// The result counts as a new value: `on_discard` runs before and `on_insert` after, and it is both
    /// `Added` and `Changed`. If `T` is immutable or has `history`, a rewind brings the old value back.
    ///
    /// So this unlinks the sources of a relationship's list, as replacing it does; reorder one through
    /// [`get_mut`](Self::get_mut). A list without `history` does not count as `Added`.
    ///
    /// ```
    /// # use pagemark::all::*;
    /// #[derive(Component)]
    /// #[component(immutable)]
    /// struct Level(u32);
    ///
    /// let mut world = World::new();
    /// let hero = world.spawn(Level(1)).id();
    /// world.modify_component(hero, |level: &mut Level| level.0 += 1)?;
    /// assert_eq!(world.get::<Level>(hero).unwrap().0, 2);
    /// # Ok::<(), NoSuchEntity>(())
    /// ```
    ///
    /// # Errors
    /// If the entity does not exist.
    ///
    /// # Panics
    /// If a checkpoint lives, and `T` is immutable and not transient, and either is not `Clone` or has
    /// `reclaim = path`. Nothing has changed then.
    #[track_caller]
    pub fn modify_component<T: Component, R>(
        &mut self,
        entity: Entity,
        modify: impl FnOnce(&mut T) -> R,
    ) -> Result<Option<R>, NoSuchEntity> {
        if !self.get_entity(entity)?.contains::<T>() {
            self.flush_implicitly();
            return Ok(None);
        }
        let ty = TypeInfo::of::<T>();
        let is_recording = self.storage.undo().is_recording() && !ty.transient;
        assert!(
            !(is_recording && ty.immutable) || ty.can_duplicate,
            "cannot modify `{}` while a checkpoint lives, as a rewind would need its old value; `insert` a new value, or derive `Clone` for it (a generic type needs that bound on its parameters, or `history`; one with `reclaim = path` is never cloned)",
            Name::of::<T>()
        );
        let mut edit = Edit::new(self, entity);
        edit.members.push(ty);
        // Here alone, the hooks of a loss come before its observers, as they do in Bevy.
        edit.run_hooks(Phase::Discard, edit.all());
        edit.run_observers(Phase::Discard, edit.all());
        let world = &mut *edit.world;
        let output = edit.panic.catch(|| {
            // A rewind restores such a list in place, and could not take back its being added.
            if T::KEEP_LIST.is_none() {
                let clone = (world.get::<T>(entity).filter(|_| is_recording)).and_then(duplicate);
                (world.storage).renew(entity, clone, world.clock.now_for_writing());
            }
            let value = world.get_mut_even_if_immutable::<T>(entity);
            modify(value.expect("hooks remove nothing").into_inner())
        });
        edit.fire(Phase::Insert, edit.all());
        edit.finish(Flush::Now);
        Ok(output)
    }
}
