//! The entities that entered a query, changed in it, or left it.

use std::{fmt, iter::FusedIterator, sync::Arc};

use super::{
    ChangesData, ChangesFilter,
    difference::{QueryReader, Report},
};
use crate::{
    base::{entity::Entity, name::Name, sync::AtomicU64},
    query::{Dependencies, PickedRows, Query},
    system::{CatchUp, ParamState, ReadOnlySystemParam, SystemParam, following},
    world::{ClaimedTypes, World},
};

/// How the query for `D` and `F` differs from when this system last ran, however long ago.
///
/// A map that follows [`left`](Self::left), [`entered`](Self::entered) and [`updated`](Self::updated)
/// always equals the query. No entity is in two of them. To the first run, all that matches has entered.
/// A system's own writes show in its next run, and a run that is skipped or panics uses nothing up.
///
/// ```
/// # use pagemark::all::*;
/// # #[derive(Component)] struct Height(f32);
/// # #[derive(Component)] struct Hidden;
/// #[derive(Resource, Default)]
/// struct Scene(EntityHashMap<f32>);
///
/// fn mirror(changes: QueryChanges<&Height, Without<Hidden>>, mut scene: ResMut<Scene>) {
///     for entity in changes.left() {
///         scene.0.remove(&entity);
///     }
///     for (entity, height) in changes.entered().chain(changes.updated()) {
///         scene.0.insert(entity, height.0);
///     }
/// }
///
/// let mut world = World::new();
/// world.init_resource::<Scene>();
/// let [kite, mole] = [9.0, 0.0].map(|height| world.spawn(Height(height)).id());
/// world.run_system_cached(mirror).unwrap();
///
/// world.get_mut::<Height>(kite).unwrap().0 = 12.0;
/// world.entity_mut(mole).insert(Hidden);
/// world.run_system_cached(mirror).unwrap();
/// assert!(world.resource::<Scene>().0.iter().eq([(&kite, &12.0)]));
/// ```
pub struct QueryChanges<'w, 's, D: ChangesData, F: ChangesFilter = ()> {
    query: Query<'w, 's, D, F>,
    report: &'s Report,
}

impl<'w, 's, D: ChangesData, F: ChangesFilter> QueryChanges<'w, 's, D, F> {
    /// The entities that matched then, and do not now, ascending. They may be dead.
    #[inline]
    pub fn left(
        &self,
    ) -> impl ExactSizeIterator<Item = Entity> + DoubleEndedIterator + Clone + fmt::Debug + use<'s, D, F>
    {
        self.report.left.iter().copied()
    }

    /// The entities that match now, and did not then, in the query's order.
    #[inline]
    pub fn entered(&self) -> ChangedItems<'w, 's, D, F> {
        ChangedItems(self.query.picked(&self.report.entered))
    }

    /// The entities that matched both times, and in between had a component that `D` names written,
    /// inserted or removed. They are in the query's order. Values are not compared.
    ///
    /// Whatever `D` is, so is an id that may name another entity now: one that was undone and handed out
    /// again, or whose entity a rewind or a seek has brought back.
    #[inline]
    pub fn updated(&self) -> ChangedItems<'w, 's, D, F> {
        ChangedItems(self.query.picked(&self.report.updated))
    }

    /// Whether nothing left, entered or was updated.
    #[inline]
    #[must_use]
    pub fn is_empty(&self) -> bool {
        let report = self.report;
        report.left.is_empty() && report.entered.is_empty() && report.updated.is_empty()
    }
}

impl<D: ChangesData, F: ChangesFilter> fmt::Debug for QueryChanges<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (data, filter) = (Name::of::<D>(), Name::of::<F>());
        f.debug_struct(&format!("QueryChanges<{data}, {filter}>"))
            .field("left", &self.left().len())
            .field("entered", &self.entered().len())
            .field("updated", &self.updated().len())
            .finish()
    }
}

/// What [`QueryChanges::entered`] and [`QueryChanges::updated`] return: each entity, with its item.
#[must_use = "an iterator does nothing until it is consumed"]
pub struct ChangedItems<'w, 's, D: ChangesData, F: ChangesFilter>(PickedRows<'w, 's, D, F>);

impl<'w, D: ChangesData, F: ChangesFilter> Iterator for ChangedItems<'w, '_, D, F> {
    type Item = (Entity, D::Item<'w>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }

    fn count(self) -> usize {
        self.len()
    }
}

impl<D: ChangesData, F: ChangesFilter> ExactSizeIterator for ChangedItems<'_, '_, D, F> {}
impl<D: ChangesData, F: ChangesFilter> FusedIterator for ChangedItems<'_, '_, D, F> {}

impl<D: ChangesData, F: ChangesFilter> fmt::Debug for ChangedItems<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("ChangedItems").field("left", &self.len())).finish_non_exhaustive()
    }
}

impl<D: ChangesData, F: ChangesFilter> ReadOnlySystemParam for QueryChanges<'_, '_, D, F> {}

impl<'w, 's, D: ChangesData, F: ChangesFilter> SystemParam for QueryChanges<'w, 's, D, F> {
    type Static = QueryChanges<'static, 'static, D, F>;
    type Item<'a> = QueryChanges<'a, 'a, D, F>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<'w, 's, D, F>
    where
        Self: 'static,
    {
        let dependencies = Dependencies::of::<D, F>();
        let reader = QueryReader::new(world, &dependencies);
        following::<Self::Static, Query<'static, 'static, D, F>, _>(
            world,
            dependencies.named,
            reader,
        )
    }
}

impl<D: ChangesData, F: ChangesFilter>
    CatchUp<QueryChanges<'static, 'static, D, F>, Query<'static, 'static, D, F>> for QueryReader
{
    fn catch_up(
        &mut self,
        query: Query<'_, '_, D, F>,
        types: ClaimedTypes<'_>,
        receipt: &Arc<AtomicU64>,
    ) {
        self.begin_run(query.own_rows(), types, receipt);
    }

    #[inline]
    fn lend<'a>(&'a self, query: Query<'a, 'a, D, F>) -> QueryChanges<'a, 'a, D, F> {
        let report = &self.report;
        QueryChanges { query, report }
    }
}
