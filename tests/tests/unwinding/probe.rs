//! A value whose every trait burns the fuse, and the types that hold one.

use crate::fuse::{LIVE, burn};
use pagemark::{
    prelude::*,
    snapshot::{Registry, Schema},
};
use pagemark_tests::components::Payload;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::{
    cmp::Ordering,
    hash::{Hash, Hasher},
    marker::PhantomData,
    sync::atomic::Ordering::SeqCst,
};

pub trait Layout: Payload + Send + Sync + 'static {}

impl<L: Payload + Send + Sync + 'static> Layout for L {}

pub struct Probe<L: Layout>(L);

impl<L: Layout> Probe<L> {
    pub fn new(number: u32) -> Self {
        LIVE.fetch_add(1, SeqCst);
        Self(L::new(number))
    }

    pub fn get(&self) -> u32 {
        self.0.get()
    }
}

impl<L: Layout> Drop for Probe<L> {
    fn drop(&mut self) {
        LIVE.fetch_sub(1, SeqCst);
        burn();
    }
}

impl<L: Layout> Default for Probe<L> {
    fn default() -> Self {
        burn();
        Self::new(0)
    }
}

impl<L: Layout> Clone for Probe<L> {
    fn clone(&self) -> Self {
        burn();
        Self::new(self.get())
    }
}

impl<L: Layout> Hash for Probe<L> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        burn();
        self.get().hash(state);
    }
}

impl<L: Layout> Ord for Probe<L> {
    fn cmp(&self, other: &Self) -> Ordering {
        burn();
        self.get().cmp(&other.get())
    }
}

impl<L: Layout> PartialOrd for Probe<L> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<L: Layout> PartialEq for Probe<L> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<L: Layout> Eq for Probe<L> {}

impl<L: Layout> Serialize for Probe<L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        burn();
        self.get().serialize(serializer)
    }
}

impl<'de, L: Layout> Deserialize<'de> for Probe<L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        burn();
        u32::deserialize(deserializer).map(Self::new)
    }
}

pub trait Holder: Tracked {
    type Layout: Layout;
    fn new(number: u32) -> Self;
    fn probe(&self) -> &Probe<Self::Layout>;
}

// By hand, since the derives would ask the same of `L`.
macro_rules! holders {
    ($($(#[$option:meta])* $name:ident)*) => {$(
        #[derive(Serialize, Deserialize)]
        #[serde(bound = "")]
        $(#[$option])*
        pub struct $name<L: Layout>(pub Probe<L>);

        impl<L: Layout> Holder for $name<L> {
            type Layout = L;
            fn new(number: u32) -> Self {
                Self(Probe::new(number))
            }
            fn probe(&self) -> &Probe<L> {
                &self.0
            }
        }

        impl<L: Layout> Clone for $name<L> {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        }

        impl<L: Layout> PartialEq for $name<L> {
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl<L: Layout> Eq for $name<L> {}

        impl<L: Layout> Hash for $name<L> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.0.hash(state);
            }
        }
    )*};
}

holders! {
    #[derive(Component)] Plain
    #[derive(Component)] #[component(change = "indexed", history = "fields")] Kept
    #[derive(Component)] #[component(storage = "SparseSet", history)] Sparse
    #[derive(Component)] #[component(storage = "SparseSet", reclaim = release)] Released
    #[derive(Resource)] #[resource(history)] Shared
}

fn release<L: Layout>(batch: Vec<Released<L>>) {
    burn();
    drop(batch);
}

#[derive(Message)]
pub struct Letter<L: Layout>(pub Probe<L>);

pub type Whole<L> = (Plain<L>, Kept<L>, Sparse<L>, Released<L>);

pub fn whole<L: Layout>(number: u32) -> Whole<L> {
    let (plain, kept) = (Plain::new(number), Kept::new(number));
    (plain, kept, Sparse::new(number), Released::new(number))
}

/// Orders a holder by its probe.
pub struct ByProbe;

impl<T: Holder> Indexer<T> for ByProbe {
    type Key = Probe<T::Layout>;
    type Kind = Ordered;

    fn key(holder: &T) -> Self::Key {
        holder.probe().clone()
    }
}

pub struct Saved<L>(PhantomData<L>);

impl<L: Layout> Schema for Saved<L> {
    fn register(types: &mut impl Registry) {
        types.component::<Plain<L>>("plain");
        types.component::<Kept<L>>("kept");
        types.component::<Sparse<L>>("sparse");
        types.component::<Released<L>>("released");
        types.resource::<Shared<L>>("shared");
        types.component::<crate::turns::Watcher>("watcher");
        types.wait_key::<Kept<L>>("key");
        types.wait_changed::<Sparse<L>>("changed");
    }
}
