//! A component for every tracking mode, storage and awkward layout.

use crate::ledger::Token;
use pagemark::prelude::*;

/// A component of this module, or a bundle of them, that can be made from a number.
pub trait Sample: Bundle {
    /// One bit per component, at its [`Kind::SLOT`].
    const MASK: u32;

    /// Gives every component the same value.
    fn new(value: u32) -> Self;
}

/// A component of this module.
pub trait Kind: Component + Sample + PartialEq {
    /// Its number, below [`KINDS`].
    const SLOT: usize;

    /// The number that it holds; always 0 for a zero-sized type.
    fn value(&self) -> u32;

    /// Replaces the number.
    fn set(&mut self, value: u32);
}

/// What a component is made of.
pub trait Payload {
    /// Holds `value`, unless it is zero-sized.
    fn new(value: u32) -> Self;
    /// The number that it holds.
    fn get(&self) -> u32;
    /// Replaces the number.
    fn set(&mut self, value: u32);
}

impl Payload for () {
    fn new(_: u32) {}
    fn get(&self) -> u32 {
        0
    }
    fn set(&mut self, _: u32) {}
}

impl Payload for u32 {
    fn new(value: u32) -> Self {
        value
    }
    fn get(&self) -> u32 {
        *self
    }
    fn set(&mut self, value: u32) {
        *self = value;
    }
}

/// An over-aligned number.
#[derive(Clone, Copy, Debug)]
#[repr(align(128))]
pub struct CacheLines(u32);

impl Payload for CacheLines {
    fn new(value: u32) -> Self {
        Self(value)
    }
    fn get(&self) -> u32 {
        // Through `black_box`, or the compiler assumes the alignment that this checks.
        assert!(std::hint::black_box(&raw const *self).is_aligned());
        self.0
    }
    fn set(&mut self, value: u32) {
        self.0 = value;
    }
}

/// A number at each end of `N`, so that a short copy shows.
#[derive(Clone, Copy, Debug)]
pub struct Bulk<const N: usize>([u32; N]);

impl<const N: usize> Payload for Bulk<N> {
    fn new(value: u32) -> Self {
        let mut bulk = Self([0; N]);
        bulk.set(value);
        bulk
    }
    fn get(&self) -> u32 {
        assert_eq!(self.0[0], self.0[N - 1]);
        self.0[0]
    }
    fn set(&mut self, value: u32) {
        (self.0[0], self.0[N - 1]) = (value, value);
    }
}

impl<P: Payload> Payload for (P, Token) {
    fn new(value: u32) -> Self {
        (P::new(value), Token::issue())
    }
    fn get(&self) -> u32 {
        self.0.get()
    }
    fn set(&mut self, value: u32) {
        self.0.set(value);
    }
}

macro_rules! kinds {
    ($($name:ident($payload:ty) $(: $options:tt)?;)*) => {
        enum Slot { $($name),* }

        /// How many components there are.
        pub const KINDS: usize = [$(Slot::$name),*].len();

        $(
            #[doc = concat!("A `", stringify!($payload $($options)?), "` component.")]
            #[derive(Component, Debug)]
            $(#[component $options])?
            pub struct $name($payload);

            impl Sample for $name {
                const MASK: u32 = 1 << Self::SLOT;
                fn new(value: u32) -> Self {
                    Self(Payload::new(value))
                }
            }

            impl Kind for $name {
                const SLOT: usize = Slot::$name as usize;
                fn value(&self) -> u32 {
                    self.0.get()
                }
                fn set(&mut self, value: u32) {
                    self.0.set(value);
                }
            }

            impl PartialEq for $name {
                fn eq(&self, other: &Self) -> bool {
                    self.value() == other.value()
                }
            }
        )*
    };
}

kinds! {
    Untracked(u32): (change = "none");
    UntrackedSparse(u32): (change = "none", storage = "SparseSet");
    Plain(u32);
    PlainSparse(u32): (storage = "SparseSet");
    Page16(u32): (change = "indexed", page = 16);
    Page16Sparse(u32): (change = "indexed", page = 16, storage = "SparseSet");
    Page256(u32): (change = "indexed");
    Page256Sparse(u32): (change = "indexed", storage = "SparseSet");
    Page4096(u32): (change = "indexed", page = 4096);
    Page4096Sparse(u32): (change = "indexed", page = 4096, storage = "SparseSet");
    Marker(()): (change = "indexed");
    MarkerSparse(()): (storage = "SparseSet");
    Aligned(CacheLines): (change = "indexed");
    AlignedSparse(CacheLines): (storage = "SparseSet");
    Owner((u32, Token)): (change = "default");
    OwnerSparse((u32, Token)): (change = "indexed", storage = "SparseSet");
}

/// Evaluates `$body` once per tracked component, with `$T` as its type, into an array.
#[macro_export]
macro_rules! each_tracked {
    ($T:ident => $body:expr) => {
        $crate::each_of!($T => $body;
            Plain, PlainSparse, Page16, Page16Sparse, Page256, Page256Sparse, Page4096,
            Page4096Sparse, Marker, MarkerSparse, Aligned, AlignedSparse, Owner, OwnerSparse)
    };
}

/// Evaluates `$body` once per listed component, with `$T` as its type, into an array.
#[macro_export]
macro_rules! each_of {
    ($T:ident => $body:expr; $($name:ident),*) => {
        [$({
            type $T = $crate::components::$name;
            $body
        }),*]
    };
}

macro_rules! sample_tuple {
    ($($T:ident)*) => {
        impl<$($T: Sample),*> Sample for ($($T,)*) {
            const MASK: u32 = $($T::MASK)|*;
            fn new(value: u32) -> Self {
                ($($T::new(value),)*)
            }
        }
    };
}

sample_tuple!(A B);
sample_tuple!(A B C);
sample_tuple!(A B C D);
