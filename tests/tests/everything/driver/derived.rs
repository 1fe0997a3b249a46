//! Derived data, and the brute force that it must agree with.

use super::{edit::Lurker, society::Badge, store::Store};
use crate::values::*;
use pagemark::all::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Lists the holders of each value of `Kept` with their badges, so that order counts too.
struct Roll;

impl Total for Roll {
    type Data = (Entity, &'static Kept, Option<&'static Badge>);
    type Filter = Without<Lurker>;
    type Key = u8;
    type Value = Vec<(Entity, Option<u8>)>;

    fn part((entity, kept, badge): (Entity, &Kept, Option<&Badge>)) -> (u8, Self::Value) {
        (kept.get(), vec![(entity, badge.map(|it| it.0))])
    }

    fn combine(a: &Self::Value, b: &Self::Value) -> Self::Value {
        [&a[..], b].concat()
    }
}

pub fn check_totals(world: &World, store: &Store) {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (&entity, row) in &store.rows[0] {
        if store.is_enabled(entity) && store.alive[&entity].is_none_or(|part| part.role != 1) {
            let badge = store.ties.badges.get(&entity).copied();
            groups.entry(row.value()).or_default().push((entity, badge));
        }
    }
    let mut expected = Vec::from_iter(&groups);
    expected.sort_by_key(|(_, members)| members[0].0);
    assert_eq!(Vec::from_iter(world.totals::<Roll>().iter()), expected);
}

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
