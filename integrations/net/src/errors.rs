//! What can go wrong on each side.

use pagemark::Entity;

use crate::channel::MAX_MESSAGE;

/// Why [`Replica::receive`](crate::Replica::receive) cannot go on. It gives the same error from then on.
/// To recover, make a new `Replica` and a new world.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReceiveError {
    /// A message fails its checksum, or is malformed. None of it was applied.
    #[error("a replication message is damaged")]
    Damaged,
    /// A message is longer than any that a [`Replicator`](crate::Replicator) sends.
    #[error("a replication message is longer than the limit of {MAX_MESSAGE} bytes")]
    TooLarge,
    /// The other side has other names, another order or another `VERSION` in its schema, or another protocol.
    #[error("the server and the client have different schemas; build both with the same one")]
    OtherSchema,
    /// A value does not fit the type that this side lists under its name. None of its message was applied.
    #[error("cannot read `{name}`: {reason}; give it the same type on the server and the client")]
    #[non_exhaustive]
    Value {
        /// The name in the schema.
        name: &'static str,
        /// What the deserializer said.
        reason: String,
    },
    /// The world was rewound past an update, or is not the world that had it.
    #[error("the world was rewound past an update, or is another world; predict in a second world")]
    Rewound,
    /// An earlier call panicked, perhaps in a hook or an observer, and left an update half applied.
    #[error("a panic left an update half applied")]
    Interrupted,
}

/// Why an entity or a resource is held back. Clients keep what they had of it, and the server tries
/// again when it next changes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// A value cannot be serialized, or cannot be read back.
    #[error("cannot send `{name}`{}: {reason}", of(*entity))]
    #[non_exhaustive]
    Value {
        /// The name in the schema.
        name: &'static str,
        /// Its entity, or `None` for a resource.
        entity: Option<Entity>,
        /// What serde said.
        reason: String,
    },
    /// A value takes its entity, or its resource, past the length of a message.
    #[error("cannot send `{name}`{}: with it a message would pass {MAX_MESSAGE} bytes; split it among entities", of(*entity))]
    #[non_exhaustive]
    TooLarge {
        /// The name in the schema.
        name: &'static str,
        /// Its entity, or `None` for a resource.
        entity: Option<Entity>,
    },
}

fn of(entity: Option<Entity>) -> String {
    entity.map_or_else(String::new, |entity| format!(" of entity {entity}"))
}
