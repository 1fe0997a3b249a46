//! Links between entities that are kept on both sides, and ways to spawn and walk them.
//!
//! Start at [`Relationship`]. Rewinds and seeks restore both sides, with the order of the sources.

#[doc(inline)]
pub use crate::__pagemark_related as related;
pub use crate::relation::{
    AncestorIter, DescendantDepthFirstIter, DescendantIter, EntityList, RelatedSpawner,
    RelatedSpawnerCommands, Relationship, RelationshipSourceCollection, RelationshipTarget, Spawn,
    SpawnIter, SpawnOneRelated, SpawnRelated, SpawnRelatedBundle, SpawnWith, SpawnableList,
    WithOneRelated, WithRelated,
};

/// `related!(Inventory[a, b])` is a bundle that spawns a source for each of the bundles in it, as
/// [`children!`](crate::hierarchy::children) does.
#[doc(hidden)]
#[macro_export]
macro_rules! __pagemark_related {
    // Tuples nest in steps of eight, which keeps long lists within the recursion limit.
    (@list $a:expr, $b:expr, $c:expr, $d:expr, $e:expr, $f:expr, $g:expr, $h:expr, $($rest:expr),+) => {
        (
            $crate::__pagemark_related!(@list $a, $b, $c, $d, $e, $f, $g, $h),
            $crate::__pagemark_related!(@list $($rest),+),
        )
    };
    (@list $($source:expr),*) => {
        ($($crate::relationship::Spawn($source),)*)
    };
    ($target:ty [$($source:expr),* $(,)?]) => {
        <$target as $crate::relationship::SpawnRelated>::spawn(
            $crate::__pagemark_related!(@list $($source),*)
        )
    };
}
