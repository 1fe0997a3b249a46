//! What the derives say about a type.

pub(crate) mod change;
mod disabled;
pub(crate) mod history;
mod lifecycle;
mod name;
pub(crate) mod reclaim;
pub(crate) mod required;
mod transient;

use std::any::{Any, TypeId, type_name};

pub(crate) use disabled::DISABLED;
pub use disabled::Disabled;
pub use lifecycle::{CloneProbe, Hooks, NotClone, Phase};
pub(crate) use lifecycle::{TypeInfo, assert_mutable, duplicate};
pub use name::Name;
pub(crate) use transient::is_transient;
pub use transient::{Transient, require_transient};

use crate::base::entity::{Entity, EntityMapper};
use crate::component::{
    change::{Bypassable, Keeping, Mut, Stamping, Tracking},
    history::Keeps,
    reclaim::Reclaim,
    required::Requirer,
};

pub(crate) type ListSources<T> = fn(&T, &mut Vec<Entity>);

/// Given a world, puts the list of a target in the order of some sources.
pub(crate) type SortSources = fn(&mut dyn std::any::Any, Entity, &[Entity]);

/// Data that an entity can have. Derive it.
///
/// ```
/// # use pagemark::prelude::*;
/// #[derive(Component)]
/// #[component(change = "indexed", page = 64)]
/// struct Position(f32, f32);
/// ```
///
/// [The derive](macro@crate::Component) lists the options.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    label = "not a component",
    note = "put `#[derive(Component)]` on `{Self}`, or wrap it in a type of your own that has it"
)]
pub trait Component: Send + Sync + Sized + 'static {
    #[doc(hidden)]
    type Tracking: Tracking<Self>;

    #[doc(hidden)]
    const SPARSE: bool = false;

    #[doc(hidden)]
    const RECLAIM: Reclaim<Self> = Reclaim::No;

    #[doc(hidden)]
    const LIFECYCLE_HOOKS: Hooks = Hooks::NONE;

    #[doc(hidden)]
    const IS_IMMUTABLE: bool = false;

    #[doc(hidden)]
    const IS_TRANSIENT: bool = false;

    /// Whether snapshots leave it out without an entry in their schema.
    #[doc(hidden)]
    const IS_NEVER_SAVED: bool = false;

    /// The type's `clone`, if the derive has found one.
    #[doc(hidden)]
    const CLONE_FN: Option<fn(&Self) -> Self> = None;

    /// For the target of a relationship: what a write keeps in place of the whole old value.
    #[doc(hidden)]
    const KEEP_LIST: Option<fn(&mut Mut<'_, Self>)> = None;

    /// For a relationship: the entity that it names.
    #[doc(hidden)]
    const LINK_TARGET: Option<fn(&Self) -> crate::base::entity::Entity> = None;

    /// Whether `list_required` lists anything.
    #[doc(hidden)]
    const HAS_REQUIRED: bool = false;

    #[doc(hidden)]
    fn list_required(_: &mut impl Requirer) {}

    /// For the target of a `linked_spawn` relationship that is `Clone`: that type, and how to list and sort
    /// its sources.
    #[doc(hidden)]
    const LINKED_SOURCES: Option<(TypeId, ListSources<Self>, SortSources)> = None;

    /// Replaces the ids in the fields that have `#[entities]`, and the target of a relationship.
    #[inline]
    fn map_entities<E: EntityMapper>(_this: &mut Self, _mapper: &mut E) {}
}

/// A value of which a world has at most one. Derive it.
///
/// ```
/// # use pagemark::prelude::*;
/// #[derive(Resource, Default)]
/// struct Score(u32);
///
/// let mut world = World::new();
/// world.init_resource::<Score>();
/// world.run_system_cached(|mut score: ResMut<Score>| score.0 += 5).unwrap();
/// assert_eq!(world.resource::<Score>().0, 5);
/// ```
///
/// The derive also makes the type a [`Component`] with default tracking. A value of it on an
/// entity has nothing to do with the resource.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    label = "not a resource",
    note = "put `#[derive(Resource)]` on `{Self}`, in place of any `#[derive(Component)]`"
)]
pub trait Resource: Tracked {
    #[doc(hidden)]
    const KIND: ResourceKind = ResourceKind::User;
}

/// Whose a resource is. Other crates cannot name this, so theirs are all `User`.
#[derive(Clone, Copy)]
pub enum ResourceKind {
    User,
    /// The state of a feature of this crate.
    Private,
    /// One that users may insert, but that follows frames and rewinds by itself, as a queue of
    /// messages does. It carries the `Extension` that a world registers before storing it.
    Extension(&'static dyn Any),
}

/// A component whose changes are tracked: any without `change = "none"`.
#[diagnostic::on_unimplemented(
    message = "changes to `{Self}` are not tracked",
    label = "this needs change tracking",
    note = "derive `Component` for `{Self}` without `change = \"none\"`; in generic code, add the bound `Tracked`"
)]
pub trait Tracked: Component {}

#[diagnostic::do_not_recommend]
impl<T: Component<Tracking: Stamping>> Tracked for T {}

/// A component that may be written without marking it changed.
#[diagnostic::on_unimplemented(
    message = "writes to `{Self}` cannot bypass change detection",
    label = "`#[index]` and `history` must see every write",
    note = "write through the `Mut`, or use `set_if_neq`; in generic code, add the bound `Bypass`"
)]
pub trait Bypass: Component {}

#[diagnostic::do_not_recommend]
impl<T: Component<Tracking: Bypassable>> Bypass for T {}

/// A component or resource whose old values are kept: one with `history`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no history",
    label = "its old values are not kept",
    note = "put `#[component(history)]` or `#[resource(history)]` on `{Self}`; in generic code, add the bound `History`"
)]
pub trait History: Tracked + Clone {}

#[diagnostic::do_not_recommend]
impl<T: Tracked<Tracking: Keeping> + Clone> History for T {}

/// A struct with `history = "fields"`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not keep its fields one by one",
    label = "`fields()` needs that",
    note = "give `{Self}` the option `history = \"fields\"`, or write through the `Mut` itself"
)]
pub trait FieldHistory: Component {
    /// What [`Mut::fields`] returns.
    type Fields<'a>;

    /// Wraps a `Mut`.
    fn fields(whole: Mut<'_, Self>) -> Self::Fields<'_>;
}

/// Names a component type at run time.
#[derive(Clone, Copy, Debug)]
pub struct TypeKey {
    pub(crate) id: TypeId,
    pub(crate) name: &'static str,
    pub(crate) sparse: bool,
    pub(crate) transient: bool,
    pub(crate) tracked: bool,
    pub(crate) keeps: Keeps,
}

impl TypeKey {
    pub(crate) fn of<T: Component>() -> Self {
        Self {
            id: TypeId::of::<T>(),
            name: type_name::<T>(),
            sparse: T::SPARSE,
            transient: is_transient::<T>(),
            tracked: T::Tracking::MODE != change::Mode::Untracked,
            keeps: T::Tracking::KEEPS,
        }
    }

    /// Whether writers of the type share state even when their tables differ.
    pub(crate) fn is_pooled(&self) -> bool {
        self.sparse || self.keeps != Keeps::Nothing
    }
}

/// Makes one of the crate's own types a resource. The derive cannot name this crate from inside.
macro_rules! private_resource {
    ($type:ty) => {
        impl $crate::component::Component for $type {
            type Tracking = $crate::component::change::RowTracked;
        }

        impl $crate::component::Resource for $type {
            const KIND: $crate::component::ResourceKind = $crate::component::ResourceKind::Private;
        }
    };
}

pub(crate) use private_resource;
