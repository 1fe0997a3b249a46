//! A component for each way of storing, tracking and keeping a value, and two resources.

use pagemark::prelude::*;
use pagemark_tests::ledger::Token;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::hash::{Hash, Hasher};

pub trait Value: Tracked + Clone + Eq + Hash + Serialize + DeserializeOwned {
    fn new(value: u8) -> Self;
    fn get(&self) -> u8;
    fn write(mut this: Mut<Self>, value: u8) {
        *this = Self::new(value);
    }
}

/// A token on the heap, where a sanitizer sees any use after its drop. All are equal.
#[derive(Clone, Debug)]
pub struct Owned(Box<Token>);

impl Default for Owned {
    fn default() -> Self {
        Self(Box::new(Token::issue()))
    }
}

impl PartialEq for Owned {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Owned {}

impl Hash for Owned {
    fn hash<H: Hasher>(&self, _: &mut H) {
        std::hint::black_box(self.0.serial());
    }
}

macro_rules! values {
    ($($(#[$option:meta])* $name:ident $(($owned:ident))? $(: $fields:ident)?;)*) => {$(
        #[derive(Component, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        $(#[$option])*
        pub struct $name {
            pub value: u8,
            $(#[serde(skip)] $owned: Owned,)?
        }

        impl Value for $name {
            fn new(value: u8) -> Self {
                Self { value, $($owned: Owned::default())? }
            }
            fn get(&self) -> u8 {
                self.value
            }
            $(fn write(mut this: Mut<Self>, value: u8) {
                match value {
                    0 => *this = Self::new(value),
                    _ => *this.$fields().value() = value,
                }
            })?
        }
    )*};
}

values! {
    #[component(history)] Kept;
    #[component(history, change = "indexed", page = 16)] KeptPaged;
    #[component(history, storage = "SparseSet")] KeptSparse;
    #[component(history)] #[index] KeptKey;
    #[component(history = "fields")] KeptFields: fields;
    #[component(history = "fields", change = "indexed")] KeptOwner(owned): fields;
    Loose;
    #[index] LooseKey;
    #[component(change = "indexed", storage = "SparseSet")] LooseSparse;
    #[component(reclaim)] LooseOwner(owned);
}

/// The number of those components.
pub const KINDS: usize = 10;

/// The number of `Loose`. Those before it have history.
pub const LOOSE: usize = 6;

pub fn has_history(kind: usize) -> bool {
    kind < LOOSE || kind == KEPT_RESOURCE
}

/// Evaluates `$body` with `$T` as the component numbered `$kind`.
macro_rules! with_kind {
    ($kind:expr, $T:ident: History => $body:expr) => {
        with_kind!($kind, $T => $body;
            0 Kept 1 KeptPaged 2 KeptSparse 3 KeptKey 4 KeptFields 5 KeptOwner)
    };
    ($kind:expr, $T:ident => $body:expr) => {
        with_kind!($kind, $T => $body;
            0 Kept 1 KeptPaged 2 KeptSparse 3 KeptKey 4 KeptFields 5 KeptOwner
            6 Loose 7 LooseKey 8 LooseSparse 9 LooseOwner)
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

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(history)]
pub struct KeptResource(pub u8);

#[derive(Resource, Default, Serialize, Deserialize)]
pub struct LooseResource(pub u8);

/// The resources are numbered after the components.
pub const KEPT_RESOURCE: usize = KINDS;
pub const LOOSE_RESOURCE: usize = KINDS + 1;
