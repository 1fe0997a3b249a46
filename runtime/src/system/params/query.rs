//! Queries as parameters.
#![expect(unsafe_code, reason = "turns a system's claim into a query's access")]

use std::{
    any::type_name,
    fmt,
    marker::PhantomData,
    ops::{Deref, DerefMut},
};

use crate::{
    component::change::Exclusive,
    query::{Aliased, Context, Query, QueryData, QueryFilter, QueryState, ReadOnlyQueryData},
    system::{Claims, ParamState, ReadOnlySystemParam, SystemParam, SystemRun, Unavailable},
    world::World,
};

/// The item of the one entity that matches. If none or several do, the system is skipped;
/// `Option<Single>` is `None` then.
///
/// ```
/// # use pagemark::prelude::*;
/// # #[derive(Component)] struct Player;
/// # #[derive(Component)] struct Health(u32);
/// fn heal(mut health: Single<&mut Health, With<Player>>) {
///     health.0 += 1;
/// }
/// # let mut world = World::new();
/// # assert!(world.run_system_cached(heal).is_err());
/// ```
pub struct Single<'w, 's, D: QueryData, F: QueryFilter = ()> {
    item: D::Item<'w>,
    query: PhantomData<fn() -> (&'s (), F)>,
}

impl<'w, D: QueryData, F: QueryFilter> Single<'w, '_, D, F> {
    /// The item, for the whole run.
    #[inline]
    #[must_use]
    pub fn into_inner(self) -> D::Item<'w> {
        self.item
    }
}

impl<'w, D: QueryData, F: QueryFilter> Deref for Single<'w, '_, D, F> {
    type Target = D::Item<'w>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.item
    }
}

impl<D: QueryData, F: QueryFilter> DerefMut for Single<'_, '_, D, F> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.item
    }
}

impl<'w, D: QueryData<Item<'w>: fmt::Debug>, F: QueryFilter> fmt::Debug for Single<'w, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.item.fmt(f)
    }
}

struct Planned<D: QueryData, F: QueryFilter> {
    /// A system with an `Err` here is refused, and never runs.
    state: Result<QueryState<D, F>, Aliased>,
    exclusive: Option<Exclusive>,
}

impl<D: QueryData, F: QueryFilter> Planned<D, F> {
    #[inline]
    fn state(&mut self) -> &mut QueryState<D, F> {
        self.state.as_mut().expect("`declare` refused the system")
    }
}

macro_rules! query_param {
    ($param:ident, $from_query:expr) => {
        impl<D: ReadOnlyQueryData, F: QueryFilter> ReadOnlySystemParam for $param<'_, '_, D, F> {}

        impl<'w, 's, D: QueryData, F: QueryFilter> SystemParam for $param<'w, 's, D, F> {
            type Static = $param<'static, 'static, D, F>;
            type Item<'a> = $param<'a, 'a, D, F>;

            fn init(world: &mut World) -> impl ParamState<Self::Static> + use<'w, 's, D, F>
            where
                Self: 'static,
            {
                Planned::<D, F> {
                    state: QueryState::try_new(world),
                    // SAFETY: `declare` lends it to the check of the claims, which takes it away before the
                    // first run if another query shares a column.
                    exclusive: Some(unsafe { Exclusive::new() }),
                }
            }
        }

        // SAFETY: a query touches only its footprint.
        unsafe impl<D: QueryData + 'static, F: QueryFilter + 'static>
            ParamState<$param<'static, 'static, D, F>> for Planned<D, F>
        {
            fn declare<'a>(&'a mut self, claims: &mut Claims<'a>) {
                let name = type_name::<$param<D, F>>();
                match &self.state {
                    Ok(state) => claims.add_query(name, state.footprint(), &mut self.exclusive),
                    Err(aliased) => claims.refuse(*aliased),
                }
            }

            #[inline]
            unsafe fn prepare(&mut self, run: &SystemRun<'_>) {
                // SAFETY: this looks only at which tables there are.
                self.state().update(unsafe { run.world() });
            }

            #[inline]
            unsafe fn get<'a>(
                &'a mut self,
                run: &'a SystemRun<'a>,
            ) -> Result<$param<'a, 'a, D, F>, Unavailable> {
                let exclusive = self.exclusive;
                // SAFETY: `prepare` updated the plan. The footprint is ours and does not alias
                // itself, and the check of the claims set `exclusive`.
                $from_query(unsafe {
                    self.state().query_in(Context {
                        storage: run.world().storage(),
                        window: run.window(),
                        exclusive,
                    })
                })
            }
        }
    };
}

query_param!(Query, Ok);
query_param!(Single, only_item);

#[inline]
fn only_item<'a, D: QueryData, F: QueryFilter>(
    query: Query<'a, 'a, D, F>,
) -> Result<Single<'a, 'a, D, F>, Unavailable> {
    Ok(Single {
        item: query.into_single().map_err(Unavailable::Single)?,
        query: PhantomData,
    })
}
