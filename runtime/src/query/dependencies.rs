//! Which types decide what a query gives, for a reader that follows it.

use super::{
    Assemble, Assembled, QueryData, QueryFilter, QueryState,
    combine::{AtLeastOne, IsSome},
    condition::Condition,
    data::{Fetch, Ids, Values},
    plan::Usage,
};
use crate::{
    component::{Disabled, Tracked, TypeKey},
    world::joined::{Join, JoinedTypes},
};

/// A type is in each list at most once.
#[derive(Default)]
pub(crate) struct Dependencies {
    /// The types that the data mentions.
    pub named: Vec<TypeKey>,
    /// The types whose values or stamps are read.
    read: Vec<TypeKey>,
    /// The types whose presence can decide whether an entity matches.
    pub tested: Vec<TypeKey>,
    /// Those of them that every match has.
    pub required: Vec<TypeKey>,
}

impl Dependencies {
    pub fn of<D: QueryData, F: QueryFilter>() -> Self {
        let mut terms = Vec::new();
        D::Fetch::list_terms(&mut terms);
        let mut this = Self::default();
        for term in terms {
            add(&mut this.named, term.key);
            if !matches!(term.usage, Usage::Presence) {
                add(&mut this.read, term.key);
            }
        }
        add(&mut this.tested, TypeKey::of::<Disabled>());
        this.add_condition(&D::Fetch::condition(), true);
        this.add_condition(&F::condition(), true);
        this
    }

    fn add_condition(&mut self, condition: &Condition, must_hold: bool) {
        if let Condition::Newer(key, _) = *condition {
            add(&mut self.read, key);
        }
        if let Condition::All(members) | Condition::Any(members) = condition {
            let must_hold = must_hold && matches!(condition, Condition::All(_));
            (members.iter()).for_each(|member| self.add_condition(member, must_hold));
        } else if let Some((key, has)) = condition.demand() {
            add(&mut self.tested, key);
            if has && must_hold {
                add(&mut self.required, key);
            }
        }
    }
}

impl<D: QueryData + 'static, F: QueryFilter + 'static> Join for QueryState<D, F> {
    fn types() -> JoinedTypes {
        let all = Dependencies::of::<D, F>();
        let mut values = all.read;
        values.sort_unstable_by_key(|key| (key.name, key.id));
        let mut markers = Vec::from_iter(all.named.iter().chain(&all.tested).map(|key| key.id));
        markers.sort_unstable();
        markers.dedup();
        markers.retain(|&id| values.iter().all(|key| key.id != id));
        let condition = Condition::all_of([D::Fetch::condition(), F::condition()]);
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

fn add(keys: &mut Vec<TypeKey>, key: TypeKey) {
    if keys.iter().all(|known| known.id != key.id) {
        keys.push(key);
    }
}

/// A fetch that gives no value of an untracked type.
pub trait TrackedFetch {}

impl TrackedFetch for Ids<'_> {}
impl<T: Tracked, U> TrackedFetch for Values<'_, T, U> {}
impl<F> TrackedFetch for IsSome<F> {}
impl<F: TrackedFetch> TrackedFetch for Option<F> {}
impl<F: TrackedFetch> TrackedFetch for AtLeastOne<F> {}
impl<'w, D: Assemble<Tuple: QueryData<Fetch<'w>: TrackedFetch>>> TrackedFetch for Assembled<'w, D> {}

macro_rules! tracked_tuple {
    ($($F:ident $_U:ident $_index:tt),*) => {
        impl<$($F: TrackedFetch),*> TrackedFetch for ($($F,)*) {}
    };
}

crate::base::tuples::for_each_tuple!(tracked_tuple);
