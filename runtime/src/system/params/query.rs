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
    query::{
        Aliased, Context, Query, QueryData, QueryFilter, QueryIter, QuerySingleError, QueryState,
        ReadOnlyQueryData,
    },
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

/// A [`Query`] that has at least one item. If it has none, the system is skipped; `Option<Populated>`
/// is `None` then.
///
/// ```
/// # use pagemark::all::*;
/// # #[derive(Component)] struct Health(u32);
/// fn report(hurt: Populated<&Health, Changed<Health>>) {
///     println!("{} were hurt", hurt.count());
/// }
/// # let mut world = World::new();
/// # assert!(world.run_system_cached(report).is_err());
/// ```
pub struct Populated<'w, 's, D: QueryData, F: QueryFilter = ()>(Query<'w, 's, D, F>);

impl<'w, 's, D: QueryData, F: QueryFilter> Populated<'w, 's, D, F> {
    /// The query.
    #[inline]
    #[must_use]
    pub fn into_inner(self) -> Query<'w, 's, D, F> {
        self.0
    }
}

impl<'w, 's, D: QueryData, F: QueryFilter> Deref for Populated<'w, 's, D, F> {
    type Target = Query<'w, 's, D, F>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<D: QueryData, F: QueryFilter> DerefMut for Populated<'_, '_, D, F> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<'w, 's, D: QueryData, F: QueryFilter> IntoIterator for Populated<'w, 's, D, F> {
    type Item = D::Item<'w>;
    type IntoIter = QueryIter<'w, 's, D, F>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a, 's, D: QueryData, F: QueryFilter> IntoIterator for &'a Populated<'_, 's, D, F> {
    type Item = <D::ReadOnly as QueryData>::Item<'a>;
    type IntoIter = QueryIter<'a, 's, D::ReadOnly, F>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<'a, 's, D: QueryData, F: QueryFilter> IntoIterator for &'a mut Populated<'_, 's, D, F> {
    type Item = D::Item<'a>;
    type IntoIter = QueryIter<'a, 's, D, F>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter_mut()
    }
}

impl<D: QueryData, F: QueryFilter> fmt::Debug for Populated<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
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
query_param!(Populated, not_empty);

#[inline]
fn only_item<'a, D: QueryData, F: QueryFilter>(
    query: Query<'a, 'a, D, F>,
) -> Result<Single<'a, 'a, D, F>, Unavailable> {
    Ok(Single {
        item: query.into_single().map_err(Unavailable::Single)?,
        query: PhantomData,
    })
}

#[inline]
fn not_empty<'a, D: QueryData, F: QueryFilter>(
    query: Query<'a, 'a, D, F>,
) -> Result<Populated<'a, 'a, D, F>, Unavailable> {
    if query.is_empty() {
        let name = type_name::<Populated<D, F>>();
        return Err(Unavailable::Single(QuerySingleError::NoEntities(name)));
    }
    Ok(Populated(query))
}
