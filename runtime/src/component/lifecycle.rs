//! What a type does when it comes and goes, and whether it can be written in between.

use std::{
    any::{Any, TypeId, type_name},
    marker::PhantomData,
};

use super::{Component, change::Tracking, history::Keeps, is_transient, reclaim::Reclaim};
use crate::base::entity::Entity;

/// A point in an edit at which hooks and observers run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The entity has gained the type.
    Add,
    /// The entity has a new value, whether or not it had one.
    Insert,
    /// The value is about to be replaced or removed.
    Discard,
    /// The entity is about to lose the type.
    Remove,
    /// The entity is about to be despawned.
    Despawn,
}

/// Takes the `World`, which this layer cannot name.
pub type ErasedHook = fn(&mut dyn Any, Entity);

/// The hooks of one type.
#[derive(Clone, Copy)]
pub struct Hooks {
    /// For each phase, the user's hook and then the crate's own.
    by_phase: [[Option<ErasedHook>; 2]; 5],
    any: bool,
    any_of_user: bool,
    is_relationship: bool,
}

impl Hooks {
    /// No hook at all.
    pub const NONE: Self = Self {
        by_phase: [[None; 2]; 5],
        any: false,
        any_of_user: false,
        is_relationship: false,
    };

    /// Adds the user's hook for `phase`.
    pub const fn user(mut self, phase: Phase, hook: ErasedHook) -> Self {
        (self.by_phase[phase as usize][0], self.any) = (Some(hook), true);
        self.any_of_user = true;
        self
    }

    /// Adds a hook that runs after the user's, even if that panics.
    pub const fn built_in(mut self, phase: Phase, hook: ErasedHook) -> Self {
        (self.by_phase[phase as usize][1], self.any) = (Some(hook), true);
        self
    }

    /// Says that the type is one side of a relationship.
    pub(crate) const fn of_relationship(mut self) -> Self {
        self.is_relationship = true;
        self
    }

    pub(crate) const fn is_relationship(&self) -> bool {
        self.is_relationship
    }

    #[inline(always)]
    pub(crate) const fn built_in_of(&self, phase: Phase) -> Option<ErasedHook> {
        self.by_phase[phase as usize][1]
    }

    pub(crate) const fn any_of_user(&self) -> bool {
        self.any_of_user
    }

    pub(crate) const fn any(&self) -> bool {
        self.any
    }

    #[inline]
    pub(crate) fn of(&self, phase: Phase) -> impl Iterator<Item = ErasedHook> {
        self.by_phase[phase as usize].iter().flatten().copied()
    }
}

/// What an edit that runs hooks needs to know of a type.
pub(crate) struct TypeInfo {
    pub id: TypeId,
    pub name: fn() -> &'static str,
    pub sparse: bool,
    pub transient: bool,
    pub immutable: bool,
    /// Whether [`duplicate`] gives a clone, and no `reclaim` function would release both it and the original.
    pub can_duplicate: bool,
    pub hooks: Hooks,
}

impl TypeInfo {
    #[inline(always)]
    pub const fn of<T: Component>() -> &'static Self {
        const {
            &Self {
                id: TypeId::of::<T>(),
                name: type_name::<T>,
                sparse: T::SPARSE,
                transient: is_transient::<T>(),
                immutable: T::IS_IMMUTABLE,
                can_duplicate: !matches!(T::Tracking::KEEPS, Keeps::Nothing)
                    && T::KEEP_LIST.is_none()
                    || T::IS_IMMUTABLE
                        && T::CLONE_FN.is_some()
                        && !matches!(T::RECLAIM, Reclaim::With(_)),
                hooks: T::LIFECYCLE_HOOKS,
            }
        }
    }
}

/// A clone of a value that a rewind restores: one with history, or an immutable one that is `Clone`.
pub(crate) fn duplicate<T: Component>(value: &T) -> Option<T> {
    let clone = T::CLONE_FN.filter(|_| T::IS_IMMUTABLE);
    T::Tracking::duplicate(value).or_else(|| Some(clone?(value)))
}

/// Fails the build if evaluated for an immutable type. A bound would break generic code that writes
/// through `T: Component`.
pub(crate) const fn assert_mutable<T: Component>() {
    assert!(
        !T::IS_IMMUTABLE,
        "an immutable component cannot be borrowed for writing: `insert` a new value, use `modify_component`, or remove `immutable`"
    );
}

/// `CloneProbe::<T>::CLONE` has `T`'s `clone` if `T` is known to have one where this is written: the
/// inherent constant wins if its bound holds, and that of [`NotClone`] otherwise.
pub struct CloneProbe<T>(PhantomData<T>);

impl<T: Clone> CloneProbe<T> {
    /// The type is `Clone`.
    pub const CLONE: Option<fn(&T) -> T> = Some(T::clone);
}

/// The fallback of [`CloneProbe`].
pub trait NotClone<T> {
    /// The type is not known to be `Clone`.
    const CLONE: Option<fn(&T) -> T> = None;
}

impl<T> NotClone<T> for CloneProbe<T> {}
