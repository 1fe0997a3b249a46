//! The old and new values of one component type.

use std::{
    any::{TypeId, type_name},
    borrow::Cow,
    fmt,
    marker::PhantomData,
    sync::Arc,
};

use super::follower::{Follower, Interest, Ledger, Unread};
use crate::{
    base::{
        entity::{Entity, Mirror},
        memory::look_ahead,
        sync::AtomicU64,
        tick::NEVER,
    },
    component::{Tracked, TypeKey, is_transient},
    rewind::Change,
    storage::Topic,
    system::{CatchUp, ParamState, ReadOnlySystemParam, SystemParam, following},
    world::{ClaimedTypes, TypeReader, World},
};

/// An entity, and its `T` if it has one.
type Held<T> = (Entity, Option<T>);

/// The entities whose `T` was written, inserted or removed since this system last ran, however long
/// ago, with the values then and now.
///
/// It keeps a copy of each `T`, so that needs no `history`. To the first run, every value is new. It shows
/// the world as the run began: the system's own writes show in its next run. A run that is skipped or
/// panics uses nothing up.
///
/// ```
/// # use pagemark::all::*;
/// #[derive(Component, Clone)]
/// struct Health(u32);
///
/// fn damage(health: ValueChanges<Health>) -> u32 {
///     let lost = |change: Change<Health>| change.old?.0.checked_sub(change.new?.0);
///     health.iter().filter_map(lost).sum()
/// }
///
/// let mut world = World::new();
/// let hero = world.spawn(Health(10)).id();
/// assert_eq!(world.run_system_cached(damage).unwrap(), 0);
/// world.get_mut::<Health>(hero).unwrap().0 = 7;
/// assert_eq!(world.run_system_cached(damage).unwrap(), 3);
/// ```
pub struct ValueChanges<'w, 's, T: Tracked + Clone> {
    old: Option<Arc<Vec<Held<T>>>>,
    new: Arc<Mirror<T>>,
    run: PhantomData<(&'w (), &'s ())>,
}

impl<T: Tracked + Clone> ValueChanges<'_, '_, T> {
    #[inline]
    fn old(&self) -> &[Held<T>] {
        self.old.as_deref().map_or(&[], Vec::as_slice)
    }

    /// The changes, by ascending entity. Values are not compared. An entity that had no `T` then and has
    /// none now is left out.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Change<'_, T>> + DoubleEndedIterator {
        self.old().iter().map(|(entity, old)| Change {
            entity: *entity,
            old: old.as_ref().map(Cow::Borrowed),
            new: self.new.get(*entity),
        })
    }

    /// The number of changes.
    #[inline]
    #[must_use]
    pub fn len(&self) -> usize {
        self.old().len()
    }

    /// Whether there is no change.
    #[inline]
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.old().is_empty()
    }
}

impl<T: Tracked + Clone> fmt::Debug for ValueChanges<'_, '_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(&format!("ValueChanges<{}>", type_name::<T>()))
            .field("len", &self.len())
            .finish()
    }
}

impl<T: Tracked + Clone> ReadOnlySystemParam for ValueChanges<'_, '_, T> {}

impl<'w, 's, T: Tracked + Clone> SystemParam for ValueChanges<'w, 's, T> {
    type Static = ValueChanges<'static, 'static, T>;
    type Item<'a> = ValueChanges<'a, 'a, T>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<'w, 's, T> {
        let losses = Interest {
            ty: TypeId::of::<T>(),
            topic: Topic::Losses,
            alters: false,
            transient: is_transient::<T>(),
        };
        let follower = Follower::<Copies<T>>::new(world, "ValueChanges", &[losses]);
        #[cfg(feature = "save")]
        follower.list(world);
        following::<Self::Static, (), _>(world, vec![TypeKey::of::<T>()], follower)
    }
}

impl<T: Tracked + Clone> CatchUp<ValueChanges<'static, 'static, T>, ()> for Follower<Copies<T>> {
    fn catch_up(&mut self, (): (), types: ClaimedTypes<'_>, receipt: &Arc<AtomicU64>) {
        self.begin_run(types, receipt, |copies, unread| {
            let news = copies.find_news(types.reader(), &unread);
            let copy = |(entity, value): Held<&T>| (entity, value.cloned());
            let mut entries = Vec::from_iter(news.into_iter().map(copy));
            copies.exchange(&mut entries);
            #[cfg(feature = "save")]
            if let Some(since) = unread.assumed {
                let mut written = std::collections::HashSet::new();
                let note = |entity, _| _ = written.insert(entity);
                types.reader::<T>().for_each_newer::<true>(since, note);
                entries.retain(|(entity, _)| written.contains(entity));
            }
            entries
        });
    }

    fn lend<'a>(&'a self, (): ()) -> ValueChanges<'a, 'a, T> {
        self.look(|copies, replaced| ValueChanges {
            old: replaced.cloned(),
            new: Arc::clone(&copies.0),
            run: PhantomData,
        })
    }
}

/// Each `T` as of the last run. Only that run's parameter shares it.
#[derive(Clone)]
pub(super) struct Copies<T>(pub Arc<Mirror<T>>);

impl<T> Default for Copies<T> {
    fn default() -> Self {
        Self(Arc::new(Mirror::new()))
    }
}

impl<T: Tracked> Copies<T> {
    /// The present values of the entities that have changed, ascending.
    fn find_news<'w>(&self, reader: TypeReader<'w, T>, unread: &Unread<'_>) -> Vec<Held<&'w T>> {
        let mut news = Vec::new();
        let add = |entity, value| news.push((entity, Some(value)));
        match unread.since {
            Some(since) if unread.simulated => reader.for_each_newer::<true>(since, add),
            since => reader.for_each_newer::<false>(since.unwrap_or(NEVER), add),
        }
        // A value that has come back since its loss has a new stamp.
        let indexes = unread.marks.iter().flat_map(|marks| marks.indexes());
        let known = indexes.filter_map(|(index, _)| Some(self.0.at(index as usize)?.0));
        news.extend(
            known
                .filter(|&it| !reader.has::<T>(it))
                .map(|it| (it, None)),
        );
        news.sort_unstable_by_key(|&(entity, _)| entity);
        news.dedup_by_key(|&mut (entity, _)| entity);
        news
    }
}

impl<T: Tracked + Clone> Ledger for Copies<T> {
    type Entry = Held<T>;

    fn exchange(&mut self, entries: &mut [Held<T>]) {
        let mirror = Arc::make_mut(&mut self.0);
        let mut at = 0;
        while at < entries.len() {
            look_ahead(
                at,
                entries.len(),
                |at| mirror.prefetch(entries[at].0),
                |_| {},
            );
            let mut exchange = |(entity, value): &mut Held<T>| {
                *value = mirror.set(*entity, value.take()).map(|(_, old)| old);
            };
            match &mut entries[at..] {
                // The mirror holds one generation of an index, so the one that leaves goes first.
                [comes, goes @ (_, None), ..] if comes.0.index() == goes.0.index() => {
                    exchange(goes);
                    exchange(comes);
                    at += 2;
                }
                rest => {
                    exchange(&mut rest[0]);
                    at += 1;
                }
            }
        }
    }

    fn knows(&self, entries: &[Held<T>], entity: Entity) -> bool {
        self.0.get(entity).is_some() || entries.binary_search_by_key(&entity, |it| it.0).is_ok()
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }

    fn shrink_to_fit(&mut self) {
        Arc::make_mut(&mut self.0).shrink_to_fit();
    }
}
