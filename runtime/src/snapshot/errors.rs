//! Why a world cannot be saved or loaded.

use std::{error::Error, fmt};

use super::format::VERSION;
use crate::entity::{BadId, Entity};

/// Why [`World::snapshot`](crate::World::snapshot) refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SaveError {
    /// The world has values or empty tables of types that the schema neither saves nor skips.
    #[non_exhaustive]
    Unregistered {
        /// Their Rust paths, sorted.
        types: Vec<&'static str>,
    },
    /// An actor waits for something that the schema has no name for.
    #[non_exhaustive]
    UnregisteredWait {
        /// The method of [`Wait`](crate::Wait).
        method: &'static str,
        /// The Rust path of the watched type.
        ty: &'static str,
    },
    /// Part of the world's state is out of it, as inside a `resource_scope` or a turn.
    Busy,
}

impl fmt::Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unregistered { types } => write!(
                f,
                "the schema does not list `{}`; in its `register`, save each with `component` or `resource`, or leave it out with `skip`",
                types.join("`, `")
            ),
            Self::UnregisteredWait { method, ty } => write!(
                f,
                "an actor has a `Wait::{method}::<{ty}>`; in the schema's `register`, give that a name with `wait_{method}`"
            ),
            Self::Busy => f.write_str(
                "a world cannot be saved inside a turn, or the `resource_scope` of a saved resource; do it before or after",
            ),
        }
    }
}

impl Error for SaveError {}

/// Why a snapshot was refused. No world comes of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadError {
    /// The input starts with another string than a snapshot does, or with version 0. Input of
    /// another shape is [`Unreadable`](Self::Unreadable).
    NotASnapshot,
    /// A later release of pagemark wrote it.
    #[non_exhaustive]
    Newer {
        /// The version of its format.
        version: u32,
    },
    /// The format gave an error: the input is cut short or damaged, or a type's fields have changed.
    #[non_exhaustive]
    Unreadable {
        /// What was being read.
        part: String,
        /// The format's message.
        cause: String,
    },
    /// The schema has no type of this name.
    #[non_exhaustive]
    UnknownType {
        /// The name in the snapshot.
        name: String,
    },
    /// A component was sparse when it was saved and is not now, or the reverse.
    #[non_exhaustive]
    StorageChanged {
        /// The name in the snapshot.
        name: String,
    },
    /// An id, or another with its index, appears twice.
    #[non_exhaustive]
    RepeatedId {
        /// The second of the two.
        entity: Entity,
    },
    /// An id's index is beyond the number of ids in the snapshot.
    #[non_exhaustive]
    IdOutOfRange {
        /// The id.
        entity: Entity,
    },
    /// The parts of the snapshot contradict each other.
    #[non_exhaustive]
    Corrupt {
        /// How.
        cause: String,
    },
}

impl LoadError {
    pub(crate) fn corrupt(cause: impl fmt::Display) -> Self {
        Self::Corrupt {
            cause: cause.to_string(),
        }
    }
}

impl From<BadId> for LoadError {
    fn from(bad: BadId) -> Self {
        match bad {
            BadId::Repeated(entity) => Self::RepeatedId { entity },
            BadId::OutOfRange(entity) => Self::IdOutOfRange { entity },
            BadId::RetiredOutOfRange(index) => Self::corrupt(format_args!(
                "the retired index {index} is beyond the ids that it lists"
            )),
        }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotASnapshot => f.write_str("this is not a pagemark snapshot"),
            Self::Newer { version } => write!(
                f,
                "the snapshot has format version {version}, which is newer than {VERSION}; open it with a later release"
            ),
            Self::Unreadable { part, cause } => write!(
                f,
                "the snapshot is truncated or malformed in {part}: {cause}"
            ),
            Self::UnknownType { name } => write!(
                f,
                "the snapshot has the unknown type \"{name}\"; register a type under that name"
            ),
            Self::StorageChanged { name } => write!(
                f,
                "\"{name}\" was saved with another `storage` than it has now; load it as a type with the old one"
            ),
            Self::RepeatedId { entity } => write!(
                f,
                "the snapshot is corrupt: the index of entity {entity} appears twice"
            ),
            Self::IdOutOfRange { entity } => write!(
                f,
                "the snapshot is corrupt: entity {entity} is beyond the ids that it lists"
            ),
            Self::Corrupt { cause } => write!(f, "the snapshot is corrupt: {cause}"),
        }
    }
}

impl Error for LoadError {}
