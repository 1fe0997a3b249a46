//! Works out what a bundle requires, in what order, and whose constructor makes each value.

use std::any::TypeId;

use super::{Component, TypeInfo};
use crate::base::{name::Name, type_map::TypeMap};

/// Is shown the entries of a `#[require]`, in order.
pub trait Requirer {
    /// Notes that a `T` is required, which `make` makes.
    fn require<T: Component>(&mut self, make: fn() -> T);
}

/// What a user of [`Resolver`] keeps of one constructor.
pub(crate) trait Requirement {
    fn new<T: Component>(make: fn() -> T) -> Self;
}

/// The types that inserting a `T` brings along, at any depth. Each comes after those that it requires.
///
/// # Panics
/// If the requirements form a cycle.
#[must_use]
pub fn required_types<T: Component>() -> Vec<TypeId> {
    let mut resolver = Resolver::new();
    resolver.add_member::<T>();
    resolver.finish().0
}

impl Requirement for TypeId {
    fn new<T: Component>(_: fn() -> T) -> Self {
        Self::of::<T>()
    }
}

/// Types, each with the index of its constructor.
type List = Vec<(TypeId, usize)>;

/// A type comes after those that it requires. A type's own constructor wins over one that it inherits,
/// and otherwise the first one wins.
pub(crate) struct Resolver<R> {
    constructors: Vec<Option<R>>,
    /// All that each finished type requires.
    finished: TypeMap<List>,
    /// The chain of types that are being expanded, each with what it requires so far.
    open: Vec<(&'static TypeInfo, List)>,
    members: Vec<TypeId>,
    /// Every type, in the order that it was met.
    met: Vec<TypeId>,
}

fn inherit(list: &mut List, inherited: &List) {
    for entry in inherited {
        if list.iter().all(|known| known.0 != entry.0) {
            list.push(*entry);
        }
    }
}

impl<R: Requirement> Resolver<R> {
    pub fn new() -> Self {
        let (constructors, finished, open, members, met) = Default::default();
        Self {
            constructors,
            finished,
            open,
            members,
            met,
        }
    }

    /// Adds the next component of the bundle.
    ///
    /// # Panics
    /// If it leads to a cycle.
    pub fn add_member<T: Component>(&mut self) {
        self.add_listed(TypeInfo::of::<T>(), T::list_required);
    }

    /// `add_member`, for a type that is known only at run time.
    pub fn add_listed(&mut self, ty: &'static TypeInfo, list_required: fn(&mut Self)) {
        self.expand(ty, list_required);
        self.members.push(ty.id);
    }

    fn expand(&mut self, ty: &'static TypeInfo, list_required: fn(&mut Self)) {
        if self.finished.contains_key(&ty.id) {
            return;
        }
        if let Some(start) = self.open.iter().position(|(open, _)| open.id == ty.id) {
            let cycle = self.open[start..].iter().map(|(open, _)| *open).chain([ty]);
            let names = Vec::from_iter(cycle.map(|ty| format!("`{}`", Name((ty.name)()))));
            panic!(
                "required components form a cycle: {}; remove one of these from its `#[require]`",
                names.join(" requires ")
            );
        }
        self.met.push(ty.id);
        self.open.push((ty, List::new()));
        list_required(self);
        let (_, required) = self.open.pop().expect("it was pushed above");
        self.finished.insert(ty.id, required);
    }

    fn add_direct(&mut self, id: TypeId, constructor: R) {
        let (_, list) = self.open.last_mut().expect("a type is being expanded");
        inherit(list, &self.finished[&id]);
        let entry = (id, self.constructors.len());
        self.constructors.push(Some(constructor));
        match list.iter_mut().find(|known| known.0 == id) {
            Some(known) => *known = entry,
            None => list.push(entry),
        }
    }

    /// What the bundle requires and lacks, and all types in the order that they were met.
    pub fn finish(mut self) -> (Vec<R>, Vec<TypeId>) {
        let mut list = List::new();
        for member in &self.members {
            inherit(&mut list, &self.finished[member]);
        }
        list.retain(|(id, _)| !self.members.contains(id));
        let chosen = (list.iter()).filter_map(|&(_, index)| self.constructors[index].take());
        (chosen.collect(), self.met)
    }
}

impl<R: Requirement> Requirer for Resolver<R> {
    fn require<T: Component>(&mut self, make: fn() -> T) {
        self.expand(TypeInfo::of::<T>(), T::list_required);
        self.add_direct(TypeId::of::<T>(), R::new(make));
    }
}
