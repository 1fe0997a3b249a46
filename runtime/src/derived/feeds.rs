//! The public faces of the change feed, for code that follows a world from outside its systems.

use std::{fmt, marker::PhantomData};

use crate::{
    base::{entity::Entity, name::Name, tick::Tick},
    component::{Component, Resource, Tracked, TypeKey, change::Signal},
    world::{
        World, WorldId,
        feed::{Feed, News},
    },
};

/// Tells which entities had their `T` written, inserted or removed since the last [`read`](Self::read).
///
/// It sees disabled entities too, and a rewind as more changes.
///
/// ```
/// # use pagemark::all::*;
/// # use pagemark::feed::ComponentFeed;
/// # #[derive(Component, Debug, PartialEq)] struct Health(u32);
/// let mut world = World::new();
/// let [hero, _bystander] = [10, 5].map(|points| world.spawn(Health(points)).id());
/// let mut feed = ComponentFeed::<Health>::new();
/// assert!(feed.read(&world).is_restart);
///
/// world.get_mut::<Health>(hero).unwrap().0 -= 1;
/// assert_eq!(feed.read(&world).rows, [(hero, Some(&Health(9)))]);
/// ```
pub struct ComponentFeed<T>(Option<(WorldId, Feed<T>)>);

/// What one [`ComponentFeed::read`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct FeedRead<'w, T> {
    /// Whether `rows` is every `T` in the world, so that any other which the reader knows is gone.
    /// That is so at the first read of a world, and may be after more removals than there are rows.
    pub is_restart: bool,
    /// Each entity that may have changed, with its present value, or `None` if it has no `T` or is dead.
    /// They are in no order, and one may come more than once.
    pub rows: Vec<(Entity, Option<&'w T>)>,
}

impl<T: Tracked> ComponentFeed<T> {
    /// A feed that has read nothing.
    #[must_use]
    pub fn new() -> Self {
        Self(None)
    }
}

impl<T: Component> ComponentFeed<T> {
    /// As [`new`](Self::new), for generic code that has no `Tracked` bound. `None` if `T` has `change = "none"`.
    #[must_use]
    pub fn try_new() -> Option<Self> {
        TypeKey::of::<T>().tracked.then_some(Self(None))
    }

    /// What has changed since the last call. Given another world, it restarts there.
    pub fn read<'w>(&mut self, world: &'w World) -> FeedRead<'w, T> {
        self.0.take_if(|(followed, _)| *followed != world.id());
        let (_, feed) = self.0.get_or_insert_with(|| {
            world.note_follower::<T>("a feed");
            (world.id(), Feed::new(world.reader(), &[]))
        });
        let (mut is_restart, mut rows) = (false, Vec::new());
        if feed.has_news(world.reader()) {
            feed.read(world.reader(), |news| match news {
                News::Reset => is_restart = true,
                News::Rows(batch) => rows.extend_from_slice(batch),
            });
        }
        FeedRead { is_restart, rows }
    }
}

impl<T: Tracked> Default for ComponentFeed<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for ComponentFeed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ComponentFeed<{}>", Name::of::<T>())
    }
}

/// Tells whether the resource `R` was written, inserted or removed since the last [`poll`](Self::poll).
pub struct ResourceFeed<R> {
    /// The world, and the tick up to which writes are told, unless the resource was missing.
    seen: Option<(WorldId, Option<Tick>)>,
    resource: PhantomData<fn() -> R>,
}

impl<R: Resource> ResourceFeed<R> {
    /// A feed that has told nothing.
    #[must_use]
    pub fn new() -> Self {
        Self {
            seen: None,
            resource: PhantomData,
        }
    }

    /// Whether it may have changed since the last call. That is so at the first call with a world.
    pub fn poll(&mut self, world: &World) -> bool {
        let column = world.storage.resources().find::<R>();
        let latest = column.map(|column| column.summary(Signal::Changed).latest());
        let seen = self.seen.filter(|(followed, _)| *followed == world.id());
        let has_changed = match (seen, latest) {
            (Some((_, Some(tick))), Some(latest)) => latest > world.stamp_of(tick),
            (Some((_, None)), None) => false,
            _ => true,
        };
        if has_changed {
            // The clock's last stamp cannot be closed, so its writes are told until it advances.
            let tick = latest.map(|latest| world.clock().close(latest).unwrap_or(0));
            self.seen = Some((world.id(), tick));
        }
        has_changed
    }
}

impl<R: Resource> Default for ResourceFeed<R> {
    fn default() -> Self {
        Self::new()
    }
}

impl<R> fmt::Debug for ResourceFeed<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ResourceFeed<{}>", Name::of::<R>())
    }
}
