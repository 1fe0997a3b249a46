//! Totals over groups of entities, kept up from what changed.

mod tally;
mod tree;

use std::{borrow::Borrow, fmt, hash::Hash};

use self::{tally::Tally, tree::Tree};
use super::changes::ChangesData;
use crate::{
    base::{entity::Entity, name::Name},
    component::TypeKey,
    index::IndexFilter,
    query::{Dependencies, QueryData, QueryFilter, QueryState},
    system::{ParamState, ReadOnlySystemParam, SystemParam, derived},
    world::{
        TypeReader, World,
        derived::{Derivation, Derived},
        joined::JoinedFeed,
    },
};

/// Says how to group entities, and what to work out for each group. [`Totals`] has the results.
///
/// ```
/// # use pagemark::all::*;
/// # #[derive(Component)] struct Team(u8);
/// # #[derive(Component)] struct Health(f32);
/// struct Strength;
///
/// impl Total for Strength {
///     type Data = (&'static Team, &'static Health);
///     type Filter = ();
///     type Key = u8;
///     type Value = f32;
///
///     fn part((team, health): (&Team, &Health)) -> (u8, f32) {
///         (team.0, health.0)
///     }
///
///     fn combine(a: &f32, b: &f32) -> f32 {
///         a + b
///     }
/// }
///
/// let mut world = World::new();
/// world.spawn_batch([(Team(2), Health(5.0)), (Team(2), Health(1.5))]);
/// assert_eq!(world.totals::<Strength>().get(&2), Some(&6.5));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not define a total",
    note = "implement `Total` for it"
)]
pub trait Total: 'static {
    /// What is read of each entity: read-only query data whose components are tracked.
    type Data: ChangesData + 'static;

    /// Which entities count: `With`, `Without`, `Or` and tuples, or `()` for all.
    type Filter: IndexFilter + QueryFilter;

    /// What the entities of one group share.
    type Key: Clone + Eq + Hash + Send + Sync + 'static;

    /// One entity's part, and a group's total.
    type Value: Clone + Send + Sync + 'static;

    /// An entity's group, and its part of the total. They must depend on the values alone, and not
    /// on whether a `Ref` says that they changed.
    fn part(data: <Self::Data as QueryData>::Item<'_>) -> (Self::Key, Self::Value);

    /// Joins the totals of two runs of entities, of which `a` has the lower. It need not commute.
    ///
    /// How the runs are bracketed depends only on which entities are in the group.
    fn combine(a: &Self::Value, b: &Self::Value) -> Self::Value;
}

/// The total of each group of the [`Total`] `T`. It is a system parameter, and comes from
/// [`World::totals`] too.
///
/// In a system it shows the world as that run began, so it may stand beside a query that writes its data.
pub struct Totals<'w, T: Total> {
    tally: &'w Tally<T>,
}

impl<'w, T: Total> Totals<'w, T> {
    /// The total of the entities that have `key`, or `None` if there are none.
    #[inline]
    #[must_use]
    pub fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<&'w T::Value>
    where
        T::Key: Borrow<Q>,
    {
        self.tally.group(key)?.total()
    }

    /// How many entities have `key`.
    #[inline]
    #[must_use]
    pub fn count<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> usize
    where
        T::Key: Borrow<Q>,
    {
        self.tally.group(key).map_or(0, Tree::len)
    }

    /// Each key once, with its total. Keys go by their lowest entity, so this sorts them first.
    pub fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = (&'w T::Key, &'w T::Value)>
    + DoubleEndedIterator
    + Clone
    + use<'w, T> {
        let mut totals = Vec::from_iter(self.tally.totals());
        totals.sort_unstable_by_key(|&(lowest, ..)| lowest);
        totals.into_iter().map(|(_, key, total)| (key, total))
    }
}

impl<T: Total> Clone for Totals<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Total> Copy for Totals<'_, T> {}

impl<T: Total> fmt::Debug for Totals<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Totals<{}>", Name::of::<T>())
    }
}

impl World {
    /// The totals that `T` defines, as of now.
    ///
    /// The first call builds them. Later ones catch up, in time that grows with what has changed.
    ///
    /// # Panics
    /// If the running system has these totals as a parameter, and has since written a part of their data.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn totals<T: Total>(&self) -> Totals<'_, T> {
        let tally = &Derived::<Rows<T>, Totals<'static, T>>::current(self).tally;
        Totals { tally }
    }
}

type Rows<T> = QueryState<(Entity, <T as Total>::Data), <T as Total>::Filter>;

/// What a world keeps for one `Total`.
pub(crate) struct Upkeep<T: Total> {
    rows: Rows<T>,
    tally: Tally<T>,
}

impl<T: Total> Derivation<Rows<T>> for Totals<'static, T> {
    type Feed = JoinedFeed<Rows<T>>;
    type Value = Upkeep<T>;
    const METHOD: &'static str = "totals";

    fn tested_types() -> Vec<TypeKey> {
        let all = Dependencies::of::<T::Data, T::Filter>();
        [all.named, all.tested].concat()
    }

    fn open(reader: TypeReader<'_, Rows<T>>) -> Self::Feed {
        JoinedFeed::new(reader)
    }

    fn empty(reader: TypeReader<'_, Rows<T>>) -> Upkeep<T> {
        Upkeep {
            rows: QueryState::for_reader(reader),
            tally: Tally::new(),
        }
    }

    fn catch_up(
        Upkeep { rows, tally }: &mut Upkeep<T>,
        feed: &Self::Feed,
        reader: TypeReader<'_, Rows<T>>,
    ) {
        let rows = rows.read(reader);
        let all = || rows.iter().map(|(entity, data)| (entity, T::part(data)));
        match feed.read(reader, tally.most_changes()) {
            Some(mut changed) => {
                changed.sort_unstable();
                changed.dedup();
                let parts = rows
                    .iter_many(&changed)
                    .map(|row| Some(T::part(row.ok()?.1)));
                tally.update(&changed, parts);
            }
            None => tally.update_all(all()),
        }
        if tally.is_mostly_vacant() {
            *tally = Tally::new();
            tally.update_all(all());
        }
        feed.keep_events(reader, tally.most_changes());
    }

    fn agrees(upkeep: &Upkeep<T>, feed: &Self::Feed, reader: TypeReader<'_, Rows<T>>) -> bool {
        !(feed.peek_writes(reader).into_iter()).any(|entity| upkeep.tally.contains(entity))
    }

    fn bytes(upkeep: &Upkeep<T>) -> usize {
        upkeep.tally.bytes()
    }
}

impl<T: Total> ReadOnlySystemParam for Totals<'_, T> {}

impl<'w, T: Total> SystemParam for Totals<'w, T> {
    type Static = Totals<'static, T>;
    type Item<'a> = Totals<'a, T>;

    fn init(_: &mut World) -> impl ParamState<Self::Static> + use<'w, T> {
        derived::<Rows<T>, Self::Static, _>(|upkeep| Totals {
            tally: &upkeep.tally,
        })
    }
}
