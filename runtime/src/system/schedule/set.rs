//! Names for groups of systems.

use std::{
    any::{Any, TypeId},
    fmt::Debug,
    hash::{Hash, Hasher},
};

use crate::system::SystemFunction;

/// A value that names a group of systems, to order them or give them conditions together. Derive it.
///
/// ```
/// # use pagemark::prelude::*;
/// # fn steer() {} fn collide() {} fn draw() {}
/// #[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
/// enum Phase {
///     Simulate,
///     Present,
/// }
///
/// let mut schedule = Schedule::default();
/// schedule.configure_sets((Phase::Simulate, Phase::Present).chain());
/// schedule.add_systems(draw.in_set(Phase::Present));
/// schedule.add_systems((steer, collide).in_set(Phase::Simulate));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system set",
    label = "not a system set",
    note = "put `#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]` on a type of your own; a system is not a set, but `before` and `after` take one"
)]
pub trait SystemSet: Debug + Eq + Hash + Send + Sync + 'static {}

/// What `before` and `after` take: a [`SystemSet`], or a function, which stands for each time that
/// it was added to the schedule.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a system nor a system set",
    label = "nothing can be ordered against this",
    note = "name one plain function or one `SystemSet`; to order against several systems, put them in a set"
)]
pub trait IntoSystemSet<Marker> {
    #[doc(hidden)]
    fn into_key(self) -> SetKey;
}

#[diagnostic::do_not_recommend]
impl<S: SystemSet> IntoSystemSet<()> for S {
    fn into_key(self) -> SetKey {
        SetKey::Named(Box::new(self))
    }
}

#[diagnostic::do_not_recommend]
impl<F: SystemFunction<Marker>, Marker> IntoSystemSet<(Marker,)> for F {
    fn into_key(self) -> SetKey {
        SetKey::Function(Function::of::<F>())
    }
}

#[derive(PartialEq, Eq, Hash)]
pub enum SetKey {
    Named(Box<dyn AnySet>),
    Function(Function),
}

/// A system's function. The name is only for printing.
#[derive(Clone, Copy, Eq)]
pub struct Function {
    id: TypeId,
    name: &'static str,
}

impl Function {
    pub(super) fn of<F: 'static>() -> Self {
        Self {
            id: TypeId::of::<F>(),
            name: std::any::type_name::<F>(),
        }
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Hash for Function {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Debug for SetKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Named(set) => set.fmt(f),
            Self::Function(function) => f.write_str(function.name),
        }
    }
}

/// A [`SystemSet`] without its type.
pub trait AnySet: Any + Debug + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn feed(&self, state: &mut dyn Hasher);
}

impl<S: SystemSet> AnySet for S {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn feed(&self, mut state: &mut dyn Hasher) {
        (TypeId::of::<S>(), self).hash(&mut state);
    }
}

impl PartialEq for dyn AnySet {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

impl Eq for dyn AnySet {}

impl Hash for dyn AnySet {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.feed(state);
    }
}
