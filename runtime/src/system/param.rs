//! What it takes to be a parameter of a system, and the parameters that are made of others.
#![expect(unsafe_code, reason = "states the contract of parameters")]

use std::{marker::PhantomData, ptr::NonNull};

use super::{Claims, RunSystemError};
use crate::{
    base::tick::Window,
    query::QuerySingleError,
    system::commands::{Deferred, Turnstile},
    world::{World, WorldCell},
};

/// A type that a system can take as a parameter.
///
/// | parameter | gives |
/// |---|---|
/// | [`Query`](crate::Query), [`Single`](crate::Single) | components |
/// | [`Res`](crate::Res), [`ResMut`](crate::ResMut) | a resource |
/// | [`Local`](crate::Local) | a value that the system keeps between runs |
/// | [`Commands`](crate::Commands) | spawns, inserts and removals, applied later |
/// | [`MessageReader`](crate::MessageReader), [`MessageWriter`](crate::MessageWriter) | messages |
/// | [`RemovedComponents`](crate::RemovedComponents) | the entities that lost a component |
/// | [`ParamSet`](crate::ParamSet) | conflicting parameters, one at a time |
/// | `&World`, `&mut World` | everything; the system runs on its own |
/// | `Option<P>` | `None` where `P` is missing |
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
    unsafe fn prepare(&mut self, _run: &Run<'_>) {}

    /// Fetches the parameter.
    ///
    /// # Safety
    /// `run` is of the system that `declare` was called for, `prepare` has had it, and what was
    /// claimed is ours for `'a`.
    unsafe fn get<'a>(&'a mut self, run: &'a Run<'a>) -> Result<P::Item<'a>, Unavailable>;
}

/// One run of one system.
pub struct Run<'a> {
    pub(crate) system: &'static str,
    /// Invariant: valid for `'a`, and for writes too if the system has claimed `&mut World`.
    pub(super) world: NonNull<World>,
    /// `None` if the system has the whole world, through which the clock can move.
    pub(super) window: Option<Window>,
    pub(crate) deferred: &'a Deferred,
    /// `None` if no other system is running.
    pub(crate) turnstile: Option<&'a dyn Turnstile>,
}

impl<'a> Run<'a> {
    /// # Safety
    /// The caller has claimed something other than `&mut World`.
    #[inline]
    pub(crate) unsafe fn world(&self) -> WorldCell<'a> {
        // SAFETY: the invariant, and any claim rules out a `&mut World` beside it.
        unsafe { self.world.as_ref() }.cell()
    }

    /// The system's view of time, for a parameter that is being fetched.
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
}

impl Unavailable {
    #[cold]
    pub(super) fn in_system(self, system: &'static str) -> RunSystemError {
        match self {
            Self::Single(cause) => RunSystemError::Skipped { system, cause },
            Self::Resource(resource) => RunSystemError::MissingResource { system, resource },
        }
    }
}

/// The state of the parameter `P`, which `assemble` makes from the parameter `Fields`.
///
/// The reference only carries the lifetime, which a closure's result needs among its arguments.
pub fn compose<P, Fields, Assemble>(
    world: &mut World,
    assemble: Assemble,
) -> impl ParamState<P> + use<P, Fields, Assemble>
where
    P: SystemParam,
    Fields: SystemParam + 'static,
    Assemble: for<'a> Fn(ParamItem<'a, Fields>, &'a ()) -> P::Item<'a> + Send + 'static,
{
    Composed {
        fields: Fields::init(world),
        assemble,
        types: PhantomData::<fn() -> Fields::Static>,
    }
}

struct Composed<Fields, State, Assemble> {
    fields: State,
    assemble: Assemble,
    types: PhantomData<fn() -> Fields>,
}

// SAFETY: it uses the world only through `fields`.
unsafe impl<P, Fields, State, Assemble> ParamState<P> for Composed<Fields, State, Assemble>
where
    P: SystemParam,
    Fields: SystemParam + 'static,
    State: ParamState<Fields>,
    Assemble: for<'a> Fn(Fields::Item<'a>, &'a ()) -> P::Item<'a> + Send + 'static,
{
    fn declare<'a>(&'a mut self, claims: &mut Claims<'a>) {
        self.fields.declare(claims);
    }

    #[inline]
    unsafe fn prepare(&mut self, run: &Run<'_>) {
        // SAFETY: the same contract.
        unsafe { self.fields.prepare(run) }
    }

    #[inline]
    unsafe fn get<'a>(&'a mut self, run: &'a Run<'a>) -> Result<P::Item<'a>, Unavailable> {
        // SAFETY: the same contract.
        let fields = unsafe { self.fields.get(run) }?;
        Ok((self.assemble)(fields, &()))
    }
}

/// The state of a parameter `P` that uses nothing of the world: `lend` makes it from `value`.
pub(crate) fn own<P, V, Lend>(value: V, lend: Lend) -> impl ParamState<P> + use<P, V, Lend>
where
    P: SystemParam,
    V: Send + 'static,
    Lend: for<'a> Fn(&'a mut V) -> P::Item<'a> + Send + 'static,
{
    Owned { value, lend }
}

struct Owned<V, Lend> {
    value: V,
    lend: Lend,
}

// SAFETY: it does not use the world.
unsafe impl<P, V, Lend> ParamState<P> for Owned<V, Lend>
where
    P: SystemParam,
    V: Send + 'static,
    Lend: for<'a> Fn(&'a mut V) -> P::Item<'a> + Send + 'static,
{
    fn declare(&mut self, _: &mut Claims<'_>) {}

    #[inline]
    unsafe fn get<'a>(&'a mut self, _: &'a Run<'a>) -> Result<P::Item<'a>, Unavailable> {
        Ok((self.lend)(&mut self.value))
    }
}

impl<P: ReadOnlySystemParam> ReadOnlySystemParam for Option<P> {}

impl<P: SystemParam> SystemParam for Option<P> {
    type Static = Option<P::Static>;
    type Item<'a> = Option<P::Item<'a>>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<P>
    where
        Self: 'static,
    {
        Optional(P::init(world))
    }
}

struct Optional<State>(State);

// SAFETY: it uses the world only through the state inside.
unsafe impl<P: SystemParam, State: ParamState<P>> ParamState<Option<P>> for Optional<State> {
    fn declare<'a>(&'a mut self, claims: &mut Claims<'a>) {
        self.0.declare(claims);
    }

    #[inline]
    unsafe fn prepare(&mut self, run: &Run<'_>) {
        // SAFETY: the same contract.
        unsafe { self.0.prepare(run) }
    }

    #[inline]
    unsafe fn get<'a>(&'a mut self, run: &'a Run<'a>) -> Result<Option<P::Item<'a>>, Unavailable> {
        // SAFETY: the same contract.
        Ok(unsafe { self.0.get(run) }.ok())
    }
}

impl<T: ?Sized + 'static> ReadOnlySystemParam for PhantomData<T> {}

impl<T: ?Sized + 'static> SystemParam for PhantomData<T> {
    type Static = Self;
    type Item<'a> = Self;

    fn init(world: &mut World) -> impl ParamState<Self> + use<T> {
        compose::<Self, (), _>(world, |(), _| PhantomData)
    }
}

macro_rules! tuple_param {
    ($($P:ident $S:ident $place:tt),*) => {
        impl<$($P: ReadOnlySystemParam),*> ReadOnlySystemParam for ($($P,)*) {}

        #[allow(unused, clippy::unused_unit, reason = "for the empty tuple")]
        impl<$($P: SystemParam),*> SystemParam for ($($P,)*) {
            type Static = ($($P::Static,)*);
            type Item<'a> = ($($P::Item<'a>,)*);

            fn init(world: &mut World) -> impl ParamState<Self::Static> + use<$($P),*>
            where
                Self: 'static,
            {
                ($($P::init(world),)*)
            }
        }

        // SAFETY: it uses the world only through its members, and declares each.
        #[allow(unused, reason = "for the empty tuple")]
        unsafe impl<$($P: SystemParam, $S: ParamState<$P>),*> ParamState<($($P,)*)> for ($($S,)*) {
            fn declare<'a>(&'a mut self, claims: &mut Claims<'a>) {
                $(self.$place.declare(claims);)*
            }

            #[inline]
            unsafe fn prepare(&mut self, run: &Run<'_>) {
                // SAFETY: the same contract.
                unsafe { $(self.$place.prepare(run);)* }
            }

            #[inline]
            unsafe fn get<'a>(&'a mut self, run: &'a Run<'a>) -> Result<($($P::Item<'a>,)*), Unavailable> {
                // SAFETY: the same contract, and the members' claims were checked against each other.
                unsafe { Ok(($(self.$place.get(run)?,)*)) }
            }
        }
    };
}

crate::base::tuples::for_each_tuple!(tuple_param, up to 16);
