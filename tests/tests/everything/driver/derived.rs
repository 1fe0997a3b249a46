//! Derived data, and the brute force that it must agree with.

use super::{society::Badge, store::Store};
use pagemark::all::*;
use serde::{Deserialize, Serialize};

/// The badges of an entity's ancestors, from the root down, and its own.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[component(history)]
pub struct Pedigree(Vec<u8>);

impl Inherit for Pedigree {
    type Local = Badge;
    type Along = ChildOf;

    fn inherit(parent: Option<&Self>, badge: &Badge) -> Self {
        let above = parent.map_or(&[][..], |it| &it.0);
        Self([above, &[badge.0]].concat())
    }
}

/// Holds right after `propagate`.
pub fn check_pedigrees(world: &World, Store { ties, .. }: &Store) {
    for &entity in ties.badges.keys() {
        let lineage = ties.family.lineage(entity);
        let mut expected = Vec::from_iter(lineage.filter_map(|it| ties.badges.get(&it).copied()));
        expected.reverse();
        assert_eq!(
            world.get::<Pedigree>(entity).unwrap().0,
            expected,
            "{entity:?}"
        );
    }
}
