//! A value that is derived from a feed, as a parameter.
#![expect(
    unsafe_code,
    reason = "turns a system's claim into a reader of those types"
)]

use std::{any::type_name, marker::PhantomData};

use crate::{
    system::{Claim, Claims, ParamState, SystemParam, SystemRun, Unavailable},
    world::derived::{Derivation, Derived, Source},
};

/// The state of a parameter `P`, which `lend` makes from its derived value as the run began. The
/// world keeps the value, so that all its readers share one.
pub(crate) fn derived<T, P, Lend>(lend: Lend) -> impl ParamState<P> + use<T, P, Lend>
where
    T: 'static,
    P: SystemParam + Derivation<T>,
    Lend: for<'a> Fn(&'a P::Value) -> P::Item<'a> + Send + 'static,
{
    Lender(lend, PhantomData)
}

struct Lender<T, Lend>(Lend, PhantomData<fn() -> T>);

// SAFETY: only `prepare` reads values, and only those of the types that the feed follows.
unsafe impl<T, P, Lend> ParamState<P> for Lender<T, Lend>
where
    T: 'static,
    P: SystemParam + Derivation<T>,
    Lend: for<'a> Fn(&'a P::Value) -> P::Item<'a> + Send + 'static,
{
    fn declare(&mut self, claims: &mut Claims<'_>) {
        let types = P::Feed::types();
        claims.depend_on(&types);
        claims.depend_on(&P::tested_types());
        if types.is_empty() {
            claims.add(type_name::<P>(), Claim::Structure);
        }
        for key in types {
            claims.add(type_name::<P>(), Claim::Index(key.id));
        }
    }

    #[inline]
    unsafe fn prepare(&mut self, run: &SystemRun<'_>) {
        // SAFETY: the claim keeps other systems from writing `T`, and this one has not begun to.
        unsafe { Derived::<T, P>::hold(run.world().reader(), run.window().now) }
    }

    #[inline]
    unsafe fn get<'a>(&'a mut self, run: &'a SystemRun<'a>) -> Result<P::Item<'a>, Unavailable> {
        // SAFETY: `prepare` called `hold`, the claim is ours for `'a`, and `held` reads no `T`.
        let value = unsafe { Derived::<T, P>::held(run.world().reader()) };
        Ok(self.0(value))
    }
}
