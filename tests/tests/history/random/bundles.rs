//! The calls that add and remove values, for each bundle and resource that a run can pick.

use std::sync::LazyLock;

use pagemark::prelude::*;

use super::kinds::place_of;
use crate::subjects::*;

pub struct BundleOps {
    /// The places of its types in `KINDS`.
    pub kinds: Vec<usize>,
    pub insert: fn(&mut World, Entity, u32),
    pub remove: fn(&mut World, Entity),
    pub take: fn(&mut World, Entity) -> Option<Vec<Value>>,
    pub spawn: Option<Spawn>,
}

/// Spawns one entity for each number, one by one or in a batch.
type Spawn = fn(&mut World, &[u32], bool) -> Vec<Entity>;

macro_rules! bundle {
    ($($T:ident $place:tt),+) => {
        BundleOps {
            kinds: vec![$(place_of::<$T>(false)),+],
            insert: |world, entity, number| {
                world.entity_mut(entity).insert(($($T::new(number),)+));
            },
            remove: |world, entity| {
                world.entity_mut(entity).remove::<($($T,)+)>();
            },
            take: |world, entity| {
                let taken = world.entity_mut(entity).take::<($($T,)+)>()?;
                Some(vec![$(taken.$place.read()),+])
            },
            spawn: Some(|world, numbers, in_batch| {
                let bundles = numbers.iter().map(|&number| ($($T::new(number),)+));
                match in_batch {
                    true => world.spawn_batch(bundles).collect(),
                    false => bundles.map(|bundle| world.spawn(bundle).id()).collect(),
                }
            }),
        }
    };
}

fn resource<R: Subject + Resource>() -> BundleOps {
    BundleOps {
        kinds: vec![place_of::<R>(true)],
        insert: |world, _, number| world.insert_resource(R::new(number)),
        remove: |world, _| drop(world.remove_resource::<R>()),
        take: |world, _| Some(vec![world.remove_resource::<R>()?.read()]),
        spawn: None,
    }
}

pub static BUNDLES: LazyLock<Vec<BundleOps>> = LazyLock::new(|| {
    vec![
        bundle!(Small 0),
        bundle!(Paged 0),
        bundle!(Sparse 0),
        bundle!(Owner 0),
        bundle!(SparseOwner 0),
        bundle!(Flag 0, Aligned 1),
        bundle!(Large 0),
        bundle!(LargerThanAPage 0),
        bundle!(Reclaimed 0),
        bundle!(Split 0),
        bundle!(SplitOwner 0),
        bundle!(SplitReclaimed 0),
        bundle!(Wide 0),
        bundle!(Score 0, Untracked 1),
        bundle!(Small 0, Latest 1),
        bundle!(Paged 0, LatestPaged 1, Sparse 2),
        bundle!(LatestReclaimed 0, Split 1),
        bundle!(SparseOwner 0, SplitOwner 1, Owner 2),
        resource::<Score>(),
        resource::<Rules>(),
        resource::<Settings>(),
    ]
});
