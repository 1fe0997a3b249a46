//! The bodies of systems that are piped or mapped.
#![expect(unsafe_code, reason = "forwards the contract of a system's body")]

use std::mem;

use super::{Body, Function, RunOutcome, System};
use crate::{
    base::panics::FirstPanic,
    system::{Access, Conflict, In, SystemInput, SystemRun},
    world::World,
};

impl<I: SystemInput, O: 'static> System<I, O> {
    /// This system, which has not been initialised, with `convert` applied to its output.
    pub(in crate::system) fn mapped<T>(
        self,
        convert: impl FnMut(O) -> T + Send + 'static,
    ) -> System<I, T> {
        let Function::Unbound(mut bind) = self.function.into_inner() else {
            unreachable!("a system is mapped as soon as it is made");
        };
        let mut convert = Some(convert);
        let bind = move |world: &mut World| {
            let (body, access) = bind(world)?;
            let convert = convert.take().expect("a system is bound once");
            let body: Box<dyn Body<I, T>> = Box::new(Mapped { body, convert });
            Ok((body, access))
        };
        System::unbound(self.name, Box::new(bind))
    }

    /// A system that runs `first`, and then `second` on its output.
    ///
    /// Each half needs a tick of its own to see the other's writes, and only a system that has the
    /// whole world can move the clock. So a pipe runs on its own.
    pub(in crate::system) fn piped<T: 'static>(
        name: &'static str,
        first: System<I, T>,
        second: System<In<T>, O>,
    ) -> Self {
        let mut halves = Some(Piped { first, second });
        let bind = move |world: &mut World| {
            let Piped { first, second } = halves.as_mut().expect("a system is bound once");
            let mut access = Access::default();
            first.initialize_as_half(world, &mut access)?;
            second.initialize_as_half(world, &mut access)?;
            first.hand_over_cursors(world);
            second.hand_over_cursors(world);
            access.whole_world = true;
            access.queues = access.queues.min(1);
            let body: Box<dyn Body<I, O>> = Box::new(halves.take().expect("it was there above"));
            Ok((body, access))
        };
        Self::unbound(name, Box::new(bind))
    }

    fn initialize_as_half(&mut self, world: &mut World, pipe: &mut Access) -> Result<(), Conflict> {
        self.initialize(world)?;
        pipe.merge(&self.access);
        Ok(())
    }

    /// Leaves it to the pipe that is being initialised to take this half into simulated time.
    fn hand_over_cursors(&mut self, world: &mut World) {
        (world.ordinary_cursors).append(mem::take(&mut self.ordinary_cursors));
    }
}

struct Mapped<I, O, F> {
    body: Box<dyn Body<I, O>>,
    convert: F,
}

impl<I: SystemInput, O, T, F: FnMut(O) -> T + Send> Body<I, T> for Mapped<I, O, F> {
    unsafe fn call(
        &mut self,
        input: I::Inner,
        run: &SystemRun<'_>,
        output: &mut Option<T>,
    ) -> RunOutcome {
        let mut unconverted = None;
        // SAFETY: the same contract, as this system has the access that `body` was bound with.
        unsafe { self.body.call(input, run, &mut unconverted) }?;
        *output = unconverted.map(&mut self.convert);
        Ok(())
    }

    #[cfg(feature = "save")]
    unsafe fn catch_up(&mut self, run: &SystemRun<'_>) {
        // SAFETY: as in `call`.
        unsafe { self.body.catch_up(run) }
    }
}

struct Piped<I, T, O> {
    first: System<I, T>,
    second: System<In<T>, O>,
}

impl<I: SystemInput, T: 'static, O> Body<I, O> for Piped<I, T, O> {
    unsafe fn call(
        &mut self,
        input: I::Inner,
        run: &SystemRun<'_>,
        output: &mut Option<O>,
    ) -> RunOutcome {
        // SAFETY: a pipe has `whole_world`, so only `run_on_whole` calls it. The pointer is then from
        // an exclusive borrow, and a pipe has no parameters that could use it.
        let world = unsafe { &mut *run.world.as_ptr() };
        let Self { first, second } = self;
        first.simulated |= world.is_simulating();
        second.simulated |= world.is_simulating();
        let mut first_panic = FirstPanic::default();
        let mut held = None;
        let outcome = first_panic.catch(|| {
            let value = first.run(input, world)?;
            // A rewind would take back the ids of the spawns that `first` has queued.
            if !first.deferred().promised().is_empty() {
                world.storage.hold_history();
                held = Some(world.id());
            }
            second.run_into(value, world, output)
        });
        // `second` may have put another world here.
        if held == Some(world.id()) {
            world.storage.release_history();
        }
        for deferred in [first.deferred(), second.deferred()] {
            if first_panic.happened() {
                first_panic.catch(|| deferred.discard(world));
            } else if let Some(mut commands) = deferred.detach() {
                commands.guard_ids(world);
                run.deferred.share_promises(&mut commands);
                // SAFETY: no parameter borrows the pipe's queue.
                let queue = unsafe { &mut *run.deferred.queues[0].get() };
                queue.push(move |world, _| commands.apply(world));
            }
        }
        first_panic.resume();
        outcome.expect("a panic was resumed above")
    }

    #[cfg(feature = "save")]
    unsafe fn catch_up(&mut self, run: &SystemRun<'_>) {
        // SAFETY: the pointer is from an exclusive borrow, and a pipe has no parameters that could use it.
        let world = unsafe { &mut *run.world.as_ptr() };
        self.first.catch_up(world);
        self.second.catch_up(world);
    }
}
