//! The memory of a ready-made condition. A `Local` would not be rewound.
#![expect(unsafe_code, reason = "implements `ParamState`")]

use std::sync::Arc;

use crate::{
    sync::{AtomicU64, Ordering::Relaxed},
    system::{Claims, ParamState, ReadOnlySystemParam, Run, SystemParam, Unavailable},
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
        Stored(number)
    }
}

struct Stored(Arc<AtomicU64>);

// SAFETY: it uses nothing of the world.
unsafe impl ParamState<Flag<'static>> for Stored {
    fn declare(&mut self, _: &mut Claims<'_>) {}

    #[inline]
    unsafe fn get<'a>(&'a mut self, _: &'a Run<'a>) -> Result<Flag<'a>, Unavailable> {
        Ok(Flag(&self.0))
    }
}
