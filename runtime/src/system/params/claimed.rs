//! The parameters that turn one claim into a borrow of the world. Those that are composed of
//! these, such as the readers of messages and removals, need no `unsafe`.
#![expect(unsafe_code, reason = "turns a system's claim into a borrow")]

use std::{any::type_name, marker::PhantomData, sync::Arc};

use super::{Res, ResMut};
use crate::{
    base::sync::position::Interest,
    component::{Component, Resource, TypeKey},
    system::{
        Claim, Claims, ParamState, ReadOnlySystemParam, SystemParam, SystemRun, Unavailable,
        commands::{Commands, ParallelBuffer, ParallelCommands},
    },
    world::{World, WorldCell},
};

/// Invariant: `fetch` uses no more of the world than `claim` allows. It is called only while the
/// claim is held, and may rely on that.
struct Claimed<Fetch> {
    claim: fn() -> Claim,
    fetch: Fetch,
}

/// # Safety
/// `fetch` uses no more of the world than `claim` allows.
unsafe fn claimed<P: SystemParam>(
    claim: fn() -> Claim,
    fetch: impl for<'a> Fn(&SystemRun<'a>) -> Result<P::Item<'a>, Unavailable> + Send + 'static,
) -> impl ParamState<P> {
    Claimed { claim, fetch }
}

// SAFETY: the invariant.
unsafe impl<P: SystemParam, Fetch> ParamState<P> for Claimed<Fetch>
where
    Fetch: for<'a> Fn(&SystemRun<'a>) -> Result<P::Item<'a>, Unavailable> + Send + 'static,
{
    fn declare(&mut self, claims: &mut Claims<'_>) {
        claims.add(type_name::<P>(), (self.claim)());
    }

    #[inline]
    unsafe fn get<'a>(&'a mut self, run: &'a SystemRun<'a>) -> Result<P::Item<'a>, Unavailable> {
        (self.fetch)(run)
    }
}

impl ReadOnlySystemParam for &World {}

impl<'w> SystemParam for &'w World {
    type Static = &'static World;
    type Item<'a> = &'a World;

    fn init(_: &mut World) -> impl ParamState<Self::Static> + use<'w> {
        // SAFETY: the claim keeps all writers away.
        unsafe { claimed::<Self::Static>(|| Claim::ReadWorld, |run| Ok(run.world().whole())) }
    }
}

impl<'w> SystemParam for &'w mut World {
    type Static = &'static mut World;
    type Item<'a> = &'a mut World;

    fn init(_: &mut World) -> impl ParamState<Self::Static> + use<'w> {
        // SAFETY: under this claim the pointer is valid for writes, and nothing else uses it.
        unsafe { claimed::<Self::Static>(|| Claim::WriteWorld, |run| Ok(&mut *run.world.as_ptr())) }
    }
}

/// For the parameters that read only the world's structure and its logs of events.
impl<'w> SystemParam for WorldCell<'w> {
    type Static = WorldCell<'static>;
    type Item<'a> = WorldCell<'a>;

    fn init(_: &mut World) -> impl ParamState<Self::Static> + use<'w> {
        // SAFETY: the safe methods of the cell read only what this claim covers.
        unsafe { claimed::<Self::Static>(|| Claim::Structure, |run| Ok(run.world())) }
    }
}

/// Part of a parameter that reads the events of `T`, and none of its values.
pub(super) struct DependsOn<T>(PhantomData<T>);

impl<T: Component> SystemParam for DependsOn<T> {
    type Static = Self;
    type Item<'a> = Self;

    fn init(_: &mut World) -> impl ParamState<Self> + use<T> {
        Self(PhantomData)
    }
}

// SAFETY: it uses nothing of the world.
unsafe impl<T: Component> ParamState<Self> for DependsOn<T> {
    fn declare(&mut self, claims: &mut Claims<'_>) {
        claims.depend_on(&[TypeKey::of::<T>()]);
    }

    #[inline]
    unsafe fn get<'a>(&'a mut self, _: &'a SystemRun<'a>) -> Result<Self, Unavailable> {
        Ok(Self(PhantomData))
    }
}

impl<R: Resource> ReadOnlySystemParam for Res<'_, R> {}

impl<'w, R: Resource> SystemParam for Res<'w, R> {
    type Static = Res<'static, R>;
    type Item<'a> = Res<'a, R>;

    fn init(_: &mut World) -> impl ParamState<Self::Static> + use<'w, R> {
        // SAFETY: it claims to read `R`, and only does that.
        unsafe {
            claimed::<Self::Static>(
                || Claim::resource::<R>(false),
                |run| {
                    let found = run.world().resource(run.window()).map(Res);
                    found.ok_or(Unavailable::Resource(type_name::<R>()))
                },
            )
        }
    }
}

impl<'w, R: Resource> SystemParam for ResMut<'w, R> {
    type Static = ResMut<'static, R>;
    type Item<'a> = ResMut<'a, R>;

    fn init(_: &mut World) -> impl ParamState<Self::Static> + use<'w, R> {
        // SAFETY: it claims to write `R`, and uses nothing else.
        unsafe {
            claimed::<Self::Static>(
                || Claim::resource::<R>(true),
                |run| {
                    let found = run.world().resource_mut(run.window()).map(ResMut);
                    found.ok_or(Unavailable::Resource(type_name::<R>()))
                },
            )
        }
    }
}

impl<'w, 's> SystemParam for Commands<'w, 's> {
    type Static = Commands<'static, 'static>;
    type Item<'a> = Commands<'a, 'a>;

    fn init(_: &mut World) -> impl ParamState<Self::Static> + use<'w, 's> {
        QueueIndex(usize::MAX)
    }
}

/// Which of its system's queues is this `Commands`'s. `declare` sets it.
struct QueueIndex(usize);

// SAFETY: it uses only the directory, which `add_queue` claims.
unsafe impl ParamState<Commands<'static, 'static>> for QueueIndex {
    fn declare(&mut self, claims: &mut Claims<'_>) {
        self.0 = claims.add_queue("Commands");
    }

    #[inline]
    unsafe fn get<'a>(
        &'a mut self,
        run: &'a SystemRun<'a>,
    ) -> Result<Commands<'a, 'a>, Unavailable> {
        // SAFETY: the structure is claimed. No other parameter has this index, and `&mut self`
        // rules out an earlier item.
        let (world, queue) = unsafe { (run.world(), &mut *run.deferred.queues[self.0].get()) };
        Ok(Commands::of_system(queue, world.directory(), run))
    }
}

impl<'w, 's> SystemParam for ParallelCommands<'w, 's> {
    type Static = ParallelCommands<'static, 'static>;
    type Item<'a> = ParallelCommands<'a, 'a>;

    fn init(_: &mut World) -> impl ParamState<Self::Static> + use<'w, 's> {
        ParallelQueue {
            index: usize::MAX,
            buffer: None,
            _interest: Interest::default(),
        }
    }
}

/// Like [`QueueIndex`], with the buffer of the last fetch.
struct ParallelQueue {
    index: usize,
    buffer: Option<Arc<ParallelBuffer>>,
    _interest: Interest,
}

// SAFETY: it uses only the directory, which `add_queue` claims.
unsafe impl ParamState<ParallelCommands<'static, 'static>> for ParallelQueue {
    fn declare(&mut self, claims: &mut Claims<'_>) {
        self.index = claims.add_queue("ParallelCommands");
    }

    unsafe fn get<'a>(
        &'a mut self,
        run: &'a SystemRun<'a>,
    ) -> Result<ParallelCommands<'a, 'a>, Unavailable> {
        // SAFETY: the structure is claimed, and no other parameter has this index.
        let (world, queue) = unsafe { (run.world(), &mut *run.deferred.queues[self.index].get()) };
        let buffer = self
            .buffer
            .insert(ParallelBuffer::queued_in(queue, world.directory(), run));
        Ok(ParallelCommands::new(world.directory(), buffer))
    }
}
