//! The memory of a ready-made condition. A `Local` would not be rewound.

use std::sync::Arc;

use crate::{
    sync::{AtomicU64, Ordering::Relaxed},
    system::{ParamState, ReadOnlySystemParam, SystemParam, own},
    world::World,
};

/// Like `Local<bool>`, but rewound if its system lives in simulated time.
#[derive(Debug)]
pub struct Flag<'s>(&'s AtomicU64);

impl Flag<'_> {
    #[inline]
    pub(crate) fn replace(&self, value: bool) -> bool {
        self.0.swap(value.into(), Relaxed) == 1
    }
}

impl ReadOnlySystemParam for Flag<'_> {}

impl<'s> SystemParam for Flag<'s> {
    type Static = Flag<'static>;
    type Item<'a> = Flag<'a>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<'s> {
        let number = Arc::default();
        world.rewind_if_simulating(&number, |_| 0);
        own::<Self::Static, _, _>(number, |number| Flag(number))
    }
}
