//! What it takes to be a parameter of a system.
#![expect(unsafe_code, reason = "states the contract of parameters")]

use std::{ptr::NonNull, sync::Arc};

use super::{Claims, RunSystemError};
use crate::{
    base::{sync::AtomicU64, tick::Window},
    query::QuerySingleError,
    system::commands::{Deferred, Turnstile},
    world::{World, WorldCell},
};

/// A type that a system can take as a parameter.
///
/// | parameter | gives |
/// |---|---|
/// | [`Query`](crate::Query), [`Single`](crate::Single), [`Populated`](crate::queries::Populated) | components |
/// | [`Res`](crate::Res), [`ResMut`](crate::ResMut) | a resource |
/// | [`Local`](crate::Local) | a value that the system keeps between runs |
/// | [`Commands`](crate::Commands) | spawns, inserts and removals, applied later |
/// | [`ParallelCommands`](crate::systems::ParallelCommands) | the same, from a parallel loop |
/// | [`MessageReader`](crate::MessageReader), [`MessageWriter`](crate::MessageWriter) | messages |
/// | [`RemovedComponents`](crate::RemovedComponents) | the entities that lost a component |
/// | [`QueryChanges`](crate::changes::QueryChanges), [`ValueChanges`](crate::changes::ValueChanges) | what entered, changed and left |
/// | [`ParamSet`](crate::ParamSet) | conflicting parameters, one at a time |
/// | `&World`, `&mut World` | everything; the system runs on its own |
/// | `Option<P>` | `None` where `P` is missing |
/// | [`If<P>`](crate::systems::If) | `P`; the system is skipped where that is missing |
/// | a tuple of up to 16, or a struct that derives this trait | each member |
///
/// ```
/// # use pagemark::prelude::*;
/// # #[derive(Component)] struct Enemy;
/// # #[derive(Resource)] struct Limit(usize);
/// #[derive(SystemParam)]
/// struct Spawner<'w, 's> {
///     commands: Commands<'w, 's>,
///     enemies: Query<'w, 's, &'static Enemy>,
///     limit: Res<'w, Limit>,
/// }
///
/// fn top_up(mut spawner: Spawner) {
///     for _ in spawner.enemies.iter().len()..spawner.limit.0 {
///         spawner.commands.spawn(Enemy);
///     }
/// }
/// # let mut world = World::new();
/// # world.insert_resource(Limit(3));
/// # world.run_system_cached(top_up).unwrap();
/// # assert_eq!(world.query::<&Enemy>().iter(&world).len(), 3);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system parameter",
    label = "a system cannot take this",
    note = "take components through `Query<&T>`, a resource through `Res<T>` or `ResMut<T>`, and the system's own state through `Local<T>`; a struct of parameters needs `#[derive(SystemParam)]`"
)]
pub trait SystemParam: Sized {
    /// `Self` with `'static` for its own lifetimes. Those in a query's data stay as they are.
    #[doc(hidden)]
    type Static: SystemParam;

    /// `Self` with `'a` for its lifetimes.
    #[doc(hidden)]
    type Item<'a>;

    #[doc(hidden)]
    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<Self>
    where
        Self: 'static;
}

/// A parameter that changes nothing in the world, and so may be used in a condition.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can change the world",
    note = "a condition only reads: use `Res` for `ResMut` and `&T` for `&mut T`, and leave commands and messages to systems"
)]
pub trait ReadOnlySystemParam: SystemParam {}

/// What a body gets for the parameter `P`.
pub type ParamItem<'a, P> = <<P as SystemParam>::Static as SystemParam>::Item<'a>;

/// What a system keeps for its parameter `P`. A derive can only pick and combine these, so a wrong
/// [`SystemParam`] cannot corrupt memory.
///
/// # Safety
/// `prepare` and `get` use no more of the world than `declare` claims.
pub unsafe trait ParamState<P: SystemParam>: Send + 'static {
    /// Says what the parameter uses.
    fn declare<'a>(&'a mut self, claims: &mut Claims<'a>);

    /// Catches up with the world, before any parameter of this run is fetched.
    ///
    /// # Safety
    /// What `declare` claimed is ours, and no item of the system is in use.
    #[inline]
    unsafe fn prepare(&mut self, _run: &SystemRun<'_>) {}

    /// Fetches the parameter.
    ///
    /// # Safety
    /// `run` is of the system that `declare` was called for, `prepare` has had it, and what was
    /// claimed is ours for `'a`.
    unsafe fn get<'a>(&'a mut self, run: &'a SystemRun<'a>) -> Result<P::Item<'a>, Unavailable>;
}

/// One run of one system.
pub struct SystemRun<'a> {
    pub(crate) system: &'static str,
    /// Its value changes if this run counts: if the body starts and does not panic.
    pub(crate) receipt: &'a Arc<AtomicU64>,
    /// Invariant: valid for `'a`, and for writes too if the system has claimed `&mut World`.
    pub(super) world: NonNull<World>,
    /// `None` if the system has the whole world. The clock can then move during the run, so each
    /// fetch asks the world.
    pub(super) window: Option<Window>,
    pub(crate) deferred: &'a Deferred,
    /// `None` if no other system is running.
    pub(crate) turnstile: Option<&'a dyn Turnstile>,
}

impl<'a> SystemRun<'a> {
    /// # Safety
    /// The caller has claimed something other than `&mut World`.
    #[inline]
    pub(crate) unsafe fn world(&self) -> WorldCell<'a> {
        // SAFETY: the invariant, and any claim rules out a `&mut World` beside it.
        unsafe { self.world.as_ref() }.cell()
    }

    /// The stamps that a parameter measures change from, and gives to its writes.
    ///
    /// # Safety
    /// As for `world`.
    #[inline]
    pub(crate) unsafe fn window(&self) -> Window {
        // SAFETY: the same contract.
        self.window
            .unwrap_or_else(|| unsafe { self.world() }.window())
    }
}

/// Why a parameter cannot be fetched.
#[derive(Clone, Copy)]
pub enum Unavailable {
    Single(QuerySingleError),
    Resource(&'static str),
    /// A resource inside an `If`.
    AwaitedResource(&'static str),
}

impl Unavailable {
    #[cold]
    pub(super) fn in_system(self, system: &'static str) -> RunSystemError {
        match self {
            Self::Single(cause) => RunSystemError::Skipped { system, cause },
            Self::Resource(resource) => RunSystemError::MissingResource { system, resource },
            Self::AwaitedResource(resource) => {
                RunSystemError::SkippedWithoutResource { system, resource }
            }
        }
    }
}
