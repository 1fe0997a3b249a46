//! What an actor says at the end of a turn: when it wants the next.

use std::{
    any::{Any, TypeId, type_name},
    fmt,
    hash::{BuildHasher, Hash, RandomState},
    slice,
    sync::{Arc, LazyLock},
};

use super::source::{KeyMoves, ResourceWrites, RowWrites, WatchSource};
use crate::{
    base::entity::Entity,
    component::{Resource, Tracked, is_transient},
    world::World,
};

/// When an actor's next turn comes.
///
/// An actor that a turn wakes acts in the same round if its turn is still ahead, and otherwise
/// in the next. It is never woken by its own turn's writes and commands, nor by earlier ones.
///
/// ```
/// # use pagemark::prelude::*;
/// # #[derive(Component)] struct Guard;
/// # #[derive(Resource)] struct Alarm;
/// let mut world = World::new();
/// world.spawn(Guard);
/// world.add_actor(|_: Turn<Guard>| Wait::resource::<Alarm>().or(Wait::rounds(100)));
/// assert_eq!([world.run_round(), world.run_round()], [1, 0]);
///
/// world.insert_resource(Alarm);
/// assert_eq!(world.run_round(), 1);
/// ```
#[derive(Clone, PartialEq)]
#[must_use = "a turn returns its `Wait`"]
pub struct Wait {
    /// At least 1. In a slot of the roster it is the number of a round instead.
    pub(super) rounds: u64,
    watches: Watches,
}

/// A number of rounds that never passes.
pub(super) const NEVER: u64 = u64::MAX;

/// One watch is the common case, and needs no allocation. Nor does none.
#[derive(Clone, PartialEq)]
enum Watches {
    One(Watch),
    Other(Box<[Watch]>),
}

#[derive(Clone)]
pub(super) struct Watch {
    pub kind: &'static WatchKind,
    pub target: Target,
}

/// One way of watching one type.
pub(super) struct WatchKind {
    pub id: TypeId,
    pub method: &'static str,
    pub name: fn() -> &'static str,
    pub open: fn(&mut World) -> Box<dyn WatchSource>,
}

#[derive(Clone)]
pub(super) enum Target {
    /// The placeholder for a resource.
    Entity(Entity),
    Key(Arc<Hashed<dyn Key>>),
}

pub(super) struct Hashed<K: ?Sized> {
    bucket: u32,
    pub key: K,
}

pub(super) trait Key: Any + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Eq + Any + Send + Sync> Key for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// Keys may come from the network, so the hash is seeded. No order depends on it.
pub(super) fn bucket_of(key: &impl Hash) -> u32 {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    HASHER.hash_one(key) as u32
}

/// Something that has happened, to compare targets with.
#[derive(Clone, Copy)]
pub(super) enum Trigger<'a> {
    Entity(Entity),
    /// With its bucket.
    Key(&'a dyn Any, u32),
}

impl Trigger<'_> {
    /// Equal events have the same bucket.
    #[inline]
    pub fn bucket(self) -> u32 {
        match self {
            Self::Entity(entity) => entity.index() as u32,
            Self::Key(_, bucket) => bucket,
        }
    }
}

impl Wait {
    /// What it has on the heap, apart from what its keys own.
    pub(super) fn owned_bytes(&self) -> usize {
        let keys = self.watches().iter().map(|watch| match &watch.target {
            Target::Entity(_) => 0,
            // An `Arc` has two counts before its value.
            Target::Key(key) => size_of::<[usize; 2]>() + size_of_val(&**key),
        });
        let list = match &self.watches {
            Watches::One(_) => 0,
            Watches::Other(list) => size_of_val(&**list),
        };
        list + keys.sum::<usize>()
    }
}

impl Target {
    #[inline]
    pub fn event(&self) -> Trigger<'_> {
        match self {
            Self::Entity(entity) => Trigger::Entity(*entity),
            Self::Key(hashed) => Trigger::Key(&hashed.key, hashed.bucket),
        }
    }

    #[inline]
    pub fn is(&self, event: Trigger<'_>) -> bool {
        match (self, event) {
            (Self::Entity(target), Trigger::Entity(entity)) => *target == entity,
            (Self::Key(target), Trigger::Key(key, _)) => target.key.equals(key),
            _ => false,
        }
    }
}

impl PartialEq for Watch {
    fn eq(&self, other: &Self) -> bool {
        self.kind.id == other.kind.id && self.target.is(other.target.event())
    }
}

impl WatchKind {
    const fn of<S: WatchSource, T>(method: &'static str) -> Self {
        Self {
            id: TypeId::of::<S>(),
            method,
            name: type_name::<T>,
            open: |world| Box::new(S::open(world)),
        }
    }
}

impl Watch {
    /// The entity that must be alive for the watch to mean anything.
    pub fn entity(&self) -> Option<Entity> {
        match self.target {
            Target::Entity(entity) if self.kind.method == CHANGED => Some(entity),
            _ => None,
        }
    }
}

const CHANGED: &str = "changed";

/// A rewind would put the actor back to sleep, and leave the change that woke it.
#[inline(always)]
fn refuse_transient<T: Tracked>() {
    if const { is_transient::<T>() } {
        panic!(
            "an actor cannot wait for `{}`, which is transient: a rewind restores waits, and not what ended them; remove `transient`, or wait for another type",
            type_name::<T>()
        );
    }
}

impl Wait {
    /// In the next round.
    #[inline]
    pub fn next_round() -> Self {
        Self::rounds(1)
    }

    /// `count` rounds after this one. 0 counts as 1, and `u64::MAX` is [`forever`](Self::forever).
    #[inline]
    pub fn rounds(count: u64) -> Self {
        Self {
            rounds: count.max(1),
            watches: Watches::Other(Box::default()),
        }
    }

    /// Never, unless the actor's component is inserted again.
    #[inline]
    pub fn forever() -> Self {
        Self::rounds(NEVER)
    }

    /// When the entity's `T` is written, inserted or removed, or the entity is despawned. If it is
    /// dead already, in the next round.
    ///
    /// Give `T` `change = "indexed"`: otherwise each turn that borrows a `T` mutably is followed
    /// by a scan of that table.
    ///
    /// # Panics
    /// If `T` is transient.
    #[inline]
    pub fn changed<T: Tracked>(entity: Entity) -> Self {
        refuse_transient::<T>();
        Self::watching(Watch {
            kind: &const { WatchKind::of::<RowWrites<T>, T>(CHANGED) },
            target: Target::Entity(entity),
        })
    }

    /// When an entity's `T` becomes equal to `value`, or stops being so. A change that is taken
    /// back within one turn, or between two, does not count.
    ///
    /// # Panics
    /// If `T` is transient.
    pub fn key<T: Tracked + Clone + Eq + Hash>(value: T) -> Self {
        refuse_transient::<T>();
        let key = Arc::new(Hashed {
            bucket: bucket_of(&value),
            key: value,
        });
        Self::watching(Watch {
            kind: &const { WatchKind::of::<KeyMoves<T>, T>("key") },
            target: Target::Key(key),
        })
    }

    /// When `R` is written or inserted.
    #[inline]
    pub fn resource<R: Resource>() -> Self {
        let target = Target::Entity(Entity::PLACEHOLDER);
        Self::watching(Watch {
            kind: &const { WatchKind::of::<ResourceWrites<R>, R>("resource") },
            target,
        })
    }

    /// At the first of the two.
    #[inline]
    pub fn or(self, other: Self) -> Self {
        let rounds = self.rounds.min(other.rounds);
        let watches = match (self.watches, other.watches) {
            (watches, Watches::Other(none)) | (Watches::Other(none), watches)
                if none.is_empty() =>
            {
                watches
            }
            (first, second) => {
                let mut all = first.into_vec();
                all.append(&mut second.into_vec());
                Watches::Other(all.into())
            }
        };
        Self { rounds, watches }
    }

    /// Whether it is `next_round()`, and watches nothing.
    #[inline(always)]
    pub(super) fn is_next_round(&self) -> bool {
        self.rounds == 1 && self.watches().is_empty()
    }

    #[inline]
    pub(super) fn watching(watch: Watch) -> Self {
        Self {
            rounds: NEVER,
            watches: Watches::One(watch),
        }
    }

    #[cfg(feature = "serde")]
    pub(super) fn from_parts(rounds: u64, watches: Vec<Watch>) -> Self {
        let watches = match <[Watch; 1]>::try_from(watches) {
            Ok([watch]) => Watches::One(watch),
            Err(watches) => Watches::Other(watches.into()),
        };
        Self { rounds, watches }
    }

    #[inline]
    pub(super) fn watches(&self) -> &[Watch] {
        match &self.watches {
            Watches::One(watch) => slice::from_ref(watch),
            Watches::Other(watches) => watches,
        }
    }
}

impl Watches {
    fn into_vec(self) -> Vec<Watch> {
        match self {
            Self::One(watch) => vec![watch],
            Self::Other(watches) => watches.into(),
        }
    }
}

impl Eq for Wait {}

/// As the calls that would make it.
impl fmt::Debug for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let watches = self.watches().iter().map(|watch| {
            let argument = match (watch.entity(), &watch.target) {
                (Some(entity), _) => entity.to_string(),
                (None, Target::Key(_)) => "..".to_owned(),
                (None, Target::Entity(_)) => String::new(),
            };
            format!(
                "{}::<{}>({argument})",
                watch.kind.method,
                (watch.kind.name)()
            )
        });
        let rounds = match self.rounds {
            NEVER => self.watches().is_empty().then(|| "forever()".to_owned()),
            1 => Some("next_round()".to_owned()),
            count => Some(format!("rounds({count})")),
        };
        f.write_str(&watches.chain(rounds).collect::<Vec<_>>().join(" or "))
    }
}
