//! Parameters that conflict, given out one at a time.
#![expect(
    unsafe_code,
    reason = "turns a borrow of the set into one member's access"
)]

use std::{any::Any, fmt, marker::PhantomData};

use sync_wrapper::SyncWrapper;

use crate::{
    base::name::Name,
    system::{
        Claims, ParamItem, ParamState, ReadOnlySystemParam, SystemParam, SystemRun, Unavailable,
    },
    world::World,
};

/// A tuple of up to 8 parameters that may conflict. `p0()`, `p1()` and so on give one at a time.
///
/// It is not `Send`, as a member may be [`Commands`](crate::Commands).
///
/// ```
/// # use pagemark::prelude::*;
/// # #[derive(Component)] struct Leader;
/// # #[derive(Component)] struct Position(f32);
/// fn regroup(mut set: ParamSet<(Query<&Position, With<Leader>>, Query<&mut Position>)>) {
///     let Ok(target) = set.p0().single().map(|leader| leader.0) else { return };
///     for mut position in &mut set.p1() {
///         position.0 = target;
///     }
/// }
/// # World::new().run_system_cached(regroup).unwrap();
/// ```
// The bound is implied where a function names the type, so `Query<&A>` needs no `'static` there.
pub struct ParamSet<'w, 's, T: SystemParam>
where
    T::Static: 'static,
{
    /// Invariant: they are prepared for `run`, and their claims are ours for `'w` and `'s`. They
    /// are erased so that `T` is covariant, which a derived parameter that holds a set needs.
    members: SyncWrapper<&'s mut [Box<dyn Member>]>,
    run: SyncWrapper<&'w SystemRun<'w>>,
    types: PhantomData<fn() -> T>,
}

impl<T: SystemParam<Static: 'static>> ParamSet<'_, '_, T> {
    #[inline]
    #[track_caller]
    fn member<P: SystemParam<Static: 'static>>(&mut self, index: usize) -> ParamItem<'_, P> {
        let run = *self.run.get_mut();
        let member: &mut dyn Any = &mut *self.members.get_mut()[index];
        let Typed::<P::Static>(state) = member
            .downcast_mut()
            .expect("a `ParamSet` keeps the types that it was made with");
        // SAFETY: the invariant, and `&mut self` rules out an item of any other member.
        match unsafe { state.get(run) } {
            Ok(item) => item,
            Err(why) => panic!("{}", why.in_system(run.system)),
        }
    }
}

impl<T: SystemParam<Static: 'static>> fmt::Debug for ParamSet<'_, '_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ParamSet<{}>", Name::of::<T>())
    }
}

/// A [`Typed`] without its parameter's type.
trait Member: ParamState<()> + Any {}

impl<P: SystemParam + 'static> Member for Typed<P> {}

/// The state of a member `P`. As a `ParamState<()>`, it only checks that `P` can be fetched.
struct Typed<P>(Box<dyn ParamState<P>>);

// SAFETY: it uses the world only through the state inside.
unsafe impl<P: SystemParam + 'static> ParamState<()> for Typed<P> {
    fn declare<'a>(&'a mut self, claims: &mut Claims<'a>) {
        self.0.declare(claims);
    }

    unsafe fn prepare(&mut self, run: &SystemRun<'_>) {
        // SAFETY: the same contract.
        unsafe { self.0.prepare(run) }
    }

    unsafe fn get<'a>(&'a mut self, run: &'a SystemRun<'a>) -> Result<(), Unavailable> {
        // SAFETY: the same contract.
        unsafe { self.0.get(run) }.map(drop)
    }
}

struct Members(Vec<Box<dyn Member>>);

// SAFETY: it uses the world only through its members, one at a time, and declares them so.
unsafe impl<T: SystemParam<Static: 'static>> ParamState<ParamSet<'static, 'static, T>> for Members
where
    ParamSet<'static, 'static, T>: for<'a> SystemParam<Item<'a> = ParamSet<'a, 'a, T>>,
{
    fn declare<'a>(&'a mut self, claims: &mut Claims<'a>) {
        claims.add_alternatives(self.0.iter_mut(), |member, claims| member.declare(claims));
    }

    unsafe fn prepare(&mut self, run: &SystemRun<'_>) {
        for member in &mut self.0 {
            // SAFETY: the same contract.
            unsafe { member.prepare(run) };
        }
    }

    unsafe fn get<'a>(
        &'a mut self,
        run: &'a SystemRun<'a>,
    ) -> Result<ParamSet<'a, 'a, T>, Unavailable> {
        // A missing member stops the system before its body, as it would outside a set.
        for member in &mut self.0 {
            // SAFETY: the same contract, and each item is dropped before the next.
            unsafe { member.get(run) }?;
        }
        Ok(ParamSet {
            members: SyncWrapper::new(&mut self.0),
            run: SyncWrapper::new(run),
            types: PhantomData,
        })
    }
}

macro_rules! param_set {
    () => {};
    ($($P:ident $method:ident $index:tt),+) => {
        impl<$($P: ReadOnlySystemParam),*> ReadOnlySystemParam for ParamSet<'_, '_, ($($P,)*)>
        where
            $($P::Static: 'static,)*
        {
        }

        impl<'w, 's, $($P: SystemParam<Static: 'static>),*> SystemParam for ParamSet<'w, 's, ($($P,)*)> {
            type Static = ParamSet<'static, 'static, ($($P::Static,)*)>;
            type Item<'a> = ParamSet<'a, 'a, ($($P,)*)>;

            fn init(world: &mut World) -> impl ParamState<Self::Static> + use<'w, 's, $($P),*>
            where
                Self: 'static,
            {
                Members(vec![$(Box::new(Typed::<$P::Static>(Box::new($P::init(world))))),*])
            }
        }

        impl<$($P: SystemParam<Static: 'static>),*> ParamSet<'_, '_, ($($P,)*)> {
            $(
                #[doc = concat!("Member ", $index, " of the set.")]
                ///
                /// # Panics
                /// If it is a `Single` that this run's writes have made fail.
                #[inline]
                #[track_caller]
                pub fn $method(&mut self) -> ParamItem<'_, $P> {
                    self.member::<$P>($index)
                }
            )*
        }
    };
}

crate::base::tuples::for_each_tuple!(param_set []
    P0 p0 0 P1 p1 1 P2 p2 2 P3 p3 3 P4 p4 4 P5 p5 5 P6 p6 6 P7 p7 7
);
