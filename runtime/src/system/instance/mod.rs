//! One system: its function, its access, its last run, and its unapplied commands.
#![expect(
    unsafe_code,
    reason = "turns a borrow of the world into a system's access"
)]

mod combined;
#[cfg(feature = "save")]
mod resuming;
mod state;

use std::{marker::PhantomData, mem, ptr::NonNull, sync::Arc};

use sync_wrapper::SyncWrapper;

#[cfg(feature = "save")]
pub(super) use resuming::Resumable;
pub use state::SystemState;

use super::{
    Access, Claims, Conflict, ParamState, RunSystemError, SystemFunction, SystemInput, SystemParam,
    SystemRun, function::Outcome,
};
use crate::{
    base::{
        name::Name,
        sync::{AtomicU64, Ordering::Relaxed},
        tick::{Tick, Window},
    },
    system::commands::{Deferred, Turnstile},
    world::{OrdinaryCursors, World, WorldCell, WorldId},
};

/// Makes the state of a function's parameters in a world, and checks their claims.
type Bind<I, O> = dyn FnMut(&mut World) -> Result<(Box<dyn Body<I, O>>, Access), Conflict> + Send;

/// How a run ended. On `Ok` its output is in the caller's `Option`: returning it through each
/// layer would take longer than a small system does.
pub(crate) type RunOutcome = Result<(), Box<RunSystemError>>;

#[inline]
fn with_output<O>(run: impl FnOnce(&mut Option<O>) -> RunOutcome) -> Result<O, RunSystemError> {
    let mut output = None;
    run(&mut output).map_err(|error| *error)?;
    Ok(output.expect("a run that ends well has an output"))
}

/// A function with the state of its parameters.
trait Body<I: SystemInput, O>: Send {
    /// # Safety
    /// `run` is of the system that this was bound for, whose access is ours during the call.
    unsafe fn call(
        &mut self,
        input: I::Inner,
        run: &SystemRun<'_>,
        output: &mut Option<O>,
    ) -> RunOutcome;

    /// Has the parameters catch up as for a run, but does not call the function.
    ///
    /// # Safety
    /// As for `call`, and `run` has its world from an exclusive borrow.
    #[cfg(feature = "save")]
    unsafe fn catch_up(&mut self, _run: &SystemRun<'_>) {}
}

/// A function, the state of its parameters, and the `Marker` of its signature.
impl<F, State, O, Marker> Body<F::In, O> for (F, State, PhantomData<fn() -> Marker>)
where
    F: SystemFunction<Marker, Out: Outcome<O>>,
    State: ParamState<<F::Params as SystemParam>::Static>,
{
    unsafe fn call(
        &mut self,
        input: <F::In as SystemInput>::Inner,
        run: &SystemRun<'_>,
        output: &mut Option<O>,
    ) -> RunOutcome {
        let ((function, state, _), system) = (self, run.system);
        // SAFETY: the caller guarantees that the claims are ours, and the items end with this call.
        let params = unsafe {
            state.prepare(run);
            state.get(run)
        };
        let params = params.map_err(|why| why.in_system(system))?;
        match function.call(input, params).into_result() {
            Ok(value) => *output = Some(value),
            Err(error) => return Err(Box::new(RunSystemError::Failed { system, error })),
        }
        Ok(())
    }

    #[cfg(feature = "save")]
    unsafe fn catch_up(&mut self, run: &SystemRun<'_>) {
        // SAFETY: the caller guarantees that the claims are ours, and no item is fetched.
        unsafe { self.1.prepare(run) }
    }
}

enum Function<I, O> {
    Unbound(Box<Bind<I, O>>),
    Bound(WorldId, Box<dyn Body<I, O>>),
}

/// A system with the input `I` and the output `O`.
///
/// Invariant: once the function is bound, `access` is its, and `deferred` has its queues.
pub struct System<I, O> {
    name: &'static str,
    function: SyncWrapper<Function<I, O>>,
    access: Access,
    /// The tick of the last run whose body returned, or 0.
    last_run: Arc<AtomicU64>,
    /// Whether it has been in simulated time, and so is rewound.
    simulated: bool,
    ordinary_cursors: OrdinaryCursors,
    deferred: SyncWrapper<Deferred>,
    /// Whether the last run has yet to return, as after a panic.
    unfinished: bool,
    #[cfg(feature = "save")]
    enrolment: resuming::Enrolment,
}

impl<I: SystemInput, O> System<I, O> {
    pub(super) fn new<F, Marker: 'static>(function: F) -> Self
    where
        F: SystemFunction<Marker, In = I, Out: Outcome<O>>,
    {
        // The function stays here until binding succeeds, so that a failure repeats on the next try.
        let mut function = Some(function);
        let bind = move |world: &mut World| {
            let mut state = F::Params::init(world);
            #[cfg(feature = "save")]
            world.ordinary_cursors.readers.belong_to::<F, F::Params>();
            let mut claims = Claims::default();
            state.declare(&mut claims);
            let access = claims.finish(F::name())?;
            let function = function.take().expect("a system is bound once");
            let body = (function, state, PhantomData::<fn() -> Marker>);
            Ok((Box::new(body) as Box<dyn Body<I, O>>, access))
        };
        Self::unbound(F::name(), Box::new(bind))
    }

    fn unbound(name: &'static str, bind: Box<Bind<I, O>>) -> Self {
        Self {
            name,
            function: SyncWrapper::new(Function::Unbound(bind)),
            access: Access::default(),
            last_run: Arc::default(),
            simulated: false,
            ordinary_cursors: OrdinaryCursors::default(),
            deferred: SyncWrapper::default(),
            unfinished: false,
            #[cfg(feature = "save")]
            enrolment: resuming::Enrolment::Due,
        }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    #[inline]
    pub(crate) fn is_simulated(&self) -> bool {
        self.simulated
    }

    /// Empty until `initialize`.
    #[inline]
    pub(crate) fn access(&self) -> &Access {
        &self.access
    }

    #[inline]
    pub(crate) fn deferred(&mut self) -> &mut Deferred {
        self.deferred.get_mut()
    }

    #[inline]
    fn last_run(&self) -> Tick {
        // A rewind to before the system's first run leaves `NOT_STARTED` here until its maker runs
        // again, and a `SystemState` can be fetched meanwhile.
        Some(self.last_run.load(Relaxed))
            .filter(|&tick| tick != crate::storage::backlog::NOT_STARTED)
            .unwrap_or(0)
    }

    /// Makes the state of the parameters, unless that is done. If the world is in simulated time,
    /// rewinds restore the system's cursors from now on.
    pub(crate) fn initialize(&mut self, world: &mut World) -> Result<(), Conflict> {
        if let Function::Unbound(bind) = self.function.get_mut() {
            let (id, outer) = (world.id(), mem::take(&mut world.ordinary_cursors));
            let (body, access) = bind(world)?;
            self.deferred = SyncWrapper::new(Deferred::new(self.name, id, access.queues));
            let kind = crate::world::inspection::ReaderKind::System(&self.last_run);
            world.note_reader(self.name, kind, |note| access.for_each_stamp_use(note));
            self.access = access;
            self.simulated = world.is_simulating();
            if self.simulated {
                self.last_run.store(world.simulation_origin(), Relaxed);
            }
            world.rewind_if_simulating(&self.last_run, World::simulation_origin);
            #[cfg(feature = "save")]
            world.list_last_run(&self.last_run);
            *self.function.get_mut() = Function::Bound(id, body);
            self.ordinary_cursors = mem::replace(&mut world.ordinary_cursors, outer);
        } else if world.is_simulating()
            && !self.simulated
            && matches!(self.function.get_mut(), Function::Bound(home, _) if *home == world.id())
        {
            if let Some(param) = self.ordinary_cursors.stays_ordinary {
                return Err(format!(
                    "system `{}` has read `{param}` outside simulated time, so it cannot run in a rewindable schedule or a turn; register or add it a second time for that",
                    Name(self.name)
                ));
            }
            self.simulated = true;
            world.admit(&mut self.ordinary_cursors);
        }
        Ok(())
    }

    /// Runs the system at a tick of its own. Its commands stay queued.
    ///
    /// # Panics
    /// If it was not initialised for `world`.
    #[inline]
    pub(crate) fn run(&mut self, input: I::Inner, world: &mut World) -> Result<O, RunSystemError> {
        with_output(|output| self.run_into(input, world, output))
    }

    /// Like `run`, but puts the output in `output`.
    #[inline]
    pub(crate) fn run_into(
        &mut self,
        input: I::Inner,
        world: &mut World,
        output: &mut Option<O>,
    ) -> RunOutcome {
        /// Ends the run, however the body does.
        struct EndOfRun<'w>(&'w mut World);

        impl Drop for EndOfRun<'_> {
            #[inline(always)]
            fn drop(&mut self) {
                self.0.borrowing_run = 0;
                self.0.storage.settle_ids();
                self.0.advance(1);
            }
        }

        let ending = EndOfRun(world);
        if self.access.indexes {
            // An `Index` must tell the writes before the run from those in it.
            ending.0.advance(1);
            ending.0.borrowing_run = ending.0.tick();
        }
        if self.access.whole_world {
            return self.run_on_whole(input, ending.0, output);
        }
        // SAFETY: the borrow keeps everyone else away, and the tick is the world's present.
        unsafe { self.run_at(input, ending.0.cell(), ending.0.tick(), None, output) }
    }

    fn run_on_whole(
        &mut self,
        input: I::Inner,
        world: &mut World,
        output: &mut Option<O>,
    ) -> RunOutcome {
        let id = world.id();
        world.with_since(self.last_run(), |world| {
            // SAFETY: the pointer is from an exclusive borrow, which is not used meanwhile.
            let outcome =
                unsafe { self.call(input, id, NonNull::from(&mut *world), None, None, output) };
            if self.access.exclusive {
                world.flush_implicitly();
            }
            // The body may have moved the clock on, or put another world in this one's place.
            if world.id() == id {
                self.note_run(&outcome, world.tick());
            }
            outcome
        })
    }

    /// Runs the system at `tick`. Before the world is edited, its promised ids must be settled.
    ///
    /// # Safety
    /// As for `run_at`.
    #[cfg(feature = "rayon")]
    #[inline]
    pub(crate) unsafe fn run_shared(
        &mut self,
        input: I::Inner,
        world: WorldCell<'_>,
        tick: Tick,
        turnstile: Option<&dyn Turnstile>,
    ) -> Result<O, RunSystemError> {
        // SAFETY: the same contract.
        with_output(|output| unsafe { self.run_at(input, world, tick, turnstile, output) })
    }

    /// # Safety
    /// The system lacks `&World` and `&mut World`, and nothing that conflicts with its access runs
    /// meanwhile. `tick` has a stamp of its own, and nothing that the system uses has a later one.
    /// If the system has an `Index`, no row has that stamp yet.
    #[inline]
    unsafe fn run_at(
        &mut self,
        input: I::Inner,
        world: WorldCell<'_>,
        tick: Tick,
        turnstile: Option<&dyn Turnstile>,
        output: &mut Option<O>,
    ) -> RunOutcome {
        let window = Window {
            since: world.stamp_of(self.last_run()),
            simulated: self.simulated,
            now: world.stamp_of(tick),
        };
        // SAFETY: the caller guarantees the access, which has no `&mut World` to write through.
        let outcome = unsafe {
            self.call(
                input,
                world.id(),
                world.as_ptr(),
                Some(window),
                turnstile,
                output,
            )
        };
        self.note_run(&outcome, tick);
        outcome
    }

    /// # Safety
    /// `world` has the id `id`, and the system's access to it is ours during the call.
    #[inline]
    unsafe fn call(
        &mut self,
        input: I::Inner,
        id: WorldId,
        world: NonNull<World>,
        window: Option<Window>,
        turnstile: Option<&dyn Turnstile>,
        output: &mut Option<O>,
    ) -> RunOutcome {
        let body = match self.function.get_mut() {
            Function::Bound(home, body) if *home == id => body,
            _ => wrong_world(self.name),
        };
        let run = SystemRun {
            system: self.name,
            receipt: &self.last_run,
            world,
            window,
            deferred: self.deferred.get_mut(),
            turnstile,
        };
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = self.name).entered();
        self.unfinished = true;
        // SAFETY: `run` is of this system by the invariant, and the caller guarantees its access.
        let outcome = unsafe { body.call(input, &run, output) };
        self.unfinished = false;
        outcome
    }

    /// Updates `last_run`, unless the body did not start: the next run must see what it missed.
    #[inline]
    fn note_run(&mut self, outcome: &RunOutcome, tick: Tick) {
        if matches!(
            outcome.as_ref().err().map(Box::as_ref),
            None | Some(RunSystemError::Failed { .. })
        ) {
            self.last_run.store(tick, Relaxed);
        }
    }

    /// Drops the commands of a run that panicked: they may be half of something.
    pub(crate) fn abandon_unfinished(&mut self, world: &mut World) {
        if mem::take(&mut self.unfinished) {
            self.deferred().discard(world);
        }
    }
}

#[cold]
fn wrong_world(system: &str) -> ! {
    panic!("system `{system}` was initialised for another world; make a system for each world")
}
