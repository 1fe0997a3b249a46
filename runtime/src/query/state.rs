//! Queries that are run on a world directly.
#![expect(
    unsafe_code,
    reason = "turns a borrow of the world into a query's access"
)]

use std::{any::type_name, borrow::Borrow, fmt, marker::PhantomData};

#[cfg(feature = "rayon")]
use super::QueryParIter;
use super::{
    Aliased, Context, Footprint, Invariant, Query, QueryData, QueryEntityError, QueryFilter,
    QueryIter, QueryManyIter, QuerySingleError, QuerySlices, ReadOnlyQueryData, SliceData,
    data::{Fetch, check_read_only_form},
    handle::ReadItem,
    plan::Plan,
    scope::Scope,
};
use crate::{
    base::{entity::Entity, name::Name, tick::Window},
    component::change::Exclusive,
    world::{TypeReader, World, WorldCell},
};

/// A query for one world, which remembers the tables that match. Keep it, and use it every frame.
///
/// Here `Added` and `Changed` mean "since the last [`World::clear_trackers`]". Every method panics
/// if it is given another world.
///
/// ```
/// # use pagemark::prelude::*;
/// # #[derive(Component)] struct Position(f32);
/// # #[derive(Component)] struct Velocity(f32);
/// let mut world = World::new();
/// let ball = world.spawn((Position(0.0), Velocity(2.0))).id();
///
/// let mut moving = world.query::<(&mut Position, &Velocity)>();
/// for (mut position, velocity) in moving.iter_mut(&mut world) {
///     position.0 += velocity.0;
/// }
/// assert_eq!(world.get::<Position>(ball).unwrap().0, 2.0);
/// ```
pub struct QueryState<D: QueryData, F: QueryFilter = ()> {
    /// Invariant: made for `D` and `F`.
    plan: Plan,
    types: Invariant<(D, F)>,
}

impl World {
    /// A query for the data `D`.
    ///
    /// # Panics
    /// If `D` borrows a component mutably and a second time.
    #[must_use]
    #[track_caller]
    pub fn query<D: QueryData>(&self) -> QueryState<D> {
        self.query_filtered()
    }

    /// A query for the data `D` of the entities that pass the filter `F`.
    ///
    /// # Panics
    /// If `D` borrows a component mutably and a second time.
    #[must_use]
    #[track_caller]
    pub fn query_filtered<D: QueryData, F: QueryFilter>(&self) -> QueryState<D, F> {
        match QueryState::try_new(self) {
            Ok(state) => {
                state.plan.note_stamp_uses(self);
                state
            }
            Err(aliased) => panic!("{aliased}"),
        }
    }

    /// [`query`](Self::query), under the name that Bevy has for it on a shared world. It is always
    /// `Some`, since components need no registration.
    ///
    /// # Panics
    /// If `D` borrows a component mutably and a second time.
    #[must_use]
    #[track_caller]
    pub fn try_query<D: QueryData>(&self) -> Option<QueryState<D>> {
        Some(self.query())
    }

    /// Like [`try_query`](Self::try_query), for [`query_filtered`](Self::query_filtered).
    ///
    /// # Panics
    /// If `D` borrows a component mutably and a second time.
    #[must_use]
    #[track_caller]
    pub fn try_query_filtered<D: QueryData, F: QueryFilter>(&self) -> Option<QueryState<D, F>> {
        Some(self.query_filtered())
    }
}

impl<D: QueryData, F: QueryFilter> QueryState<D, F> {
    pub(crate) fn try_new(world: &World) -> Result<Self, Aliased> {
        Self::try_new_in(world.cell())
    }

    fn try_new_in(world: WorldCell<'_>) -> Result<Self, Aliased> {
        check_read_only_form::<D>();
        let conditions = [D::Fetch::condition, F::condition];
        Ok(Self {
            plan: Plan::new(
                type_name::<Query<D, F>>(),
                world,
                D::Fetch::list_terms,
                conditions,
            )?,
            types: PhantomData,
        })
    }

    pub(crate) fn footprint(&self) -> Footprint {
        self.plan.footprint()
    }

    /// Catches up with the tables of `world`, which must be the query's.
    #[inline]
    pub(crate) fn update(&mut self, world: WorldCell<'_>) {
        self.plan.update(world);
    }

    /// # Safety
    /// The state is up to date for `context`, whose `exclusive` covers its columns, and the access of
    /// the footprint is ours for `'w`.
    #[inline]
    pub(crate) unsafe fn query_in<'w>(&self, context: Context<'w>) -> Query<'w, '_, D, F> {
        // SAFETY: the plan is made for `D` and `F`, and the caller guarantees the rest.
        unsafe { Query::new(Scope::new(context, &self.plan)) }
    }

    /// # Safety
    /// During `'w` nobody else writes the world, or reads what is written through the result.
    #[inline]
    #[track_caller]
    unsafe fn scope<'w>(&mut self, world: &'w World, window: Window) -> Scope<'w, '_, D, F> {
        self.plan.update(world.cell());
        let context = Context {
            storage: &world.storage,
            window,
            // SAFETY: the caller guarantees that nobody else writes, nor reads what this query writes.
            exclusive: Some(unsafe { Exclusive::new() }),
        };
        // SAFETY: the plan is made for `D` and `F`, it is now up to date, and nobody else writes.
        unsafe { Scope::new(context, &self.plan) }
    }

    /// This query on `world`, for reading.
    #[inline]
    #[track_caller]
    pub fn query<'w>(&mut self, world: &'w World) -> Query<'w, '_, D::ReadOnly, F> {
        // SAFETY: the borrow keeps writers away, and the query only reads.
        unsafe { Query::new(self.scope(world, world.window_for_reading()).read_only()) }
    }

    /// This query on `world`.
    #[inline]
    #[track_caller]
    pub fn query_mut<'w>(&mut self, world: &'w mut World) -> Query<'w, '_, D, F> {
        let window = world.window_for_writing();
        // SAFETY: the borrow keeps everyone else away, and the plan's terms do not alias.
        unsafe { Query::new(self.scope(world, window)) }
    }

    /// Reads every item.
    #[inline(always)]
    #[track_caller]
    pub fn iter<'w>(&mut self, world: &'w World) -> QueryIter<'w, '_, D::ReadOnly, F> {
        self.query(world).into_iter()
    }

    /// Visits every item.
    #[inline(always)]
    #[track_caller]
    pub fn iter_mut<'w>(&mut self, world: &'w mut World) -> QueryIter<'w, '_, D, F> {
        self.query_mut(world).into_iter()
    }

    /// Reads every run of neighbouring rows. See [`Query::slices`].
    #[inline]
    #[track_caller]
    pub fn slices<'w>(&mut self, world: &'w World) -> QuerySlices<'w, '_, D::ReadOnly, F>
    where
        D::ReadOnly: SliceData,
    {
        self.query(world).into_slices()
    }

    /// Visits every run of neighbouring rows. See [`Query::slices_mut`].
    #[inline]
    #[track_caller]
    pub fn slices_mut<'w>(&mut self, world: &'w mut World) -> QuerySlices<'w, '_, D, F>
    where
        D: SliceData,
    {
        self.query_mut(world).into_slices()
    }

    /// Reads every item, on several threads.
    #[cfg(feature = "rayon")]
    #[track_caller]
    pub fn par_iter<'w>(&mut self, world: &'w World) -> QueryParIter<'w, '_, D::ReadOnly, F> {
        self.query(world).into_par_iter()
    }

    /// Visits every item, on several threads.
    #[cfg(feature = "rayon")]
    #[track_caller]
    pub fn par_iter_mut<'w>(&mut self, world: &'w mut World) -> QueryParIter<'w, '_, D, F> {
        self.query_mut(world).into_par_iter()
    }

    /// Reads the items of `entities`, in their order.
    #[inline]
    #[track_caller]
    pub fn iter_many<'w, I: IntoIterator<Item: Borrow<Entity>>>(
        &mut self,
        world: &'w World,
        entities: I,
    ) -> QueryManyIter<'w, '_, D::ReadOnly, F, I::IntoIter> {
        self.query(world).into_many(entities)
    }

    /// Visits the items of `entities`, in their order and one at a time.
    #[inline]
    #[track_caller]
    pub fn iter_many_mut<'w, I: IntoIterator<Item: Borrow<Entity>>>(
        &mut self,
        world: &'w mut World,
        entities: I,
    ) -> QueryManyIter<'w, '_, D, F, I::IntoIter> {
        self.query_mut(world).into_many(entities)
    }

    /// Reads the item of one entity.
    ///
    /// # Errors
    /// If the entity does not exist or does not match.
    #[inline]
    #[track_caller]
    pub fn get<'w>(
        &mut self,
        world: &'w World,
        entity: Entity,
    ) -> Result<ReadItem<'w, D>, QueryEntityError> {
        self.query(world).into_item(entity)
    }

    /// The item of one entity.
    ///
    /// # Errors
    /// If the entity does not exist or does not match.
    #[inline]
    #[track_caller]
    pub fn get_mut<'w>(
        &mut self,
        world: &'w mut World,
        entity: Entity,
    ) -> Result<D::Item<'w>, QueryEntityError> {
        self.query_mut(world).into_item(entity)
    }

    /// Reads the items of several entities, of which some may be the same.
    ///
    /// # Errors
    /// If an entity does not exist or does not match.
    #[inline]
    #[track_caller]
    pub fn get_many<'w, const N: usize>(
        &mut self,
        world: &'w World,
        entities: [Entity; N],
    ) -> Result<[ReadItem<'w, D>; N], QueryEntityError> {
        self.query(world).into_read_items(entities)
    }

    /// The items of several entities at once.
    ///
    /// # Errors
    /// If an entity is listed twice, does not exist or does not match.
    #[inline]
    #[track_caller]
    pub fn get_many_mut<'w, const N: usize>(
        &mut self,
        world: &'w mut World,
        entities: [Entity; N],
    ) -> Result<[D::Item<'w>; N], QueryEntityError> {
        self.query_mut(world).into_items(entities)
    }

    /// Reads the only item.
    ///
    /// # Errors
    /// If there are none or several.
    #[inline]
    #[track_caller]
    pub fn single<'w>(&mut self, world: &'w World) -> Result<ReadItem<'w, D>, QuerySingleError> {
        self.query(world).into_single()
    }

    /// The only item.
    ///
    /// # Errors
    /// If there are none or several.
    #[inline]
    #[track_caller]
    pub fn single_mut<'w>(
        &mut self,
        world: &'w mut World,
    ) -> Result<D::Item<'w>, QuerySingleError> {
        self.query_mut(world).into_single()
    }
}

impl<D: ReadOnlyQueryData + 'static, F: QueryFilter + 'static> QueryState<D, F> {
    pub(crate) fn for_reader(reader: TypeReader<'_, Self>) -> Self {
        Self::try_new_in(reader.cell()).expect("read-only data does not alias")
    }

    /// This query on the world of `reader`.
    #[inline]
    pub(crate) fn read<'w>(&mut self, reader: TypeReader<'w, Self>) -> Query<'w, '_, D, F> {
        self.plan.update(reader.cell());
        // SAFETY: the plan is up to date, and `try_new_in` checked that the data only reads. The
        // reader keeps writers from the values of this `Join`, which are those of the footprint.
        unsafe {
            self.query_in(Context {
                storage: reader.cell().storage(),
                window: reader.cell().window(),
                exclusive: None,
            })
        }
    }
}

impl<D: QueryData, F: QueryFilter> fmt::Debug for QueryState<D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "QueryState<{}, {}>", Name::of::<D>(), Name::of::<F>())
    }
}
