//! The types that an entity or a bundle has, as the hooks of an edit go through them.

use super::{
    Parts, Storage, Visitor,
    bundle::{Bundle, Shape},
};
use crate::{
    base::entity::{Entity, Location},
    component::{Component, TypeInfo},
};

/// Types, in the order that their hooks run.
pub(crate) type Members = Vec<&'static TypeInfo>;

impl Visitor for Members {
    #[inline(always)]
    fn visit<T: Component>(&mut self) {
        self.push(TypeInfo::of::<T>());
    }
}

/// Appends the types of `P`.
#[inline]
pub(crate) fn list_parts<P: Parts>(members: &mut Members) {
    P::visit(members);
}

/// The types of `B`.
pub(crate) fn list_bundle<B: Bundle>() -> Members {
    fn list<B, S: Shape<B>>(_: &S) -> Members {
        let mut members = Members::new();
        list_parts::<S::Parts>(&mut members);
        members
    }
    list(&B::shape())
}

impl Storage {
    /// Whether the entity, which is at `location`, has a value of `ty`.
    #[inline]
    pub(crate) fn has(&self, ty: &TypeInfo, entity: Entity, location: Location) -> bool {
        self.find(ty.id, ty.sparse, entity, location).is_some()
    }

    /// Appends the types of the entity at `location` that have hooks, and with `all` the others too.
    ///
    /// Those in tables come first, in the order that they were first used, and then the sparse ones, by
    /// name. Unlike the order of the sets, that is the same after a rewind or a load.
    pub(crate) fn list_members(&self, location: Location, all: bool, members: &mut Members) {
        let table = &self.tables[location.table];
        if let Some(hooked) = &table.hooked {
            members.extend_from_slice(hooked);
        }
        if all {
            let types = table.columns().iter().map(|column| column.ty().info());
            members.extend(types.filter(|ty| !ty.hooks.any()));
        }
        let in_tables = members.len();
        table.presences.for_each_set(location.row as usize, |set| {
            let ty = self.sparse[set].column().ty().info();
            members.extend((all || ty.hooks.any()).then_some(ty));
        });
        members[in_tables..].sort_by_key(|ty| ((ty.name)(), ty.id));
    }
}
