//! A component or resource for every way of keeping values, and every awkward layout.

use pagemark::prelude::*;
use pagemark_tests::components::{Bulk, CacheLines, Payload};
use pagemark_tests::ledger::Token;

/// The numbers in the fields of a subject.
pub type Value = Vec<u32>;

/// Sets one field.
#[derive(Clone, Copy, Debug)]
pub struct Write {
    /// Taken modulo the number of fields.
    pub field: usize,
    /// Whether to go through `fields()`, if the type has it.
    pub by_field: bool,
    pub number: u32,
}

pub trait Subject: Component {
    /// Gives every field the same number.
    fn new(number: u32) -> Self;
    fn read(&self) -> Value;
    fn write(this: &mut Mut<Self>, write: Write);
}

pub type Owned = (u32, Token);

/// A number on the heap, where a sanitizer sees any use after its drop.
#[derive(Clone)]
pub struct Boxed(Box<Owned>);

impl Payload for Boxed {
    fn new(value: u32) -> Self {
        Self(Box::new(Payload::new(value)))
    }
    fn get(&self) -> u32 {
        self.0.get()
    }
    fn set(&mut self, value: u32) {
        self.0.set(value);
    }
}

macro_rules! setter {
    (whole $field:ident) => {
        |this, write| this.$field.set(write.number)
    };
    (fields $field:ident) => {
        |this, write| match write.by_field {
            true => this.fields().$field().set(write.number),
            false => this.$field.set(write.number),
        }
    };
}

macro_rules! subjects {
    ($($(#[$attr:meta])* $access:ident $name:ident { $($($field:ident)+: $ty:ty),+ })*) => {$(
        $(#[$attr])*
        pub struct $name {
            $($(pub $field: $ty,)+)+
        }

        impl Subject for $name {
            fn new(number: u32) -> Self {
                Self { $($($field: Payload::new(number),)+)+ }
            }
            fn read(&self) -> Value {
                vec![$($(self.$field.get(),)+)+]
            }
            fn write(this: &mut Mut<Self>, write: Write) {
                let setters: &[fn(&mut Mut<Self>, Write)] = &[$($(setter!($access $field),)+)+];
                setters[write.field % setters.len()](this, write);
            }
        }
    )*};
}

subjects! {
    #[derive(Component, Clone, Copy)] #[component(history)]
    whole Small { a: u32 }
    #[derive(Component, Clone, Copy)] #[component(history, change = "indexed", page = 16)]
    whole Paged { a b: u32 }
    #[derive(Component, Clone, Copy)] #[component(history, storage = "SparseSet")]
    whole Sparse { a: u32 }
    #[derive(Component, Clone)] #[component(history)]
    whole Owner { a: Owned }
    #[derive(Component, Clone)] #[component(history, change = "indexed", storage = "SparseSet")]
    whole SparseOwner { a: Boxed }
    #[derive(Component, Clone, Copy)] #[component(history, change = "indexed")]
    whole Flag { a: () }
    #[derive(Component, Clone, Copy)] #[component(history)]
    whole Aligned { a: CacheLines }
    // Its pages have 16 slots, so even a small world goes through many.
    #[derive(Component, Clone, Copy)] #[component(history)]
    whole Large { a: Bulk<1_000> }
    #[derive(Component, Clone)] #[component(history)]
    whole LargerThanAPage { a: Bulk<17_000>, b: Owned }
    #[derive(Component, Clone)] #[component(history, reclaim)]
    whole Reclaimed { a: Boxed }

    #[derive(Component, Clone, Copy)] #[component(history = "fields")]
    fields Split { a b c: u32 }
    #[derive(Component, Clone)] #[component(history = "fields", change = "indexed", page = 16)]
    fields SplitOwner { a: Owned, b: CacheLines, c: Boxed, d: () }
    #[derive(Component, Clone)] #[component(history = "fields", storage = "SparseSet", reclaim)]
    fields SplitReclaimed { a: Owned, b: Bulk<1_000>, c: Boxed }
    #[derive(Component, Clone, Copy)] #[component(history = "fields")]
    fields Wide {
        a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9
        d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9
        g0 g1 g2 g3 g4 g5: u32
    }

    #[derive(Component)] #[component(change = "none")]
    whole Untracked { a: Owned }
    #[derive(Component)]
    whole Latest { a: u32 }
    #[derive(Component)] #[component(change = "indexed", page = 16)]
    whole LatestPaged { a: Boxed }
    #[derive(Component)] #[component(storage = "SparseSet", reclaim)]
    whole LatestReclaimed { a: Owned }

    #[derive(Resource, Clone, Copy)] #[resource(history)]
    whole Score { a: u32 }
    #[derive(Resource, Clone)] #[resource(history = "fields")]
    fields Rules { a: Owned, b: u32, c: Boxed }
    #[derive(Resource)]
    whole Settings { a: Owned }
}

/// The numbers of an entity's `T`, if it has one.
pub fn read<T: Subject>(world: &World, entity: Entity) -> Option<Value> {
    world.get::<T>(entity).map(T::read)
}

/// Sets the first field, through the whole value.
pub fn set<T: Subject>(world: &mut World, entity: Entity, number: u32) {
    let write = Write {
        field: 0,
        by_field: false,
        number,
    };
    T::write(&mut world.get_mut(entity).unwrap(), write);
}

/// Spawns `count` entities, numbered from 0.
pub fn populate<T: Subject>(world: &mut World, count: u32) -> Vec<Entity> {
    world.spawn_batch((0..count).map(T::new)).collect()
}
