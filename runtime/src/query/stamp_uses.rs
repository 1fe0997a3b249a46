//! Which stamps a query needs, for the inspector.

use std::any::TypeId;

use super::{
    condition::Condition,
    plan::{Term, Usage},
};
use crate::{component::change::Signal, world::inspection::Need};

/// Shows each type whose stamps a query needs, and what for. It may show a pair twice.
pub(super) fn for_each(terms: &[Term], condition: &Condition, visit: &mut dyn FnMut(TypeId, Need)) {
    let refs = terms.iter().filter(|term| term.usage == Usage::ReadStamps);
    refs.for_each(|term| visit(term.key.id, Need::Ref));
    match condition {
        Condition::Newer(key, Signal::Added) => visit(key.id, Need::AddedFilter),
        Condition::Newer(key, Signal::Changed) => visit(key.id, Need::ChangedFilter),
        Condition::All(members) | Condition::Any(members) => {
            members
                .iter()
                .for_each(|member| for_each(&[], member, visit));
        }
        Condition::Has(_) | Condition::Lacks(_) => {}
    }
}
