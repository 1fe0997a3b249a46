//! Parents and children: a [relationship](crate::relationship) whose sources go with their target.

#[doc(inline)]
pub use crate::__pagemark_children as children;
pub use crate::relation::{ChildOf, ChildSpawner, ChildSpawnerCommands, Children};

/// A bundle that spawns a child for each of the bundles in it.
///
/// ```
/// # use pagemark::all::*;
/// let mut world = World::new();
/// let ship = world.spawn((
///     Name::new("ship"),
///     children![Name::new("mast"), (Name::new("turret"), children![Name::new("barrel")])],
/// ));
/// assert_eq!(ship.get::<Children>().unwrap().len(), 2);
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __pagemark_children {
    ($($child:expr),* $(,)?) => {
        $crate::__pagemark_related!($crate::hierarchy::Children[$($child),*])
    };
}
