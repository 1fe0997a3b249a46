//! Finds where two worlds differ.

use std::{cmp::Ordering, fmt};

use serde::{Deserialize, Serialize};

use super::TypeHashes;
use crate::base::entity::Entity;

/// The hash of every checked value at one moment. After a desync, serialise one peer's and compare
/// it with the other's. Its serialised form, like the hashes, may change between releases.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    types: Vec<TypeReport>,
}

/// A report has a hash for every value, so this only counts those of each type.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = self.types.iter().map(|ty| (&ty.name, ty.hashes.len()));
        f.write_str("Report ")?;
        f.debug_map().entries(counts).finish()
    }
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct TypeReport {
    name: String,
    /// Ascending. A resource's is under `Entity::PLACEHOLDER`.
    hashes: Vec<(Entity, u64)>,
}

/// The first place where two [`Report`]s differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The name that the type was listed under.
    pub name: String,
    /// The lowest entity on which the type differs. `None` for a resource, and with
    /// [`Mismatch::Types`].
    pub entity: Option<Entity>,
    /// How it differs.
    pub mismatch: Mismatch,
}

/// How two reports differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mismatch {
    /// Both have a value, but not the same.
    Values,
    /// Only the first has a value.
    OnlyInFirst,
    /// Only the second has a value.
    OnlyInSecond,
    /// They do not list the same types in the same order.
    Types,
}

impl Report {
    pub(super) fn of(types: &[TypeHashes]) -> Self {
        let of_type = |ty: &TypeHashes| {
            let owner = |entity| {
                if ty.is_resource {
                    Entity::PLACEHOLDER
                } else {
                    entity
                }
            };
            TypeReport {
                name: ty.name.into(),
                hashes: ty
                    .by_owner
                    .iter()
                    .map(|(e, &hash)| (owner(e), hash))
                    .collect(),
            }
        };
        Self {
            types: types.iter().map(of_type).collect(),
        }
    }

    /// The first type, in the order listed, whose values differ from those of `second`.
    #[must_use]
    pub fn first_difference(&self, second: &Self) -> Option<Difference> {
        let (first, second) = first_unequal(&self.types, &second.types)?;
        let (owner, mismatch) = match first.zip(second) {
            Some((first, second)) if first.name == second.name => {
                let (owner, mismatch) = first.difference(second)?;
                (Some(owner), mismatch)
            }
            _ => (None, Mismatch::Types),
        };
        Some(Difference {
            name: first.or(second)?.name.clone(),
            entity: owner.filter(|&owner| owner != Entity::PLACEHOLDER),
            mismatch,
        })
    }
}

impl TypeReport {
    fn difference(&self, second: &Self) -> Option<(Entity, Mismatch)> {
        Some(match first_unequal(&self.hashes, &second.hashes)? {
            (Some(first), Some(second)) => match first.0.cmp(&second.0) {
                Ordering::Less => (first.0, Mismatch::OnlyInFirst),
                Ordering::Equal => (first.0, Mismatch::Values),
                Ordering::Greater => (second.0, Mismatch::OnlyInSecond),
            },
            (Some(first), None) => (first.0, Mismatch::OnlyInFirst),
            (None, second) => (second?.0, Mismatch::OnlyInSecond),
        })
    }
}

fn first_unequal<'a, T: Eq>(a: &'a [T], b: &'a [T]) -> Option<(Option<&'a T>, Option<&'a T>)> {
    (0..a.len().max(b.len()))
        .map(|index| (a.get(index), b.get(index)))
        .find(|(a, b)| a != b)
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.name)?;
        if let Some(entity) = self.entity {
            write!(f, " of entity {entity}")?;
        }
        f.write_str(match self.mismatch {
            Mismatch::Values => " has different values",
            Mismatch::OnlyInFirst => " exists only in the first report",
            Mismatch::OnlyInSecond => " exists only in the second report",
            Mismatch::Types => " is not listed at the same place in both",
        })
    }
}
