//! The memory of a ready-made condition. A `Local` would not be rewound.

use std::{marker::PhantomData, sync::Arc};

use crate::{
    base::sync::{AtomicU64, Ordering::Relaxed},
    component::Resource,
    system::{ParamState, ReadOnlySystemParam, SystemParam, compose},
    world::World,
};

/// Like `Local<bool>`, but rewound if its system lives in simulated time. It starts false, except
/// in a resumed simulation, where it starts as [`Resumed::value`] of `S`.
#[derive(Debug)]
pub struct Flag<'s, S = ()>(&'s AtomicU64, PhantomData<fn() -> S>);

/// What a flag would be if its condition had been checked just before the world was saved.
pub trait Resumed: 'static {
    fn value(world: &World) -> bool;
}

/// For `run_once`, which has had its one run by then.
impl Resumed for () {
    fn value(_: &World) -> bool {
        true
    }
}

/// For the conditions that remember whether the world had an `R`.
impl<R: Resource> Resumed for R {
    fn value(world: &World) -> bool {
        world.contains_resource::<R>()
    }
}

impl<S> Flag<'_, S> {
    #[inline]
    pub(crate) fn replace(&self, value: bool) -> bool {
        self.0.swap(value.into(), Relaxed) == 1
    }
}

impl<S: Resumed> ReadOnlySystemParam for Flag<'_, S> {}

impl<'s, S: Resumed> SystemParam for Flag<'s, S> {
    type Static = Flag<'static, S>;
    type Item<'a> = Flag<'a, S>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<'s, S> {
        let start = |world: &World| u64::from(world.simulation_origin() != 0 && S::value(world));
        let number = Arc::<AtomicU64>::default();
        if world.is_simulating() {
            number.store(start(world), Relaxed);
        }
        world.rewind_if_simulating(&number, start);
        #[cfg(feature = "save")]
        world.list_flag(&number, S::value);
        compose::<Self::Static, (), _, _>(world, None, number, |(), number| {
            Flag(number, PhantomData)
        })
    }
}
