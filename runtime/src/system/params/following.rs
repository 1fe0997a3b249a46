//! A parameter that catches up with some types before each run, in state of its own.
#![expect(unsafe_code, reason = "turns a system's claims into a reader of types")]

use std::{any::type_name, marker::PhantomData, sync::Arc};

use crate::{
    base::sync::AtomicU64,
    component::TypeKey,
    system::{Claim, Claims, ParamState, ReadOnlySystemParam, SystemParam, SystemRun, Unavailable},
    world::{
        ClaimedTypes, World,
        inspection::{Need, ReaderKind},
    },
};

/// What a system keeps for the parameter `P`, which is made of the parameter `Inner`.
pub(crate) trait CatchUp<P: SystemParam, Inner: SystemParam>: Send + 'static {
    /// Called before the run has written anything. `receipt` changes if the run then counts.
    fn catch_up(
        &mut self,
        inner: Inner::Item<'_>,
        types: ClaimedTypes<'_>,
        receipt: &Arc<AtomicU64>,
    );

    fn lend<'a>(&'a self, inner: Inner::Item<'a>) -> P::Item<'a>;
}

/// The state of `P`, whose `reader` gets the tracked ones of `types` before each run. `Inner` must
/// never be missing.
pub(crate) fn following<P, Inner, R>(
    world: &mut World,
    mut types: Vec<TypeKey>,
    reader: R,
) -> impl ParamState<P> + use<P, Inner, R>
where
    P: SystemParam,
    Inner: ReadOnlySystemParam + 'static,
    R: CatchUp<P, Inner::Static>,
{
    types.retain(|key| key.tracked);
    world.note_reader(type_name::<P>(), ReaderKind::Other, |note| {
        types.iter().for_each(|key| note(key.id, Need::Feed));
    });
    Following {
        inner: Inner::init(world),
        types,
        reader,
        inner_type: PhantomData::<fn() -> Inner::Static>,
    }
}

struct Following<Inner, State, R> {
    inner: State,
    /// Invariant: they are tracked.
    types: Vec<TypeKey>,
    reader: R,
    inner_type: PhantomData<fn() -> Inner>,
}

// SAFETY: it uses the world through `inner`, and reads `types` only in `prepare`.
unsafe impl<P, Inner, State, R> ParamState<P> for Following<Inner, State, R>
where
    P: SystemParam,
    Inner: SystemParam + 'static,
    State: ParamState<Inner>,
    R: CatchUp<P, Inner>,
{
    fn declare<'a>(&'a mut self, claims: &mut Claims<'a>) {
        let name = type_name::<P>();
        claims.add(name, Claim::Structure);
        claims.depend_on(&self.types);
        (self.types.iter()).for_each(|key| claims.add(name, Claim::Index(key.id)));
        claims.declare_as(Some(name), |claims| self.inner.declare(claims));
    }

    unsafe fn prepare(&mut self, run: &SystemRun<'_>) {
        // SAFETY: the claims keep other systems from writing `types`. This one has no other item, and
        // that of `inner` only reads, and ends here.
        unsafe {
            self.inner.prepare(run);
            if let Ok(inner) = self.inner.get(run) {
                let types = ClaimedTypes::new(run.world(), &self.types);
                self.reader.catch_up(inner, types, run.receipt);
            }
        }
    }

    #[inline]
    unsafe fn get<'a>(&'a mut self, run: &'a SystemRun<'a>) -> Result<P::Item<'a>, Unavailable> {
        // SAFETY: the same contract.
        Ok(self.reader.lend(unsafe { self.inner.get(run) }?))
    }
}
