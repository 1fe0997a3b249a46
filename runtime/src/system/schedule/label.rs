//! Names for schedules.

use std::{
    any::Any,
    fmt::Debug,
    hash::{Hash, Hasher},
};

/// A value that names a [`Schedule`](crate::Schedule) which a world keeps. Derive it.
///
/// ```
/// # use pagemark::all::*;
/// #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
/// struct Update;
///
/// let mut schedule = Schedule::new(Update);
/// schedule.add_systems(|mut commands: Commands| _ = commands.spawn_empty());
/// let mut world = World::new();
/// world.add_schedule(schedule);
/// world.run_schedule(Update);
/// assert_eq!(world.entity_count(), 1);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a schedule label",
    label = "not a schedule label",
    note = "put `#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]` on a type of your own"
)]
pub trait ScheduleLabel: Debug + Eq + Hash + Send + Sync + 'static {}

/// A [`ScheduleLabel`] without its type. Labels of different types are unequal.
pub(super) trait AnyLabel: Any + Debug + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn hash_with_type(&self, state: &mut dyn Hasher);
}

impl<L: ScheduleLabel> AnyLabel for L {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn hash_with_type(&self, mut state: &mut dyn Hasher) {
        (self.type_id(), self).hash(&mut state);
    }
}

impl PartialEq for dyn AnyLabel {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

impl Eq for dyn AnyLabel {}

impl Hash for dyn AnyLabel {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash_with_type(state);
    }
}
