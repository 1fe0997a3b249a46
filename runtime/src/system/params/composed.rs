//! Parameters that are made of others: derived structs, options, `If` and tuples.
#![expect(unsafe_code, reason = "forwards the contract of parameters")]

use std::{
    marker::PhantomData,
    ops::{Deref, DerefMut},
};

use crate::{
    system::{
        Claims, ParamItem, ParamState, ReadOnlySystemParam, SystemParam, SystemRun, Unavailable,
    },
    world::World,
};

/// The state of the parameter `P`, which `assemble` makes from the parameter `Inner` and from a
/// `value` that the system keeps. It is safe whatever `assemble` does, so derives use it too.
///
/// A conflict of `Inner` is reported under `name`, if there is one.
pub fn compose<P, Inner, V, Assemble>(
    world: &mut World,
    name: Option<&'static str>,
    value: V,
    assemble: Assemble,
) -> impl ParamState<P> + use<P, Inner, V, Assemble>
where
    P: SystemParam,
    Inner: SystemParam + 'static,
    V: Send + 'static,
    Assemble: for<'a> Fn(ParamItem<'a, Inner>, &'a mut V) -> P::Item<'a> + Send + 'static,
{
    Composed {
        inner: Inner::init(world),
        name,
        value,
        assemble,
        inner_type: PhantomData::<fn() -> Inner::Static>,
    }
}

struct Composed<Inner, State, V, Assemble> {
    inner: State,
    name: Option<&'static str>,
    value: V,
    assemble: Assemble,
    inner_type: PhantomData<fn() -> Inner>,
}

// SAFETY: it uses the world only through `inner`.
unsafe impl<P, Inner, State, V, Assemble> ParamState<P> for Composed<Inner, State, V, Assemble>
where
    P: SystemParam,
    Inner: SystemParam + 'static,
    State: ParamState<Inner>,
    V: Send + 'static,
    Assemble: for<'a> Fn(Inner::Item<'a>, &'a mut V) -> P::Item<'a> + Send + 'static,
{
    fn declare<'a>(&'a mut self, claims: &mut Claims<'a>) {
        claims.declare_as(self.name, |claims| self.inner.declare(claims));
    }

    #[inline]
    unsafe fn prepare(&mut self, run: &SystemRun<'_>) {
        // SAFETY: the same contract.
        unsafe { self.inner.prepare(run) }
    }

    #[inline]
    unsafe fn get<'a>(&'a mut self, run: &'a SystemRun<'a>) -> Result<P::Item<'a>, Unavailable> {
        // SAFETY: the same contract.
        let inner = unsafe { self.inner.get(run) }?;
        Ok((self.assemble)(inner, &mut self.value))
    }
}

impl<P: ReadOnlySystemParam> ReadOnlySystemParam for Option<P> {}

impl<P: SystemParam> SystemParam for Option<P> {
    type Static = Option<P::Static>;
    type Item<'a> = Option<P::Item<'a>>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<P>
    where
        Self: 'static,
    {
        Optional(P::init(world))
    }
}

struct Optional<State>(State);

// SAFETY: it uses the world only through the state inside.
unsafe impl<P: SystemParam, State: ParamState<P>> ParamState<Option<P>> for Optional<State> {
    fn declare<'a>(&'a mut self, claims: &mut Claims<'a>) {
        self.0.declare(claims);
    }

    #[inline]
    unsafe fn prepare(&mut self, run: &SystemRun<'_>) {
        // SAFETY: the same contract.
        unsafe { self.0.prepare(run) }
    }

    #[inline]
    unsafe fn get<'a>(
        &'a mut self,
        run: &'a SystemRun<'a>,
    ) -> Result<Option<P::Item<'a>>, Unavailable> {
        // SAFETY: the same contract.
        Ok(unsafe { self.0.get(run) }.ok())
    }
}

/// The parameter `P`. Where that is missing, the system is skipped and does not fail.
///
/// ```
/// # use pagemark::all::*;
/// # #[derive(Resource)] struct Boss(u32);
/// fn enrage(If(mut boss): If<ResMut<Boss>>) {
///     boss.0 += 1;
/// }
///
/// Schedule::default().add_systems(enrage).run(&mut World::new());
/// ```
#[derive(Debug)]
pub struct If<P>(pub P);

impl<P> If<P> {
    /// The parameter inside.
    #[inline]
    pub fn into_inner(self) -> P {
        self.0
    }
}

impl<P> Deref for If<P> {
    type Target = P;

    #[inline]
    fn deref(&self) -> &P {
        &self.0
    }
}

impl<P> DerefMut for If<P> {
    #[inline]
    fn deref_mut(&mut self) -> &mut P {
        &mut self.0
    }
}

impl<P: ReadOnlySystemParam> ReadOnlySystemParam for If<P> {}

impl<P: SystemParam> SystemParam for If<P> {
    type Static = If<P::Static>;
    type Item<'a> = If<P::Item<'a>>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<P>
    where
        Self: 'static,
    {
        If(P::init(world))
    }
}

// SAFETY: it uses the world only through the state inside.
unsafe impl<P: SystemParam, State: ParamState<P>> ParamState<If<P>> for If<State> {
    fn declare<'a>(&'a mut self, claims: &mut Claims<'a>) {
        self.0.declare(claims);
    }

    #[inline]
    unsafe fn prepare(&mut self, run: &SystemRun<'_>) {
        // SAFETY: the same contract.
        unsafe { self.0.prepare(run) }
    }

    #[inline]
    unsafe fn get<'a>(
        &'a mut self,
        run: &'a SystemRun<'a>,
    ) -> Result<If<P::Item<'a>>, Unavailable> {
        // SAFETY: the same contract.
        match unsafe { self.0.get(run) } {
            Err(Unavailable::Resource(name)) => Err(Unavailable::AwaitedResource(name)),
            fetched => fetched.map(If),
        }
    }
}

impl<T: ?Sized + 'static> ReadOnlySystemParam for PhantomData<T> {}

impl<T: ?Sized + 'static> SystemParam for PhantomData<T> {
    type Static = Self;
    type Item<'a> = Self;

    fn init(world: &mut World) -> impl ParamState<Self> + use<T> {
        compose::<Self, (), _, _>(world, None, (), |(), _| PhantomData)
    }
}

macro_rules! tuple_param {
    ($($P:ident $S:ident $index:tt),*) => {
        impl<$($P: ReadOnlySystemParam),*> ReadOnlySystemParam for ($($P,)*) {}

        #[allow(unused, clippy::unused_unit, reason = "for the empty tuple")]
        impl<$($P: SystemParam),*> SystemParam for ($($P,)*) {
            type Static = ($($P::Static,)*);
            type Item<'a> = ($($P::Item<'a>,)*);

            fn init(world: &mut World) -> impl ParamState<Self::Static> + use<$($P),*>
            where
                Self: 'static,
            {
                ($($P::init(world),)*)
            }
        }

        // SAFETY: it uses the world only through its members, and declares each.
        #[allow(unused, reason = "for the empty tuple")]
        unsafe impl<$($P: SystemParam, $S: ParamState<$P>),*> ParamState<($($P,)*)> for ($($S,)*) {
            fn declare<'a>(&'a mut self, claims: &mut Claims<'a>) {
                $(self.$index.declare(claims);)*
            }

            #[inline]
            unsafe fn prepare(&mut self, run: &SystemRun<'_>) {
                // SAFETY: the same contract.
                unsafe { $(self.$index.prepare(run);)* }
            }

            #[inline]
            unsafe fn get<'a>(&'a mut self, run: &'a SystemRun<'a>) -> Result<($($P::Item<'a>,)*), Unavailable> {
                // SAFETY: the same contract, and the members' claims were checked against each other.
                unsafe { Ok(($(self.$index.get(run)?,)*)) }
            }
        }
    };
}

crate::base::tuples::for_each_tuple!(tuple_param, up to 16);
