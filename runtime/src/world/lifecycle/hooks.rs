//! What hooks and the effects of bundles are given.

use std::any::Any;

use crate::{
    base::entity::Entity,
    storage::bundle::{Bundle, Effects, Shape, reshape_one_way},
    world::{DeferredWorld, EntityWorldMut, World},
};

/// A function for `#[component(on_add = ..)]` and the like.
pub type ComponentHook = for<'w> fn(DeferredWorld<'w>, HookContext);

/// What a hook is called for. Take it apart with `HookContext { entity, .. }`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HookContext {
    /// The entity that is being edited. It exists, and has the component.
    pub entity: Entity,
}

/// The world that an `ErasedHook` or an effect is given.
#[inline]
pub(crate) fn as_world(world: &mut dyn Any) -> &mut World {
    world.downcast_mut().expect("hooks are given a world")
}

/// What the derive makes an `ErasedHook` of.
#[inline]
pub fn run_hook(
    world: &mut dyn Any,
    entity: Entity,
    hook: impl FnOnce(DeferredWorld<'_>, HookContext),
) {
    hook(as_world(world).into(), HookContext { entity });
}

/// The shape of a `T` that is the bundle `B` and an effect. The effect runs after the insert and the
/// commands of its hooks, unless those have despawned the entity.
pub(crate) fn with_effect<T, B: Bundle, E: FnOnce(&mut EntityWorldMut<'_>) + Send + 'static>(
    split: impl Fn(T) -> (B, E),
) -> impl Shape<T> {
    reshape_one_way::<T, B, true>(move |whole, effects: &mut Effects| {
        let (bundle, effect) = split(whole);
        effects.push(Box::new(move |world, entity| {
            if let Ok(mut entity) = as_world(world).get_entity_mut(entity) {
                effect(&mut entity);
            }
        }));
        bundle
    })
}
