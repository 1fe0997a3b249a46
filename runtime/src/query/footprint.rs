//! Which rows a query can touch, and whether two queries can meet.

use std::any::TypeId;

use super::{
    condition::Condition,
    disabled::{fetches_has_disabled, tests_disabled},
    plan::{Term, Usage},
};
use crate::{
    component::{Disabled, TypeKey},
    world::inspection::Need,
};

/// The components that a query reads or writes, and the entities on which it may.
#[derive(Clone)]
pub(crate) struct Footprint {
    uses: Vec<Term>,
    condition: Condition,
    fetches_has_disabled: bool,
    /// The transient types that it mentions in any way.
    pub transients: Vec<TypeKey>,
}

/// How close two queries come to each other on the types that one of them writes.
pub(crate) enum Overlap {
    /// They share no memory.
    None,
    /// Their rows differ, but may be in one column or share its bookkeeping.
    Columns,
    /// Both may use one entity's value of this type.
    Rows(TypeKey),
}

impl Footprint {
    pub(super) fn new(terms: &[Term], condition: &Condition) -> Self {
        let mut uses = terms.to_vec();
        uses.retain(|term| term.usage != Usage::Presence);
        let mut transients =
            Vec::from_iter(terms.iter().map(|it| it.key).filter(|it| it.transient));
        condition.for_each_leaf(&mut |leaf| {
            transients.extend(leaf.demand().map(|it| it.0).filter(|it| it.transient));
            if let Condition::Newer(key, _) = *leaf {
                let usage = Usage::Read;
                uses.push(Term { key, usage });
            }
        });
        Self {
            uses,
            condition: condition.clone(),
            fetches_has_disabled: fetches_has_disabled(terms),
            transients,
        }
    }

    pub fn writes(&self) -> impl Iterator<Item = TypeKey> {
        let written = self.uses.iter().filter(|term| term.usage == Usage::Write);
        written.map(|term| term.key)
    }

    /// Each type that it uses, and whether it writes it.
    #[cfg(feature = "rayon")]
    pub fn types(&self) -> impl Iterator<Item = (TypeId, bool)> {
        (self.uses.iter()).map(|term| (term.key.id, term.usage == Usage::Write))
    }

    pub fn for_each_stamp_use(&self, visit: &mut dyn FnMut(TypeId, Need)) {
        super::stamp_uses::for_each(&self.uses, &self.condition, visit);
    }

    pub fn overlap(&self, other: &Self) -> Overlap {
        let contested = || {
            let ours = self.writes().filter(|key| other.uses(key.id));
            ours.chain(other.writes().filter(|key| self.uses(key.id)))
        };
        let Some(first) = contested().next() else {
            return Overlap::None;
        };
        // `Disabled` can keep two queries apart only if just one of them skips it.
        let enabled = Condition::Lacks(TypeKey::of::<Disabled>());
        let all = [&self.condition, &other.condition, &enabled];
        let both = &all[..2 + usize::from(self.skips_disabled() != other.skips_disabled())];
        if !contested().any(|key| key.is_pooled()) && !can_hold(both, |key| !key.sparse) {
            Overlap::None
        } else if can_hold(both, |_| true) {
            Overlap::Rows(first)
        } else {
            Overlap::Columns
        }
    }

    fn skips_disabled(&self) -> bool {
        !self.fetches_has_disabled && !tests_disabled(&self.condition)
    }

    fn uses(&self, id: TypeId) -> bool {
        self.uses.iter().any(|term| term.key.id == id)
    }
}

/// That an entity has, or lacks, a component.
type Fact = (TypeId, bool);

impl Condition {
    pub(super) fn for_each_leaf(&self, visit: &mut impl FnMut(&Self)) {
        match self {
            Self::All(members) | Self::Any(members) => members
                .iter()
                .for_each(|member| member.for_each_leaf(visit)),
            leaf => visit(leaf),
        }
    }

    /// What a leaf needs of an entity.
    pub(super) fn demand(&self) -> Option<(TypeKey, bool)> {
        match *self {
            Self::Has(key) | Self::Newer(key, _) => Some((key, true)),
            Self::Lacks(key) => Some((key, false)),
            Self::All(_) | Self::Any(_) => None,
        }
    }
}

/// Whether one entity can meet all the `conditions`, judging only by the types that `counts`.
fn can_hold(conditions: &[&Condition], counts: fn(TypeKey) -> bool) -> bool {
    let mut facts = Vec::new();
    for condition in conditions {
        condition.for_each_leaf(&mut |leaf| {
            let demand = leaf.demand().filter(|&(key, _)| counts(key));
            facts.extend(demand.map(|(key, has)| (key.id, has)));
        });
    }
    // Only a type that is both demanded and refused can contradict. Taking the rest as met keeps
    // wide `Or`s from multiplying the search.
    let disputed = |id| facts.contains(&(id, true)) && facts.contains(&(id, false));
    Search { disputed }.holds(conditions.to_vec(), Vec::new())
}

struct Search<D> {
    disputed: D,
}

impl<D: Fn(TypeId) -> bool> Search<D> {
    /// Whether all of `open` can hold beside `facts`. Choices come last, when most is known.
    fn holds(&self, mut open: Vec<&Condition>, mut facts: Vec<Fact>) -> bool {
        let mut choices = Vec::new();
        while let Some(condition) = open.pop() {
            match (condition, condition.demand()) {
                (Condition::All(members), _) => open.extend(members),
                (_, Some((key, has))) if (self.disputed)(key.id) => {
                    if facts.contains(&(key.id, !has)) {
                        return false;
                    }
                    facts.push((key.id, has));
                }
                (_, Some(_)) => {}
                (_, None) => choices.push(condition),
            }
        }
        choices.retain(|choice| !self.is_met(choice, &facts));
        let Some(Condition::Any(members)) = choices.pop() else {
            return true;
        };
        members
            .iter()
            .any(|member| self.holds([&choices[..], &[member]].concat(), facts.clone()))
    }

    fn is_met(&self, condition: &Condition, facts: &[Fact]) -> bool {
        match condition {
            Condition::All(members) => members.iter().all(|member| self.is_met(member, facts)),
            Condition::Any(members) => members.iter().any(|member| self.is_met(member, facts)),
            leaf => leaf.demand().is_some_and(|(key, has)| {
                !(self.disputed)(key.id) || facts.contains(&(key.id, has))
            }),
        }
    }
}
