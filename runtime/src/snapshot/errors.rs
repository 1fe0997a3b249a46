//! Why a world cannot be saved or loaded.

use std::{error::Error, fmt};

use super::format::VERSION;
use crate::base::entity::{BadId, Entity};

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
                "the schema does not list `{}`; in its `register`, save a component with `component` and a resource with `resource`, or leave it out with `skip`",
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
    /// The input does not start as a snapshot does.
    #[non_exhaustive]
    NotASnapshot {
        /// What was found, for people to read.
        cause: String,
    },
    /// A later release of pagemark wrote it.
    #[non_exhaustive]
    Newer {
        /// The version of its format.
        version: u32,
    },
    /// It was saved under another [`Schema::VERSION`](super::Schema::VERSION).
    #[non_exhaustive]
    OtherSchema {
        /// The version in the snapshot.
        version: u32,
    },
    /// The format gave an error: its reader failed, the input is cut short or damaged, or a type's
    /// fields have changed. After an I/O error, the file itself may be whole.
    #[non_exhaustive]
    Unreadable {
        /// The name of the type whose values were being read, if any.
        name: Option<String>,
        /// Where it was and the format's message, for people to read.
        cause: String,
    },
    /// The schema has no type of this name.
    #[non_exhaustive]
    UnknownType {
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
            Self::NotASnapshot { cause } => write!(
                f,
                "the input could not be read as a pagemark snapshot: {cause}"
            ),
            Self::OtherSchema { version } => write!(
                f,
                "the snapshot was saved under version {version} of the schema; load it with that version, and convert the world"
            ),
            Self::Newer { version } => write!(
                f,
                "the snapshot has format version {version}, which is newer than {VERSION}; open it with a later release"
            ),
            Self::Unreadable {
                name: Some(name),
                cause,
            } => write!(
                f,
                "the values of \"{name}\" could not be read: {cause}; unless that is an I/O error, the input does not fit the type's fields"
            ),
            Self::Unreadable { name: None, cause } => write!(
                f,
                "the snapshot could not be read: {cause}; unless that is an I/O error, the input is not what was saved, or a type's fields have changed"
            ),
            Self::UnknownType { name } => write!(
                f,
                "the snapshot has the unknown type \"{name}\"; register a type under that name"
            ),
            Self::RepeatedId { entity } => write!(
                f,
                "the snapshot is corrupt: the index of entity {entity} appears twice"
            ),
            Self::IdOutOfRange { entity } => write!(
                f,
                "the snapshot is corrupt: entity {entity} is beyond the ids that it lists, or a lower index is missing"
            ),
            Self::Corrupt { cause } => write!(f, "the snapshot is corrupt: {cause}"),
        }
    }
}

impl Error for LoadError {}
