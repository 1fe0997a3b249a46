//! `Commands` as a parameter.
#![expect(unsafe_code, reason = "lends each parameter its own queue")]

use sync_wrapper::SyncWrapper;

use super::{Commands, Ids};
use crate::{
    system::{Claims, ParamState, Run, SystemParam, Unavailable},
    world::World,
};

impl<'w, 's> SystemParam for Commands<'w, 's> {
    type Static = Commands<'static, 'static>;
    type Item<'a> = Commands<'a, 'a>;

    fn init(_: &mut World) -> impl ParamState<Self::Static> + use<'w, 's> {
        QueuePlace(usize::MAX)
    }
}

/// Which of its system's queues is this parameter's.
struct QueuePlace(usize);

// SAFETY: it uses only the directory, through shared methods.
unsafe impl ParamState<Commands<'static, 'static>> for QueuePlace {
    fn declare(&mut self, claims: &mut Claims<'_>) {
        self.0 = claims.add_queue("Commands");
    }

    #[inline]
    unsafe fn get<'a>(&'a mut self, run: &'a Run<'a>) -> Result<Commands<'a, 'a>, Unavailable> {
        // SAFETY: no other parameter has this place, and `&mut self` rules out an earlier item.
        let queue = unsafe { &mut *run.deferred.queues[self.0].get() };
        let ids = SyncWrapper::new(Ids {
            // SAFETY: the claim covers the directory.
            directory: unsafe { run.world() }.directory(),
            deferred: run.deferred,
            turnstile: run.turnstile,
        });
        Ok(Commands { queue, ids })
    }
}
