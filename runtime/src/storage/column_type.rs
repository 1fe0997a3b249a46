//! What a column knows of its type at run time.

use std::{any::TypeId, marker::PhantomData};

use super::{cloning::Cloning, column::Movers};
use crate::component::{
    Component, Resource, ResourceKind, TypeInfo, TypeKey,
    change::{Mode, Tracking},
    history::Keeps,
    reclaim::ValueType,
};

/// Only `of` makes one, so its parts agree.
#[derive(Clone, Copy)]
pub struct ColumnType {
    key: TypeKey,
    value: ValueType,
    mode: Mode,
    movers: Movers,
    pub(super) details: &'static Details,
}

/// What is too seldom needed to be copied into each column.
pub(super) struct Details {
    kind: TypeId,
    info: &'static TypeInfo,
    is_internal: bool,
    /// Whether the type has `#[index]`.
    pub is_keyed: bool,
    pub describe: fn() -> ColumnType,
    pub cloning: Cloning,
}

impl Details {
    const fn of<T: Component, Kind: 'static>(is_internal: bool) -> Self {
        Self {
            kind: TypeId::of::<Kind>(),
            info: TypeInfo::of::<T>(),
            is_internal,
            is_keyed: T::Tracking::KEYED,
            describe: ColumnType::of::<T>,
            cloning: Cloning::of::<T>(),
        }
    }
}

impl ColumnType {
    pub(crate) fn of<T: Component>() -> Self {
        Self {
            key: TypeKey::of::<T>(),
            value: ValueType::of_component::<T>(),
            mode: T::Tracking::MODE,
            movers: Movers::of::<T>(),
            details: const { &Details::of::<T, T>(T::IS_NEVER_SAVED) },
        }
    }

    pub(crate) fn of_resource<R: Resource>() -> Self {
        struct AsResource<R>(PhantomData<R>);
        Self {
            details: const {
                &Details::of::<R, AsResource<R>>(
                    R::IS_NEVER_SAVED || !matches!(R::KIND, ResourceKind::User),
                )
            },
            ..Self::of::<R>()
        }
    }

    #[inline]
    pub(crate) fn key(&self) -> &TypeKey {
        &self.key
    }

    #[inline]
    pub(crate) fn info(&self) -> &'static TypeInfo {
        self.details.info
    }

    /// The type's id, or another for the type as a resource, which has a history of its own.
    #[inline]
    pub(crate) fn kind(&self) -> TypeId {
        self.details.kind
    }

    /// Whether it is a library's state: a cache, a queue of messages, a system, an observer or an `unsaved` resource.
    pub(crate) fn is_internal(&self) -> bool {
        self.details.is_internal
    }

    #[inline]
    pub(crate) fn value(&self) -> &ValueType {
        &self.value
    }

    #[inline]
    pub(crate) fn mode(&self) -> Mode {
        self.mode
    }

    #[inline]
    pub(super) fn movers(&self) -> &Movers {
        &self.movers
    }

    #[inline]
    pub(crate) fn keeps(&self) -> Keeps {
        self.key.keeps
    }
}
