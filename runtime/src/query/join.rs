//! Which types a feed must follow to hear of every change to what a query yields.

use super::{QueryData, QueryFilter, QueryState, condition::Condition, data::Fetch, plan::Usage};
use crate::{
    component::{DISABLED, TypeKey},
    world::joined::{Join, JoinedTypes},
};

impl<D: QueryData + 'static, F: QueryFilter + 'static> Join for QueryState<D, F> {
    fn types() -> JoinedTypes {
        let mut terms = Vec::new();
        D::Fetch::list_terms(&mut terms);
        let condition = Condition::all_of([D::Fetch::condition(), F::condition()]);
        let (mut values, mut markers) = (Vec::new(), vec![DISABLED]);
        for term in terms {
            match term.usage {
                Usage::Presence => markers.push(term.key.id),
                _ => values.push(term.key),
            }
        }
        condition.for_each_leaf(&mut |leaf| match *leaf {
            Condition::Newer(key, _) => values.push(key),
            _ => markers.extend(leaf.demand().map(|(key, _)| key.id)),
        });
        values.sort_unstable_by_key(|key| (key.name, key.id));
        values.dedup_by_key(|key| key.id);
        markers.sort_unstable();
        markers.dedup();
        markers.retain(|&id| values.iter().all(|key| key.id != id));
        JoinedTypes {
            needs_value: needs_one_of(&values, &condition),
            values,
            markers,
        }
    }
}

/// Whether an entity that meets `condition` is sure to have one of `types`.
fn needs_one_of(types: &[TypeKey], condition: &Condition) -> bool {
    match condition {
        Condition::Has(key) | Condition::Newer(key, _) => types.iter().any(|it| it.id == key.id),
        Condition::Lacks(_) => false,
        Condition::All(members) => members.iter().any(|it| needs_one_of(types, it)),
        Condition::Any(members) => members.iter().all(|it| needs_one_of(types, it)),
    }
}
