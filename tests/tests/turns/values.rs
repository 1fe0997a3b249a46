//! A component for each way of storing, tracking and keeping a value, and two resources.

use pagemark::prelude::*;
use std::hash::Hash;

pub trait Value: Tracked + Clone + Eq + Hash {
    fn new(value: u8) -> Self;
    fn get(&self) -> u8;
    fn write(mut this: Mut<Self>, value: u8) {
        *this = Self::new(value);
    }
}

macro_rules! values {
    ($($(#[$option:meta])* $name:ident { $($method:item)? })*) => {$(
        #[derive(Component, Clone, Debug, PartialEq, Eq, Hash)]
        $(#[$option])*
        pub struct $name {
            pub value: u8,
        }

        impl Value for $name {
            fn new(value: u8) -> Self {
                Self { value }
            }
            fn get(&self) -> u8 {
                self.value
            }
            $($method)?
        }
    )*};
}

values! {
    #[component(history)] Kept {}
    #[component(history, change = "indexed", page = 16)] KeptPaged {}
    #[component(history, storage = "SparseSet")] KeptSparse {}
    #[component(history)] #[index] KeptKey {}
    #[component(history = "fields")] KeptFields {
        fn write(mut this: Mut<Self>, value: u8) {
            match value {
                0 => *this = Self::new(value),
                _ => *this.fields().value() = value,
            }
        }
    }
    Loose {}
    #[index] LooseKey {}
    #[component(change = "indexed", storage = "SparseSet")] LooseSparse {}
}

/// The number of those components.
pub const KINDS: usize = 8;

/// The number of `Loose`.
pub const LOOSE: usize = 5;

pub fn has_history(kind: usize) -> bool {
    kind < LOOSE || kind == KEPT_RESOURCE
}

/// Evaluates `$body` with `$T` as the component numbered `$kind`.
macro_rules! with_kind {
    ($kind:expr, $T:ident => $body:expr) => {
        with_kind!($kind, $T => $body;
            0 Kept 1 KeptPaged 2 KeptSparse 3 KeptKey 4 KeptFields 5 Loose 6 LooseKey 7 LooseSparse)
    };
    ($kind:expr, $T:ident => $body:expr; $($number:literal $name:ident)*) => {
        match $kind {
            $($number => {
                type $T = $crate::values::$name;
                $body
            })*
            kind => unreachable!("no component is numbered {kind}"),
        }
    };
}

pub(crate) use with_kind;

#[derive(Resource, Clone, Default)]
#[resource(history)]
pub struct KeptResource(pub u8);

#[derive(Resource, Default)]
pub struct LooseResource(pub u8);

/// The resources are numbered after the components.
pub const KEPT_RESOURCE: usize = KINDS;
pub const LOOSE_RESOURCE: usize = KINDS + 1;
