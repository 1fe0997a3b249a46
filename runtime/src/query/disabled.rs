//! Which queries leave out disabled entities.

use std::{any::TypeId, marker::PhantomData};

use super::{
    QueryFilter,
    condition::Condition,
    filter::Filter,
    plan::{Term, Usage},
};
use crate::component::{Component, DISABLED, TypeKey};

/// A filter that passes every entity. `Allow<Disabled>` makes a query include the
/// [`Disabled`](crate::entity::Disabled) ones.
#[derive(Debug)]
pub struct Allow<T>(PhantomData<T>);

impl<T: Component> QueryFilter for Allow<T> {}

impl<T: Component> Filter for Allow<T> {
    const BY_TABLE: bool = true;

    fn condition() -> Condition {
        if TypeId::of::<T>() != DISABLED {
            return Condition::ALWAYS;
        }
        let key = TypeKey::of::<T>();
        Condition::Any(vec![Condition::Has(key), Condition::Lacks(key)])
    }
}

/// Whether a query leaves out the disabled entities: it does unless it tests for `Disabled`, or
/// fetches `Has` of it.
pub(super) fn skips_disabled(terms: &[Term], condition: &Condition) -> bool {
    !fetches_has_disabled(terms) && !tests_disabled(condition)
}

#[inline]
pub(super) fn fetches_has_disabled(terms: &[Term]) -> bool {
    (terms.iter()).any(|term| term.usage == Usage::Presence && term.key.id == DISABLED)
}

pub(super) fn tests_disabled(condition: &Condition) -> bool {
    let mut is_tested = false;
    condition.for_each_leaf(&mut |leaf| {
        is_tested |= leaf.demand().is_some_and(|(key, _)| key.id == DISABLED);
    });
    is_tested
}
