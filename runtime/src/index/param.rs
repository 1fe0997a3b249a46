//! An index as a system parameter.
#![expect(unsafe_code, reason = "implements `ParamState`")]

use std::any::{TypeId, type_name};

use super::{Index, IndexFilter, Indexer, slot::Slot};
use crate::{
    component::Tracked,
    system::{Claim, Claims, ParamState, ReadOnlySystemParam, SystemParam, SystemRun, Unavailable},
    world::World,
};

impl<T: Tracked, F: IndexFilter, I: Indexer<T>> ReadOnlySystemParam for Index<'_, T, F, I> {}

impl<'w, T: Tracked, F: IndexFilter, I: Indexer<T>> SystemParam for Index<'w, T, F, I> {
    type Static = Index<'static, T, F, I>;
    type Item<'a> = Index<'a, T, F, I>;

    fn init(_: &mut World) -> impl ParamState<Self::Static> + use<'w, T, F, I> {
        InWorld
    }
}

/// The world keeps the index, so that all its readers share one.
struct InWorld;

// SAFETY: only `prepare` reads values, and only those of `T`.
unsafe impl<T: Tracked, F: IndexFilter, I: Indexer<T>> ParamState<Index<'static, T, F, I>>
    for InWorld
{
    fn declare(&mut self, claims: &mut Claims<'_>) {
        let claim = Claim::Index(TypeId::of::<T>());
        claims.add(type_name::<Index<T, F, I>>(), claim);
    }

    #[inline]
    unsafe fn prepare(&mut self, run: &SystemRun<'_>) {
        // SAFETY: the claim keeps other systems from writing `T`, and this one has not begun to.
        unsafe { Slot::<T, F, I>::hold(run.world().world_for_index(), run.window().now) }
    }

    #[inline]
    unsafe fn get<'a>(
        &'a mut self,
        run: &'a SystemRun<'a>,
    ) -> Result<Index<'a, T, F, I>, Unavailable> {
        // SAFETY: `prepare` called `hold`, and the claim is ours for `'a`.
        Ok(Index::new(unsafe {
            Slot::<T, F, I>::held(run.world().world_for_index())
        }))
    }
}
