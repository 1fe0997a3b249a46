//! Bundles that spawn the sources of their entity.

use std::marker::PhantomData;

use super::{RelatedSpawner, Relationship, RelationshipTarget};
use crate::{
    base::entity::Entity,
    storage::bundle::{Bundle, Shape},
    world::{EntityWorldMut, World, with_effect},
};

/// Sources to be spawned or linked by [`SpawnRelated::spawn`]: one of the structs that implement this, a
/// `Vec` of bundles, or a tuple of lists.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of entities to spawn",
    note = "wrap a bundle in `Spawn`, an iterator in `SpawnIter`, or a closure in `SpawnWith`"
)]
pub trait SpawnableList<R>: Sized {
    /// Makes the sources of `target`.
    fn spawn(this: Self, world: &mut World, target: Entity);

    /// About how many there will be.
    fn size_hint(&self) -> usize {
        1
    }
}

/// One source. It is spawned with its link, and then gets the bundle.
#[derive(Debug)]
pub struct Spawn<B: Bundle>(pub B);

impl<R: Relationship, B: Bundle> SpawnableList<R> for Spawn<B> {
    #[inline]
    fn spawn(this: Self, world: &mut World, target: Entity) {
        let mut source = world.spawn(<R as Relationship>::from(target));
        if source.is_spawned() {
            source.insert(this.0);
        }
    }
}

/// A source for each bundle of an iterator.
#[derive(Debug)]
pub struct SpawnIter<I>(pub I);

impl<R: Relationship, I: Iterator<Item: Bundle>> SpawnableList<R> for SpawnIter<I> {
    fn spawn(this: Self, world: &mut World, target: Entity) {
        let mut spawner = RelatedSpawner::<R>::new(world, target);
        this.0.for_each(|bundle| _ = spawner.spawn(bundle));
    }

    fn size_hint(&self) -> usize {
        self.0.size_hint().0
    }
}

impl<R: Relationship, B: Bundle> SpawnableList<R> for Vec<B> {
    fn spawn(this: Self, world: &mut World, target: Entity) {
        let linked = |bundle| (<R as Relationship>::from(target), bundle);
        world.spawn_batch(this.into_iter().map(linked));
    }

    fn size_hint(&self) -> usize {
        self.len()
    }
}

/// The sources that a closure makes with a [`RelatedSpawner`].
#[derive(Debug)]
pub struct SpawnWith<F>(pub F);

impl<R: Relationship, F: FnOnce(&mut RelatedSpawner<'_, R>)> SpawnableList<R> for SpawnWith<F> {
    fn spawn(this: Self, world: &mut World, target: Entity) {
        this.0(&mut RelatedSpawner::new(world, target));
    }
}

/// Entities that exist, to be linked.
#[derive(Debug)]
pub struct WithRelated<I>(pub I);

impl<I> WithRelated<I> {
    /// From anything that lists entities.
    pub fn new(entities: impl IntoIterator<IntoIter = I>) -> Self {
        Self(entities.into_iter())
    }
}

impl<R: Relationship, I: Iterator<Item = Entity>> SpawnableList<R> for WithRelated<I> {
    fn spawn(this: Self, world: &mut World, target: Entity) {
        (world.entity_mut(target)).add_related::<R>(&Vec::from_iter(this.0));
    }

    fn size_hint(&self) -> usize {
        self.0.size_hint().0
    }
}

/// One entity that exists, to be linked.
#[derive(Debug)]
pub struct WithOneRelated(pub Entity);

impl<R: Relationship> SpawnableList<R> for WithOneRelated {
    fn spawn(this: Self, world: &mut World, target: Entity) {
        world.entity_mut(target).add_one_related::<R>(this.0);
    }
}

macro_rules! tuple_list {
    ($($L:ident $_U:ident $place:tt),*) => {
        #[allow(unused_variables, reason = "for the empty tuple")]
        impl<R: Relationship, $($L: SpawnableList<R>),*> SpawnableList<R> for ($($L,)*) {
            #[inline]
            fn spawn(this: Self, world: &mut World, target: Entity) {
                $($L::spawn(this.$place, world, target);)*
            }

            fn size_hint(&self) -> usize {
                0_usize $(.saturating_add(self.$place.size_hint()))*
            }
        }
    };
}

crate::base::tuples::for_each_tuple!(tuple_list);

/// Gives each [`RelationshipTarget`] the functions that make a bundle of it and its sources.
///
/// Inserting such a bundle replaces the list that the entity has, and so unlinks those sources.
pub trait SpawnRelated: RelationshipTarget {
    /// A bundle that makes the sources in `list`, in order.
    ///
    /// ```
    /// # use pagemark::all::*;
    /// let mut world = World::new();
    /// let crew = ["Ann", "Bo"].into_iter().map(Name::new);
    /// let ship = world.spawn(Children::spawn((Spawn(Name::new("Captain")), SpawnIter(crew))));
    /// assert_eq!(ship.get::<Children>().unwrap().len(), 3);
    /// ```
    fn spawn<L: SpawnableList<Self::Relationship>>(
        list: L,
    ) -> SpawnRelatedBundle<Self::Relationship, L> {
        SpawnRelatedBundle(list, PhantomData)
    }

    /// A bundle that makes one source.
    fn spawn_one<B: Bundle>(bundle: B) -> SpawnOneRelated<Self::Relationship, B> {
        SpawnOneRelated(bundle, PhantomData)
    }
}

impl<T: RelationshipTarget> SpawnRelated for T {}

/// What [`SpawnRelated::spawn`] returns.
#[derive(Debug)]
#[must_use = "nothing is spawned until this bundle is"]
pub struct SpawnRelatedBundle<R: Relationship, L: SpawnableList<R>>(L, PhantomData<R>);

impl<R: Relationship, L: SpawnableList<R> + Send + Sync + 'static> Bundle
    for SpawnRelatedBundle<R, L>
{
    fn shape() -> impl Shape<Self> {
        with_effect(|Self(list, _)| {
            let empty = R::RelationshipTarget::with_capacity(list.size_hint());
            (empty, move |entity: &mut EntityWorldMut<'_>| {
                let target = entity.id();
                entity.world_scope(|world| L::spawn(list, world, target));
            })
        })
    }
}

/// What [`SpawnRelated::spawn_one`] returns.
#[derive(Debug)]
#[must_use = "nothing is spawned until this bundle is"]
pub struct SpawnOneRelated<R: Relationship, B: Bundle>(B, PhantomData<R>);

impl<R: Relationship, B: Bundle> Bundle for SpawnOneRelated<R, B> {
    fn shape() -> impl Shape<Self> {
        with_effect(|Self(bundle, _)| {
            let spawn = |target: &mut EntityWorldMut<'_>| _ = target.with_related::<R>(bundle);
            (R::RelationshipTarget::with_capacity(1), spawn)
        })
    }
}
