//! Values that are made at their first use, one of each type.

use std::{
    any::{Any, TypeId},
    sync::OnceLock,
};

use crate::type_map::bucket_of;

const CHAINS: usize = 16;

/// It only grows, so a look-up takes no lock and its result lasts as long as the map.
#[derive(Default)]
pub(crate) struct OnceMap {
    chains: [Link; CHAINS],
}

type Link = OnceLock<Box<Node>>;

/// Invariant: `value` has the type `id`.
struct Node {
    id: TypeId,
    value: Box<dyn Any + Send + Sync>,
    next: Link,
}

impl OnceMap {
    /// `make` must not use the map.
    #[inline]
    pub fn get_or_init<V: Any + Send + Sync>(&self, make: impl Fn() -> V) -> &V {
        let mut link = &self.chains[bucket_of(TypeId::of::<V>(), CHAINS)];
        loop {
            let node = link.get_or_init(|| {
                Box::new(Node {
                    id: TypeId::of::<V>(),
                    value: Box::new(make()),
                    next: Link::new(),
                })
            });
            if node.id == TypeId::of::<V>() {
                // SAFETY: the invariant.
                return unsafe { &*(&raw const *node.value).cast() };
            }
            link = &node.next;
        }
    }
}
