//! A map from types that a shared borrow can add to.

use std::{any::TypeId, sync::OnceLock};

use crate::base::type_map::bucket_of;

const BRANCHES: usize = 4;

/// A tree over the bits of the key's hash. It only grows, so a look-up takes no lock and its result
/// lasts as long as the map.
pub(crate) struct OnceMap<V>(OnceLock<Box<Branch<V>>>);

struct Branch<V> {
    id: TypeId,
    value: V,
    below: [OnceMap<V>; BRANCHES],
}

impl<V> Default for OnceMap<V> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

/// Which branch to take at each level, in the look-up of `id`.
#[inline(always)]
fn way_to(id: TypeId) -> impl FnMut() -> usize {
    let mut bits = bucket_of(id, usize::MAX);
    move || {
        bits = bits.rotate_right(BRANCHES.ilog2());
        bits % BRANCHES
    }
}

impl<V> OnceMap<V> {
    /// `make` must not use the map.
    #[inline]
    pub fn get_or_init(&self, id: TypeId, make: impl Fn() -> V) -> &V {
        let (mut map, mut next) = (self, way_to(id));
        loop {
            let branch = map.0.get_or_init(|| {
                let (value, below) = (make(), Default::default());
                Box::new(Branch { id, value, below })
            });
            if branch.id == id {
                return &branch.value;
            }
            map = &branch.below[next()];
        }
    }

    #[inline]
    pub fn get(&self, id: TypeId) -> Option<&V> {
        let (mut branch, mut next) = (self.0.get()?, way_to(id));
        while branch.id != id {
            branch = branch.below[next()].0.get()?;
        }
        Some(&branch.value)
    }

    #[inline]
    pub fn get_mut(&mut self, id: TypeId) -> Option<&mut V> {
        let (mut branch, mut next) = (self.0.get_mut()?, way_to(id));
        while branch.id != id {
            branch = branch.below[next()].0.get_mut()?;
        }
        Some(&mut branch.value)
    }

    /// The order differs between builds.
    pub fn for_each(&self, visit: &mut impl FnMut(&V)) {
        if let Some(branch) = self.0.get() {
            visit(&branch.value);
            branch.below.iter().for_each(|map| map.for_each(visit));
        }
    }

    pub fn for_each_mut(&mut self, visit: &mut impl FnMut(&mut V)) {
        if let Some(branch) = self.0.get_mut() {
            visit(&mut branch.value);
            (branch.below.iter_mut()).for_each(|map| map.for_each_mut(visit));
        }
    }
}
