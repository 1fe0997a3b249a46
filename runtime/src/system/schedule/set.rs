//! Names for groups of systems.

use std::{
    any::{Any, TypeId, type_name},
    collections::HashMap,
    fmt::Debug,
    hash::Hash,
};

use crate::{base::type_map::TypeMap, system::SystemFunction};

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
        SetKey::new(format!("{self:?}"), false, self)
    }
}

#[diagnostic::do_not_recommend]
impl<F: SystemFunction<Marker>, Marker> IntoSystemSet<(Marker,)> for F {
    fn into_key(self) -> SetKey {
        SetKey::of_function::<F>()
    }
}

/// The graph node of each set: for each type `K` of key, a `HashMap<K, usize>`.
pub(super) type SetNodes = TypeMap<Box<dyn Any + Send + Sync>>;

/// Gives the node of one set. A set that has none yet gets the one that is passed.
type FindNode = dyn FnOnce(&mut SetNodes, usize) -> usize + Send + Sync;

/// A [`SystemSet`] without its type, or the set of all systems that were made from one function.
pub struct SetKey {
    pub(super) name: String,
    pub(super) is_function: bool,
    pub(super) find_node: Box<FindNode>,
}

impl SetKey {
    pub(super) fn of_function<F: 'static>() -> Self {
        Self::function(type_name::<F>(), TypeId::of::<F>())
    }

    pub(super) fn function(name: &str, id: TypeId) -> Self {
        Self::new(name.into(), true, id)
    }

    fn new<K: Eq + Hash + Send + Sync + 'static>(name: String, is_function: bool, key: K) -> Self {
        let find_node = Box::new(|nodes: &mut SetNodes, unused| {
            let nodes = nodes.entry(TypeId::of::<K>());
            let nodes = nodes.or_insert_with(|| Box::new(HashMap::<K, usize>::new()));
            let nodes: &mut HashMap<K, usize> = nodes.downcast_mut().expect("it is filed by type");
            *nodes.entry(key).or_insert(unused)
        });
        Self {
            name,
            is_function,
            find_node,
        }
    }
}
