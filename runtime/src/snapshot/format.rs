//! The shape of a snapshot, which `docs/snapshots.md` describes.
//!
//! Whatever must be read in order is a tuple, as some formats reorder the fields of a struct.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::base::entity::Entity;

pub(super) const MAGIC: &str = "pagemark";

/// That of `World::snapshot`. Its shape is fixed.
pub(super) const VERSION: u32 = 1;

/// The magic word, the version, the layout, the sections, and the actors.
pub(super) const PARTS: usize = 4 + Section::ALL.len();

/// The version of the schema, every id, and where it is.
#[derive(Serialize, Deserialize)]
pub(super) struct Layout<'w> {
    /// `Schema::VERSION`.
    pub schema: u32,
    /// In the order of iteration.
    pub tables: Vec<TableLayout<'w>>,
    /// The ids to hand out next, last first.
    pub free: Cow<'w, [Entity]>,
    /// The indexes that are never handed out again.
    pub retired: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct TableLayout<'w> {
    pub components: Vec<Cow<'w, str>>,
    pub entities: Cow<'w, [Entity]>,
}

/// A list of pairs, each of a type's name and its values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Section {
    /// A value for each row of each table that has the type.
    Columns,
    /// Pairs of an entity and its value.
    Sparse,
    /// One value.
    Resources,
    /// Triples of an actor, a position in its wait, and what it watches there.
    Waits,
    /// The unread ones. Format 1 lacks this section.
    Messages,
}

impl Section {
    pub const ALL: [Self; 4] = [Self::Columns, Self::Sparse, Self::Resources, Self::Waits];

    pub fn title(self) -> &'static str {
        match self {
            Self::Columns => "the components",
            Self::Sparse => "the sparse components",
            Self::Resources => "the resources",
            Self::Waits => "the waits",
            Self::Messages => "the messages",
        }
    }

    /// Two types may have the same name if their namespaces differ.
    pub fn namespace(self) -> Self {
        if self == Self::Sparse {
            Self::Columns
        } else {
            self
        }
    }
}
