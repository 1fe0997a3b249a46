//! Why a world cannot be saved or loaded.

use std::{fmt, io};

use thiserror::Error;

use crate::base::entity::{BadId, Entity};

/// Why `World::save` failed, or [`World::snapshot`](crate::World::snapshot) refused.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The world has values or empty tables of types that the schema neither saves nor skips.
    #[error("the schema does not list `{}`; in its `register`, save a component with `component`, a resource with `resource` and both sides of a relationship with `relationship`, or leave it out with `skip`", .types.join("`, `"))]
    #[non_exhaustive]
    Unregistered {
        /// Their Rust paths, sorted.
        types: Vec<&'static str>,
    },
    /// An actor waits for something that the schema has no name for.
    #[error(
        "an actor has a `Wait::{method}::<{ty}>`; in the schema's `register`, give that a name with `wait_{method}`"
    )]
    #[non_exhaustive]
    UnregisteredWait {
        /// The method of [`Wait`](crate::Wait).
        method: &'static str,
        /// The Rust path of the watched type.
        ty: &'static str,
    },
    /// Part of the world's state is out of it, as inside a `resource_scope` or a turn, or is still in
    /// its [queue of commands](crate::World::flush). Or the sides of a saved relationship disagree, as
    /// they can in the hooks and observers of an edit.
    #[error(
        "a world cannot be saved inside a turn or the `resource_scope` of a saved resource, or while the sides of a relationship disagree, as they can in a hook or an observer; do it before or after, and `flush` its queued commands first"
    )]
    Busy,
    /// A value would not come back as it is, or its `Serialize` failed.
    #[error("the values of \"{name}\" (`{ty}`) cannot be saved: {cause}")]
    #[non_exhaustive]
    Unwritable {
        /// The type's name in the schema.
        name: String,
        /// Its Rust path.
        ty: &'static str,
        /// Why, for people to read.
        cause: String,
    },
    /// The writer failed. What it has taken is not a whole save.
    #[error("the save could not be written: {cause}")]
    #[non_exhaustive]
    Io {
        /// That of the writer's error.
        kind: io::ErrorKind,
        /// Its message.
        cause: String,
    },
}

/// Why a save or a snapshot was refused. No world comes of it.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The input is of another kind: it does not start as a save or a snapshot does.
    #[error("the input could not be read as a world that pagemark saved: {cause}")]
    #[non_exhaustive]
    NotASnapshot {
        /// What was found, for people to read.
        cause: String,
    },
    /// A later release of pagemark wrote it.
    #[error(
        "the saved world has format version {version}, which is newer than those that can be read here; open it with a later release"
    )]
    #[non_exhaustive]
    Newer {
        /// The version of its format.
        version: u32,
    },
    /// It was saved under another [`Schema::VERSION`](super::Schema::VERSION).
    #[error(
        "the world was saved under version {version} of the schema; load it with that version, and convert the world"
    )]
    #[non_exhaustive]
    OtherSchema {
        /// The version in the input.
        version: u32,
    },
    /// The format gave an error: its reader failed, the input is cut short or damaged, or a type's
    /// fields have changed. After an I/O error, the file itself may be whole.
    #[error("{}", describe_unreadable(.name.as_deref(), .cause))]
    #[non_exhaustive]
    Unreadable {
        /// The name of the type whose values were being read, if any.
        name: Option<String>,
        /// Where it was and the format's message, for people to read.
        cause: String,
    },
    /// The schema has no type of this name.
    #[error(
        "the saved world has the unknown type \"{name}\"; register a type of the same kind under that name, convert it with `component_from` or `resource_from`, or `ignore` it"
    )]
    #[non_exhaustive]
    UnknownType {
        /// The name in the input.
        name: String,
    },
    /// An id, or another with its index, appears twice.
    #[error("the saved world is corrupt: the index of entity {entity} appears twice")]
    #[non_exhaustive]
    RepeatedId {
        /// The second of the two.
        entity: Entity,
    },
    /// An id's index is beyond the number of ids in the input.
    #[error(
        "the saved world is corrupt: entity {entity} is beyond the ids that it lists, or a lower index is missing"
    )]
    #[non_exhaustive]
    IdOutOfRange {
        /// The id.
        entity: Entity,
    },
    /// The parts of the input contradict each other.
    #[error("the saved world is corrupt: {cause}")]
    #[non_exhaustive]
    Corrupt {
        /// How.
        cause: String,
    },
    /// The file has values under two names that the schema loads as one type.
    #[error(
        "the saved world has both \"{first}\" and \"{second}\", which the schema loads as `{ty}`; load one as a type of its own, and convert it afterwards"
    )]
    #[non_exhaustive]
    Ambiguous {
        /// One name.
        first: String,
        /// The other.
        second: String,
        /// The Rust path of the type.
        ty: &'static str,
    },
    /// `World::load` was given what [`World::snapshot`](crate::World::snapshot) wrote.
    #[error(
        "the input is of another kind, a snapshot of format 1; open it with `Schema::load` or `Loaded`, in the serde format that wrote it"
    )]
    FormatOne,
    /// The input ends before the save does.
    #[error("the save is cut short: it ends after {length} bytes")]
    #[non_exhaustive]
    CutShort {
        /// How many bytes there were.
        length: u64,
    },
    /// The bytes are not those that were saved.
    #[error("the save is damaged: its checksum does not match")]
    Damaged,
    /// The save expands past the limit. Nothing of it was parsed.
    #[error(
        "the save expands to {size} bytes, which is over the limit of {limit}; if you trust it, raise that with `World::load_with_limit`"
    )]
    #[non_exhaustive]
    TooLarge {
        /// The lowest limit that admits it.
        size: u64,
        /// The limit that it was given.
        limit: u64,
    },
    /// The reader of `World::load` failed. The file itself may be whole.
    #[error("the save could not be read: {cause}")]
    #[non_exhaustive]
    Io {
        /// That of the reader's error.
        kind: io::ErrorKind,
        /// Its message.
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

fn describe_unreadable(name: Option<&str>, cause: &str) -> String {
    match name {
        Some(name) => format!(
            "the values of \"{name}\" could not be read: {cause}; unless that is an I/O error, the input does not fit the type's fields: give a new field `#[serde(default)]`, or convert the old type with `component_from` or `resource_from`"
        ),
        None => format!(
            "the saved world could not be read: {cause}; unless that is an I/O error, the input is not what was saved, or a type's fields have changed"
        ),
    }
}
