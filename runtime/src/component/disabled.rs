//! The marker that hides an entity from queries.

use std::any::TypeId;

use super::{
    Component,
    change::{Kept, RowTracked},
};

pub(crate) const DISABLED: TypeId = TypeId::of::<Disabled>();

/// Hides an entity from each query and index that does not name this type.
///
/// `With`, `Without`, `Has`, [`Allow`](crate::queries::Allow), `Added`, `Changed` and a required
/// `&Disabled` all name it. As in Bevy, `Option<&Disabled>` does not.
///
/// A disabled actor takes no turns, and [`Wait::key`](crate::Wait::key) counts a disabled entity as
/// having no key. Look-ups on the world, `RemovedComponents`, reads of the past, snapshots and
/// checksums treat it like any other entity.
///
/// ```
/// # use pagemark::all::*;
/// # #[derive(Component)] struct Enemy;
/// let mut world = World::new();
/// world.spawn(Enemy);
/// world.spawn((Enemy, Disabled));
///
/// assert_eq!(world.query::<&Enemy>().iter(&world).len(), 1);
/// assert_eq!(world.query_filtered::<&Enemy, Allow<Disabled>>().iter(&world).len(), 2);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Disabled;

// It is stored in tables, so a query leaves out whole tables and tests no row. It has history so that
// a read of the past can ask for it.
impl Component for Disabled {
    type Tracking = Kept<RowTracked, false, true>;
    const CLONE_FN: Option<fn(&Self) -> Self> = Some(Self::clone);
}
