//! The parameters of a system, without its function.
#![expect(
    unsafe_code,
    reason = "turns a borrow of the world into the access of parameters"
)]

use std::{
    any::type_name,
    fmt, mem,
    ptr::NonNull,
    sync::{Arc, atomic::AtomicBool},
};

use sync_wrapper::SyncWrapper;

use super::{Body, RunOutcome, System};
use crate::{
    base::{
        name::Name,
        sync::{AtomicU64, Ordering::Relaxed},
        tick::{Stamp, Tick, Window},
    },
    system::{
        Claims, ParamItem, ParamState, ReadOnlySystemParam, SystemParam,
        SystemParamValidationError, SystemRun, compose,
    },
    world::{FromWorld, World, WorldId},
};

/// Gives system parameters to code that has the world.
///
/// Each fetch is like a run of a system: it sees what changed since the last one, and its readers
/// and `Local`s go on from there. So keep the state in a resource or a `Local`, or take
/// `&mut SystemState<P>` beside `&mut World`.
///
/// ```
/// # use pagemark::all::*;
/// # #[derive(Component)] struct Health(u32);
/// let mut world = World::new();
/// world.spawn(Health(0));
/// let mut state = SystemState::<(Commands, Query<(Entity, &Health)>)>::new(&mut world);
///
/// let (mut commands, all) = state.get_mut(&mut world).unwrap();
/// for (entity, _) in all.iter().filter(|(_, health)| health.0 == 0) {
///     commands.entity(entity).despawn();
/// }
/// state.apply(&mut world);
/// assert_eq!(world.entity_count(), 0);
/// ```
pub struct SystemState<P: SystemParam + 'static> {
    params: SyncWrapper<Box<dyn ParamState<P::Static>>>,
    /// Keeps the last fetch, the cursors and the commands. It has the access of `params`.
    system: System<(), ()>,
    world: WorldId,
    /// How many fetches have succeeded. Two can have one tick, at the clock's last stamp.
    fetches: Arc<AtomicU64>,
    run: LastFetch,
    spawns: Spawns,
}

/// Tells whether a rewind has taken back the ids of the queued spawns. Each flag is set once a rewind
/// undoes its moment.
#[derive(Default)]
struct Spawns {
    /// How many there were before the last fetch.
    count: usize,
    last_fetch: Option<Arc<AtomicBool>>,
    /// Of the latest of the `count`. No rewind can undo an earlier one and spare it.
    latest: Option<Arc<AtomicBool>>,
}

/// What the items of the last fetch may borrow. Nothing else reads it.
struct LastFetch(Option<SystemRun<'static>>);

// SAFETY: it is read only through items, which borrow the whole state exclusively.
unsafe impl Send for LastFetch {}
// SAFETY: as for `Send`.
unsafe impl Sync for LastFetch {}

struct NoBody;

impl Body<(), ()> for NoBody {
    unsafe fn call(&mut self, (): (), _: &SystemRun<'_>, _: &mut Option<()>) -> RunOutcome {
        unreachable!("the system of a `SystemState` is never run")
    }
}

impl<P: SystemParam + 'static> SystemState<P> {
    /// Initialises the parameters. From here on their readers miss nothing.
    ///
    /// # Panics
    /// If they conflict, or include `&mut World`, or `&World` beside one that writes.
    #[track_caller]
    pub fn new(world: &mut World) -> Self {
        let name = type_name::<Self>();
        let outer = mem::take(&mut world.ordinary_cursors);
        let mut params = Box::new(P::init(world));
        let mut cursors = mem::replace(&mut world.ordinary_cursors, outer);
        let mut claims = Claims::default();
        params.declare(&mut claims);
        let mut access = match claims.finish(name) {
            Ok(access) => access,
            Err(conflict) => panic!("{conflict}"),
        };
        // The clock can move through a `&World`, and writes would keep the stamp of their fetch.
        assert!(
            !(access.exclusive || access.whole_world && access.writes_any()),
            "`{}` cannot give `&mut World`, or `&World` beside a parameter that writes; use the world itself between fetches",
            Name(name)
        );
        let bind = move |world: &mut World| {
            world.ordinary_cursors.append(mem::take(&mut cursors));
            let body: Box<dyn Body<(), ()>> = Box::new(NoBody);
            Ok((body, mem::take(&mut access)))
        };
        let mut system = System::unbound(name, Box::new(bind));
        system.initialize(world).expect("the claims were checked");
        Self {
            params: SyncWrapper::new(params),
            system,
            world: world.id(),
            fetches: Arc::default(),
            run: LastFetch(None),
            spawns: Spawns::default(),
        }
    }

    /// Fetches parameters that only read.
    ///
    /// # Errors
    /// If one is missing, such as a resource.
    ///
    /// # Panics
    /// If the state is of another world, or this is its first use in
    /// [simulated time](crate::Schedule::rewindable) and it was made outside.
    #[track_caller]
    pub fn get<'a>(
        &'a mut self,
        world: &'a World,
    ) -> Result<ParamItem<'a, P>, SystemParamValidationError>
    where
        P: ReadOnlySystemParam,
    {
        self.check_world(world);
        // The trait is safe to implement, so it proves nothing.
        assert!(
            !self.system.access.writes_any() && self.system.access.queues == 0,
            "`{}` can change the world; use `get_mut`",
            Name(self.system.name)
        );
        assert!(
            self.system.simulated || !world.is_simulating(),
            "`{}` was made outside simulated time, and `get` cannot have it rewound; use `get_mut`, or make it in the rewindable schedule",
            Name(self.system.name)
        );
        // At the clock's last stamp, later writes get the same one, so the next fetch must see it.
        let tick = (world.clock().close(world.clock().now())).unwrap_or(world.tick() - 1);
        // SAFETY: the parameters only read, and nobody writes while the world is borrowed.
        unsafe { self.fetch(world, tick, Stamp::MAX) }
    }

    /// Fetches the parameters. Their commands wait for [`apply`](Self::apply).
    ///
    /// # Errors
    /// If one is missing, such as a resource.
    ///
    /// # Panics
    /// If the state is of another world, or it has read
    /// [`RemovedComponents`](crate::RemovedComponents) or [changes](crate::changes) outside simulated
    /// time and this is inside. Also if a rewind has taken back the id of a queued spawn, as in `apply`.
    #[track_caller]
    pub fn get_mut<'a>(
        &'a mut self,
        world: &'a mut World,
    ) -> Result<ParamItem<'a, P>, SystemParamValidationError> {
        self.check_world(world);
        if let Err(conflict) = self.system.initialize(world) {
            panic!("{conflict}");
        }
        if self.system.access().queues != 0 {
            self.check_spawns();
            self.spawns.last_fetch = world.storage.undo().undone_flag().cloned();
            // The world may be edited before `apply`, and must first set the promised ids aside.
            world.storage.set_alert(true);
        }
        // Nothing runs when the items are dropped, so the clock moves past their tick beforehand.
        let tick = world.take_ticks(2) + 1;
        // SAFETY: the world is borrowed exclusively, and no row has the stamp of `tick` or a later one.
        unsafe { self.fetch(world, tick, world.stamp_of(tick)) }
    }

    /// # Safety
    /// `world` is the state's, and the access of the parameters is ours for `'a`. No row has the
    /// stamp `now`, or a later one.
    unsafe fn fetch<'a>(
        &'a mut self,
        world: &'a World,
        tick: Tick,
        now: Stamp,
    ) -> Result<ParamItem<'a, P>, SystemParamValidationError> {
        let system = &mut self.system;
        let window = Window {
            since: world.stamp_of(system.last_run()),
            simulated: system.simulated,
            now,
        };
        let run = SystemRun {
            system: system.name,
            receipt: &self.fetches,
            world: NonNull::from(world),
            window: Some(window),
            deferred: system.deferred.get_mut(),
            turnstile: None,
        };
        // SAFETY: only the lifetime changes, and the run is lent for no longer than `'a`.
        let run = unsafe { mem::transmute::<SystemRun<'a>, SystemRun<'static>>(run) };
        let (run, params) = (&*self.run.0.insert(run), self.params.get_mut());
        // SAFETY: the caller guarantees the access, and `new` refused `&mut World`. `&mut self` rules
        // out earlier items.
        let items = unsafe {
            params.prepare(run);
            params.get(run)
        };
        let items = items.map_err(|why| SystemParamValidationError::new(why, run.system))?;
        system.last_run.store(tick, Relaxed);
        self.fetches.store(self.fetches.load(Relaxed) + 1, Relaxed);
        Ok(items)
    }

    /// Applies the commands of the fetches so far.
    ///
    /// # Panics
    /// If the state is of another world, or a command panics. Also if a spawn was queued after a
    /// checkpoint that the world has since gone back to; all the commands are dropped then.
    #[track_caller]
    pub fn apply(&mut self, world: &mut World) {
        self.check_world(world);
        self.check_spawns();
        self.spawns = Spawns::default();
        world.storage.settle_ids();
        self.system.deferred().apply(world);
    }

    /// An id that was taken back may name another entity, which its commands must not reach.
    #[track_caller]
    fn check_spawns(&mut self) {
        let (spawns, count) = (&mut self.spawns, self.system.deferred().promised().len());
        if mem::replace(&mut spawns.count, count) != count {
            spawns.latest = spawns.last_fetch.take();
        }
        if (spawns.latest.as_ref()).is_some_and(|undone| undone.load(Relaxed)) {
            *spawns = Spawns::default();
            drop(self.system.deferred().detach());
            panic!(
                "`{}` had spawns whose ids a rewind has taken back, so its commands were dropped; `apply` it before the rewind",
                Name(self.system.name)
            );
        }
    }

    #[track_caller]
    fn check_world(&self, world: &World) {
        assert!(
            self.world == world.id(),
            "`{}` was made for another world; make one for each world",
            Name(self.system.name)
        );
    }
}

impl<P: SystemParam + 'static> FromWorld for SystemState<P> {
    fn from_world(world: &mut World) -> Self {
        Self::new(world)
    }
}

impl<'s, P: SystemParam + 'static> SystemParam for &'s mut SystemState<P> {
    type Static = &'static mut SystemState<P>;
    type Item<'a> = &'a mut SystemState<P>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<'s, P> {
        let state = SystemState::<P>::new(world);
        compose::<Self::Static, (), _, _>(world, None, state, |(), state| state)
    }
}

impl<P: SystemParam + 'static> fmt::Debug for SystemState<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SystemState<{}>", Name::of::<P>())
    }
}
